// Reading tickers and weights as a spreadsheet puts them on the clipboard, or as people type them.

import { some } from "./format.js";

const TICKER_HEADING = /ticker|symbol/i;
const SIZE_HEADINGS = [/weight|alloc|(%|percent) of|^%$/i, /value|amount|exposure|notional/i];
const QUANTITY_HEADING = /quantity|qty|shares|units/i;
const NO_POSITION = /^(cash|usd|eur|gbp|(grand |sub)?totals?|sum):?$/i;
const NUMBER = /^(\(?)([+-]?)[$€£¥]?(-?)(\d[\d.,]*(?:e[+-]?\d+)?|[.,]\d+)[$€£¥]?(%?)\)?(%?)$/i;

/** `{ weights, notes }`. What is ambiguous is thrown, with its line. */
export function readHoldings(text) {
  const lines = text
    .split(/\r\n?|\n/)
    .map((line, index) => ({ number: index + 1, cells: cellsOf(line) }))
    .filter(({ cells }) => cells.some(Boolean));
  const heading = isHeading(lines) ? titlesOf(lines.shift()) : [];
  const tickerAt = Math.max(
    heading.findIndex((cell) => TICKER_HEADING.test(cell)),
    0,
  );
  const skipped = lines.filter(({ cells }) => [cells[tickerAt], cells[0]].some((cell) => NO_POSITION.test(cell)));
  const held = lines.filter((line) => !skipped.includes(line));
  if (!held.length) throw new Error("Paste one ticker on each line, with its weight beside it.");

  const sizeAt = sizeColumn(heading, held, tickerAt);
  const sizes = sizeAt < 0 ? held.map(() => 1) : numbers(held, sizeAt);
  const weights = new Map();
  held.forEach(({ number, cells }, index) => {
    const ticker = cells[tickerAt]?.replace(/:$/, "").toUpperCase();
    if (!ticker) throw new Error(`Line ${number} has no ticker.`);
    weights.set(ticker, (weights.get(ticker) ?? 0) + sizes[index]);
  });
  const notes = [
    heading[sizeAt] && `The weights are from the column “${heading[sizeAt]}”.`,
    sizeAt < 0 && "No weights were given, so they are equal.",
    weights.size < held.length && "The lines of a repeated ticker were added up.",
    skipped.length > 0 && `Not taken as positions: ${some(skipped.map(({ cells }) => cells[tickerAt] || cells[0]))}.`,
  ];
  return { weights: Object.fromEntries(weights), notes: notes.filter(Boolean) };
}

/** Cells are parted by tabs, semicolons or commas, or by the spaces before numbers. */
function cellsOf(line) {
  const spaced = line.trim().match(/^([^,;\t]*?[a-z][^,;\t]*?|\d+) +([^a-z\s,;\t]*\d[^\t;a-z]*)$/i);
  if (spaced) return [spaced[1], ...spaced[2].split(/ +(?=\S*\d)/)];
  const mark = ["\t", ";", ","].find((each) => line.includes(each)) ?? "\t";
  return line.split(new RegExp(`${mark}(?=(?:[^"]*"[^"]*")*[^"]*$)`)).map((cell) =>
    cell
      .trim()
      .replace(/^"(.*)"$/, "$1")
      .trim(),
  );
}

const partsOf = (cell = "") =>
  cell
    .replace(/[\s'’]/g, "")
    .replace(/[−–]/g, "-")
    .match(NUMBER);

/** Known titles, or plain words above numbers. */
function isHeading([first, second]) {
  if (!first || first.cells.some(partsOf)) return false;
  const isKnown = (cell) => [TICKER_HEADING, QUANTITY_HEADING, ...SIZE_HEADINGS].some((pattern) => pattern.test(cell));
  const isWords = first.cells.length > 1 && first.cells.every((cell) => /^\p{L}\p{Ll}/u.test(cell));
  return first.cells.some(isKnown) || (isWords && second?.cells.some(partsOf));
}

const titlesOf = ({ cells }) => (cells.length > 1 ? cells : cells[0].split(/ +(.*)/));

/** −1 for a bare list of tickers. */
function sizeColumn(heading, lines, tickerAt) {
  const named = SIZE_HEADINGS.map((pattern) => heading.findIndex((cell) => pattern.test(cell))).find(
    (column) => column >= 0,
  );
  if (named != null) return named;
  if (heading.some((cell) => QUANTITY_HEADING.test(cell)))
    throw new Error("These are numbers of shares. Paste weights or market values.");
  const filled = (test) => [
    ...new Set(
      lines.flatMap(({ cells }) => cells.flatMap((cell, column) => (column !== tickerAt && test(cell) ? column : []))),
    ),
  ];
  const numeric = filled(partsOf);
  if (numeric.length > 1)
    throw new Error("There are several columns of numbers. Paste only the weights, or head them “Weight”.");
  return numeric[0] ?? filled(Boolean)[0] ?? -1;
}

function numbers(lines, column) {
  const parts = lines.map(({ number, cells }) => {
    if (partsOf(cells[column])) return partsOf(cells[column]);
    throw new Error(
      cells[column] ? `Line ${number}: “${cells[column]}” is not a weight.` : `Line ${number} has no weight.`,
    );
  });
  const isPercent = parts.map((each) => Boolean(each[5] || each[6]));
  const odd = parts.findIndex((each, index) => isPercent[index] !== isPercent[0] && /[1-9]/.test(each[4]));
  if (odd >= 0)
    throw new Error(`Lines ${lines[0].number} and ${lines[odd].number} differ: give all weights with % or none.`);
  const [decimal, grouping] = marks(
    parts.map((each) => each[4]),
    isPercent[0],
  );
  return parts.map(([cell, bracket, before, after, digits], index) => {
    const isGrouped =
      !digits.includes(grouping) || new RegExp(`^[1-9]\\d{0,2}(\\${grouping}\\d{3})+(\\${decimal}\\d*)?$`).test(digits);
    const size = Number(digits.replaceAll(grouping, "").replace(decimal, "."));
    if (!isGrouped || !Number.isFinite(size))
      throw new Error(`Line ${lines[index].number}: “${cell}” is not written like the other weights.`);
    return bracket || before === "-" || after ? -size : size;
  });
}

/** The decimal mark and the mark between thousands. Only 1,234 and 1.234 leave them open; then the browser's language decides. */
function marks(digits, isPercent) {
  const isOpen = (each) => !isPercent && /^[1-9]\d{0,2}[.,]\d{3}$/.test(each);
  const telling = digits.find((each) => /[.,]/.test(each) && !isOpen(each));
  if (!telling) return (1.5).toLocaleString().includes(",") ? ",." : ".,";
  const last = telling.match(/[.,](?=[^.,]*$)/)[0];
  const isRepeated = telling.split(last).length > 2;
  return (last === ",") !== isRepeated ? ",." : ".,";
}
