// What the page shows. It is kept in the address, so that a reload and the Back button both work.
import { h } from "../shared/elements.js";
import "../shared/server.js"; // which first takes any token out of the address

/** @import { Attributes, Child } from "../shared/elements.js" */

/** `statuses` has commas between its values, and "none" stands for an empty status. */
export const NO_FILTER = {
  participant: "",
  event: "",
  statuses: "",
  since: "",
  until: "",
  file: "",
};
/** `at` says which page is shown, and `chosen` is an event's id. */
export const FROM_THE_TOP = { at: "", chosen: "" };
const START = { collection: "", view: "", ...NO_FILTER, ...FROM_THE_TOP };

/** @typedef {typeof START} Place */

/** Fires "move" when the place has changed, and the page should follow. */
export const moves = new EventTarget();

/** @returns {Place} */
export function place() {
  return { ...START, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

/** @param {Partial<Place>} changes */
function addressWith(changes) {
  const parts = Object.entries({ ...place(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(parts)}`;
}

/**
 * Record a change that the page already shows.
 * @param {Partial<Place>} changes
 */
export function note(changes) {
  history.replaceState(null, "", addressWith(changes));
}

/**
 * Go to another place. A step that `replaces` the last one, as typing does, is not one for Back.
 * @param {Partial<Place>} changes
 */
export function go(changes, replaces = false) {
  if (replaces) note(changes);
  else history.pushState(null, "", addressWith(changes));
  moves.dispatchEvent(new Event("move"));
}

/**
 * Give the place that shows an event within all of its text.
 * @param {number} eventId
 */
export function inContext(eventId) {
  return { ...NO_FILTER, view: "", at: "", chosen: String(eventId) };
}

/**
 * Build a link to another place.
 * @param {Child} label
 * @param {Partial<Place>} changes
 * @param {Attributes} attributes
 */
export function link(label, changes, attributes = {}) {
  const onclick = (/** @type {MouseEvent} */ event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  };
  return h("a", { href: addressWith(changes), onclick, ...attributes }, label);
}

/** Give the collection and the filters as the server takes them. */
export function filtered() {
  const { collection, participant, event, statuses, since, until, file } = place();
  const listed = statuses ? statuses.split(",").map((name) => (name === "none" ? "" : name)) : [];
  const typed = { participant, event, since, until, file };
  return { collection: collection || undefined, statuses: listed, ...typed };
}

export function countOfFilters() {
  return Object.entries(place()).filter(([name, value]) => name in NO_FILTER && value).length;
}

addEventListener("hashchange", () => moves.dispatchEvent(new Event("move")));
