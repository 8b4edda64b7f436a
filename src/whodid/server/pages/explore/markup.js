// Marking up one sentence: the word of each event, and the phrases that take part in them.
import { h } from "../shared/elements.js";
import { cellColour, isUnsettled } from "./events.js";

/** @import { Span, StoredEvent } from "./types.d.ts" */
/** @typedef {Span & { event: StoredEvent }} Mark */

const LONGEST_UNDERLINED = 50; // characters; a longer participant shows once its event is chosen

const lengthOf = (/** @type {Span} */ span) => span.end - span.start;

/**
 * Build a sentence's content. An element that chooses an event has its id as `data-event`.
 * @param {string} text
 * @param {StoredEvent[]} events
 * @param {StoredEvent | undefined} chosen If it is one of them, only its participants are marked.
 */
export function markedUp(text, events, chosen) {
  const letters = [...text]; // the server counts code points, and JavaScript's strings do not
  const marks = events.flatMap((event) => event.spans.map((span) => ({ ...span, event })));
  marks.sort((one, other) => lengthOf(one) - lengthOf(other));
  const words = marks.filter(({ cell }) => cell === "event");
  const hasChosen = chosen !== undefined && events.includes(chosen);
  const phrases = marks.filter((mark) => {
    if (hasChosen) return mark.event === chosen;
    const isClause = words.some(({ start }) => mark.start < start && start < mark.end);
    const isShort = lengthOf(mark) <= LONGEST_UNDERLINED && !isClause;
    return ["agent", "patient"].includes(mark.cell) && isShort;
  });
  words.sort((one, other) => Number(other.event === chosen) - Number(one.event === chosen));

  const edges = [...words, ...phrases].flatMap(({ start, end }) => [start, end]);
  const cuts = [...new Set([0, letters.length, ...edges])].sort((one, other) => one - other);
  return cuts.slice(1).map((end, number) => {
    const start = cuts[number];
    const covers = (/** @type {Mark} */ mark) => mark.start <= start && end <= mark.end;
    const [word, phrase] = [words.find(covers), phrases.find(covers)];
    const piece = letters.slice(start, end).join("");
    const inner = word ? eventWord(piece, word.event) : piece;
    if (!phrase) return inner;
    const classes = `${cellColour(phrase.cell)} ${hasChosen ? "lit" : "underlined"}`;
    const attributes = { class: classes, title: phrase.cell, "data-event": phrase.event.event_id };
    return h("span", attributes, inner);
  });
}

/**
 * @param {string} text
 * @param {StoredEvent} event
 */
function eventWord(text, event) {
  const classes = `word ${isUnsettled(event) ? "unsettled" : ""}`;
  return h("b", { class: classes, title: event.status, "data-event": event.event_id }, text);
}
