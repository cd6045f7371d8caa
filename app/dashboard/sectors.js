// The sectors as a heat map over the period on show, with their readings on the chosen date.

import { get, LONG_PATIENCE } from "./api.js";
import { axis, colour, draw, markTime, timeAxis, uPlot } from "./charts.js";
import { $, el, fill, regimePill } from "./dom.js";
import { plural, toSeconds } from "./format.js";
import { CURSOR, listen } from "./gestures.js";
import { panel } from "./problems.js";
import { FAST, reading } from "./series.js";

const LEVELS = [5, 12, 25, 75, 100]; // the highest percentile of each colour
const STRIP = 20; // pixels

let history = {}; // kept while the date moves
let chart, framing;

async function load({ universe, date, version }) {
  const key = JSON.stringify([universe, version]);
  const today = await get("sectors", { universe, date }, { patience: LONG_PATIENCE });
  if (today.length < 2) return { today }; // a single sector is the universe itself
  if (history.key !== key)
    history = { key, ...(await get("sectors/history", { universe }, { patience: LONG_PATIENCE })) };
  return { today, past: history };
}

const update = panel("sectors", load, show);

export function updateSectors(question, { period, chart: on }) {
  framing = { period, on, time: toSeconds(question.date) };
  update(question);
  frame();
}

const frame = () => chart?.setScale("x", { min: framing.period[0], max: framing.period[1] });

function show({ today, past }) {
  const all = Object.keys(past?.fast_percentile ?? {}).sort((a, b) => (a === "Unknown") - (b === "Unknown"));
  const names = all.filter((name) => past.fast_percentile[name].some((each) => each != null));
  const small = all.filter((name) => !names.includes(name));
  $("sectors").hidden = !names.length;
  if (!names.length) return;
  fill("small-sectors", small.length > 0 && `Too few stocks for a value: ${small.join(", ")}.`);
  function row(name) {
    const now = today.find(({ sector }) => sector === name);
    const values =
      now &&
      el(
        "span.readings",
        el("span.note", plural(now.members, "stock")),
        el("b", reading(FAST, now[FAST])),
        regimePill(now.regime) ?? el("span.note", "–"),
      );
    return el("li", el("span.name", { title: name }, name), values);
  }
  fill("sector-rows", names.map(row));
  fill(
    "heat-key",
    "Percentile",
    LEVELS.map((top, level) =>
      el("span", el("i.band", { style: { background: `var(--heat-${level})` } }), `${LEVELS[level - 1] ?? 0}–${top}`),
    ),
  );
  const times = past.date.map(toSeconds);
  const options = {
    padding: [0, 20, 0, 20],
    scales: { x: { auto: false }, y: { range: [0, 1] } },
    axes: [timeAxis(), axis({ show: false })],
    series: [{}, {}],
    cursor: { ...CURSOR, points: { show: false } },
    hooks: {
      draw: [
        (plot) =>
          paint(
            plot,
            names.map((name) => past.fast_percentile[name]),
          ),
        (plot) => markTime(plot, framing.time),
      ],
    },
  };
  chart = draw("heat-map", options, [times, times.map(() => null)]);
  listen(chart, framing.on);
  frame();
}

function paint(plot, sectors) {
  const { ctx, bbox } = plot;
  const inside = (x) => Math.round(Math.min(Math.max(x, bbox.left), bbox.left + bbox.width));
  const places = plot.data[0].map((time) => plot.valToPos(time, "x", true));
  const edges = [...places.map((x, index) => (x + (places[index - 1] ?? x)) / 2), places.at(-1)].map(inside);
  const colours = LEVELS.map((_, level) => colour(`heat-${level}`)());
  const [pitch, height] = [bbox.height / sectors.length, STRIP * uPlot.pxRatio];
  ctx.save();
  sectors.forEach((percentiles, row) => {
    const top = Math.round(bbox.top + (row + 1) * pitch - height - 2 * uPlot.pxRatio);
    percentiles.forEach((percentile, index) => {
      if (percentile == null || edges[index] === edges[index + 1]) return;
      ctx.fillStyle = colours[LEVELS.findIndex((highest) => percentile <= highest)];
      ctx.fillRect(edges[index], top, edges[index + 1] - edges[index], height);
    });
  });
  ctx.restore();
}
