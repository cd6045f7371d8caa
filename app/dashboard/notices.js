// Whatever the reader must know before trusting the numbers, and what to do when there are none.

import { el, fill, notice } from "./dom.js";
import { capital, shortDate, whole } from "./format.js";
import { titleOf } from "./series.js";

const THIN_COVERAGE = 0.9;

export const thinNotice = ({ assets }) =>
  assets.coverage < THIN_COVERAGE &&
  notice(
    "warning",
    "Thin coverage.",
    `Only ${whole(assets.used)} of ${whole(assets.members)} members have usable prices, so the counts read low. `,
    `Under Compare, “${titleOf("pca_variance_adjusted")}” allows for that.`,
  );

export function showNotices(status, latest) {
  if (!status) return fill("notices");
  const { failures, members_list: members } = status;
  fill(
    "notices",
    status.source === "simulated" &&
      notice(
        "info",
        "Simulated data.",
        "These prices are made up, with planted crises. They say nothing about any real market.",
      ),
    latest && status.progress && notice("info", "An update is running.", progress(status.progress)),
    latest && status.stale && notice("warning", "Out of date.", withCode(status.stale_reason)),
    latest && thinNotice(latest),
    failures.length > 0 &&
      notice("warning", "Some estimates failed.", withCode("`marketdim status` gives the errors.")),
    members?.age_days > 140 &&
      notice("warning", "Old list of members.", `No member has joined it since ${shortDate(members.checked_at)}.`),
  );
}

const FIRST_STEPS = [
  "To use your own prices, run `marketdim import FILE --universe NAME`.",
  "To look around without a network, run `marketdim demo`.",
];

/** For a universe without a value. A simulation starts by itself, so it needs no advice. */
export function showEmpty(status) {
  const isComing = status?.progress || (status?.source === "simulated" && status.last_run?.state !== "failed");
  const reason = status ? (status.stale_reason ?? status.last_run?.message) : "No universe is stored.";
  const cause = isComing ? status.last_run?.message : reason?.replace("There is no value yet. ", "");
  const steps = isComing || status?.source === "simulated" ? [] : FIRST_STEPS;
  fill(
    "empty",
    el("h1", isComing ? "Working out the first values" : "No values yet"),
    status?.progress && progress(status.progress),
    isComing && el("p", "The newest dates come first, and this page shows them as they arrive."),
    [cause, ...steps.filter((step) => !cause?.includes(step.match(/marketdim \w+/)[0]))].map(
      (text) => text && el("p", withCode(text)),
    ),
  );
}

function progress({ activity, done, total }) {
  const bar = el("progress", { ariaLabel: "Progress of the update", ...(total && { max: total, value: done }) });
  return el("div.progress", el("strong", capital(activity)), bar, total > 0 && `${whole(done)} of ${whole(total)}`);
}

const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? el("code", part) : part));
