// The top of the page: the latest value in a sentence, and whatever the reader must know before trusting it.

import { el, fill, notice } from "./dom.js";
import { capital, fixed, longDate, percent, plural, shortDate, signed, whole } from "./format.js";

const THIN_COVERAGE = 0.9;
const LOOKBACK = 1260;
const SPARK_DAYS = 120;
const EARLIER_DAYS = 20;

export const regimePill = (regime) => regime && el(`span.pill.${regime}`, capital(regime));

export function showToday(value, status, rows, step) {
  const { dimension, context, estimates } = value;
  const changes = [1, 5, 20].filter((days) => context?.[`change_${days}d`] != null);
  const change = (days) => el("span", `${plural(days, step)} `, el("b", signed(context[`change_${days}d`], 0)));
  const span = plural(value.window, step === "day" ? "trading day" : step);
  fill(
    "headline",
    el("div.figure", el("span.number", fixed(dimension, 0)), regimePill(context?.regime)),
    el(
      "div",
      el("h1", subject(value), " ", movement(dimension)),
      el("p", `In the ${span} to ${longDate(value.date)}`, freshness(status), standing(context, status, step)),
      changes.length > 0 && el("p.changes", el("span", "Change"), changes.map(change)),
    ),
  );
  fill(
    "tiles",
    tile("Mean correlation", estimates, rows, step, "mean_correlation", (each) => fixed(each, 2)),
    tile("Volatility", estimates, rows, step, "volatility", (each) => percent(each, 1)),
  );
}

function subject({ source, universe }) {
  if (source === "simulated") return "The simulated market";
  return universe === "sp500" ? "The S&P 500" : universe;
}

const movement = (dimension) =>
  dimension == null ? "has no headline for this date" : `moved in ${plural(dimension, "independent direction")}`;

const lookback = (step) => `the last ${step === "day" ? "five years" : plural(LOOKBACK, step)}`;

function standing(context, status, step) {
  if (!context) return status.pending_from ? "Whether that is unusual will show once the earlier dates are in." : "";
  if (status.dates <= EARLIER_DAYS) return "";
  const past = status.dates < LOOKBACK ? `the ${plural(status.dates, step)} so far` : lookback(step);
  const [side, share] = context.percentile < 50 ? ["lowest", context.percentile] : ["highest", 100 - context.percentile];
  if (share > 35) return `That is typical of ${past}.`;
  return `That is among the ${side} ${Math.ceil(share)}% of ${past}.`;
}

function freshness(status) {
  if (status.stale) return [", which is ", el("b.late", "out of date"), ". "];
  if (status.expected_date) return ", which is up to date. ";
  return status.source === "files" ? ", where the imported prices end. " : ". ";
}

function tile(title, estimates, rows, step, name, format) {
  const earlier = rows.at(-1 - EARLIER_DAYS)?.[name];
  return el(
    "div.card.tile",
    el("h2", title),
    el("p.reading", format(estimates[name])),
    sparkline(rows.slice(-SPARK_DAYS).map((row) => row[name]).filter((each) => each != null)),
    earlier != null && el("p.note", `${plural(EARLIER_DAYS, step)} before: ${format(earlier)}`),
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

export const thinNotice = ({ assets }) =>
  assets.coverage < THIN_COVERAGE &&
  notice(
    "warning",
    "Thin coverage.",
    `Only ${whole(assets.used)} of ${whole(assets.members)} members have usable prices, so the count reads low. `,
    "Compare with pca_variance_adjusted, which allows for that.",
  );

export function showNotices(status, latest) {
  const { failures, members_list: members } = status;
  fill(
    "notices",
    status.source === "simulated" &&
      notice("info", "Simulated data.", "These prices are made up, with planted crises. They say nothing about any real market."),
    latest && status.progress && el("div.notice.info", progress(status.progress)),
    latest && status.stale && notice("warning", "Out of date.", withCode(status.stale_reason)),
    latest && thinNotice(latest),
    failures.length > 0 && notice("warning", "Some estimates failed.", withCode("`marketdim status` gives the errors.")),
    members?.age_days > 140 &&
      notice("warning", "Old list of members.", `No member has joined it since ${shortDate(members.checked_at)}.`),
  );
}

/** For a universe without a value. `others` are links to those that have some. */
export function showEmpty(status, others) {
  const running = status?.progress;
  const reason = status ? (status.stale_reason ?? status.last_run?.message) : "No universe is stored.";
  const cause = running ? status.last_run.message : reason?.replace("There is no value yet. ", "");
  fill(
    "empty",
    el("h1", running ? "Working out the first values" : "No values yet"),
    running && [progress(running), el("p", "The newest dates come first, and this page shows them as they arrive.")],
    cause && el("p", withCode(cause)),
    others.length > 0 && el("p.links", "With values:", others),
    !running && !cause?.includes("demo") && el("p", withCode("To look around without a network, run `marketdim demo`.")),
  );
}

function progress({ activity, done, total }) {
  const bar = el("progress", { ariaLabel: "Progress of the update", ...(total && { max: total, value: done }) });
  return el("div.progress", el("strong", capital(activity)), bar, total > 0 && `${whole(done)} of ${whole(total)}`);
}

const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? el("code", part) : part));
