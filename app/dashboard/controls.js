// The buttons and keys around the history. Each changes the view, and the page follows the view.

import { $, choices, el, fill } from "./dom.js";
import { toDay, toSeconds } from "./format.js";
import { SPANS, period } from "./view.js";

const SHORTEST = 14 * 86400;
const WHOLE = { span: null, from: null, to: null };

/** Wires the controls to `rows` under `view`, and returns what the chart must show and do. */
export function connect(rows, headline, view, change) {
  const days = rows.filter((row) => row[headline] != null).map((row) => row.date);
  const indexOf = (day) => Math.max(days.findLastIndex((each) => each <= day), 0);
  const index = view.date ? indexOf(view.date) : days.length - 1;
  const [first, last] = [rows[0], rows.at(-1)].map((row) => toSeconds(row.date));
  const [from, to] = period(view, first, last);

  function framed(centre, length) {
    length = Math.max(length, SHORTEST);
    if (length >= last - first) return WHOLE;
    const start = Math.min(Math.max(centre - length / 2, first), last - length);
    return { span: null, from: toDay(start), to: toDay(start + length) };
  }
  const isShown = (time) => from <= time && time <= to;

  function zoomBy(factor) {
    const chosen = toSeconds(days[index]);
    change(framed(isShown(chosen) ? chosen : (from + to) / 2, (to - from) * factor));
  }

  function choose(position) {
    const date = days[Math.min(Math.max(position, 0), days.length - 1)];
    change({ date, ...(!isShown(toSeconds(date)) && framed(toSeconds(date), to - from)) });
  }

  const reset = () => change(WHOLE);
  const toLatest = () => change({ date: null, ...(view.to && WHOLE) });
  const keys = {
    ArrowLeft: () => choose(index - 1),
    ArrowRight: () => choose(index + 1),
    PageUp: () => choose(index - 20),
    PageDown: () => choose(index + 20),
    Home: () => choose(0),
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

  const input = Object.assign($("date"), { min: days[0], max: days.at(-1) });
  input.onchange = () => input.value && input.validity.valid && choose(indexOf(input.value));
  input.onblur = () => (input.value = days[index] ?? "");
  if (document.activeElement !== input) input.onblur(); // a date is typed in parts, and must not jump meanwhile

  const span = view.from || view.to ? null : (view.span ?? "all");
  choices("spans", SPANS, span, (choice) => change({ ...WHOLE, span: choice === "all" ? null : choice }));
  return {
    date: days[index],
    period: [from, to],
    pick: (row) => change({ date: days[indexOf(rows[row].date)] }),
    zoom: (start, end) => change(framed((start + end) / 2, end - start)),
    reset,
  };
}

export function offerOverlays(catalogue, change) {
  const boxes = catalogue.map(({ name }) => el("input", { type: "checkbox", value: name }));
  fill("overlays", catalogue.map((each, index) => el("label", boxes[index], el("span", each.name, el("small", each.description)))));
  $("overlays").onchange = () => change({ series: boxes.filter((box) => box.checked).map((box) => box.value).join() });
  const menu = $("compare");
  document.onclick = (event) => {
    menu.open &&= menu.contains(event.target);
  };
  menu.onkeydown = (event) => {
    if (event.key !== "Escape") return;
    menu.open = false;
    menu.firstElementChild.focus();
  };
}

export function tickOverlays(names) {
  for (const box of $("overlays").querySelectorAll("input")) box.checked = names.includes(box.value);
}
