// A portfolio's positions: which carry the risk, and which are the same bet.

import { get } from "./api.js";
import { bar, chips, el, fill, shortened, table } from "./dom.js";
import { percent, plural, shortDate } from "./format.js";
import { panel } from "./problems.js";

const SHOWN = 10;

// A pasted portfolio's positions come with the question.
const load = async ({ universe, date, positions }) => [positions ?? (await get("positions", { universe, date })), date];
export const updatePositions = panel("positions", load, show);

function show([positions, date]) {
  const held = positions.filter(({ weight }) => weight != null);
  const left = positions.filter(({ weight }) => weight == null).map(({ ticker }) => ticker);
  const shares = held.map((each) => each.risk_share ?? 0);
  const [low, high] = [Math.min(0, ...shares), Math.max(0, ...shares)];
  const rows = held.map((each) => [
    each.ticker,
    percent(each.weight, 1),
    bar(each.risk_share, low, high),
    percent(each.risk_share, 1),
    each.cluster,
  ]);
  fill(
    "risk-shares",
    el(
      "p.note",
      `On ${shortDate(date)}. Weights are of the gross value. Risk shares add up to 100%, and a hedge's is negative.`,
    ),
    shortened(rows, SHOWN, (shown) => table(["Ticker", "Weight", "", "Risk share", "Cluster"], shown)),
    left.length > 0 && [el("p.note", "Left out, without usable prices in this window:"), chips(left)],
  );
  const clusters = [...Map.groupBy(held, ({ cluster }) => cluster)].sort(([a], [b]) => a - b);
  const joined = clusters.filter(([, members]) => members.length > 1);
  const alone = clusters.length - joined.length;
  fill(
    "clusters",
    el("p.note", "Positions that move together, or mirror each other, form a cluster: they are largely one bet."),
    shortened(joined, 4, (shown) => shown.map(cluster)),
    alone > 0 && el("p.lead", `${plural(alone, "position")} ${alone === 1 ? "stands" : "stand"} alone.`),
    el(
      "p.note",
      "The dimensions see how large each position is, and not whether it is long or short. Only bets, volatility and risk shares see a hedge, or its failure.",
    ),
  );
}

function cluster([number, members]) {
  const share = members[0].risk_share == null ? null : members.reduce((sum, each) => sum + each.risk_share, 0);
  return el(
    "div.component",
    el("div", el("b", percent(share)), el("p.note", "of the risk")),
    el(
      "div",
      el("p.note", `Cluster ${number}`),
      chips(members.map(({ ticker, weight }) => (weight < 0 ? `${ticker} (short)` : ticker))),
    ),
  );
}
