// The one way in which the pages build elements. Text only ever enters a page as a text node.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Child What is false or missing is left out. */
/** @typedef {string | number | boolean | null | undefined | ((event: any) => unknown)} Value */
/** @typedef {Record<string, Value>} Attributes A name such as `onclick` adds a listener. */

/**
 * Build an HTML element, as in `h("a", { href: "#top" }, "Back to the top")`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(withAttributes(document.createElement(tag), attributes), ...children);
}

/**
 * Build an SVG element, as `h` builds an HTML one.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(withAttributes(element, attributes), ...children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, name.startsWith("aria-") ? "true" : "");
    else element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * Replace what an element holds.
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(2)) {
    if (child !== false && child != null)
      content.append(child instanceof Node ? child : `${child}`);
  }
  element.replaceChildren(content);
  return element;
}

/**
 * Find an element that the page is known to have.
 * @param {string} id
 */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no element "${id}".`);
  return element;
}

/**
 * Build a button that acts once on a double click. By the second click, something that the user
 * has not seen may lie under the pointer.
 * @param {Child} label
 * @param {() => unknown} action
 * @param {Attributes} attributes
 */
export function button(label, action, attributes = {}) {
  const onclick = (/** @type {MouseEvent} */ event) => event.detail < 2 && action();
  return h("button", { type: "button", ...attributes, onclick }, label);
}

/**
 * @param {Child} title Empty for a card with no heading.
 * @param {Child[]} children
 */
export function card(title, ...children) {
  return h("section", { class: "card" }, title ? h("h2", {}, title) : null, ...children);
}

/**
 * Build the card that stands where there is nothing to show.
 * @param {Child[]} message
 */
export function empty(...message) {
  return h("div", { class: "card empty" }, ...message);
}

/**
 * Build a table, which scrolls sideways if it is too wide. Fractions get two decimals.
 * @param {Child[]} names
 * @param {Child[][]} rows
 */
export function table(names, rows) {
  /** @param {Child} value */
  const cell = (value) => {
    const isFraction = typeof value === "number" && !Number.isInteger(value);
    return h("td", { dir: "auto" }, isFraction ? value.toFixed(2) : value);
  };
  const headings = names.map((name) => h("th", { scope: "col" }, name));
  const lines = rows.map((row) => h("tr", {}, row.map(cell)));
  const whole = h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, lines));
  return h("div", { class: "scrolls" }, whole);
}

/**
 * Write a count with its noun, as in "1 sentence" or "1,200 sentences".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
