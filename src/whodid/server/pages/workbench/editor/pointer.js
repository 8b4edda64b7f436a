// Selecting words with a mouse or a finger.
import { act } from "./actions.js";
import { activate, frameOf, select, session } from "./session.js";

/** The word on which the press began, and whether it is so far a plain click. @type {{ word: number, isClick: boolean } | null} */
let press = null;

/** @param {PointerEvent} event */
function wordUnder({ clientX, clientY }) {
  const word = document.elementFromPoint(clientX, clientY)?.closest("#words .word");
  return word ? Number(word.id.replace("word", "")) : null;
}

/** @param {PointerEvent} event */
export function beginSelecting(event) {
  const word = wordUnder(event);
  if (word === null || event.button !== 0) return;
  press = { word, isClick: !event.shiftKey && !event.altKey };
  act(() => select(event.shiftKey ? session.anchor : word, word));
}

addEventListener("pointermove", (event) => {
  const word = press && wordUnder(event);
  if (!press || word === null || word === press.word) return;
  press = { word, isClick: false };
  act(() => select(session.anchor, word));
});

// A click on a predicate opens its frame. A drag from it selects, since it may begin an argument.
addEventListener("pointerup", () => {
  if (press?.isClick) {
    const { word } = press;
    act(() => frameOf(word) && activate(word));
  }
  press = null;
});

addEventListener("pointercancel", () => {
  press = null;
});
