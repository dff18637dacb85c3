// The table of records, as a virtual list: only the rows in sight have elements.

import { button, element, find, titled } from "./dom.js";
import { changeDetector } from "./focus.js";
import { clipped, counted, details } from "./format.js";
import { addListKeys } from "./keyboard.js";
import { isNumbered, isTrouble } from "./records.js";
import { searchHint, searchTerms } from "./search.js";
import { countUpTo } from "./track.js";
import { largestOf } from "./util.js";

// This must match the height of a row in the style sheet.
const RECORD_HEIGHT = 22;

export function showTable(replay, focus) {
  const panel = find("#records");
  const [scroller, spacer, search] = [".scroller", ".spacer", "input"].map((s) => find(s, panel));
  const [needsFiltering, hasMoved, isStale] = [1, 2, 3].map(changeDetector);
  let rows = [];
  sizeColumns(replay, panel);

  function filter() {
    if (!needsFiltering(search.value, focus.selected)) return;
    const terms = searchTerms(search.value, replay);
    const { selected } = focus;
    const found = replay.records.filter((record) => terms.every(({ matches }) => matches(record)));
    rows = selected ? found.filter((record) => replay.isAbout(record, selected)) : found;
    const total = replay.records.length;
    const share = [rows.length, total].map((count) => count.toLocaleString("en")).join(" of ");
    const isAll = !selected && !terms.length;
    find("#count").replaceChildren(isAll ? counted(total, "record") : share);
    if (terms.length && found.length > rows.length) {
      const others = (found.length - rows.length).toLocaleString("en");
      const text = `${others} more, not of ${selected.name}`;
      find("#count").append(button("reference", () => focus.select(null), text));
    }
    const isBarren = terms.length > 0 && found.length === 0;
    find("#hint").textContent = isBarren ? searchHint(terms, replay.records) : "";
    spacer.style.height = `${rows.length * RECORD_HEIGHT}px`;
  }

  function openedIndex() {
    return focus.isAtOpened ? rows.indexOf(focus.opened) : -1;
  }

  /** Scroll to the cursor: to the opened record if it is there, or else to the latest. */
  function follow(past) {
    const index = openedIndex();
    const offset = (index + 0.5) * RECORD_HEIGHT - scroller.scrollTop;
    if (index >= 0 && offset > 0 && offset < scroller.clientHeight) return;
    const depth = (index < 0 ? past : index) * RECORD_HEIGHT - scroller.clientHeight * 0.6;
    scroller.scrollTop = Math.round(depth / RECORD_HEIGHT) * RECORD_HEIGHT;
  }

  function makeRow(index, past) {
    const record = rows[index];
    const text = details(record);
    const row = element(
      "div",
      "row",
      element("span", "muted", isNumbered(record) ? record.seq : ""),
      element("span", "", replay.formatTime(record.t)),
      element("span", "actor", record.actor ?? ""),
      element("span", isTrouble(record) ? "event bad" : "event", record.event),
      titled(element("span", "", clipped(text, 400)), text),
    );
    row.classList.toggle("future", index >= past);
    row.classList.toggle("latest", index === past - 1);
    row.classList.toggle("open", record === focus.opened);
    row.style.top = `${index * RECORD_HEIGHT}px`;
    // Not `click`, which is lost if playback replaces the row before the button is up.
    row.onpointerdown = ({ target, button: pressed }) => {
      if (pressed !== 0) return;
      if (target.matches(".actor") && record.actor) focus.select(replay.actorOf(record));
      else focus.open(record);
    };
    return row;
  }

  addListKeys([scroller, search], (step) => {
    filter();
    const index = openedIndex();
    const latest = Math.max(countUpTo(rows, focus.time) - 1, 0);
    focus.open(rows[index < 0 ? latest : index + step] ?? focus.opened);
  });
  scroller.onscroll = search.oninput = () => focus.redraw();
  focus.onDraw(scroller, () => {
    const { opened } = focus;
    filter();
    const past = countUpTo(rows, focus.time);
    if (hasMoved(rows, past, opened, scroller.clientHeight)) follow(past);
    const first = Math.max(Math.floor(scroller.scrollTop / RECORD_HEIGHT) - 2, 0);
    const fitting = Math.ceil(scroller.clientHeight / RECORD_HEIGHT) + 5;
    const length = Math.min(fitting, rows.length - first);
    if (isStale(rows, past, opened, first, length)) {
      spacer.replaceChildren(...Array.from({ length }, (_, index) => makeRow(first + index, past)));
    }
  });
}

function sizeColumns({ records, formatTime, end }, panel) {
  const widest = (field) => largestOf(records, (record) => record[field]?.length ?? 0, 5);
  panel.style.setProperty("--seq", `${String(records.at(-1)?.seq ?? 0).length}ch`);
  panel.style.setProperty("--time", `${formatTime(end).length}ch`);
  for (const field of ["actor", "event"]) {
    panel.style.setProperty(`--${field}`, `${Math.min(widest(field), 24) + 0.5}ch`);
  }
}
