// What the charts share: the page's colours, quiet axes, and a size that follows their box.

import uPlot from "./vendor/uPlot.esm.js";
import { $ } from "./dom.js";

export { uPlot };

const FONT = "12px Inter, system-ui, sans-serif";
export const DAY = 86400;
const YEARS_FROM = 1100 * DAY; // a longer period is labelled by years alone
const YEAR_STEPS = [365, 730, 1825, 3650, 9125, 18250];
const STEPS = [1, 2, 7, 14, 30, 60, 90, 180, ...YEAR_STEPS];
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
    size: 30,
    space: (_, __, from, to) => (to - from > YEARS_FROM ? 42 : 68),
    incrs: (_, __, from, to) => (to - from > YEARS_FROM ? YEAR_STEPS : STEPS).map((days) => days * DAY),
    values: [[365 * DAY, "{YYYY}"], [28 * DAY, "{MMM} {YYYY}"], [DAY, "{D} {MMM}"]].map((row) => [...row, ...Array(6), 1]),
  });

export const countAxis = () => axis({ space: 40, incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500] });

const sizeOf = (box) => ({ width: box.clientWidth, height: box.clientHeight });
const resizes = new ResizeObserver((entries) => {
  for (const { target } of entries) if (target.clientWidth) charts.get(target.id).setSize(sizeOf(target));
});

/** Draws in the element `id`, in place of its last chart. */
export function draw(id, options, data) {
  charts.get(id)?.destroy();
  const defaults = { legend: { show: false }, cursor: { show: false }, padding: [10, 8, 0, 0] };
  const tzDate = (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC");
  charts.set(id, new uPlot({ ...sizeOf($(id)), ...defaults, tzDate, ...options }, data, $(id)));
  resizes.observe($(id));
  return charts.get(id);
}

const repaint = () => charts.forEach((chart) => chart.redraw(false, true));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
document.fonts.addEventListener("loadingdone", repaint);
