// The top of the page: which run this is, and how it ended.

import { button, element, fact, find } from "./dom.js";
import { brief, clipped, counted, rounded } from "./format.js";
import { engineEvent } from "./records.js";

export function showHeading(replay, focus) {
  const { header, finish, actors, start, end } = replay;
  document.title = `${header.title} · actorsim`;
  find("#model").textContent = header.title;
  const facts = find("#facts");
  const settings = [["seed", header.seed], ...Object.entries(header.params ?? {})];
  for (const name of ["warmup", "shuffle"]) if (header[name]) settings.push([name, header[name]]);
  facts.append(...settings.map(([name, value]) => fact(name, clipped(brief(value, String), 80))));
  if (actors.length) facts.append(fact(counted(actors.length, "actor"), ""));

  const [names, since, until] = header.part;
  if (names.length) facts.append(fact("showing only", names.join(", ")));
  if (since !== null || until !== null) {
    facts.append(fact("showing only", `t = ${rounded(start)} to ${rounded(end)}`));
  }
  if (!finish) {
    facts.append(element("span", "fact bad", "The log stops before the end of the run."));
  } else if (finish.error) {
    // The real errors are listed below, unless the log is of the first release.
    const reason = finish.errors ? "an error" : clipped(finish.error, 200);
    const text = `The run ended at t = ${rounded(finish.t)} with ${reason}`;
    facts.append(element("span", "fact bad", text));
  }
  const problem = (text, action) => button("reference bad", action, text);
  // A broken `always` ends no behaviour, and has a record of its own.
  const isViolation = (record) => engineEvent(record) === "violation";
  const violation = [...replay.explanations.values()].findLast(isViolation)
    ?? replay.records.findLast(isViolation);
  const errors = (finish?.errors ?? []).map(({ error, actor, file, line, end: seq }) => {
    const place = [actor, file && `${file}, line ${line}`].filter(Boolean).join(", in ");
    return problem(`${place && `${place}: `}${error}`, () => {
      focus.select(null);
      focus.open(replay.numbered(seq) ?? (violation?.t === finish.t ? violation : finish));
    });
  });
  const gridlocks = (finish?.gridlocks ?? []).map(({ since, blocked }) => {
    const names = [...new Set(blocked.map(({ actor, task }) => actor ?? task))].join(", ");
    return problem(`Gridlock since t = ${rounded(since)}: ${names}`, () => focus.seek(since));
  });
  find("#problems").append(...errors, ...gridlocks);
}
