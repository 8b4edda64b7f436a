// What each key does in the editor.
import { keyOf } from "../keys.js";
import { act } from "./actions.js";
import { giveRole, STEPS, TOOLS } from "./commands.js";
import { activate, isEditorShown, select, session } from "./session.js";

/** @param {number} step 1 for the next frame, and -1 for the one before. */
function changeFrame(step) {
  act(({ sentence }) => {
    const predicates = sentence.frames.map(({ predicate }) => predicate.index);
    const at = predicates.indexOf(session.predicate ?? -1);
    const next = predicates[at < 0 ? 0 : at + step];
    if (next !== undefined) activate(next);
  });
}

/**
 * @param {number} step 1 for the word to the right, and -1 for the one to the left.
 * @param {boolean} extendsSelection
 */
function moveCursor(step, extendsSelection) {
  act(({ direction }) => {
    const next = session.cursor + (direction === "rtl" ? -step : step);
    select(extendsSelection ? session.anchor : next, next);
  });
}

/**
 * Find what a key does in the editor.
 * @param {KeyboardEvent} event
 * @returns {(() => unknown) | undefined}
 */
function actionOf(event) {
  const key = keyOf(event);
  if (event.ctrlKey || event.metaKey) {
    return key === "z" && !event.shiftKey ? STEPS.undo.run : undefined;
  }
  /** @type {Record<string, () => void>} */
  const moves = {
    arrowright: () => moveCursor(1, event.shiftKey),
    arrowleft: () => moveCursor(-1, event.shiftKey),
    arrowdown: () => changeFrame(1),
    arrowup: () => changeFrame(-1),
  };
  if (Object.hasOwn(moves, key)) return moves[key];
  const role = session.roles.find((each) => each.key === key);
  const commands = [...Object.values(STEPS), ...TOOLS];
  const command = commands.find((each) => each.key === (key === "delete" ? "x" : key));
  const action = role ? () => giveRole(role.name) : command?.run;
  // A key that is held down acts once.
  return key && action ? () => event.repeat || action() : undefined;
}

/** @param {KeyboardEvent} event */
export function handleKey(event) {
  const { target } = event;
  if (!(target instanceof Element) || !isEditorShown() || event.altKey) return;
  const isForControl = event.key === "Enter" && target.closest("button, a, input");
  if (isForControl || event.defaultPrevented || document.querySelector("dialog[open]")) return;
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
}
