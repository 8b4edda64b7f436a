// The view in which disagreements between annotators are settled.
import { button, byId, card, counted, empty, fill, h } from "../shared/elements.js";
import { showNotice } from "../shared/errors.js";
import { placeOf } from "./editor/session.js";
import { storeItem } from "./editor/undo.js";
import { sidesOf } from "./sides.js";
import { call, inTurn, isHeldUp } from "./turns.js";
import { glossedWord, translationOf } from "./words.js";

/** @import { Item, Side, Status } from "./types.d.ts" */
/** @typedef {{ f1: number | null, kappa: number | null }} Figures */
/** @typedef {{ annotators: string[], sentences: number, predicates: Figures, arguments: Figures }} Pair */

export async function showDisagreements() {
  /** @type {{ count: number, sentences: Item[], pairs: Pair[] }} */
  const { count, sentences, pairs } = await call("GET", "api/disagreements");
  if (!pairs.length && !count) {
    const advice =
      "Start whodid annotate again as another annotator, and tick “Label what others have labelled”.";
    fill(
      byId("view"),
      empty(h("h2", {}, "No sentence has two annotators yet"), h("p", {}, advice)),
    );
    return;
  }
  const summary = `${counted(count, "sentence")} to settle. What differs is highlighted.`;
  fill(
    byId("view"),
    pairs.map(agreementCard),
    count ? h("p", { class: "soft" }, summary) : empty("Nothing is left to settle."),
    sentences.map(disputeCard),
  );
}

/** @param {Pair} pair */
function agreementCard(pair) {
  const figures = {
    "Shared sentences": pair.sentences.toLocaleString("en"),
    "Predicates F1": pair.predicates.f1?.toFixed(1),
    "Arguments F1": pair.arguments.f1?.toFixed(1),
    "Arguments kappa": pair.arguments.kappa?.toFixed(2),
  };
  const entries = Object.entries(figures).map(([name, value]) =>
    h("div", {}, h("dt", { class: "soft small" }, name), h("dd", {}, value ?? "–")),
  );
  return card(
    `Agreement of ${pair.annotators.join(" and ")}`,
    h("dl", { class: "figures" }, entries),
  );
}

/** @param {Item} item */
function disputeCard(item) {
  const { sentence } = item.sides?.[0] ?? item;
  const isBegun = item.status === "draft";
  /** @type {(side: Side, status: Status) => () => void} */
  const settling = (side, status) => () => {
    // The card is gone once an earlier click has settled it.
    if (!isHeldUp()) inTurn(() => dispute.isConnected && settle(item, side, status));
  };
  const buttonsOf = (/** @type {Side} */ side) => [
    button("This is right", settling(side, "done"), { class: "small" }),
    !isBegun && button("Edit from this", settling(side, "draft"), { class: "small" }),
  ];
  const dispute = card(
    "",
    h(
      "div",
      { class: "row" },
      h("h2", {}, `Sentence ${item.id}`),
      h("bdi", { class: "source soft small grow" }, sentence.document),
      isBegun &&
        h("a", { class: "small", href: placeOf(item) }, "Go on with the settlement that was begun"),
    ),
    h(
      "div",
      { class: "words", dir: item.direction },
      sentence.words.map((_, at) => glossedWord(sentence, at)),
    ),
    translationOf(sentence),
    sidesOf(item, buttonsOf),
  );
  return dispute;
}

/**
 * Take one side's labels as the settlement, or as a draft of it.
 * @param {Item} item
 * @param {Side} side
 * @param {Status} status
 */
async function settle(item, { sentence, annotator }, status) {
  const saved = await refreshing(() => storeItem({ ...item, sentence, status }, item.version));
  if (status === "draft") {
    location.hash = placeOf(item);
    return;
  }
  const undo = () => inTurn(() => refreshing(() => storeItem(item, saved.version)));
  showNotice(`Sentence ${item.id} is settled as ${annotator} has it.`, { Undo: undo });
}

/**
 * Save something, and then show the disagreements as they are, even if the save was refused.
 * @param {() => Promise<Item>} save
 */
function refreshing(save) {
  return save().finally(showDisagreements);
}
