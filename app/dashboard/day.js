// One date: its values, why they moved, and what the stocks did.

import { get } from "./api.js";
import { $, bar, el, fill, regimePill, table } from "./dom.js";
import {
  isDay,
  longDate,
  plural,
  rank,
  readableDates,
  shortDate,
  signed,
  signedPercent,
  some,
  whole,
} from "./format.js";
import { thinNotice } from "./notices.js";
import { panel } from "./problems.js";
import { showRevisions } from "./revisions.js";
import { FAST, HEADLINE, reading, titleOf } from "./series.js";
import { showSpectrum } from "./spectrum.js";
import { showWindow } from "./window.js";

async function load({ universe, date }) {
  const path = `dimension/${date.replace(/[^\w:-]/g, "-")}`;
  const value = await get(path, { universe });
  return [
    value,
    ...(await Promise.all(["explain", "spectrum", "revisions"].map((part) => get(`${path}/${part}`, { universe })))),
  ];
}

const update = panel("day", load, show, { isEssential: true });

export function updateDay(question, subject) {
  const row = subject.rows.find((each) => each.date === question.date);
  if (question)
    fill("day-title", isDay(question.date) ? longDate(question.date) : question.date, regimePill(row?.regime));
  update(question, subject);
}

function show([value, why, workings, revisions], subject) {
  const { assets, context, estimates } = value;
  const ranked = (name, percentile) =>
    `${titleOf(name)} ${reading(name, estimates[name])}${percentile == null || !context.regime ? "" : ` (${rank(percentile)})`}`;
  const facts = [
    ranked(FAST, context?.fast_percentile),
    ranked(HEADLINE, context?.percentile),
    ranked("residual_dimension", context?.residual_percentile),
    `${whole(assets.used)} of ${plural(assets.members, "stock")}`,
  ];
  $("day-facts").textContent = facts.join(" · ");
  fill("day-notice", value.date !== subject.today.date && thinNotice(value));
  const whose = subject.has_holdings ? "The holdings" : "The average stock";
  const summary = readableDates(why.summary)
    .replace(/^The dimension/, "The headline")
    .replaceAll("(-", "(−");
  fill(
    "change",
    el("p.lead", el("b", fastMove(value.date, subject.rows)), summary),
    why.change && parts(why.change, whose, subject.step),
  );
  fill("movers", why.change ? movers(why.change, whose) : el("p.note", "This needs the change from the date before."));
  showRevisions(revisions);
  showWindow(why);
  showSpectrum(value, workings);
}

function parts(split, whose, step) {
  const [added, removed] = [split.stocks_added, split.stocks_removed];
  const turnover = [added.length && `In: ${some(added)}`, removed.length && `Out: ${some(removed)}`].filter(Boolean);
  const rows = [
    [
      "entered",
      `The new ${step}`,
      `${shortDate(split.entered_date)}: ${whose.toLowerCase()} ${signedPercent(split.entered_return)}`,
    ],
    [
      "left",
      `The ${step} that left the window`,
      `${shortDate(split.left_date)}: ${whose.toLowerCase()} ${signedPercent(split.left_return)}`,
    ],
    ["stocks", "Changes in the stocks", turnover.join(". ") || (split.trades ? "Their weights changed" : "None")],
  ];
  const widest = Math.max(1, ...rows.map(([name]) => Math.abs(split[name])));
  return [
    rows.map(([name, title, detail]) =>
      el(
        name === split.driver ? "div.part.driver" : "div.part",
        el("div", title, el("p.note", detail)),
        bar(split[name], -widest, widest),
        el("b", signed(split[name], 2)),
      ),
    ),
    el(
      "p.note",
      `The parts add up to the headline's unrounded change. Each ${step} is measured against an ordinary one.`,
    ),
  ];
}

function fastMove(date, rows) {
  const [before, after] = rows
    .filter((row) => row.date <= date && row[FAST] != null)
    .slice(-2)
    .map((row) => reading(FAST, row[FAST]));
  if (!after) return "";
  const move =
    before === after
      ? `stayed at ${after}`
      : `${Number(after) > Number(before) ? "rose" : "fell"} from ${before} to ${after}`;
  return `The fast dimension ${move}. `;
}

function movers(split, whose) {
  const widest = Math.max(...split.movers.map((each) => Math.abs(each.simple_return)));
  const rows = split.movers.map(({ ticker, simple_return: move, effect }) => [
    ticker,
    bar(move, -widest, widest),
    signedPercent(move),
    signed(effect, 2),
  ]);
  return [
    el("p.lead", `${whose} returned ${signedPercent(split.entered_return)} on ${shortDate(split.entered_date)}.`),
    rows.length > 0 && [
      table(["Counted most", "", "Return", "Effect"], rows),
      el(
        "p.note",
        "Effect is the change in the headline dimension, against a day on which the stock had moved with the rest.",
      ),
    ],
  ];
}
