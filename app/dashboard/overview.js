// Every universe at a glance, the stressed ones first.

import { get } from "./api.js";
import { $, el, fill, regimePill } from "./dom.js";
import { rank, shortDate, whole } from "./format.js";
import { FAST, reading } from "./series.js";

const SHOWN = 8;
const FRESH_FOR = 300000; // milliseconds; a new date is asked for at once, and a revision within this time
const known = new Map(); // name -> { date, at, value }; `value` is null if it could not be loaded
let latest, drawn, isLoading;
let showsAll = false;

export async function showOverview(universes, chosen, onChoose) {
  latest = { universes, chosen, onChoose };
  draw();
  if (isLoading) return;
  isLoading = true;
  const asked = new Set();
  const next = () =>
    latest.universes.length > 1 && latest.universes.find((each) => !asked.has(each.name) && isDue(each));
  for (let universe; (universe = next()); draw()) {
    asked.add(universe.name); // one at a time, so that the universe on show is not kept waiting
    const value = await get("dimension/latest", { universe: universe.name }).catch(() => null);
    known.set(universe.name, { date: universe.latest_date, at: Date.now(), value });
  }
  isLoading = false;
}

function isDue({ name, latest_date: date }) {
  const held = known.get(name);
  return date && (held?.date !== date || !held.value?.context || Date.now() - held.at > FRESH_FOR);
}

function draw() {
  const { universes, chosen, onChoose } = latest;
  const isStressed = ({ name }) => known.get(name)?.value?.context?.regime === "stressed";
  const ranked = universes.toSorted((a, b) => b.default - a.default || isStressed(b) - isStressed(a));
  const cards = ranked
    .slice(0, showsAll ? Infinity : SHOWN)
    .map(({ name, latest_date: date }) => [name, date, known.get(name)?.value]);
  const rest = ranked.slice(cards.length);
  const isCounted = rest.every(({ name, latest_date: date }) => !date || known.get(name)?.value);
  const more =
    rest.length > 0 &&
    `Show ${whole(rest.length)} more${isCounted ? `, ${whole(rest.filter(isStressed).length)} of them stressed` : ""}`;
  $("overview").hidden = universes.length < 2;
  for (const button of $("overview").querySelectorAll(".glance")) button.ariaPressed = button.value === chosen;
  if (drawn === (drawn = JSON.stringify([cards, more]))) return;
  const card = ([name, ...state]) =>
    el(
      "button.card.glance",
      { value: name, ariaPressed: name === chosen, onclick: () => onChoose(name) },
      el("b", name),
      glance(...state),
    );
  fill(
    "overview",
    el("div", cards.map(card)),
    more && el("button.link", { onclick: () => ((showsAll = true), draw()) }, more),
  );
}

function glance(latestDate, value) {
  if (!value)
    return el("span.note", !latestDate ? "No values yet" : value === null ? "Could not be loaded" : "Loading…");
  const { regime, fast_percentile: percentile } = value.context ?? {};
  const date = value.stale ? el("b.late", `${shortDate(value.date)}, late`) : el("span", shortDate(value.date));
  const fast = el("span", "Fast ", el("b", reading(FAST, value.estimates[FAST])), regime && `, ${rank(percentile)}`);
  return [regimePill(regime), el("span.note", fast, date)];
}
