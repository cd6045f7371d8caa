// Every version of a date's values, and what caused each.

import { $, chips, el, fill } from "./dom.js";
import { moment, plural, shortDate, some } from "./format.js";
import { FAST, HEADLINE, reading, titleOf } from "./series.js";

const CAUSES = {
  first: "First published",
  prices: "Prices changed",
  membership: "Members or weights changed",
  method: "The method changed",
};

export function showRevisions(revisions) {
  const later = revisions.length - 1;
  $("show-revisions").textContent = later ? `${plural(later, "revision")}: see why` : "Never revised";
  fill(
    "revisions",
    el("h3", "Revisions"),
    el(
      "ol",
      revisions.map((each, index) => entry(each, revisions[index - 1])),
    ),
  );
}

function entry(revision, before) {
  const { changed_stocks: stocks, changed_dates: dates } = revision;
  function value(name) {
    const [old, now] = [before, revision].map((each) => reading(name, each?.estimates[name]));
    return `${titleOf(name)} ${before && old !== now ? `${old} → ${now}` : now}`;
  }
  return el(
    "li",
    { value: revision.revision },
    el("p", el("b", CAUSES[revision.cause] ?? revision.cause), el("span.note", ` · ${moment(revision.computed_at)}`)),
    el("p", revision.state === "published" ? [FAST, HEADLINE].map(value).join(" · ") : `No value: ${revision.reason}.`),
    dates?.length > 0 && el("p.note", `The returns of ${some(dates.map(shortDate))} changed in:`),
    stocks?.length > 0 && chips(stocks),
    !revision.inputs_kept && el("p.note", "Its inputs were not kept, so it cannot be recomputed."),
  );
}

$("show-revisions").onclick = ({ target }) => {
  target.ariaExpanded = $("revisions").hidden;
  $("revisions").hidden = !$("revisions").hidden;
};
