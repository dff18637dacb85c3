// The top of the page: which run this is, and how it ended.

import { element, fact, find } from "./dom.js";
import { brief, counted, rounded } from "./format.js";

export function showHeading({ header, finish, actors, start, end }) {
  document.title = `${header.title} · actorsim`;
  find("#model").textContent = header.title;
  const facts = find("#facts");
  const settings = [["seed", header.seed], ...Object.entries(header.params ?? {})];
  for (const name of ["warmup", "shuffle"]) if (header[name]) settings.push([name, header[name]]);
  facts.append(...settings.map(([name, value]) => fact(name, brief(value, String).slice(0, 80))));
  if (actors.length) facts.append(fact(counted(actors.length, "actor"), ""));

  const [names, since, until] = header.part;
  if (names.length) facts.append(fact("showing only", names.join(", ")));
  if (since !== null || until !== null) {
    facts.append(fact("showing only", `t = ${rounded(start)} to ${rounded(end)}`));
  }
  if (!finish) {
    facts.append(element("span", "fact bad", "The log stops before the end of the run."));
  } else if (finish.error) {
    const text = `The run ended at t = ${rounded(finish.t)} with ${finish.error}`;
    facts.append(element("span", "fact bad", text));
  }
}
