// Saving an edit. One that is refused stays in view until it is applied again or discarded.
import { showError } from "../../shared/errors.js";
import { ServerError } from "../../shared/server.js";
import { recall, remember } from "../memory.js";
import { inTurn, showSaving, store } from "../turns.js";
import { fetchItem, isShown, placeOf, relocated, replaceItem, session } from "./session.js";
import { noteForUndo } from "./undo.js";

/** @import { Attempt, Edit, Item } from "../types.d.ts" */
/** @typedef {Attempt & { cause: string }} Refusal */

/** @type {Set<Refusal>} */
const refusals = new Set();
/** Says why the last edit made no sense. Nothing is lost, so the next edit clears it. @type {HTMLElement | undefined} */
let hint;

/**
 * An edit leaves a finished sentence finished, and makes any other a draft.
 * @param {Attempt} attempt
 * @returns {Promise<Item>}
 */
async function send(attempt) {
  const { edit, item } = attempt;
  const { id, version, sentence, settling, basis } = item;
  const { change, note = item.note, status = item.status === "done" ? "done" : "draft" } = edit;
  const body = { version, status, sentence, note, change, settling, basis };
  remember("under way", attempt);
  try {
    const saved = await store("PUT", `api/sentences/${id}`, body);
    noteForUndo(attempt, saved);
    return saved;
  } finally {
    remember("under way", null);
  }
}

/**
 * Save an edit of the sentence that is shown, and say whether that succeeded.
 * @param {Edit} edit
 */
export async function applyEdit(edit) {
  const { item } = session;
  if (!item) return false;
  hint?.remove();
  try {
    replaceItem(await send({ edit, item }));
    return true;
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    if (error.status === 422) {
      showSaving("");
      hint = showError(error);
    } else {
      refuse({ edit, item }, error.message);
    }
    if (error.status === 409) {
      const newer = await fetchItem(item);
      session.shownAt = performance.now();
      replaceItem(newer);
    }
    session.failures += 1;
    return false;
  }
}

/**
 * Keep an edit that was not saved, and offer to apply it again.
 * @param {Attempt} attempt
 * @param {string} cause
 */
export function refuse({ edit, item }, cause) {
  const refusal = { edit, item, cause };
  const forget = () => {
    refusals.delete(refusal);
    remember("refusals", [...refusals]);
  };
  refusals.add(refusal);
  remember("refusals", [...refusals]);
  showSaving("Not saved");
  const again = () =>
    inTurn(() => {
      forget();
      return applyAgain(refusal);
    });
  const text = `Not saved: ${edit.description}. ${cause}`;
  showError(text, { "Apply again": again, Dismiss: forget });
}

/** @param {Refusal} refusal */
async function applyAgain({ edit, item }) {
  const shown = session.item;
  if (!shown || !isShown(item) || location.hash !== placeOf(item)) {
    location.hash = placeOf(item);
    refuse({ edit, item }, `Here is sentence ${item.id} as it is now.`);
    return;
  }
  const moved = (/** @type {number | null | undefined} */ word) =>
    word == null ? undefined : relocated(word, item.sentence, shown.sentence);
  const change = edit.change && {
    ...edit.change,
    predicate: moved(edit.change.predicate),
    start: moved(edit.change.start),
    end: moved(edit.change.end),
  };
  await applyEdit({ ...edit, change });
}

/** After a reload, show the refused edits again, and finish the save that was under way. */
export async function resumeEdits() {
  for (const refusal of recall("refusals", /** @type {Refusal[]} */ ([]))) {
    refuse(refusal, refusal.cause);
  }
  const attempt = recall("under way", /** @type {Attempt | null} */ (null));
  if (attempt) await send(attempt).catch((error) => refuse(attempt, error.message));
}
