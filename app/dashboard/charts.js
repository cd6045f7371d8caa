// What the charts share: the page's colours, quiet axes, and a size that follows their box.

import uPlot from "./vendor/uPlot.esm.js";
import { $ } from "./dom.js";
import { DAY } from "./format.js";

export { uPlot };

const FONT = "12px Inter, system-ui, sans-serif";
const YEARS_FROM = 1100 * DAY; // a longer period is labelled by years alone
const MONTHS_FROM = 100 * DAY;
const YEAR_STEPS = [365, 730, 1825, 3650, 9125, 18250];
const MONTH_STEPS = [30, 60, 90, 180, ...YEAR_STEPS];
const stepsFor = (length) =>
  length > YEARS_FROM ? YEAR_STEPS : length > MONTHS_FROM ? MONTH_STEPS : [1, 2, 7, 14, ...MONTH_STEPS];
const LABELS = [
  [365, "{YYYY}"],
  [28, "{MMM}", "\n{YYYY}"],
  [1, "{D} {MMM}", "\n{YYYY}"],
]; // the first of each year names it
const HALF_LABEL = 22; // pixels to keep free, should a label fall on the last date
const charts = new Map();

/** A function, so that each drawing takes the colour of the present theme. */
export const colour = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

export const axis = (options) => ({
  font: FONT,
  stroke: colour("muted"),
  grid: { stroke: colour("grid"), width: 1 },
  ticks: { show: false },
  size: 36,
  ...options,
});

export const timeAxis = () =>
  axis({
    grid: { show: false },
    size: 40,
    lineGap: 1.3,
    space: (_, __, from, to) => (to - from > MONTHS_FROM ? 42 : 56),
    incrs: (_, __, from, to) => stepsFor(to - from).map((days) => days * DAY),
    values: LABELS.map(([step, label, year]) => [step * DAY, label, year, ...Array(5), 1]),
  });

export const countAxis = () => axis({ space: 40, incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500] });

export function markTime(plot, time) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.fillStyle = colour("text")();
  ctx.fillRect(plot.valToPos(time, "x", true) - uPlot.pxRatio / 2, bbox.top, uPlot.pxRatio, bbox.height);
  ctx.restore();
}

const sizeOf = (box) => ({ width: box.clientWidth, height: box.clientHeight });
const resizes = new ResizeObserver((entries) => {
  for (const { target } of entries) if (target.clientWidth) charts.get(target.id).setSize(sizeOf(target));
});

/** Draws in the element `id`, in place of its last chart. */
export function draw(id, options, data) {
  charts.get(id)?.destroy();
  const defaults = { legend: { show: false }, cursor: { show: false }, padding: [10, HALF_LABEL, 0, 0] };
  const tzDate = (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC");
  charts.set(id, new uPlot({ ...sizeOf($(id)), ...defaults, tzDate, ...options }, data, $(id)));
  resizes.observe($(id));
  return charts.get(id);
}

const repaint = () => charts.forEach((chart) => chart.redraw(false, true));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
document.fonts.addEventListener("loadingdone", repaint);
