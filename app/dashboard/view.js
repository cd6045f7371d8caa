// What the user has chosen to see. It lives in the address, so that a link shows the same.

export const SPANS = { "3m": "3M", "1y": "1Y", "5y": "5Y", all: "All" };
const SPAN_DAYS = { "3m": 92, "1y": 365, "5y": 1826 };
const DAY = 86400;

const asDay = (text) => (/^\d{4}-\d\d-\d\d$/.test(text) && Date.parse(text) ? text : null);

export function readView() {
  const query = new URLSearchParams(location.search);
  return {
    universe: query.get("universe"),
    span: Object.hasOwn(SPAN_DAYS, query.get("span")) ? query.get("span") : null,
    from: asDay(query.get("from")),
    to: asDay(query.get("to")),
    series: query.get("series"), // overlays, separated by commas
    date: asDay(query.get("date")),
  };
}

export function writeView(view, { remember = false } = {}) {
  const address = new URL(location);
  address.search = new URLSearchParams(Object.entries(view).filter(([, value]) => value));
  history[remember ? "pushState" : "replaceState"](null, "", address);
}

/** The period on show, in epoch seconds, inside a history that runs from `first` to `last`. */
export function period(view, first, last) {
  const to = Math.min(view.to ? Date.parse(view.to) / 1000 : last, last);
  const from = Math.max(view.from ? Date.parse(view.from) / 1000 : to - (SPAN_DAYS[view.span] ?? Infinity) * DAY, first);
  if (from < to) return [from, to];
  return first < last ? [first, last] : [first - 3 * DAY, last + 3 * DAY];
}
