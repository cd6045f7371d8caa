// The main chart: the fast and headline dimensions, their overlays, the stressed periods and the chosen date.

import { axis, colour, countAxis, draw, markTime, timeAxis, uPlot } from "./charts.js";
import { $, el, fill, regimePill } from "./dom.js";
import { DAY, shortDate, toSeconds } from "./format.js";
import { CURSOR, listen } from "./gestures.js";
import { bandOf, reading, titleOf } from "./series.js";

const RIGHT_AXES = {
  fraction: (tick) => `${Number((tick * 100).toFixed(1))}%`,
  correlation: (tick) => tick.toFixed(2).replace("-", "−"),
};

let chart, shown, chosen; // `shown` is what the chart was drawn from, and `chosen` the row of the chosen date

const scaleOf = ({ unit }) => Object.keys(RIGHT_AXES).find((name) => unit.startsWith(name)) ?? "y";

/** `lines` are entries of the catalogue. */
export function drawHistory(rows, lines, on) {
  shown = { rows, lines, stressed: stressedPeriods(rows) };
  const ends = lines.flatMap((series) =>
    bandOf(series.name)
      .toReversed()
      .map((name) => ({ ...series, name })),
  );
  const line = (series, width) => ({
    scale: scaleOf(series),
    stroke: colour(series.colour),
    dash: series.dash,
    width,
    points: { show: false },
  });
  const rightAxes = Object.entries(RIGHT_AXES).flatMap(([scale, label]) => {
    const series = lines.find((each) => scaleOf(each) === scale);
    const values = (_, ticks) => ticks.map(label);
    return series
      ? axis({ scale, side: 1, size: 42, space: 40, grid: { show: false }, stroke: colour(series.colour), values })
      : [];
  });
  const options = {
    scales: { x: { auto: false }, y: { range: (_, __, high) => [0, Math.ceil(high * 1.03) || 1] } },
    axes: [timeAxis(), countAxis(), ...rightAxes],
    ...(rightAxes.length && { padding: [10, 0, 0, 0] }),
    series: [
      {},
      ...lines.map((series, position) => line(series, position ? 1.2 : 1.5)),
      ...ends.map((series) => line(series, 0)),
    ],
    bands: ends.length
      ? [{ series: [lines.length + 1, lines.length + 2], fill: () => `${colour(ends[0].colour)()}30` }]
      : [],
    cursor: { ...CURSOR, points: { size: (_, series) => (series > lines.length ? 0 : 7) } },
    hooks: { drawClear: [shade], draw: [markChosen], setCursor: [({ cursor }) => showLegend(cursor.idx ?? chosen)] },
  };
  const columns = [...lines, ...ends].map(({ name }) => rows.map((row) => row[name]));
  chart = draw("history", options, [rows.map((row) => toSeconds(row.date)), ...columns]);
  listen(chart, on);
  $("shading").hidden = !shown.stressed.length;
}

export function frameHistory([min, max], date) {
  chosen = shown.rows.findIndex((row) => row.date === date);
  chart.setCursor({ left: -10, top: -10 }); // so that the legend shows the chosen date until the mouse moves again
  chart.setScale("x", { min, max });
  showLegend(chosen);
}

function stressedPeriods(rows) {
  const periods = [];
  rows.forEach((row, index) => {
    if (row.regime !== "stressed") return;
    if (rows[index - 1]?.regime !== "stressed") periods.push([toSeconds(row.date) - DAY / 2]);
    periods.at(-1)[1] = toSeconds(row.date) + DAY / 2;
  });
  return periods;
}

function shade(plot) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.fillStyle = colour("stress-band")();
  for (const period of shown.stressed) {
    const [from, to] = period.map((time) => plot.valToPos(time, "x", true));
    const [left, right] = [Math.max(from, bbox.left), Math.min(to, bbox.left + bbox.width)];
    if (left < right) ctx.fillRect(left, bbox.top, Math.max(right - left, 1), bbox.height);
  }
  ctx.restore();
}

function markChosen(plot) {
  const { ctx, data } = plot;
  const [time, value] = [data[0][chosen], data[1][chosen]];
  if (value == null) return;
  if (chosen < data[0].length - 1) markTime(plot, time);
  ctx.save();
  ctx.beginPath();
  ctx.arc(plot.valToPos(time, "x", true), plot.valToPos(value, "y", true), 4.5 * uPlot.pxRatio, 0, 2 * Math.PI);
  ctx.setLineDash([]);
  Object.assign(ctx, { fillStyle: colour("accent")(), strokeStyle: colour("card")(), lineWidth: 2 * uPlot.pxRatio });
  ctx.fill();
  ctx.stroke();
  ctx.restore();
}

function showLegend(index) {
  const row = shown.rows[index];
  function entry(series) {
    const { name, dash } = series;
    const style = {
      color: `var(--${series.colour})`,
      "border-top-style": dash.length ? (dash[0] > 2 ? "dashed" : "dotted") : "solid",
    };
    const band =
      row?.[name] != null &&
      bandOf(name)
        .map((end) => reading(name, row[end]))
        .join("–");
    return el(
      "span",
      el("i.line", { style }),
      titleOf(name),
      el("b", reading(name, row?.[name])),
      band,
      scaleOf(series) !== "y" && "(right)",
    );
  }
  fill(
    "legend",
    row && el("span.when", el("time", { dateTime: row.date }, shortDate(row.date)), regimePill(row.regime)),
    shown.lines.map(entry),
  );
}
