// What the user has chosen to see. It lives in the address, so that a link shows the same and Back undoes a choice.

import { DAY, isDay, toSeconds } from "./format.js";

export const SPANS = { "3m": "3M", "1y": "1Y", "5y": "5Y", all: "All" };
const SPAN_DAYS = { "3m": 92, "1y": 365, "5y": 1826 };
const SAME_GESTURE = 1500; // milliseconds

let last = {};
addEventListener("popstate", () => (last = {}));

export function readView() {
  const query = new URLSearchParams(location.search);
  const day = (name) => (isDay(query.get(name)) ? query.get(name) : null);
  return {
    universe: query.get("universe"),
    try: query.get("try"),
    span: Object.hasOwn(SPAN_DAYS, query.get("span")) ? query.get("span") : null,
    from: day("from"),
    to: day("to"),
    series: query.get("series"), // overlays, separated by commas
    date: query.get("date") || null, // whatever it is, the service says what is wrong with it
  };
}

/** Quick repeats of one `gesture`, such as a held arrow key, are a single step for Back. */
export function writeView(view, gesture) {
  const address = new URL(location);
  address.search = new URLSearchParams(Object.entries(view).filter(([, value]) => value));
  if (address.href === location.href) return;
  const continues = gesture && gesture === last.gesture && Date.now() - last.at < SAME_GESTURE;
  history[continues ? "replaceState" : "pushState"](null, "", address);
  last = { gesture, at: Date.now() };
}

/** `length` seconds around `centre`, moved to lie between `first` and `last`. */
export function around(centre, length, first, last) {
  const from = Math.max(Math.min(centre - length / 2, last - length), first);
  return [from, Math.min(from + length, last)];
}

/** The period on show, in epoch seconds, inside a history that runs from `first` to `last`. It holds the chosen date. */
export function period(view, first, last) {
  const to = Math.min(view.to ? toSeconds(view.to) : last, last);
  const from = Math.max(view.from ? toSeconds(view.from) : to - (SPAN_DAYS[view.span] ?? Infinity) * DAY, first);
  if (from >= to) return first < last ? [first, last] : [first - 3 * DAY, last + 3 * DAY];
  const chosen = toSeconds(view.date);
  const isOutside = (first <= chosen && chosen < from) || (to < chosen && chosen <= last);
  return isOutside ? around(chosen, to - from, first, last) : [from, to];
}
