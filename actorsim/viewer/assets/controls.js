// The map's controls: the floor, the layer, the colours, what to leave out, and a place to find.

import { element, legendEntry } from "./dom.js";
import { changeDetector } from "./focus.js";
import { rounded } from "./format.js";

const LEGEND_ENTRIES = 12;

/** A row of those controls that this run has a use for. */
export function mapControls(scene) {
  const { replay, actors, floors, heat, finder } = scene;
  const hasMotion = actors.some(({ motion }) => motion.keys.some(({ slides }) => slides));
  const hasGhosts = actors.some(({ rehearsals }) => rehearsals.length);
  const [floorMenu, elsewhere] = floors.names.length > 1 ? floorSwitch(scene) : [];
  return element("div", "controls", ...[
    floorMenu,
    colourMenu(scene),
    replay.layers.size > 0 && keyedMenu(scene, "Layer", [...replay.layers.values(), null], heat),
    hasMotion && tickBox(scene, "Trails", "hasTrails"),
    hasGhosts && tickBox(scene, "Ghosts", "hasGhosts"),
    finder.places.length > 0 && placeSearch(scene),
    // This changes during play, so it comes last, where it moves nothing.
    elsewhere,
  ].filter(Boolean).flat());
}

function menu(focus, title, names, choose) {
  const select = element("select", "", ...names.map((name) => new Option(name)));
  select.ariaLabel = title;
  select.onchange = () => {
    choose(select.selectedIndex);
    focus.redraw();
  };
  return { select, label: element("label", "", title, select) };
}

function floorSwitch(scene) {
  const { focus, floors } = scene;
  const { names } = floors;
  const choose = (index) => (floors.level = index < names.length ? index : null);
  const { select, label } = menu(focus, "Floor", [...names, "all"], choose);
  const note = element("span", "");
  const hasChanged = changeDetector();
  scene.afterDraw.push(() => {
    const { elsewhere } = scene;
    if (!hasChanged(floors.level, elsewhere)) return;
    select.selectedIndex = floors.level ?? names.length;
    note.textContent = elsewhere ? `${elsewhere} on other floors` : "";
  });
  return [label, note];
}

function colourMenu(scene) {
  const { colours, actors } = scene;
  const keyOf = (scheme) => scheme.key(actors);
  const [label, key] = keyedMenu(scene, "Colour", colours.schemes, colours, keyOf);
  return colours.schemes.length > 1 ? [label, key] : key;
}

/** A menu that sets `owner.chosen` to one of `choices`, and the key to that one's colours. */
function keyedMenu({ focus }, title, choices, owner, keyOf = (choice) => choice.key()) {
  const key = element("span", "legend");
  const choose = (index) => {
    owner.chosen = choices[index];
    key.replaceChildren(...keyEntries(owner.chosen ? keyOf(owner.chosen) : {}));
  };
  const names = choices.map((choice) => choice?.name ?? "none");
  const { select, label } = menu(focus, title, names, choose);
  choose((select.selectedIndex = choices.indexOf(owner.chosen)));
  return [label, key];
}

/** A key has a `scale` of colours for numbers, or `entries` of a label and a colour, or both. */
function keyEntries({ scale, entries = [] }) {
  const unlisted = entries.length - LEGEND_ENTRIES;
  return [
    ...(scale ? [scaleEntry(scale)] : []),
    ...entries.slice(0, LEGEND_ENTRIES).map(([label, colour]) => legendEntry(colour, label)),
    ...(unlisted > 0 ? [element("span", "", `and ${unlisted} more`)] : []),
  ];
}

function scaleEntry({ low, high, stops }) {
  const ramp = element("i", "swatch ramp");
  ramp.style.background = `linear-gradient(to right, ${stops})`;
  return element("span", "", rounded(low, 4), ramp, rounded(high, 4));
}

function tickBox(scene, title, setting) {
  const box = Object.assign(element("input", ""), { type: "checkbox", checked: scene[setting] });
  box.onclick = ({ detail: clicks }) => {
    scene[setting] = box.checked;
    scene.focus.redraw();
    // After a click the box gives up the keyboard focus, so that Space plays.
    if (clicks) box.blur();
  };
  return element("label", "", box, title);
}

function placeSearch({ finder, floors, camera, focus }) {
  const title = "Find a place";
  const box = element("input", "");
  Object.assign(box, { type: "search", placeholder: title, ariaLabel: title });
  const note = Object.assign(element("span", ""), { role: "status" });
  const show = (place) => {
    const { matches } = finder;
    if (place) {
      floors.turnTo(place.point, place.map);
      camera.keepInSight(place.point);
    }
    const count = `${matches.indexOf(place) + 1} of ${matches.length}`;
    const found = matches.length > 1 ? `${count}: Enter for the next` : "";
    note.textContent = place ? found : box.value.trim() && "no such place";
    focus.redraw();
  };
  box.oninput = () => show(finder.search(box.value));
  box.addEventListener("keydown", ({ key }) => key === "Enter" && show(finder.next()));
  return [box, note];
}
