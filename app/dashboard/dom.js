// Building the page. Strings only ever become text nodes, so no ticker or name can turn into markup.

import { capital, whole } from "./format.js";

export const $ = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `el("p.note", "text")`, with the element's properties in an optional object before the children. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    const { style = {}, ...properties } = children.shift();
    Object.assign(node, properties);
    for (const [name, value] of Object.entries(style)) node.style.setProperty(name, value);
  }
  node.append(...present(children));
  return node;
}

export function fill(id, ...children) {
  $(id).replaceChildren(...present(children));
}

/** A row of buttons of which one is pressed. They are kept while the choices last, and so is the focus. */
export function choices(id, labels, chosen, onChoose) {
  const values = Object.keys(labels);
  if (String([...$(id).children].map((button) => button.value)) !== String(values)) {
    fill(
      id,
      values.map((value) => el("button", { value })),
    );
  }
  for (const button of $(id).children) {
    button.textContent = labels[button.value];
    button.ariaPressed = button.value === chosen;
    button.onclick = () => onChoose(button.value);
  }
}

export const table = (headings, rows) =>
  el(
    "table",
    el(
      "thead",
      el(
        "tr",
        headings.map((heading) => (heading ? el("th", { scope: "col" }, heading) : el("td"))),
      ),
    ),
    el(
      "tbody",
      rows.map((cells) =>
        el(
          "tr",
          cells.map((cell) => el("td", cell)),
        ),
      ),
    ),
  );

export const notice = (kind, title, ...rest) => el(`div.notice.${kind}`, el("strong", title), " ", rest);
export const regimePill = (regime) => (regime ? el(`span.pill.${regime}`, capital(regime)) : null);
export const gauge = (percentile) => el("div.gauge", el("i", { style: { left: `${percentile}%` } }));

/** A bar from zero to `value`, on a scale from `low` to `high`. */
export function bar(value, low, high) {
  const share = (length) => `${(100 * length) / (high - low || 1)}%`;
  const style = { left: share(Math.min(value, 0) - low), width: share(Math.abs(value)) };
  return el("div.bar", { style: { "--zero": share(-low) } }, el(value < 0 ? "i.negative" : "i", { style }));
}

/** `draw` of the first `most` items, with a button for the rest. */
export function shortened(items, most, draw) {
  if (items.length <= most + 1) return el("div", draw(items));
  const onclick = () => (box.replaceChildren(...present([draw(items)])), box.focus({ preventScroll: true }));
  const box = el(
    "div",
    { tabIndex: -1 },
    draw(items.slice(0, most)),
    el("button.link", { onclick }, `Show all ${whole(items.length)}`),
  );
  return box;
}

export const chips = (names) =>
  shortened(names, 12, (shown) =>
    el(
      "div.chips",
      shown.map((name) => el("span.chip", name)),
    ),
  );
