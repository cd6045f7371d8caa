// The buttons and keys around the history. Each changes the view, and the page follows the view.

import { $, choices } from "./dom.js";
import { DAY, isDay, toDay, toSeconds } from "./format.js";
import { HEADLINE } from "./series.js";
import { SPANS, around, period } from "./view.js";

const SHORTEST = 14 * DAY;
const WHOLE = { span: null, from: null, to: null };
const TYPING_PAUSE = 600; // milliseconds

let typing, written;

/** Wires the controls to `rows` under `view`, and returns what the charts must show and do. */
export function connect(rows, view, change) {
  const days = rows.filter((row) => row[HEADLINE] != null).map((row) => row.date);
  const indexOf = (day) =>
    Math.max(
      days.findLastIndex((each) => each <= day),
      0,
    );
  const [first, last] = [rows[0], rows.at(-1)].map((row) => toSeconds(row.date));
  const [from, to] = period(view, first, last);
  const date = view.date ?? days[indexOf(toDay(to))];
  const [index, time] = [indexOf(date), toSeconds(date)];
  const hasValue = days[index] === date;

  function framed(centre, length) {
    if (length >= last - first) return WHOLE;
    const [start, end] = around(centre, Math.max(length, SHORTEST), first, last).map(toDay);
    return { span: null, from: start, to: end };
  }

  /** A chosen date that the new period leaves out gives way to the period's last. */
  function frame(next) {
    const [start, end] = period({ ...next, date: null }, first, last);
    const stays = start <= time && time <= end && (view.date || date !== days.at(-1));
    change({ ...next, date: stays ? date : null });
  }

  function choose(day, gesture) {
    const chosen = toSeconds(day);
    const [start, end] = period({ ...view, date: day }, first, last);
    const hasMoved = start !== from || end !== to;
    change(
      { date: day, ...(hasMoved && framed(from <= chosen && chosen <= to ? (from + to) / 2 : chosen, to - from)) },
      gesture,
    );
  }

  function step(count) {
    const position = index + count + (count < 0 && !hasValue);
    choose(days[Math.min(Math.max(position, 0), days.length - 1)], "step");
  }

  const zoomBy = (factor) => frame(framed(hasValue ? time : (from + to) / 2, (to - from) * factor));
  const reset = () => change(WHOLE);
  const toLatest = () => change({ date: null, ...(view.to && WHOLE) });
  const keys = {
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    PageUp: () => step(-20),
    PageDown: () => step(20),
    Home: () => choose(days[0]),
    End: toLatest,
    "+": () => zoomBy(0.5),
    "=": () => zoomBy(0.5),
    "-": () => zoomBy(2),
    Escape: reset,
  };
  $("history").onkeydown = (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  };
  $("previous").onclick = keys.ArrowLeft;
  $("next").onclick = keys.ArrowRight;
  $("latest").onclick = toLatest;
  $("zoom-in").onclick = keys["+"];
  $("zoom-out").onclick = keys["-"];
  connectDateBox(date, (day) => choose(day, "typing"));

  const span = view.from || view.to ? null : (view.span ?? "all");
  choices("spans", SPANS, span, (choice) => frame({ ...WHOLE, span: choice === "all" ? null : choice }));
  const distance = (day, moment) => Math.abs(toSeconds(day) - moment);
  return {
    date,
    hasValue,
    period: [from, to],
    pick: (moment) => choose(days.reduce((best, day) => (distance(day, moment) < distance(best, moment) ? day : best))),
    zoom: (start, end) => frame(framed((start + end) / 2, end - start)),
    reset,
  };
}

/** A date is typed in parts, each of which may make a valid date. Writing to the box meanwhile would lose keys. */
function connectDateBox(date, choose) {
  const box = $("date");
  const write = () => (box.value = isDay((written = date)) ? date : "");
  function commit() {
    clearTimeout(typing);
    const isTyped = isDay(box.value) && box.value >= "1000"; // the year 2008 is 0002 at its first key
    if (isTyped && box.value !== date) choose((written = box.value));
    return isTyped;
  }
  box.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(commit, TYPING_PAUSE);
  };
  box.onkeydown = (event) => void (event.key === "Enter" && commit());
  box.onblur = () => void (commit() || write());
  if (date !== written) write();
}
