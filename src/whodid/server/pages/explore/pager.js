// The links from one page of a long view to the next.
import { h } from "../shared/elements.js";
import { link } from "./place.js";

/** @import { Page } from "./types.d.ts" */

/**
 * @param {Page} page
 * @param {string} noun What is counted, in the plural.
 * @param {number} shown How many are on this page.
 * @param {number} total
 */
export function pager({ first, previous, next }, noun, shown, total) {
  if (previous === null && next === null) return null;
  /** @param {string} label @param {number | null} at */
  const step = (label, at) =>
    at === null
      ? h("span", { class: "unavailable" }, label)
      : link(label, { at: String(at), chosen: "" }, { id: `to-${label}` });
  const [from, to, all] = [first + 1, first + shown, total].map((n) => n.toLocaleString("en"));
  const range = h("span", { class: "soft" }, `${noun} ${from}–${to} of ${all}`);
  const parts = [step("Previous", previous), range, step("Next", next)];
  return h("nav", { class: "pager small", "aria-label": "Pages" }, parts);
}
