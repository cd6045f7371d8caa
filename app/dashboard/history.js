// The main chart: the headline, its overlays, the stressed periods and the chosen date.

import { axis, colour, countAxis, draw, timeAxis, uPlot } from "./charts.js";
import { el, fill } from "./dom.js";
import { reading, shortDate, toSeconds } from "./format.js";

const OVERLAY_COLOURS = 6;
const HALF_DAY = 43200;

let chart, shown, chosen; // `shown` is what the chart was drawn from, and `chosen` the row of the chosen date

const isRatio = (series) => !["dimensions", "factors"].includes(series.unit);
const colourName = (position) => (position ? `overlay-${(position - 1) % OVERLAY_COLOURS}` : "accent");

/** `lines` are entries of the catalogue, the headline first. `on` has `pick(row)`, `zoom(from, to)` and `reset()`. */
export function drawHistory(rows, lines, on) {
  shown = { rows, lines, stressed: stressedPeriods(rows) };
  const options = {
    scales: {
      x: { auto: false },
      y: { range: (_, low, high) => (low == null ? [0, 1] : [Math.max(Math.floor(low) - 1, 0), Math.ceil(high) + 1]) },
    },
    axes: [
      timeAxis(),
      countAxis(),
      axis({ show: lines.some(isRatio), scale: "ratio", side: 1, size: 44, space: 40, grid: { show: false } }),
    ],
    series: [
      {},
      ...lines.map((series, position) => ({
        scale: isRatio(series) ? "ratio" : "y",
        stroke: colour(colourName(position)),
        width: position ? 1.2 : 1.6,
        points: { show: false },
      })),
    ],
    cursor: { y: false, drag: { setScale: false, dist: 6 }, points: { size: 7 }, bind: { dblclick: () => on.reset } },
    hooks: {
      drawClear: [shade],
      draw: [markChosen],
      setCursor: [({ cursor }) => showLegend(cursor.idx ?? chosen)],
      setSelect: [
        ({ select: { left, width } }) => {
          if (width) on.zoom(chart.posToVal(left, "x"), chart.posToVal(left + width, "x"));
          chart.setSelect({ width: 0, height: 0 }, false);
        },
      ],
    },
  };
  const columns = lines.map(({ name }) => rows.map((row) => row[name]));
  chart = draw("history", options, [rows.map((row) => toSeconds(row.date)), ...columns]);
  chart.over.onclick = (event) => on.pick(chart.posToIdx(event.clientX - chart.over.getBoundingClientRect().left));
}

export function frameHistory([min, max], row) {
  chosen = row;
  chart.setScale("x", { min, max });
  showLegend(chosen);
}

function stressedPeriods(rows) {
  const periods = [];
  rows.forEach((row, index) => {
    if (row.regime !== "stressed") return;
    if (rows[index - 1]?.regime !== "stressed") periods.push([toSeconds(row.date) - HALF_DAY]);
    periods.at(-1)[1] = toSeconds(row.date) + HALF_DAY;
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
  const { ctx, bbox, data, scales } = plot;
  const [time, value] = [data[0][chosen], data[1][chosen]];
  if (value == null || time < scales.x.min || time > scales.x.max) return;
  const x = plot.valToPos(time, "x", true);
  ctx.save();
  ctx.fillStyle = colour("muted")();
  if (chosen < data[0].length - 1) ctx.fillRect(x - uPlot.pxRatio / 2, bbox.top, uPlot.pxRatio, bbox.height);
  ctx.beginPath();
  ctx.arc(x, plot.valToPos(value, "y", true), 4.5 * uPlot.pxRatio, 0, 2 * Math.PI);
  Object.assign(ctx, { fillStyle: colour("accent")(), strokeStyle: colour("card")(), lineWidth: 2 * uPlot.pxRatio });
  ctx.fill();
  ctx.stroke();
  ctx.restore();
}

function showLegend(index) {
  const row = shown.rows[index];
  if (!row) return;
  const entry = (kind, name, ...text) => el("span", el(kind, { style: { background: `var(--${name})` } }), text);
  fill(
    "legend",
    el("time", { dateTime: row.date }, shortDate(row.date)),
    shown.lines.map((series, position) => {
      const label = position ? series.name + (isRatio(series) ? " (right axis)" : "") : "Dimension";
      return entry("i.line", colourName(position), label, el("b", reading(row[series.name])));
    }),
    shown.stressed.length > 0 && entry("i.band", "stress-band", "Stressed"),
  );
}
