// Undoing what this tab has done, last first, also after a reload.
import { showNotice } from "../../shared/errors.js";
import { ServerError } from "../../shared/server.js";
import { recall, remember } from "../memory.js";
import { store } from "../turns.js";
import {
  activate,
  currentFrame,
  fetchItem,
  frameOf,
  isShown,
  placeOf,
  replaceItem,
  showItem,
} from "./session.js";

/** @import { Attempt, Item } from "../types.d.ts" */
/**
 * @typedef {object} Step
 * @property {Item} before
 * @property {number} version The version that the step made. If another has come, it is too late.
 * @property {number | null} [predicate] The word whose frame the step changed.
 * @property {boolean} [isRemoval] Whether the step removed or restored the sentence.
 */

const MOST_STEPS = 50;

const steps = () => recall("undo", /** @type {Step[]} */ ([]));
const addStep = (/** @type {Step} */ step) =>
  remember("undo", [...steps(), step].slice(-MOST_STEPS));

/**
 * @param {Attempt} attempt
 * @param {Item} saved
 */
export function noteForUndo({ edit, item }, saved) {
  addStep({ before: item, version: saved.version, predicate: edit.change?.predicate });
}

/**
 * Remove a sentence from the project, or restore it.
 * @param {number} id
 * @param {boolean} isRemoved
 */
export function setRemoved(id, isRemoved) {
  return store("PUT", `api/sentences/${id}/removal`, { is_removed: isRemoved });
}

/** @param {Item} item */
export async function toggleRemoved(item) {
  await setRemoved(item.id, !item.is_removed);
  addStep({ before: item, version: item.version, isRemoval: true });
}

/**
 * Store a sentence with its status and note, in place of the given version.
 * @param {Item} item
 * @param {number} version
 * @returns {Promise<Item>}
 */
export function storeItem({ id, status, sentence, note, settling, basis }, version) {
  return store("PUT", `api/sentences/${id}`, { version, status, sentence, note, settling, basis });
}

export async function undo() {
  const earlier = steps();
  const step = earlier.pop();
  if (!step) return void showNotice("There is nothing to undo in this tab.");
  const { before, version, predicate, isRemoval } = step;
  const isSameSentence = (/** @type {Step} */ other) => placeOf(other.before) === placeOf(before);
  try {
    if (isRemoval) await setRemoved(before.id, before.is_removed);
    const item = isRemoval ? await fetchItem(before) : await storeItem(before, version);
    // The sentence is again as an earlier step left it, though under a new version.
    for (const other of isRemoval ? [] : earlier.filter(isSameSentence)) {
      if (other.version === before.version) other.version = item.version;
    }
    remember("undo", earlier);
    if (isShown(item)) replaceItem(item);
    else showItem(item);
    const frame = frameOf(predicate);
    if (frame && frame !== currentFrame()) activate(frame.predicate.index);
  } catch (error) {
    if (!(error instanceof ServerError && error.status === 409)) throw error;
    remember(
      "undo",
      earlier.filter((other) => !isSameSentence(other)),
    );
    showItem(await fetchItem(before));
    throw new Error(`Nothing was undone. ${error.message}`);
  }
}
