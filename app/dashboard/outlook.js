// The forecast from the chosen date as a fan, with its outcome and the record of the earlier ones.

import { get } from "./api.js";
import { colour, countAxis, draw, timeAxis } from "./charts.js";
import { $, el, fill, table } from "./dom.js";
import { fixed, percent, plural, shortDate, toSeconds, whole } from "./format.js";
import { panel } from "./problems.js";

const PAST_DAYS = 60;

export const updateOutlook = panel(
  "outlook",
  ({ universe, date }) => get("forecast", { universe, origin: date }),
  show,
);

function show(forecast, { rows, step }) {
  const { origin, outlooks, track_record: records, stressed } = forecast;
  const isKnown = outlooks.some(({ actual }) => actual != null);
  $("outlook-facts").textContent =
    `The headline dimension as forecast from ${shortDate(origin)}, with its ${percent(forecast.interval)} interval` +
    `${isKnown ? " and what came after" : ""}. ` +
    (forecast.live
      ? "It was made live, before the next close."
      : "It was made afterwards, from the data up to that date.");
  drawFan(forecast, rows);

  const outcome = ({ actual, low, high }) =>
    actual == null ? "–" : low <= actual && actual <= high ? actual : el("b.late", `${actual}, outside`);
  const ahead = ({ horizon }) => plural(horizon, step);
  const [{ forecasts, live, stressed_forecasts: underStress }] = records;
  const held = (record) =>
    [record.coverage, record.stressed_coverage].map((share, isStressed) =>
      el(isStressed == stressed ? "b" : "span", percent(share)),
    );
  fill(
    "track-record",
    table(
      ["Ahead", "Forecast", "Interval", "Outcome"],
      outlooks.map((each) => [
        ahead(each),
        el("b", fixed(each.value, 1)),
        `${fixed(each.low, 1)}–${fixed(each.high, 1)}`,
        outcome(each),
      ]),
    ),
    table(
      ["Record", "Error", "Error of no change", "Interval held", "Held under stress"],
      records.map((each) => [ahead(each), fixed(each.rmse, 2), fixed(each.no_change_rmse, 2), ...held(each)]),
    ),
    el(
      "p.note",
      stressed && el("b", "This date was stressed, so the last column applies. "),
      `The record is of ${plural(forecasts, "earlier forecast")}: ${whole(live)} made live, and ${whole(underStress)} from stressed dates. `,
      "Errors are root mean squares.",
    ),
  );
}

function drawFan({ origin, dimension, outlooks, series }, rows) {
  const end = rows.findIndex((row) => row.date === origin) + 1;
  const known = new Map(
    rows
      .slice(Math.max(end - PAST_DAYS, 0))
      .filter((row) => row.date <= outlooks.at(-1).date)
      .map((row) => [row.date, row[series]]),
  );
  const fan = new Map([
    [origin, { value: dimension, low: dimension, high: dimension }],
    ...outlooks.map((each) => [each.date, each]),
  ]);
  const days = [...new Set([...known.keys(), ...fan.keys()])].sort();
  const line = (options) => ({
    stroke: colour("accent"),
    width: 1.6,
    spanGaps: true,
    points: { show: false },
    ...options,
  });
  const options = {
    scales: { y: { range: (_, low, high) => [Math.max(Math.floor(low) - 1, 0), Math.ceil(high) + 1] } },
    axes: [timeAxis(), countAxis()],
    series: [{}, line({ stroke: colour("headline") }), line({ dash: [5, 5] }), line({ width: 0 }), line({ width: 0 })],
    bands: [{ series: [3, 4], fill: colour("fan") }],
  };
  const edges = ["value", "high", "low"].map((name) => days.map((day) => fan.get(day)?.[name] ?? null));
  draw("fan", options, [days.map(toSeconds), days.map((day) => known.get(day) ?? null), ...edges]);
}
