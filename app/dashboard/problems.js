// Failed requests: each is told in a bar that stays in view, and no panel keeps numbers from another question.

import { $, el, fill } from "./dom.js";

const KEY_REPEAT = 60; // milliseconds
const problems = new Map();
let retry;

export const onRetry = (action) => (retry = action);

/** Sets or clears the problem of one part of the page. With no part, clears them all. */
export function report(part, text, { canRetry = true } = {}) {
  if (!part) problems.clear();
  else if (text) problems.set(part, { text, canRetry });
  else problems.delete(part);
  const shown = problems.get("page") ?? [...problems.values()][0];
  $("problem").hidden = !shown;
  if ($("problem").firstChild?.textContent === shown?.text) return;
  const onclick = () => (report(), retry());
  fill("problem", shown && [el("p", shown.text), shown.canRetry && el("button.button", { onclick }, "Retry")]);
}

/**
 * The element `id` answers a question about a universe with `show(await load(question), extra)`.
 * The function that is returned asks it, or with no question hides the element. Where the service says that there is
 * no such value, that is told in the panel, and also in the bar if `isEssential`.
 */
export function panel(id, load, show, { isEssential = false } = {}) {
  let asked, universe, newest;
  return async (question, extra) => {
    const text = JSON.stringify(question);
    if (text === asked) return;
    const mine = (newest = {});
    asked = text;
    $(id).hidden = !question;
    report(id, null);
    if (!question) return delete $(id).dataset.state;
    $(id).dataset.state = question.universe === universe && $(id).dataset.state === "ready" ? "updating" : "loading";
    universe = question.universe;
    try {
      await new Promise((resolve) => setTimeout(resolve, KEY_REPEAT));
      const answer = mine === newest && (await load(question));
      if (mine !== newest) return;
      $(id).dataset.state = "ready";
      show(answer, extra);
    } catch (error) {
      if (mine !== newest) return;
      const isAbsence = [404, 422].includes(error.status);
      if (!isAbsence) asked = undefined;
      $(id).dataset.state = "failed";
      $(id).querySelector(".absence").textContent = isAbsence
        ? error.message
        : `This could not be loaded. ${error.message}`;
      if (isEssential || !isAbsence) report(id, error.message, { canRetry: !isAbsence });
    }
  };
}
