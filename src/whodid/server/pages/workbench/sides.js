// Annotators' labels of one sentence, side by side, with what differs marked.
import { counted, h } from "../shared/elements.js";
import { frameRow, spanOf } from "../shared/frames.js";
import { noteOf } from "./words.js";

/** @import { Child } from "../shared/elements.js" */
/** @import { Frame } from "../shared/types.d.ts" */
/** @import { Item, Side } from "./types.d.ts" */

/**
 * @param {Side} side
 * @param {Frame} frame
 */
function comparedFrame({ sentence, differing_pieces: differing }, frame) {
  return frameRow(sentence, frame, (piece) => {
    const reason = differing.find(
      ({ predicate, role, start }) =>
        predicate === frame.predicate.index && role === piece.role && start === spanOf(piece)[0],
    )?.reason;
    return reason === "other head" ? `head: ${sentence.words[piece.head ?? 0]}` : reason;
  });
}

/** @param {Side} side */
function framesOf(side) {
  const { frames, words } = side.sentence;
  const differs = (/** @type {Frame} */ frame) =>
    side.differing_pieces.some(({ predicate }) => predicate === frame.predicate.index);
  const rows = (/** @type {Frame[]} */ some) =>
    h(
      "div",
      { dir: side.direction },
      some.map((frame) => comparedFrame(side, frame)),
    );
  const agreed = frames.filter((frame) => !differs(frame));
  const split = side.differing_words.map((at) => [" ", h("mark", { dir: "auto" }, words[at])]);
  return [
    split.length > 0 && h("p", { class: "small" }, "Split into other words:", split),
    frames.length ? rows(frames.filter(differs)) : h("p", { class: "soft" }, "No frames"),
    agreed.length > 0 &&
      h(
        "details",
        {},
        h(
          "summary",
          { class: "soft small" },
          `${counted(agreed.length, "frame")} that all agree on`,
        ),
        rows(agreed),
      ),
  ];
}

/**
 * @param {Item} item
 * @param {(side: Side) => Child} buttonsOf
 */
export function sidesOf({ sides = [] }, buttonsOf = () => null) {
  const columns = sides.map((side) =>
    h(
      "div",
      { class: "side" },
      h("div", { class: "row" }, h("b", { class: "grow" }, side.annotator), buttonsOf(side)),
      framesOf(side),
      noteOf(side.note),
    ),
  );
  return h("div", { class: "sides" }, columns);
}
