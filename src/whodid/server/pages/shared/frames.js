// Showing a frame: its predicate and its arguments, each a piece in its role's colour.
import { h } from "./elements.js";

/** @import { Child } from "./elements.js" */
/** @import { Argument, Frame, Sentence, Span } from "./types.d.ts" */

/** The role of a predicate's own piece. */
export const PREDICATE = "V";

/**
 * Give the CSS class that colours a role.
 * @param {string} role
 */
export function colourOf(role) {
  const colours = ["blue", "green", "orange", "purple"];
  if (role === PREDICATE) return "red";
  const isModifier = /^([CR]-)?(PB)?A(RG)?M(?![a-z])/i.test(role);
  if (isModifier) return "grey";
  const number = role.match(/^(?:[CR]-)?(?:PB)?A(?:RG)?_?(\d)/i)?.[1];
  if (number) return colours[Math.min(Number(number), 3)];
  const sum = [...role].reduce((total, letter) => total + (letter.codePointAt(0) ?? 0), 0);
  return colours[sum % colours.length];
}

/**
 * @param {Argument} argument
 * @returns {Span}
 */
export function spanOf({ span, head = 0 }) {
  return span ?? [head, head + 1];
}

/**
 * List a frame's predicate, particles and arguments in the sentence's order.
 * @param {Frame} frame
 * @returns {Argument[]}
 */
export function piecesOf({ predicate, arguments: given }) {
  const words = [predicate.index, ...(predicate.particles ?? [])];
  const pieces = [...words.map((head) => ({ role: PREDICATE, head })), ...given];
  return pieces.sort((one, other) => spanOf(one)[0] - spanOf(other)[0]);
}

/**
 * Build what goes inside an element of the class "piece": the words, above their role.
 * @param {Sentence} sentence
 * @param {Argument} piece
 * @returns {Child}
 */
export function pieceContent(sentence, piece) {
  const { role, text, description, probability } = piece;
  const details = [description, probability?.toFixed(2)].filter(Boolean).join(" · ");
  return [
    h("bdi", {}, text ?? sentence.words.slice(...spanOf(piece)).join(" ")),
    h("span", { class: "soft small", dir: "ltr" }, h("bdi", { class: "role" }, role), " ", details),
  ];
}

/**
 * Build a frame's row: its sense, and then its pieces.
 * @param {Sentence} sentence
 * @param {Frame} frame
 * @param {(piece: Argument) => string | undefined} differenceOf What to say of a piece that differs
 *   from another annotator's. Such a piece is highlighted.
 */
export function frameRow(sentence, frame, differenceOf = () => undefined) {
  const { sense, lemma, text, guessed } = frame.predicate;
  const pieces = piecesOf(frame).map((piece) => {
    const difference = differenceOf(piece);
    const classes = `piece ${colourOf(piece.role)} ${difference ? "differs" : ""}`;
    const description = difference ?? piece.description;
    return h("div", { class: classes }, pieceContent(sentence, { ...piece, description }));
  });
  const name = h("bdi", { class: "sense" }, sense ?? lemma ?? text, guessed && " (guessed)");
  return h("div", { class: "frame" }, name, pieces);
}
