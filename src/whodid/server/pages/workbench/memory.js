// What a tab remembers over a reload: one's place, and whatever is not saved yet.
import { commonHeaders } from "../shared/server.js";

/** The header that tells the server which project and annotator this tab was opened for. */
export const IDENTITY = "Whodid-Workbench";

const storageKey = (/** @type {string} */ name) => `${commonHeaders[IDENTITY]} ${name}`;

/**
 * @param {string} name
 * @param {unknown} value
 */
export function remember(name, value) {
  try {
    sessionStorage.setItem(storageKey(name), JSON.stringify(value));
  } catch {
    // The storage is full. The page works on, and an older value must not come back.
    sessionStorage.removeItem(storageKey(name));
  }
}

/**
 * @template T
 * @param {string} name
 * @param {T} otherwise
 * @returns {T}
 */
export function recall(name, otherwise) {
  return JSON.parse(sessionStorage.getItem(storageKey(name)) ?? "null") ?? otherwise;
}

/**
 * Put a place, such as "#label/8", in the address. Its view's link then leads back to it.
 * @param {string} place
 */
export function setPlace(place) {
  history.replaceState(null, "", place);
  remember("places", { ...recall("places", {}), [viewOf(place)]: place });
  /** @type {Record<string, string>} */
  const places = recall("places", {});
  for (const link of document.querySelectorAll("header nav a")) {
    const view = viewOf(link.getAttribute("href") ?? "");
    link.setAttribute("href", places[view] ?? `#${view}`);
    link.ariaCurrent = view === viewOf(place) ? "page" : null;
  }
}

/** @param {string} place */
export function viewOf(place) {
  return place.match(/^#(\w+)/)?.[1] ?? "label";
}
