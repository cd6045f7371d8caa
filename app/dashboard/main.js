// Keeping the page in step with the view and with the service.

import { download, get } from "./api.js";
import { connect, offerOverlays, tickOverlays } from "./controls.js";
import { showDay } from "./day.js";
import { $, el, fill } from "./dom.js";
import { toDay } from "./format.js";
import { drawHistory, frameHistory } from "./history.js";
import { showOutlook } from "./outlook.js";
import { showSpectrum } from "./spectrum.js";
import { showEmpty, showNotices, showToday } from "./today.js";
import { readView, writeView } from "./view.js";

const BUSY_POLL = 2000; // milliseconds
const IDLE_POLL = 30000;
const KEY_REPEAT = 60;

let view = readView();
let loaded, controls, timer;
let turn = 0; // an answer to an earlier turn's request is dropped
const drawn = new Map();

/** Whether a part of the page needs drawing. Leaving the others alone keeps the focus and any selected text. */
function isNew(part, ...inputs) {
  const text = JSON.stringify(inputs);
  return text !== drawn.get(part) && drawn.set(part, text);
}

function change(update) {
  view = { ...view, ...update };
  writeView(view);
  if ("series" in update) refresh();
  else showView();
}

function switchTo(universe) {
  view = { universe, span: view.span, series: view.series };
  writeView(view, { remember: true });
  refresh();
}

function showError(error) {
  $("error").hidden = !error;
  if (error) $("error").textContent = error.message + (loaded ? " What is shown may be out of date." : "");
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++turn;
  let wait = BUSY_POLL;
  try {
    const answers = await load();
    if (mine !== turn) return;
    showError(null);
    show(answers);
    if (loaded && !loaded.status.progress && !loaded.status.pending_from) wait = IDLE_POLL;
  } catch (error) {
    if (mine !== turn) return;
    showError(error);
  }
  timer = setTimeout(refresh, wait);
}

async function load() {
  const universes = await get("universes");
  const universe = view.universe || (universes.find((each) => each.default) ?? universes[0])?.name;
  offerUniverses(universes, universe);
  if (!universe) return { universes };
  const [status, catalogue] = await Promise.all([get("status", { universe }), get("series", { universe })]);
  if (!status.latest_date) return { universes, status };

  const overlays = catalogue.filter((each) => !each.headline && view.series?.split(",").includes(each.name));
  const lines = [catalogue.find((each) => each.headline), ...overlays];
  const columns = [...lines.map((each) => each.name), "regime", "mean_correlation", "volatility"];
  const [latest, rows, forecast] = await Promise.all([
    get("dimension/latest", { universe }),
    get("dimension", { universe, series: [...new Set(columns)].join() }),
    status.forecast_origin && get("forecast", { universe }).catch(() => null), // the page can do without it
  ]);
  const step = universes.find((each) => each.name === universe)?.step ?? "day";
  return { universes, universe, step, status, catalogue, lines, latest, rows, forecast };
}

function offerUniverses(universes, chosen) {
  const names = universes.map((each) => each.name);
  if (isNew("universes", names)) fill("universe", names.map((value) => el("option", { value }, value)));
  $("universe").value = chosen;
  $("universe-picker").hidden = !names.length;
}

function show(answers) {
  const { universes, universe, step, status, catalogue, lines, latest, rows, forecast } = answers;
  loaded = latest ? answers : null;
  $("content").hidden = !loaded;
  $("empty").hidden = Boolean(loaded);
  document.title = loaded ? `${latest.dimension ?? "–"} · ${universe} · marketdim` : "marketdim";
  if (status && isNew("notices", status, latest)) showNotices(status, latest);
  if (!loaded) {
    const link = ({ name }) => el("button.button", { onclick: () => switchTo(name) }, name);
    if (isNew("empty", status, universes)) showEmpty(status, universes.filter((each) => each.latest_date).map(link));
    return;
  }
  if (isNew("catalogue", catalogue)) offerOverlays(catalogue.filter((each) => each.nightly && !each.headline), change);
  tickOverlays(lines.map((each) => each.name));
  if (isNew("today", latest, status.dates, status.pending_from)) showToday(latest, status, rows, step);
  if (isNew("history", rows, lines)) {
    const [pick, zoom, reset] = ["pick", "zoom", "reset"].map((name) => (...given) => controls[name](...given));
    drawHistory(rows, lines, { pick, zoom, reset });
  }
  if (isNew("outlook", forecast)) showOutlook(forecast, rows, step);
  showView();
}

function showView() {
  const { rows, lines, universe, status } = loaded;
  controls = connect(rows, lines[0].name, view, change);
  const date = controls.date ?? status.latest_date;
  frameHistory(controls.period, rows.findIndex((row) => row.date === date));
  if (!isNew("day", universe, date, status.pending_from == null, status.last_run?.finished_at)) return;
  const wanted = drawn.get("day");
  showDate(universe, date, () => drawn.get("day") === wanted).catch((error) => {
    drawn.delete("day");
    showError(error);
  });
}

async function showDate(universe, date, isStillWanted) {
  $("day").ariaBusy = true;
  await new Promise((resolve) => setTimeout(resolve, KEY_REPEAT));
  if (!isStillWanted()) return;
  const parts = ["", "/explain", "/spectrum"].map((part) => get(`dimension/${date}${part}`, { universe }));
  const [value, why, workings] = await Promise.all(parts);
  if (!isStillWanted()) return;
  showDay(value, why, date === loaded?.latest.date);
  showSpectrum(value, workings);
  $("day").ariaBusy = false;
}

$("universe").onchange = (event) => switchTo(event.target.value);
$("download").onclick = () => {
  const [start, end] = controls.period.map(toDay);
  const names = loaded.catalogue.filter((each) => each.nightly).map((each) => each.name);
  const series = [...names, "percentile", "regime"].join();
  download("dimension", { universe: loaded.universe, start, end, series, format: "csv" }).catch(showError);
};
addEventListener("popstate", () => {
  view = readView();
  refresh();
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());
refresh();
