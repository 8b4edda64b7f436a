// The list of the frames of the sentence that is being labelled.
import { button, h } from "../../shared/elements.js";
import { colourOf, pieceContent, piecesOf, spanOf } from "../../shared/frames.js";
import { act } from "./actions.js";
import { meaningIn, rolesetOf } from "./choices.js";
import { chooseSense, removeFrame } from "./commands.js";
import { activate, session } from "./session.js";

/** @import { Frame } from "../../shared/types.d.ts" */
/** @import { Item } from "../types.d.ts" */

/**
 * @param {Item} item
 * @param {Frame} frame
 */
function frameBox(item, frame) {
  const { sense, index } = frame.predicate;
  const roleset = rolesetOf(item, frame);
  const pieces = piecesOf(frame).map((piece) => {
    const described = { ...piece, description: meaningIn(piece.role, roleset) };
    const selectPiece = () => act(() => activate(index, spanOf(piece)));
    return button(pieceContent(item.sentence, described), selectPiece, {
      class: `piece ${colourOf(piece.role)}`,
    });
  });
  const open = () => act(() => activate(index));
  const changeSense = () => {
    open();
    chooseSense();
  };
  /** @param {MouseEvent} event */
  const onclick = ({ target, detail }) =>
    detail < 2 && target instanceof Element && !target.closest("button") && open();
  return h(
    "div",
    { class: "editing", "aria-current": index === session.predicate, onclick },
    h(
      "div",
      { class: "row" },
      button(h("b", {}, sense ?? "Choose roleset…"), changeSense, { class: "plain" }),
      h("span", { class: "gloss soft small grow" }, roleset?.gloss),
      frame.partial && h("span", { class: "badge" }, "partial"),
      button("Remove", () => removeFrame(index), { class: "plain soft small" }),
    ),
    h("div", { class: "frame", dir: item.direction }, pieces),
  );
}

/** @param {Item} item */
export function framesCard(item) {
  const boxes = item.sentence.frames.map((frame) => frameBox(item, frame));
  const isSecond = item.is_blind && !item.settling;
  const advice = h(
    "p",
    { class: "soft" },
    "None yet. Select a verb, and press P.",
    isSecond && " Someone else has labelled this sentence, so the model proposes nothing.",
  );
  return h(
    "section",
    { id: "frames", class: "card" },
    h("h2", {}, "Frames"),
    boxes.length ? boxes : advice,
  );
}
