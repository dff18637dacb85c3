// The decisions' panel: the options of the latest decision, side by side.

import { addTool, button, element, find, titled } from "./dom.js";
import { changeDetector } from "./focus.js";
import { brief, clipped, counted, digitsToTell, rounded } from "./format.js";
import { numbersAmong } from "./options.js";
import { countUpTo } from "./track.js";
import { largestOf } from "./util.js";

const OPTIONS_LISTED = 200;
const OPTION = "option";
const BY_TEXT = new Intl.Collator("en", { numeric: true });

export function showDecisions(replay, focus) {
  const panel = find("#decisions");
  if (!replay.decisions.length) return panel.remove();
  const [table, caption, scroller] = ["table", ".legend", ".scroller"].map((s) => find(s, panel));
  const [needsFiltering, wasOpened, isStale, needsRevealing] = [1, 2, 3, 4].map(changeDetector);
  const most = largestOf(replay.decisions, ({ options }) => options.length);
  panel.style.setProperty("--options", Math.min(most, 5));
  let decisions = [];
  let whose = "";
  let order = {};
  // One instant may have several decisions, so the cursor alone cannot say which is wanted.
  let picked = null;

  function currentIndex() {
    const index = picked?.t === focus.time ? decisions.indexOf(picked) : -1;
    return index < 0 ? countUpTo(decisions, focus.time) - 1 : index;
  }

  function step(direction) {
    const index = currentIndex();
    const isPast = direction < 0 && decisions[index]?.t < focus.time;
    picked = decisions[isPast ? index : index + direction] ?? picked;
    if (picked) focus.seek(picked.t);
  }

  /** A column sorts rising, then falling, and then goes back to the order of the log. */
  function sortBy(heading) {
    if (heading !== order.heading) order = { heading, sign: 1 };
    else order = order.sign > 0 ? { heading, sign: -1 } : {};
    focus.redraw();
  }

  function fill(decision) {
    const column = [...table.querySelectorAll("th button")].indexOf(document.activeElement);
    focus.highlight(null);
    table.replaceChildren(...(decision ? tableRows(decision, order, sortBy, focus) : []));
    table.querySelectorAll("th button")[column]?.focus();
    scroller.scrollTop = 0;
  }

  addTool(panel, "Previous decision", () => step(-1));
  addTool(panel, "Next decision", () => step(1));
  focus.onDraw(panel, () => {
    const { selected, opened } = focus;
    if (needsFiltering(selected)) {
      const own = replay.decisions.filter((decision) => concerns(decision, selected));
      // The log may not tell whom a decision is about, so a selection never empties the panel.
      decisions = own.length ? own : replay.decisions;
      whose = own.length ? ` involving ${selected.name}` : "";
    }
    const hasOpened = ({ options }) => options.some(({ record }) => record === opened);
    if (wasOpened(opened)) picked = decisions.find(hasOpened) ?? picked;
    const index = currentIndex();
    if (isStale(decisions, index, order)) {
      fill(decisions[index]);
      caption.textContent = captionOf(decisions, index, whose);
    }
    if (needsRevealing(decisions, index, scroller.clientHeight)) {
      revealRow(scroller, find("tr:focus", table) ?? find(".chosen", table));
    }
  });
}

function captionOf(decisions, index, whose) {
  const count = decisions.length;
  if (index < 0) return `${counted(count, "decision")}${whose}, still to come`;
  const { t, title } = decisions[index];
  return `${index + 1} of ${count}${whose}, at t = ${rounded(t)}${title && `, ${title}`}`;
}

function concerns({ actors, options }, selected) {
  return selected && (actors.has(selected) || options.some(({ actor }) => actor === selected));
}

/** `order` has the `heading` of the column to sort by, and a `sign`, which is -1 for falling. */
function sorted(options, { heading, sign }) {
  const valueOf = ({ label, cells }) => (heading === OPTION ? label : cells.get(heading));
  // What is no number, such as "blocked" or an empty cell, comes last either way.
  const rank = (value) => (Number.isFinite(value) ? 0 : value === undefined ? 2 : 1);
  return options.toSorted((one, other) => {
    const [a, b] = [valueOf(one), valueOf(other)];
    return rank(a) - rank(b) || sign * (rank(a) ? BY_TEXT.compare(brief(a), brief(b)) : a - b);
  });
}

function tableRows({ options }, order, sortBy, focus) {
  const headings = [...new Set(options.flatMap(({ cells }) => [...cells.keys()]))]
    .filter((heading) => options.some(({ cells }) => cells.get(heading) !== undefined));
  const listed = sorted(options, order)
    .filter(({ isChosen }, index) => isChosen || index < OPTIONS_LISTED);
  const columns = headings.map((heading) => {
    const numbers = numbersAmong(listed.map(({ cells }) => cells.get(heading)));
    const largest = numbers.length > 1 ? numbers.at(-1) : Infinity;
    return { heading, largest, digits: digitsToTell(numbers) };
  });
  const isAll = listed.length === options.length;
  const first = isAll ? OPTION : `${listed.length} of ${options.length} options`;
  const head = [OPTION, ...headings].map((heading, index) => {
    const cell = element("th", "", button("", () => sortBy(heading), index ? heading : first));
    if (heading === order.heading) cell.ariaSort = order.sign > 0 ? "ascending" : "descending";
    return cell;
  });
  return [element("tr", "", ...head), ...listed.map((option) => optionRow(option, columns, focus))];
}

function optionRow(option, columns, focus) {
  const { record, label, cells, notes = [] } = option;
  const who = record.event === "rehearsal" ? [element("span", "muted", `${record.actor} `)] : [];
  const tags = notes.map((note) => element("span", "tag", note));
  const text = titled(element("span", "label", clipped(label, 400)), label);
  const row = element(
    "tr",
    option.isChosen ? "chosen" : "",
    element("td", "", element("div", "option", ...who, text, ...tags)),
    ...columns.map((column) => valueCell(cells.get(column.heading), column)),
  );
  row.tabIndex = 0;
  row.onpointerenter = row.onfocus = () => focus.highlight(option);
  row.onpointerleave = row.onblur = () => focus.highlight(null);
  row.onclick = () => focus.open(record);
  row.onkeydown = ({ key }) => key === "Enter" && focus.open(record);
  return row;
}

/** A positive number has a bar, which compares it with the largest of several in its column. */
function valueCell(value, { largest, digits }) {
  const text = value === undefined ? "" : brief(value, (x) => rounded(x, digits));
  const cell = titled(element("td", "", clipped(text, 60)), text);
  const share = Number.isFinite(value) && value > 0 ? value / largest : 0;
  cell.style.backgroundSize = `${92 * share}% 14px`;
  return cell;
}

/** Scroll so that `row` is in sight, below the headings, if there is such a row. */
function revealRow(scroller, row) {
  const bottom = row ? row.offsetTop + row.offsetHeight : 0;
  const isBelow = bottom > scroller.clientHeight;
  scroller.scrollTop = isBelow ? bottom - scroller.clientHeight * 0.7 : 0;
}
