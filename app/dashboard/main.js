// Keeping the page in step with the view and with the service.

import { download, hasKey } from "./api.js";
import { offerOverlays, tickOverlays } from "./compare.js";
import { connect } from "./controls.js";
import { showDated } from "./dated.js";
import { $, el, fill } from "./dom.js";
import { capital, toDay } from "./format.js";
import { drawHistory, frameHistory } from "./history.js";
import { loadSubject, loadUniverses } from "./load.js";
import { showEmpty, showNotices } from "./notices.js";
import { showOverview } from "./overview.js";
import { onRetry, report } from "./problems.js";
import { showToday } from "./today.js";
import { pastedInto, showTrial } from "./trial.js";
import { readView, writeView } from "./view.js";

const BUSY_POLL = 2000; // milliseconds
const IDLE_POLL = 30000;

let view = readView();
let subject, controls, timer; // `subject` is the universe or pasted portfolio on show, from load.js
let turn = 0; // an answer to an earlier turn's request is dropped
const drawn = new Map();

/** Whether a part of the page needs drawing. Leaving the others alone keeps the focus and any selected text. */
function isNew(part, ...inputs) {
  const text = JSON.stringify(inputs);
  return text !== drawn.get(part) && drawn.set(part, text);
}

function change(update, gesture) {
  writeView({ ...view, ...update }, gesture);
  followAddress();
}

function followAddress() {
  const old = view;
  view = readView();
  if (view.universe !== old.universe || view.try !== old.try) start();
  else if (view.series !== old.series || !subject) refresh();
  else showView();
}

/** What is on show belongs to another name, so it goes at once. */
function start() {
  subject = null;
  $("page").dataset.state = "loading";
  report();
  refresh();
}

const switchTo = (universe) => change({ universe });
const chart = Object.fromEntries(
  ["pick", "zoom", "reset"].map((name) => [name, (...given) => controls[name](...given)]),
);

async function refresh() {
  clearTimeout(timer);
  const mine = ++turn;
  let wait = BUSY_POLL;
  try {
    const { universes, name } = await loadUniverses(view);
    if (mine !== turn) return;
    showUniverses(universes, name);
    const loaded = await loadSubject(universes, name, view, pastedInto(name));
    if (mine !== turn) return;
    report("page", null);
    show(loaded);
    if (loaded.status?.latest_date && !loaded.status.progress && !loaded.status.pending_from) wait = IDLE_POLL;
  } catch (error) {
    if (mine !== turn) return;
    if (!subject) $("page").dataset.state = "failed";
    report("page", error.message + (subject ? " What is shown may be out of date." : ""));
  }
  timer = setTimeout(refresh, wait);
}

function showUniverses(universes, chosen) {
  const names = universes.map((each) => each.name);
  if (isNew("universes", names))
    fill(
      "universe",
      names.map((value) => el("option", { value }, value)),
    );
  Object.assign($("universe"), { value: chosen, hidden: !names.length });
  showOverview(view.try ? [] : universes, chosen, switchTo);
  showTrial(Boolean(view.try), chosen, start);
}

function show(loaded) {
  const { name, status, latest, today, rows, catalogue, lines } = loaded;
  subject = today ? loaded : null;
  $("page").dataset.state = "ready";
  $("content").hidden = !subject;
  $("empty").hidden = Boolean(status?.latest_date);
  document.title = [today?.regime && capital(today.regime), today && name, "marketdim"].filter(Boolean).join(" · ");
  if (isNew("notices", status, latest)) showNotices(status, latest);
  if (!status?.latest_date && isNew("empty", status)) showEmpty(status);
  if (!subject) return;
  $("download").hidden = Boolean(subject.pasted);
  if (isNew("catalogue", catalogue)) offerOverlays(catalogue, (series) => change({ series }, "compare"));
  tickOverlays(lines);
  if (isNew("today", name, today, status.stale, status.dates, rows.length)) showToday(subject);
  if (isNew("history", rows, lines)) drawHistory(rows, lines, chart);
  showView();
}

function showView() {
  controls = connect(subject.rows, view, change);
  frameHistory(controls.period, controls.date);
  showDated(subject, controls, chart);
}

const save = (...request) =>
  download(...request)
    .then(
      () => null,
      (error) => error.message,
    )
    .then((text) => report("download", text));

$("universe").onchange = (event) => switchTo(event.target.value);
$("try").onclick = $("close-trial").onclick = () => change({ try: view.try ? null : "portfolio", date: null });
$("download").onclick = () => {
  const [start, end] = controls.period.map(toDay);
  const series = [...Object.keys(subject.latest.estimates), "percentile", "fast_percentile", "regime"].join();
  save("v1/dimension", { universe: subject.name, start, end, series, format: "csv" }, (name) =>
    name.replace(/\.csv$/, `-${start}-to-${end}.csv`),
  );
};
$("report").onclick = (event) => {
  if (!hasKey()) return;
  event.preventDefault(); // a link cannot carry the key
  save("report", {}, () => `marketdim-morning-note-${toDay(Date.now() / 1000)}.html`);
};
onRetry(refresh);
addEventListener("popstate", followAddress);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
refresh();
