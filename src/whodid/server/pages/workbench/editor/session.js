// What the editor shows: a sentence, the frame that is being edited, and the selected words.
import { recall, remember, setPlace } from "../memory.js";
import { call } from "../turns.js";

/** @import { Sentence, Span } from "../../shared/types.d.ts" */
/** @import { Item, Role } from "../types.d.ts" */

/** Fires "changed" when the editor needs drawing, and "selected" when only the selection moved. */
export const display = new EventTarget();

export const session = {
  /** Null when no sentence is waiting. @type {Item | null} */
  item: null,
  /** @type {Role[]} */
  roles: [],
  /** The word whose frame is being edited. @type {number | null} */
  predicate: null,
  /** The selection runs from the anchor to the cursor, in either direction. */
  anchor: 0,
  cursor: 0,
  /** How many sentences have been shown, so that an action can tell whether another has come. */
  arrivals: 0,
  /** How many edits have failed, so that one typed ahead can tell whether its forerunner did. */
  failures: 0,
  /** When the sentence, or another tab's version of it, appeared. */
  shownAt: 0,
};

export const isEditorShown = () => document.getElementById("editor") !== null;

export const redraw = () => display.dispatchEvent(new Event("changed"));

/** @param {{ id: number, settling: boolean }} item */
export const placeOf = ({ id, settling }) => `#label/${id}${settling ? "/settle" : ""}`;

/** @param {Item} item */
export const isShown = (item) => session.item !== null && placeOf(session.item) === placeOf(item);

/** @param {number | null | undefined} word */
export function frameOf(word) {
  return session.item?.sentence.frames.find(({ predicate }) => predicate.index === word);
}

export const currentFrame = () => frameOf(session.predicate);

/** @returns {Span} */
export function selection() {
  return [Math.min(session.anchor, session.cursor), Math.max(session.anchor, session.cursor) + 1];
}

/**
 * @param {number} anchor
 * @param {number} cursor
 */
export function select(anchor, cursor = anchor) {
  const { item, predicate } = session;
  if (!item) return;
  const within = (/** @type {number} */ at) =>
    Math.max(0, Math.min(at, item.sentence.words.length - 1));
  Object.assign(session, { anchor: within(anchor), cursor: within(cursor) });
  remember("selection", { place: placeOf(item), predicate, anchor, cursor });
  display.dispatchEvent(new Event("selected"));
}

/**
 * Make a frame the one that is edited, and select some of its words.
 * @param {number} predicate
 * @param {Span} span
 */
export function activate(predicate, span = [predicate, predicate + 1]) {
  session.predicate = predicate;
  select(span[0], span[1] - 1);
  redraw();
}

/**
 * Find the word of one version of a sentence that holds the first letter of a word in another.
 * One past the last word stays one past the last.
 * @param {number} word
 * @param {Sentence} from
 * @param {Sentence} to
 */
export function relocated(word, from, to) {
  const letters = (/** @type {string[]} */ words) => words.join("").replace(/\s/g, "").length;
  const before = letters(from.words.slice(0, word));
  const found = to.words.findIndex((_, at) => letters(to.words.slice(0, at + 1)) > before);
  return found < 0 ? to.words.length : found;
}

/**
 * Show another version of the same sentence. The frame and the selection stay on their words.
 * @param {Item} item
 */
export function replaceItem(item) {
  const old = session.item ?? item;
  const moved = (/** @type {number} */ word) => relocated(word, old.sentence, item.sentence);
  session.item = item;
  session.predicate = session.predicate === null ? null : moved(session.predicate);
  select(moved(session.anchor), moved(session.cursor));
  redraw();
}

/**
 * Show a sentence, with the selection that it had if it was the last one shown.
 * @param {Item | null} item
 */
export function showItem(item) {
  const earlier = session.item;
  if (earlier && !earlier.settling && earlier.id !== item?.id) {
    remember("visited", [...recall("visited", []), earlier.id].slice(-100));
  }
  Object.assign(session, { item, arrivals: session.arrivals + 1, shownAt: performance.now() });
  setPlace(item ? placeOf(item) : "#label");
  if (item) {
    const { frames } = item.sentence;
    const first = frames.find((frame) => frame.arguments.length) ?? frames[0];
    const word = first?.predicate.index;
    const fresh = { place: "", predicate: word ?? null, anchor: word ?? 0, cursor: word ?? 0 };
    const last = recall("selection", fresh);
    const { predicate, anchor, cursor } = last.place === placeOf(item) ? last : fresh;
    session.predicate = predicate;
    select(anchor, cursor);
  }
  redraw();
}

/**
 * @param {{ id: number, settling?: boolean }} item
 * @returns {Promise<Item>}
 */
export function fetchItem({ id, settling = false }) {
  return call("GET", `api/sentences/${id}`, { query: { settling } });
}

export async function openNext() {
  showItem(await call("GET", "api/next", { query: { again: recall("again", false) } }));
}

export async function openPrevious() {
  /** @type {number[]} */
  const visited = recall("visited", []);
  const id = visited.pop();
  if (id === undefined) return;
  showItem(await fetchItem({ id }));
  remember("visited", visited);
}
