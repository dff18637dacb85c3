// The table of records. Only the rows in sight exist.

import { showDetail } from "./detail.js";
import { element, find } from "./dom.js";
import { changeDetector } from "./focus.js";
import { counted, details, summary } from "./format.js";
import { isTrouble } from "./spans.js";
import { countUpTo } from "./track.js";

// As in the style sheet.
const RECORD_HEIGHT = 22;

export function showTable(replay, focus) {
  const panel = find("#records");
  const [scroller, spacer, search] = [".scroller", ".spacer", "input"].map((s) => find(s, panel));
  const [needsFiltering, hasMoved, isStale] = [1, 2, 3].map(changeDetector);
  const searchable = [];
  let rows = [];
  let opened = null;
  sizeColumns(replay, panel);

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const name = focus.selected?.name;
    rows = replay.records.filter((record, index) => {
      if (name !== undefined && record.actor !== name) return false;
      return words.every((word) =>
        (searchable[index] ??= summary(record).toLowerCase()).includes(word),
      );
    });
    const total = replay.records.length;
    const share = [rows.length, total].map((count) => count.toLocaleString("en")).join(" of ");
    const isAll = name === undefined && !words.length;
    find("#count").textContent = isAll ? counted(total, "record") : share;
    spacer.style.height = `${rows.length * RECORD_HEIGHT}px`;
  }

  function open(record) {
    opened = record;
    showDetail(replay, record, open);
    focus.seek(record?.t ?? focus.time);
  }

  /** Scroll to the cursor: to the opened record if it is there, or else to the latest. */
  function follow(past) {
    const index = opened?.t === focus.time ? rows.lastIndexOf(opened, past) : -1;
    const offset = (index + 0.5) * RECORD_HEIGHT - scroller.scrollTop;
    if (index >= 0 && offset > 0 && offset < scroller.clientHeight) return;
    const depth = (index < 0 ? past : index) * RECORD_HEIGHT - scroller.clientHeight * 0.6;
    scroller.scrollTop = Math.round(depth / RECORD_HEIGHT) * RECORD_HEIGHT;
  }

  function makeRow(index, past) {
    const record = rows[index];
    const row = element(
      "div",
      "row",
      element("span", "", replay.formatTime(record.t)),
      element("span", "actor", record.actor ?? ""),
      element("span", isTrouble(record) ? "event bad" : "event", record.event),
      element("span", "", details(record).slice(0, 400)),
    );
    row.classList.toggle("future", index >= past);
    row.classList.toggle("latest", index === past - 1);
    row.classList.toggle("open", record === opened);
    row.style.top = `${index * RECORD_HEIGHT}px`;
    // Not `click`, which is lost if playback replaces the row before the button is up.
    row.onpointerdown = ({ target, button }) => {
      if (button !== 0) return;
      if (target.matches(".actor") && record.actor) focus.select(replay.actorOf(record));
      else open(record);
    };
    return row;
  }

  scroller.onscroll = search.oninput = () => focus.redraw();
  focus.onDraw(scroller, () => {
    if (needsFiltering(search.value, focus.selected)) filter();
    const past = countUpTo(rows, focus.time);
    if (hasMoved(rows, past, opened)) follow(past);
    const first = Math.max(Math.floor(scroller.scrollTop / RECORD_HEIGHT) - 2, 0);
    const fitting = Math.ceil(scroller.clientHeight / RECORD_HEIGHT) + 5;
    const length = Math.min(fitting, rows.length - first);
    if (isStale(rows, past, opened, first, length)) {
      spacer.replaceChildren(...Array.from({ length }, (_, index) => makeRow(first + index, past)));
    }
  });
}

function sizeColumns({ records, formatTime, end }, panel) {
  const widest = (field) => records.reduce((most, r) => Math.max(most, r[field]?.length ?? 0), 5);
  panel.style.setProperty("--time", `${formatTime(end).length}ch`);
  for (const field of ["actor", "event"]) {
    panel.style.setProperty(`--${field}`, `${Math.min(widest(field), 16) + 0.5}ch`);
  }
}
