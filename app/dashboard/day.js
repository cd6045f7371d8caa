// One date: why the count moved, what leads the window, and which stocks need a second look.

import { $, el, fill, table } from "./dom.js";
import { fixed, longDate, percent, plural, shortDate, signed, signedPercent, whole } from "./format.js";
import { regimePill, thinNotice } from "./today.js";

const SHOWN_STOCKS = 5;
const SHOWN_SECTORS = 3;
const REASONS = {
  gaps: "too many prices are missing",
  stale: "the price seldom changes",
  outlier: "far more volatile than the rest",
};

export function showDay(value, why, isLatest) {
  const { assets, context } = value;
  fill("day-title", longDate(value.date), regimePill(context?.regime));
  const facts = [
    `Dimension ${fixed(value.dimension, 0)}`,
    context && `percentile ${fixed(context.percentile, 0)}`,
    `${whole(assets.used)} of ${plural(assets.members, "stock")}`,
    `${value.revision > 1 ? `revision ${value.revision},` : ""} computed ${shortDate(value.computed_at)}`,
  ];
  $("day-facts").textContent = facts.filter(Boolean).join(" · ");
  fill("day-notice", !isLatest && thinNotice(value));
  fill("change", why.change ? change(why.change) : el("p.note", why.summary));
  fill("components", why.components.length ? why.components.map(component) : el("p.note", why.summary));
  fill("stocks", jumps(why.jumps), excluded(why.excluded));
}

function change(split) {
  const [added, removed] = [split.stocks_added, split.stocks_removed];
  const turnover = [added.length && `In: ${some(added)}`, removed.length && `Out: ${some(removed)}`].filter(Boolean);
  const day = (date, move) => `${shortDate(date)}, average stock ${signedPercent(move)}`;
  const parts = [
    ["entered", "The day that entered", day(split.entered_date, split.entered_return)],
    ["left", "The day that left", day(split.left_date, split.left_return)],
    ["stocks", "Changes in the stocks", turnover.join(". ") || "None"],
  ];
  const causes = {
    entered: "the day that entered the window",
    left: `${shortDate(split.left_date)} leaving the window`,
    stocks: "changes in the set of stocks",
  };
  const span = `from ${fixed(split.before, 1)} to ${fixed(split.after, 1)}`;
  const move = split.driver
    ? `${split.total > 0 ? "rose" : "fell"} ${span}, mainly through ${causes[split.driver]}`
    : `moved little, ${span}`;
  const widest = Math.max(1, ...parts.map(([name]) => Math.abs(split[name])));
  return [
    el("p.lead", `The unrounded count ${move}.`),
    parts.map(([name, title, detail]) =>
      el(
        name === split.driver ? "div.part.driver" : "div.part",
        el("div", title, el("p.note", detail)),
        el("div.balance", el("i", { style: barFromCentre(split[name] / widest) })),
        el("b", signed(split[name], 2)),
      ),
    ),
    el("p.note", "Each day is measured against an ordinary day of the window. The parts add up to the change."),
  ];
}

const barFromCentre = (share) => ({ left: `${50 + Math.min(share, 0) * 50}%`, width: `${Math.abs(share) * 50}%` });

function some(tickers) {
  const rest = tickers.length - SHOWN_STOCKS;
  return tickers.slice(0, SHOWN_STOCKS).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

function component({ variance_share: share, stocks, sectors }, index) {
  const chip = ({ ticker, sector, loading }) =>
    el("span.chip", { title: sector ?? "" }, ticker, el("small", signed(loading, 2)));
  const names = sectors.slice(0, SHOWN_SECTORS).map(({ sector, weight }) => `${sector} ${percent(weight)}`);
  return el(
    "div.component",
    el("div", el("b", percent(share)), el("p.note", ["first", "second", "third"][index])),
    el("div", el("div.chips", stocks.slice(0, SHOWN_STOCKS).map(chip)), names.length > 0 && el("p.note", names.join(" · "))),
  );
}

function jumps(found) {
  if (!found.length) return el("p.note", "No stock made a lone large jump in this window.");
  const rows = found.map((jump) => [
    jump.ticker,
    shortDate(jump.date),
    signedPercent(Math.expm1(jump.log_return), 0),
    jump.return_used ? "Used" : jump.stock_used ? "Set aside" : "Left out",
  ]);
  return el("div.scroll", { tabIndex: 0 }, table(["Lone jump", "Date", "Return", "Screen"], rows));
}

function excluded(stocks) {
  if (!stocks.length) return el("p.note", "No member was left out.");
  return [...new Set(stocks.map(({ reason }) => reason))].map((reason) => {
    const own = stocks.filter((stock) => stock.reason === reason);
    return el(
      "div.excluded",
      el("p.note", `${plural(own.length, "stock")} left out: ${REASONS[reason] ?? reason}`),
      el("div.chips.scroll", { tabIndex: 0 }, own.map(({ ticker }) => el("span.chip", ticker))),
    );
  });
}
