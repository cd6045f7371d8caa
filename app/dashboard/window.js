// What a date's whole window is made of, and which of its prices need a second look.

import { chips, el, fill, shortened, table } from "./dom.js";
import { percent, plural, shortDate, signedPercent } from "./format.js";

const SHOWN_STOCKS = 4;
const SHOWN_SECTORS = 3;
const REASONS = {
  gaps: "too many prices are missing",
  stale: "the price seldom changes",
  outlier: "far more volatile than the rest",
};
const VERDICTS = {
  believed: "kept, though a missed split would look alike",
  split: "set aside as a split",
  bad_quote: "set aside as a wrong price",
};

export function showWindow({ components, jumps, doubts, excluded, summary }) {
  fill("components", components.length ? components.map(component) : el("p.note", summary));
  fill("checks", doubts.map(doubt), loneJumps(jumps), leftOut(excluded));
}

/** Loadings are shown as sides, since signed numbers beside tickers read as gains and losses. */
function component({ variance_share: share, stocks, sectors }) {
  const sides = [1, -1].map((sign) =>
    stocks.filter(({ loading }) => Math.sign(loading) === sign).slice(0, SHOWN_STOCKS),
  );
  const [one, other] = sides
    .filter((side) => side.length)
    .map((side) => side.map(({ ticker }) => el("span.chip", ticker)));
  const names = sectors.slice(0, SHOWN_SECTORS).map(({ sector, weight }) => `${sector} ${percent(weight)}`);
  return el(
    "div.component",
    el("div", el("b", percent(share)), el("p.note", "of variance")),
    el(
      "div",
      el("div.chips", el("span.note", "Led by"), one, other && [el("span.note", "against"), other]),
      names.length > 0 && el("p.note", `Largest sectors: ${names.join(", ")}`),
    ),
  );
}

function doubt({ ticker, date, log_return: move, verdict }) {
  return el(
    "p",
    el("b.late", "In doubt: "),
    `${ticker} ${signedPercent(Math.expm1(move), 0)} on ${shortDate(date)}, ${VERDICTS[verdict]}.`,
  );
}

function loneJumps(found) {
  if (!found.length) return el("p.note", "No stock made a lone large jump in this window.");
  const rows = found.map((jump) => [
    jump.ticker,
    shortDate(jump.date),
    signedPercent(Math.expm1(jump.log_return), 0),
    jump.return_used ? "Used" : jump.stock_used ? "Set aside" : "Left out",
  ]);
  return el(
    "div",
    el("p.note", "Lone jumps on any day of the window, as news or a wrong price makes. They need not be why it moved."),
    shortened(rows, 3, (shown) => table(["Stock", "Date", "Return", "Screen"], shown)),
  );
}

function leftOut(stocks) {
  if (!stocks.length) return el("p.note", "No member was left out.");
  return [...new Set(stocks.map(({ reason }) => reason))].map((reason) => {
    const tickers = stocks.filter((stock) => stock.reason === reason).map(({ ticker }) => ticker);
    return el(
      "div",
      el("p.note", `${plural(tickers.length, "stock")} left out: ${REASONS[reason] ?? reason}`),
      chips(tickers),
    );
  });
}
