// The entry point. The modules are joined into one script, so their top-level names must differ.

import { showCharts } from "./charts.js";
import { chooseColours } from "./colours.js";
import { showDecisions } from "./decisions.js";
import { showDetail } from "./detail.js";
import { addTool, find } from "./dom.js";
import { Focus } from "./focus.js";
import { showHeading } from "./heading.js";
import { showInspector } from "./inspector.js";
import { addKeys } from "./keyboard.js";
import { showMap } from "./map.js";
import { readTheme } from "./palette.js";
import { Replay } from "./replay.js";
import { showTable } from "./table.js";
import { showTimeline } from "./timeline.js";
import { drawTip } from "./tip.js";
import { showTransport } from "./transport.js";
import { unpack } from "./unpack.js";

async function openPage() {
  const { header, records } = await unpack(find("#log").textContent);
  const replay = new Replay(header, records);
  const focus = new Focus(replay);
  const colours = chooseColours(replay);
  readTheme();
  showHeading(replay, focus);
  showTransport(replay, focus);
  showInspector(focus);
  // This comes first, as opening a record changes the size of the other panels.
  showDetail(replay, focus);
  for (const show of [showDecisions, showMap, showTimeline, showCharts, showTable]) {
    show(replay, focus, colours);
  }
  focus.onDraw(document.body, drawTip);
  addKeys(focus);
  for (const panel of document.querySelectorAll("section")) {
    addTool(panel, "Enlarge or restore", () => panel.classList.toggle("enlarged"));
  }
  matchMedia("(prefers-color-scheme: dark)").onchange = () => {
    readTheme();
    focus.themeVersion++;
    focus.redraw();
  };
  focus.draw();
}

try {
  await openPage();
  find("#notice").remove();
  document.body.removeAttribute("aria-busy");
} catch (error) {
  find("#notice").textContent =
    `This run cannot be shown: the log is damaged, or the browser is too old. (${error})`;
  throw error;
}
