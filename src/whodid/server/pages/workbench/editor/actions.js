// When the editor's commands run: in turn, and only on what the annotator has seen.
import { clearNotice, showNotice } from "../../shared/errors.js";
import { inTurn, isHeldUp } from "../turns.js";
import { applyEdit, refuse } from "./edits.js";
import { isEditorShown, session } from "./session.js";

/** @import { Edit, Item } from "../types.d.ts" */

/** A sentence cannot be accepted, skipped or removed until it has been in view for this long. */
const MILLISECONDS_TO_LOOK = 400;
const UNSEEN = "You made it before the page could show what came of your last step.";

export const timeLeftToLook = () => session.shownAt + MILLISECONDS_TO_LOOK - performance.now();

/**
 * Run an action in turn, unless another sentence has come in the meantime.
 * @param {(item: Item) => unknown} action
 * @param {() => unknown} otherwise
 */
export function act(action, otherwise = () => {}) {
  if (isHeldUp()) return;
  const { arrivals } = session;
  inTurn(() => {
    if (!session.item || !isEditorShown()) return;
    return session.arrivals === arrivals ? action(session.item) : otherwise();
  });
}

const sayTooEarly = () =>
  showNotice("You pressed a key before this sentence was shown, so it did nothing.");

/**
 * Make an edit in turn. If an earlier edit has failed since it was asked for, it is refused too.
 * @param {() => Edit | null} describe Gives null if there is nothing to do.
 * @param {(item: Item) => unknown} afterwards What to do once the edit is saved.
 */
export function edit(describe, afterwards = () => {}) {
  const { failures } = session;
  act(async (item) => {
    const wanted = describe();
    if (!wanted) return;
    if (session.failures !== failures) {
      return refuse({ edit: wanted, item }, UNSEEN);
    }
    if (await applyEdit(wanted)) await afterwards(item);
  }, sayTooEarly);
}

/**
 * Open a dialog now, put its question in turn, and make the edit that its answer asks for.
 * @template {{ title: string }} Question
 * @param {(question: Promise<Question>) => Promise<string | null>} open
 * @param {(item: Item) => Question} questionOf
 * @param {(answer: string) => Edit} editOf
 */
export function editAfterAsking(open, questionOf, editOf) {
  const { item: shown, arrivals, failures } = session;
  if (!shown) return;
  /** @type {(question: Question) => void} */
  let put;
  const answer = open(new Promise((resolve) => (put = resolve)));
  answer.catch(() => {}); // its turn reports any failure
  inTurn(async () => {
    const item = session.item ?? shown;
    const hasMoved = session.arrivals !== arrivals || session.failures !== failures;
    const wasAnsweredAhead = !document.querySelector("dialog[open]");
    const isUnseen = !session.item || !isEditorShown() || (hasMoved && wasAnsweredAhead);
    put(questionOf(item));
    const given = await answer;
    if (given === null) return;
    if (isUnseen) refuse({ edit: editOf(given), item }, UNSEEN);
    else await applyEdit(editOf(given));
  });
}

/**
 * Run an action in turn, whichever sentence is shown by then, if any.
 * @param {() => unknown} action
 */
export function anywhere(action) {
  if (isHeldUp()) return;
  clearNotice();
  inTurn(() => isEditorShown() && action());
}
