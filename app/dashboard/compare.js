// The menu of series to draw beside the two that are always there.

import { $, el, fill } from "./dom.js";
import { ALWAYS_DRAWN, hintOf, titleOf } from "./series.js";

const menu = $("compare");
const boxes = () => [...$("overlays").querySelectorAll("input")];

export function offerOverlays(catalogue, onChange) {
  const offered = catalogue.filter(({ name }) => !ALWAYS_DRAWN.includes(name));
  const [useful, others] = [true, false].map((hasHint) =>
    offered.filter(({ name }) => Boolean(hintOf(name)) === hasHint),
  );
  const choice = ({ name, description }) =>
    el(
      "label",
      el("input", { type: "checkbox", value: name }),
      el("span", titleOf(name), el("small", hintOf(name) ?? description)),
    );
  fill(
    "overlays",
    useful.map(choice),
    others.length > 0 &&
      el("details", el("summary", `${others.length} other methods, for checking a result`), others.map(choice)),
  );
  $("overlays").onchange = () =>
    onChange(
      boxes()
        .filter((box) => box.checked)
        .map((box) => box.value)
        .join(),
    );
}

export function tickOverlays(lines) {
  for (const box of boxes()) box.checked = lines.some(({ name }) => name === box.value);
}

for (const type of ["pointerdown", "focusin"]) {
  document.addEventListener(type, (event) => (menu.open &&= menu.contains(event.target)));
}

// Tab leads from the menu to the chart, whose own Escape resets the zoom. One that was meant for the menu must not.
let wasLastUsed = false;
document.addEventListener("pointerdown", (event) => (wasLastUsed = menu.contains(event.target)));
document.addEventListener(
  "keydown",
  (event) => {
    if (event.key === "Escape" && (menu.open || wasLastUsed)) {
      event.stopPropagation();
      if (menu.open) menu.firstElementChild.focus();
      menu.open = false;
    }
    wasLastUsed = ["Tab", "Shift"].includes(event.key) && (menu.open || wasLastUsed);
  },
  { capture: true },
);
