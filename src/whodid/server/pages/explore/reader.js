// The text with its events beside it. Choosing an event in either one shows it in the other.
import { fill, h } from "../shared/elements.js";
import { cellColour, details, documentName, headline, qualifiers } from "./events.js";
import { showsStore } from "./library.js";
import { markedUp } from "./markup.js";
import { pager } from "./pager.js";
import { countOfFilters, inContext, link, note, place } from "./place.js";
import { follow, reveal } from "./scrolling.js";

/** @import { Sentence, StoredEvent, TextPage } from "./types.d.ts" */

/** @type {Record<string, number>} */
const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };
const ONLY_WITH_EVENTS = "A store keeps only the sentences that have an event.";

function legend() {
  const keys = ["agent", "event", "patient", "other"].map((cell) =>
    h("span", { class: `lit ${cellColour(cell)}` }, cell),
  );
  const unsettled = h("b", { class: "word unsettled" }, "not a fact");
  return h(
    "span",
    { class: "legend small", role: "note", "aria-label": "Legend" },
    keys,
    unsettled,
  );
}

/**
 * Set sentences in paragraphs, under the name of each document.
 * @param {Sentence[]} sentences
 * @param {Map<number, HTMLElement>} elements
 */
function paragraphs(sentences, elements) {
  /** @type {HTMLElement[]} */
  const blocks = [];
  let lastTitle = "";
  for (const sentence of sentences) {
    const page = sentence.page && `page ${sentence.page}`;
    const title = [documentName(sentence), page].filter(Boolean).join(", ");
    if (title && title !== lastTitle) blocks.push(h("h3", {}, h("bdi", {}, title)));
    if (sentence.opens_paragraph) blocks.push(h("p", { dir: "auto" }));
    blocks.at(-1)?.append(elements.get(sentence.sentence_id) ?? "", " ");
    lastTitle = title;
  }
  return blocks;
}

/**
 * @param {HTMLElement} view
 * @param {TextPage} page
 */
export function showReader(view, page) {
  const { sentences, events } = page;
  const spans = new Map(sentences.map(({ sentence_id }) => [sentence_id, h("span")]));
  const items = new Map(events.map((event) => [event, itemOf(event)]));
  const gaps = showsStore() && h("p", { class: "soft small" }, ONLY_WITH_EVENTS);
  const inText = { id: "text", class: "pane", tabindex: 0, role: "region", "aria-label": "Text" };
  const text = h("div", inText, paragraphs(sentences, spans), gaps);
  const none = !events.length && h("li", { class: "empty" }, "These sentences have no events.");
  const beside = { id: "events", class: "pane", "aria-label": "Events" };
  const list = h("ol", beside, [...items.values()], none);
  /** @type {StoredEvent | undefined} */
  let chosen;

  /** @param {Sentence} sentence */
  function draw({ sentence_id, text }) {
    const span = /** @type {HTMLElement} */ (spans.get(sentence_id));
    const within = events.filter((event) => event.sentence_id === sentence_id);
    fill(span, markedUp(text, within, chosen));
    span.className = chosen?.sentence_id === sentence_id ? "sentence chosen" : "sentence";
  }

  /** @param {StoredEvent | undefined} event */
  function choose(event) {
    const changed = [chosen?.sentence_id, event?.sentence_id];
    chosen = event;
    for (const sentence of sentences) if (changed.includes(sentence.sentence_id)) draw(sentence);
    for (const [other, item] of items) {
      const isChosen = other === chosen;
      const [opener, more] = item.children;
      more?.remove();
      item.classList.toggle("chosen", isChosen);
      opener.setAttribute("aria-expanded", String(isChosen));
      opener.setAttribute("tabindex", other === (chosen ?? events[0]) ? "0" : "-1");
      if (isChosen) item.append(moreOf(other));
    }
    if (!event) return;
    reveal(text, spans.get(event.sentence_id));
    reveal(text, text.querySelector(".lit.red"));
    reveal(list, items.get(event));
  }

  /** @param {StoredEvent | undefined} event */
  function chooseAndNote(event) {
    const at = String(sentences[0].sentence_id);
    note({ at, chosen: event ? String(event.event_id) : "" });
    choose(event);
    view.scrollIntoView({ block: "nearest" }); // in a narrow window, the events may lie below it
  }

  /** @param {MouseEvent} click */
  function onclick({ target }) {
    const marked = /** @type {Element} */ (target).closest("[data-event]");
    if (!marked || (text.contains(marked) && !getSelection()?.isCollapsed)) return;
    const event = events.find(
      ({ event_id }) => `${event_id}` === marked.getAttribute("data-event"),
    );
    chooseAndNote(event === chosen && list.contains(marked) ? undefined : event);
  }

  /** @param {KeyboardEvent} press */
  function onkeydown(press) {
    const inList = list.contains(/** @type {Node} */ (press.target));
    const scrollsText = !inList && ["ArrowUp", "ArrowDown"].includes(press.key);
    const step = STEPS[press.key];
    if (press.key === "Escape") chooseAndNote(undefined);
    if (!step || scrollsText || press.altKey || press.shiftKey) return;
    press.preventDefault();
    const event = events[chosen ? events.indexOf(chosen) + step : 0];
    if (!event) return;
    chooseAndNote(event);
    if (inList) items.get(event)?.querySelector("button")?.focus({ preventScroll: true });
  }

  const keys = h("span", { class: "keys soft small" }, h("kbd", {}, "←"), h("kbd", {}, "→"));
  const panes = [
    h("div", { class: "side" }, h("div", { class: "top" }, h("h2", {}, "Text"), legend()), text),
    h("div", { class: "side" }, h("div", { class: "top" }, h("h2", {}, "Events"), keys), list),
  ];
  const steps = pager(page, "Sentences", sentences.length, page.sentence_count);
  fill(view, h("div", { class: "reader", onclick, onkeydown }, panes), steps);
  sentences.forEach(draw);
  const pairs = [...items].map(([{ sentence_id }, item]) => ({
    sentence: spans.get(sentence_id),
    item,
  }));
  follow(text, list, pairs);
  choose(events.find(({ event_id }) => String(event_id) === place().chosen));
  if (chosen) return;
  const start = sentences.findIndex(({ sentence_id }) => String(sentence_id) === place().at);
  if (start <= 0) return;
  const { sentence_id } = sentences[start];
  const firstEvent = events.find((event) => event.sentence_id >= sentence_id);
  reveal(text, spans.get(sentence_id));
  reveal(list, firstEvent && items.get(firstEvent));
}

/** @param {StoredEvent} event */
function itemOf(event) {
  const attributes = {
    type: "button",
    id: `event-${event.event_id}`,
    "data-event": event.event_id,
  };
  return h("li", {}, h("button", attributes, headline(event), qualifiers(event)));
}

/** @param {StoredEvent} event */
function moreOf(event) {
  const around = link("Show the text around it", inContext(event.event_id), { class: "small" });
  return h("div", { class: "more" }, details(event), countOfFilters() > 0 && around);
}
