// The decisions' panel: the options of the latest decision, side by side.

import { addTool, element, find } from "./dom.js";
import { changeDetector } from "./focus.js";
import { brief, clipped, counted, rounded } from "./format.js";
import { countUpTo } from "./track.js";
import { largestOf } from "./util.js";

const OPTIONS_LISTED = 200;

export function showDecisions(replay, focus) {
  const panel = find("#decisions");
  if (!replay.decisions.length) return panel.remove();
  const [table, caption] = [find("table", panel), find(".legend", panel)];
  const [needsFiltering, wasOpened, isStale] = [1, 2, 3].map(changeDetector);
  const most = largestOf(replay.decisions, ({ options }) => options.length);
  panel.style.setProperty("--options", Math.min(most, 5));
  let decisions = [];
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

  addTool(panel, "Previous decision", () => step(-1));
  addTool(panel, "Next decision", () => step(1));
  focus.onDraw(panel, () => {
    const { selected, opened } = focus;
    if (needsFiltering(selected)) {
      decisions = replay.decisions.filter((decision) => concerns(decision, selected));
    }
    const hasOpened = ({ options }) => options.some(({ record }) => record === opened);
    if (wasOpened(opened)) picked = decisions.find(hasOpened) ?? picked;
    const index = currentIndex();
    if (!isStale(decisions, index)) return;
    const decision = decisions[index];
    focus.highlight(null);
    table.replaceChildren(...(decision ? optionRows(decision, focus) : []));
    const whose = selected ? ` involving ${selected.name}` : "";
    caption.textContent = captionOf(decisions, index, whose);
  });
}

function captionOf(decisions, index, whose) {
  const count = decisions.length;
  if (index < 0) return `${counted(count, "decision")}${whose}${count ? ", still to come" : ""}`;
  const { t, title } = decisions[index];
  return `${index + 1} of ${count}${whose}, at t = ${rounded(t)}${title && `, ${title}`}`;
}

function concerns({ actors, options }, selected) {
  return !selected || actors.has(selected) || options.some(({ actor }) => actor === selected);
}

function optionRows({ options }, focus) {
  const headings = [...new Set(options.flatMap(({ cells }) => [...cells.keys()]))]
    .filter((heading) => options.some(({ cells }) => cells.get(heading) !== undefined));
  const listed = options.filter(({ isChosen }, index) => isChosen || index < OPTIONS_LISTED);
  const largest = headings.map((heading) => {
    const numbers = listed.map(({ cells }) => cells.get(heading)).filter(Number.isFinite);
    return numbers.length > 1 ? Math.max(...numbers) : Infinity;
  });
  const rows = listed.map((option) => {
    const { record, label, cells, notes = [] } = option;
    const who = record.event === "rehearsal" ? [element("span", "muted", `${record.actor} `)] : [];
    const tags = notes.map((note) => element("span", "tag", note));
    const text = element("span", "label", clipped(label, 400));
    text.title = text.textContent;
    const row = element(
      "tr",
      option.isChosen ? "chosen" : "",
      element("td", "", element("div", "option", ...who, text, ...tags)),
      ...headings.map((heading, column) => valueCell(cells.get(heading), largest[column])),
    );
    row.tabIndex = 0;
    row.onpointerenter = row.onfocus = () => focus.highlight(option);
    row.onpointerleave = row.onblur = () => focus.highlight(null);
    row.onclick = () => focus.open(record);
    row.onkeydown = ({ key }) => key === "Enter" && focus.open(record);
    return row;
  });
  const isAll = listed.length === options.length;
  const first = isAll ? "option" : `${listed.length} of ${options.length} options`;
  const head = [first, ...headings].map((text) => element("th", "", text));
  return [element("tr", "", ...head), ...rows];
}

/** A positive number has a bar, which compares it with the largest of several in its column. */
function valueCell(value, largest) {
  const cell = element("td", "", value === undefined ? "" : clipped(brief(value), 60));
  const share = Number.isFinite(value) && value > 0 ? value / largest : 0;
  cell.style.backgroundSize = `${92 * share}% 14px`;
  return cell;
}
