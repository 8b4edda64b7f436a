// Keeping the text and its events in step.

/** Where the page itself last scrolled each pane to. @type {WeakMap<Element, number>} */
const revealedAt = new WeakMap();

/**
 * Scroll a pane, and not the page, until an element can be seen in it.
 * @param {HTMLElement} pane
 * @param {Element | null | undefined} element
 */
export function reveal(pane, element) {
  if (!element) return;
  const [outer, inner] = [pane, element].map((each) => each.getBoundingClientRect());
  if (inner.top >= outer.top && inner.bottom <= outer.bottom) return;
  pane.scrollTop += inner.top - outer.top - Math.max((outer.height - inner.height) / 4, 0);
  revealedAt.set(pane, pane.scrollTop);
}

/**
 * As the user scrolls the text, bring the events of its first visible sentence to the list's top.
 * @param {HTMLElement} text
 * @param {HTMLElement} list
 * @param {{ sentence?: Element, item: Element }[]} pairs
 */
export function follow(text, list, pairs) {
  const topOf = (/** @type {Element} */ element) => element.getBoundingClientRect().top;
  text.addEventListener("scroll", () => {
    if (revealedAt.get(text) === text.scrollTop) return;
    revealedAt.delete(text);
    const top = topOf(text);
    const first = pairs.find(({ sentence }) => sentence && topOf(sentence) >= top);
    if (first) list.scrollTop += topOf(first.item) - topOf(list);
  });
}
