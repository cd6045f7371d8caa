// The first screen: the regime and the fast dimension, with the other readings beside them.

import { el, fill, gauge } from "./dom.js";
import { longDate, plural, rank, shortDate, signed, threshold } from "./format.js";
import { FAST, HEADLINE, bandOf, reading, titleOf } from "./series.js";

const LOOKBACK = 1260;
const FEWEST_DATES = 20; // below this, a percentile says nothing
const SPARK_DATES = 120;
const VERDICTS = { stressed: "is stressed", normal: "is in its normal range", calm: "is calm" };
const OTHERS = ["bets", "mean_correlation", "volatility", "learned_dimension"];

export function showToday(subject) {
  const { today, rows, step, method, window, has_holdings: hasHoldings } = subject;
  const regime = today.regime ?? "unknown";
  const dates = (count) => plural(count, step === "day" ? "trading day" : step);
  const changes = [1, 5, 20].filter((lag) => today[FAST] != null && rows.at(-1 - lag)?.[FAST] != null);
  const change = (lag) =>
    el("span", `${plural(lag, step)} `, el("b", signed(today[FAST] - rows.at(-1 - lag)[FAST], 1)));
  fill(
    "standing",
    el(
      "div",
      el(
        "div.title",
        el("h1", nameOf(subject), " ", el(`span.${regime}`, VERDICTS[regime] ?? "has no regime yet")),
        since(subject),
      ),
      el(
        "p.note",
        "On ",
        longDate(today.date),
        freshness(subject.status),
        !today.regime && whyNoRegime(subject.status),
      ),
    ),
    el(
      "div.figure",
      el(`span.number.${regime}`, reading(FAST, today[FAST])),
      el(
        "div",
        el("h2", titleOf(FAST)),
        el("p", standing(today.fast_percentile, subject)),
        changes.length > 0 && el("p.changes", changes.map(change)),
      ),
    ),
    today.regime &&
      el(
        "div",
        gauge(today.fast_percentile),
        el("p.scale", el("span", "Stressed"), el("span", "Normal"), el("span", "Calm")),
      ),
    el(
      "p.note",
      el("b", "Low means stress: "),
      `stocks are moving as one. The number counts the effective directions in recent returns, with a half-life of ${plural(method.half_life, step)}.`,
    ),
  );
  const counted = `The principal components that explain ${threshold(method)} of the variance in the last ${dates(window)}.`;
  fill(
    "tiles",
    tile(subject, HEADLINE, today.percentile, `${counted} A longer window counts more.`),
    tile(
      subject,
      "residual_dimension",
      today.residual_percentile,
      "What is left without the market's own direction. It falls when sectors or styles move as blocks.",
    ),
  );
  fill(
    "others",
    OTHERS.filter((name) => name in today).map((name) => other(name, today, hasHoldings)),
  );
}

function nameOf({ source, name }) {
  if (source === "simulated" && name === "demo") return "The simulated market";
  return name === "sp500" ? "The S&P 500" : name;
}

function freshness(status) {
  if (status.stale) return [", which is ", el("b.late", "out of date"), ". "];
  if (status.expected_date) return ", which is up to date. ";
  return status.source === "files" ? ", where the imported prices end. " : ". ";
}

const whyNoRegime = (status) =>
  status.pending_from
    ? "The regime will show once the earlier dates are in."
    : "A regime needs 126 values and five stocks.";

function since({ today, rows }) {
  const judged = rows.filter((row) => row.regime);
  const before = judged.findLastIndex((row) => row.regime !== today.regime);
  const first = today.regime && before >= 0 && judged[before + 1];
  return (
    first &&
    el("p.note", first.date === today.date ? `newly, from ${judged[before].regime}` : `since ${shortDate(first.date)}`)
  );
}

function standing(percentile, { today, rows, step }) {
  const count = today.history_days ?? Math.min(rows.length, LOOKBACK);
  if (percentile == null || count <= FEWEST_DATES) return "";
  const past = count === LOOKBACK && step === "day" ? "the last five years" : `the last ${plural(count, step)}`;
  return `${rank(percentile) === "typical" ? "Typical" : `In the ${rank(percentile)}`} of ${past}`;
}

function tile(subject, name, percentile, meaning) {
  const values = subject.rows
    .slice(-SPARK_DATES)
    .map((row) => row[name])
    .filter((each) => each != null);
  return el(
    "div.card.tile",
    el("h2", titleOf(name)),
    el("div.trend", el("p.reading", reading(name, subject.today[name])), sparkline(values)),
    el("p.rank", standing(percentile, subject)),
    el("p.note", meaning),
  );
}

function other(name, today, hasHoldings) {
  const detail = {
    bets: today.bets_percentile != null && today.history_days > FEWEST_DATES && rank(today.bets_percentile),
    volatility: hasHoldings ? "a year, of gross" : "a year",
  };
  const band =
    today[name] != null &&
    bandOf(name)
      .map((end) => reading(name, today[end]))
      .join("–");
  return el(
    "div",
    el("dt", titleOf(name)),
    el("dd", el("b", reading(name, today[name])), " ", el("small", detail[name] ?? band)),
  );
}

function sparkline(values) {
  const [svg, line] = ["svg", "polyline"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const points = values.map((value, index) => `${index},${(high - value) / (high - low || 1)}`);
  line.setAttribute("points", points.join(" "));
  svg.setAttribute("viewBox", `0 0 ${Math.max(values.length - 1, 1)} 1`);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.ariaHidden = true;
  svg.append(line);
  return svg;
}
