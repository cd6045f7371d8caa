// The forecast as a fan, beside its track record.

import { colour, countAxis, DAY, draw, timeAxis } from "./charts.js";
import { $, el, fill, table } from "./dom.js";
import { fixed, percent, plural, shortDate, toSeconds, whole } from "./format.js";

const PAST_DAYS = 60;
// Only the first label of a year carries it, so that each month fits on a phone.
const MONTHS = {
  space: 48,
  incrs: [30, 60, 90, 180, 365, 1825].map((days) => days * DAY),
  values: [[DAY, "{MMM}", " {YYYY}", ...Array(5), 1]],
};

export function showOutlook(forecast, rows, step) {
  $("outlook").hidden = !forecast;
  if (!forecast) return;
  const { origin, dimension, outlooks, track_record: records } = forecast;
  $("outlook-facts").textContent = `The dimension after ${shortDate(origin)}, with its ${percent(forecast.interval)} interval`;

  const past = rows.filter((row) => row.date <= origin).slice(-PAST_DAYS);
  const fan = (name) => [...past.slice(1).map(() => null), dimension, ...outlooks.map((outlook) => outlook[name])];
  const line = (options) => ({ stroke: colour("accent"), width: 1.6, points: { show: false }, ...options });
  const options = {
    scales: { y: { range: (_, low, high) => [Math.max(Math.floor(low) - 1, 0), Math.ceil(high) + 1] } },
    padding: [10, 30, 0, 0], // room for half a label, should one fall on the last date
    axes: [{ ...timeAxis(), ...MONTHS }, countAxis()],
    series: [{}, line(), line({ dash: [5, 5] }), line({ width: 0 }), line({ width: 0 })],
    bands: [{ series: [3, 4], fill: colour("fan") }],
  };
  const times = [...past, ...outlooks].map(({ date }) => toSeconds(date));
  const known = [...past.map((row) => row[forecast.series]), ...outlooks.map(() => null)];
  draw("fan", options, [times, known, fan("value"), fan("high"), fan("low")]);

  const cells = outlooks.map(({ horizon, value, low, high }, index) => [
    plural(horizon, step),
    el("b", fixed(value, 1)),
    `${fixed(low, 1)}–${fixed(high, 1)}`,
    fixed(records[index].rmse, 2),
    fixed(records[index].no_change_rmse, 2),
    percent(records[index].coverage),
  ]);
  const [{ forecasts, live }] = records;
  fill(
    "track-record",
    el("div.scroll", { tabIndex: 0 }, table(["Ahead", "Forecast", "Interval", "Error", "No change", "Held"], cells)),
    el(
      "p.note",
      "Error is the root mean square error of earlier forecasts, beside that of forecasting no change. ",
      "Held is how often the interval held the outcome. ",
      `Forecasts checked: ${whole(live)} made live, and ${whole(forecasts - live)} afterwards from the data up to their date.`,
    ),
  );
}
