// The playback controls: play and pause, speed, stepping and the scrubber.

import { fillBox, freshPen } from "./canvas.js";
import { showClock } from "./clock.js";
import { find } from "./dom.js";
import { changeDetector } from "./focus.js";
import { roundStep, rounded } from "./format.js";
import { medianLength } from "./lane.js";
import { theme } from "./palette.js";
import { countLeading, countUpTo } from "./track.js";

// The default speed gives at least this long to the run, a screen of the timeline, and a trip.
const SECONDS_TO_PLAY = 40;
const SECONDS_PER_PAGE = 10;
const SECONDS_PER_TRIP = 5;
const BAR_WIDTH = 4;

export function showTransport(replay, focus) {
  const [play, scrubber] = [find("#play"), find("#scrubber")];
  let frame = null;

  function pause() {
    cancelAnimationFrame(frame);
    frame = null;
    play.ariaLabel = "Play";
  }

  function advance(before) {
    frame = requestAnimationFrame((now) => {
      // The step is capped, so that a tab that was hidden resumes where it was.
      focus.seek(focus.time + (Math.min(now - (before ?? now), 250) / 1000) * focus.speed);
      if (focus.time < replay.end) advance(now);
      else pause();
    });
  }

  function toggle() {
    if (frame !== null) return pause();
    if (focus.time >= replay.end) focus.seek(replay.start);
    play.ariaLabel = "Pause";
    advance();
  }

  function step(direction) {
    pause();
    focus.seek(neighbouringTime(replay, focus, direction));
  }

  play.onclick = toggle;
  find("#back").onclick = () => step(-1);
  find("#forward").onclick = () => step(1);
  find("#end").textContent = rounded(replay.end);
  Object.assign(scrubber, { min: replay.start, max: replay.end });
  scrubber.oninput = () => focus.seek(scrubber.valueAsNumber);
  find("#time").onfocus = pause;
  showClock(replay, focus);
  offerSpeeds(replay, focus);

  const keys = { " ": toggle, ArrowLeft: () => step(-1), ArrowRight: () => step(1) };
  addEventListener("keydown", (event) => {
    const ownsKey = event.key === " " ? "input, select, button" : "input, select";
    const isTaken = event.target !== scrubber && event.target.matches(ownsKey);
    if (isTaken || event.altKey || event.ctrlKey || event.metaKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });

  const isStale = changeDetector();
  focus.onDraw(scrubber, () => {
    scrubber.value = focus.time;
    if (isStale(scrubber.clientWidth, focus.themeVersion)) drawActivity(replay);
  });
}

/** The time of the next or the previous record, of the selected actor if there is one. */
function neighbouringTime(replay, { time, selected }, direction) {
  const { records } = replay;
  let index = direction > 0
    ? countUpTo(records, time)
    : countLeading(records.length, (other) => records[other].t < time) - 1;
  const isOthers = (record) => record && selected && !replay.isAbout(record, selected);
  while (isOthers(records[index])) index += direction;
  return records[index]?.t ?? direction * Infinity;
}

function offerSpeeds(replay, focus) {
  const menu = find("#speed");
  const { actors, duration, end, legibleLength } = replay;
  const usual = roundStep(Math.min(
    duration / SECONDS_TO_PLAY,
    legibleLength / SECONDS_PER_PAGE,
    medianLength(actors.flatMap(({ trips }) => trips), end) / SECONDS_PER_TRIP,
  ));
  for (let speed = usual / 100; speed < duration / 2; speed = roundStep(speed * 1.5)) {
    const isUsual = Math.abs(speed / usual - 1) < 0.01;
    menu.add(new Option(`${rounded(speed)} per second`, rounded(speed), isUsual, isUsual));
  }
  menu.onchange = () => {
    focus.speed = +menu.value;
    focus.redraw();
  };
  menu.onchange();
}

/** Behind the scrubber, how many records each stretch of time has. */
function drawActivity({ records, start, duration }) {
  const { pen, width, height } = freshPen(find("#activity"));
  const bars = Math.floor(width / BAR_WIDTH);
  const upTo = (bar) => countUpTo(records, start + (duration * bar) / bars);
  const counts = Array.from({ length: bars }, (_, bar) => upTo(bar + 1) - upTo(bar));
  const most = Math.max(1, ...counts);
  pen.globalAlpha = 0.35;
  counts.forEach((count, bar) => {
    const size = 2 + Math.sqrt(count / most) * (height - 6);
    fillBox(pen, (bar * width) / bars, (height - size) / 2, BAR_WIDTH - 1, size, theme.muted);
  });
}
