// A sentence's words, with their morphemes and glosses beneath and a frame's roles above.
import { h } from "../shared/elements.js";
import { colourOf, PREDICATE, piecesOf, spanOf } from "../shared/frames.js";

/** @import { Frame, Sentence } from "../shared/types.d.ts" */

/**
 * Build a word, above its morphemes and its gloss if the sentence has those.
 * @param {Sentence} sentence
 * @param {number} at
 */
export function glossedWord({ words, morphemes, glosses }, at) {
  return h(
    "div",
    { class: "word" },
    h("bdi", { class: "form" }, words[at]),
    Array.isArray(morphemes) && h("bdi", { class: "small" }, String(morphemes[at] ?? "")),
    Array.isArray(glosses) && h("span", { class: "soft small" }, String(glosses[at] ?? "")),
  );
}

/**
 * Build a sentence's translations, after any lines of glosses that could not be put under words.
 * @param {Sentence} sentence
 */
export function translationOf(sentence) {
  /** @param {RegExp} keys */
  const valuesOf = (keys) =>
    new Set(Object.entries(sentence).flatMap(([key, value]) => (keys.test(key) ? [value] : [])));
  const quoted = [...valuesOf(/^translation(:|$)/)].filter(Boolean).map((text) => `‘${text}’`);
  const lines = [...valuesOf(/^line:/), ...quoted].map((text) => h("div", { dir: "auto" }, text));
  return lines.length ? h("div", { class: "translation soft" }, lines) : null;
}

/** @param {string} note */
export function noteOf(note) {
  return note ? h("p", { class: "note", dir: "auto" }, h("b", {}, "Note: "), note) : null;
}

/**
 * Build the words to select from, marked with one frame's roles.
 * @param {Sentence} sentence
 * @param {Frame | undefined} frame
 */
export function markedWords(sentence, frame) {
  const words = sentence.words.map((_, at) => {
    const word = glossedWord(sentence, at);
    Object.assign(word, { id: `word${at}`, role: "option" });
    return word;
  });
  for (const { predicate } of sentence.frames) words[predicate.index].classList.add("predicate");
  // A long piece comes first, so that a short one inside it is still seen.
  const length = (/** @type {number[]} */ [start, end]) => end - start;
  const pieces = (frame ? piecesOf(frame) : []).sort(
    (one, other) => length(spanOf(other)) - length(spanOf(one)),
  );
  for (const piece of pieces) {
    const [start, end] = spanOf(piece);
    for (const word of words.slice(start, end)) {
      word.classList.remove("red", "blue", "green", "orange", "purple", "grey");
      word.classList.add("marked", colourOf(piece.role));
    }
    words[start].classList.add("opens");
    if (piece.role === PREDICATE) continue; // its colour is enough, and a neighbour needs the room
    const name = piece.role.replace(/^ARGM-/, "");
    words[start].querySelector(".role")?.remove();
    words[start].append(h("bdi", { class: "role", title: piece.role }, name));
    if (piece.head !== undefined && end - start > 1) words[piece.head].classList.add("head");
  }
  return words;
}

/**
 * Cut short each role that would run into the next one, or out of the line. Roles take no room of
 * their own, so that words stay together and keep their places.
 * @param {HTMLElement} line The element that holds the words.
 */
export function fitRoles(line) {
  const edges = line.getBoundingClientRect();
  const isRightToLeft = line.dir === "rtl";
  const words = [...line.querySelectorAll(".word:has(.role)")];
  const boxes = words.map((word) => word.getBoundingClientRect());
  for (const [at, word] of words.entries()) {
    const [box, next] = [boxes[at], boxes[at + 1]];
    const isFollowed = next?.top === box.top;
    const room = isRightToLeft
      ? box.right - (isFollowed ? next.right : edges.left)
      : (isFollowed ? next.left : edges.right) - box.left;
    const label = word.querySelector(".role");
    if (label instanceof HTMLElement) label.style.maxWidth = `${room - 2}px`;
  }
}
