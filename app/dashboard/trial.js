// Trying a portfolio. The holdings stay in this page's memory and in the body of one request.

import { post } from "./api.js";
import { $, el, fill, notice } from "./dom.js";
import { plural } from "./format.js";
import { readHoldings } from "./paste.js";

let tried = {}; // the universe whose prices were used, and the answer
let turn = 0;

export const pastedInto = (universe) => (tried.universe === universe ? tried.answer : null);

/** `onChange` is called when `pastedInto` has something else to give. */
export function showTrial(isOpen, universe, onChange) {
  const opens = isOpen && $("trial").hidden;
  $("trial").hidden = !isOpen;
  $("try").ariaPressed = isOpen;
  $("trial-prices").textContent = universe ?? "the chosen universe";
  if (tried.universe && tried.universe !== universe) settle({});
  $("analyse").onclick = () => analyse(universe, onChange);
  if (opens) $("holdings").focus();
}

function settle(result, ...notes) {
  tried = result;
  fill("trial-notes", notes);
  return ++turn;
}

async function analyse(universe, onChange) {
  const mine = settle({ universe }, notice("info", "Working it out…"));
  onChange();
  try {
    const { weights, notes } = readHoldings($("holdings").value);
    const answer = await post("portfolio", { universe }, { weights });
    if (mine !== turn) return;
    const { positions, unknown } = answer;
    const held = positions.filter(({ weight }) => weight != null);
    settle(
      { universe, answer },
      notice("info", `${plural(held.length, "position")}, held at these weights throughout.`, notes.join(" ")),
      unknown.length > 0 && notice("warning", "Left out, with no prices here:", unknown.join(", ")),
    );
    onChange();
  } catch (error) {
    if (mine === turn) settle({ universe }, el("p.notice.warning", error.message));
  }
}

$("holdings").placeholder = "AAPL\t12%\nMSFT\t8%\nXOM\t-5%";
