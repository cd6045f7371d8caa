// Gathering what the first screen and the history show, for a stored universe or a pasted portfolio.

import { get } from "./api.js";
import { ALWAYS_DRAWN, bandOf, chartable } from "./series.js";

const BESIDE = ["residual_dimension", "regime"];

/** Unless the address names one, the default universe is shown, or the first with values if it has none. */
export async function loadUniverses(view) {
  const universes = await get("universes");
  const ranked = [...universes.filter((each) => each.default), ...universes];
  return { universes, name: view.universe || (ranked.find((each) => each.latest_date) ?? ranked[0])?.name };
}

/** `today` is the latest date's flat row, and is missing where there is nothing to show. */
export async function loadSubject(universes, universe, view, pasted) {
  if (!universe) return {};
  const [status, listed] = await Promise.all([get("status", { universe }), get("series", { universe })]);
  if (!status.latest_date || (view.try && !pasted)) return { status };
  const entry = universes.find((each) => each.name === universe);
  const catalogue = chartable(listed).filter(({ name }) => !view.try || name in pasted.latest);
  const lines = catalogue.filter(({ name }) => ALWAYS_DRAWN.includes(name) || view.series?.split(",").includes(name));
  const shared = { ...entry, status, catalogue, lines };
  if (view.try)
    return {
      ...shared,
      name: "Your portfolio",
      has_holdings: true,
      pasted,
      today: pasted.latest,
      rows: pasted.history,
    };

  const columns = new Set([...lines.flatMap(({ name }) => [name, ...bandOf(name)]), ...BESIDE]);
  const [latest, rows] = await Promise.all([
    get("dimension/latest", { universe }),
    get("dimension", { universe, series: [...columns].join() }),
  ]);
  return { ...shared, latest, rows, today: { date: latest.date, ...latest.estimates, ...latest.context } };
}
