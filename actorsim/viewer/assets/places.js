// The stage's places and the named nodes of maps: drawing them, and finding one by its name.

import { drawRing, fillDisc } from "./canvas.js";
import { COLOURS, theme } from "./palette.js";
import { namedPlaces } from "./world.js";

const PLACES_NAMED = 500;
// Nodes that have only a number are named if no more than this many are in sight.
const NUMBERS_SHOWN = 40;

export class Finder {
  matches = [];
  found;

  constructor(replay) {
    // A place of the stage often has the name and the point of a node.
    const distinct = new Map(namedPlaces(replay).map((one) => [`${one.point} ${one.name}`, one]));
    this.places = [...distinct.values()];
  }

  /** Find the places whose names contain `text`, and return the one with the shortest name. */
  search(text) {
    const wanted = text.trim().toLowerCase();
    this.matches = this.places
      .filter(({ name }) => wanted && name.toLowerCase().includes(wanted))
      .sort((a, b) => a.name.length - b.name.length);
    return (this.found = this.matches[0]);
  }

  next() {
    const { matches } = this;
    return (this.found = matches[(matches.indexOf(this.found) + 1) % matches.length]);
  }
}

/** Returns the place that was found, and the others to be named, the most wanted first. */
export function drawPlaces({ pen, camera, floors, finder }) {
  const inSight = finder.places
    .filter(({ point, map }) => floors.has(point) && (map ?? floors.only) === (floors.only ?? map))
    .map((place) => ({ place, name: place.name, point: camera.toScreen(place.point) }))
    .filter(({ point: [x, y] }) => x >= 0 && y >= 0 && x <= camera.width && y <= camera.height);
  const staged = inSight.filter(({ place }) => place.map === undefined);
  for (const { point: [x, y] } of staged) {
    pen.beginPath();
    pen.roundRect(x - 9, y - 9, 18, 18, 4);
    Object.assign(pen, { fillStyle: theme.grid, strokeStyle: theme.muted, lineWidth: 1 });
    pen.fill();
    pen.stroke();
  }
  const nodes = inSight.filter(({ place }) => place.map !== undefined);
  const { named = [], numbered = [] } =
    Object.groupBy(nodes, ({ name }) => (/^\d+$/.test(name) ? "numbered" : "named"));
  const marked = [
    ...(named.length > PLACES_NAMED ? [] : named),
    ...(numbered.length > NUMBERS_SHOWN ? [] : numbered),
  ];
  for (const { point } of marked) fillDisc(pen, ...point, 2.5, theme.muted);
  const found = inSight.find(({ place }) => place === finder.found);
  if (found) drawRing(pen, found.point, 13, COLOURS.decision, 3);
  const others = [...staged.slice(0, PLACES_NAMED), ...marked].filter((one) => one !== found);
  return { found, marked: others };
}
