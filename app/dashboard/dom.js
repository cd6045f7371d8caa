// Building the page. Strings only ever become text nodes, so no ticker or name can turn into markup.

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
    fill(id, values.map((value) => el("button", { value }, labels[value])));
  }
  for (const button of $(id).children) {
    button.ariaPressed = button.value === chosen;
    button.onclick = () => onChoose(button.value);
  }
}

export const table = (headings, rows) =>
  el(
    "table",
    el("thead", el("tr", headings.map((heading) => el("th", { scope: "col" }, heading)))),
    el("tbody", rows.map((cells) => el("tr", cells.map((cell) => el("td", cell))))),
  );

export const notice = (kind, title, ...rest) => el(`div.notice.${kind}`, el("strong", title), " ", rest);
