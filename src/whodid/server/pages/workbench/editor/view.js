// The view in which one sentence is labelled.
import { button, byId, card, empty, fill, h } from "../../shared/elements.js";
import { showError } from "../../shared/errors.js";
import { ServerError } from "../../shared/server.js";
import { isProjectEmpty } from "../header.js";
import { recall, remember } from "../memory.js";
import { sidesOf } from "../sides.js";
import { statusBadge } from "../statuses.js";
import { call, inTurn } from "../turns.js";
import { fitRoles, markedWords, noteOf, translationOf } from "../words.js";
import { holdWhileLooking, rolesCard, stepButton, toolsCard } from "./buttons.js";
import { STEPS } from "./commands.js";
import { framesCard } from "./frames.js";
import { handleKey } from "./keyboard.js";
import { beginSelecting } from "./pointer.js";
import {
  currentFrame,
  display,
  fetchItem,
  openNext,
  placeOf,
  selection,
  session,
  showItem,
} from "./session.js";

/** @import { Item } from "../types.d.ts" */

const resizing = new ResizeObserver(
  () => document.getElementById("words") && fitRoles(byId("words")),
);
/** The sentence and the frame that were last drawn. */
let drawn = { arrivals: 0, predicate: session.predicate };
let hasDrawnSentence = false;

/** @param {string} place */
export async function showEditor(place) {
  session.roles = (await call("GET", "api/inventory")).roles;
  const [, id, settling] = place.match(/^#label\/(\d+)(\/settle)?$/) ?? [];
  if (!id) return openNext();
  try {
    showItem(await fetchItem({ id: Number(id), settling: Boolean(settling) }));
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    showError(error);
    await openNext();
  }
}

function secondAnnotatorBox() {
  const checked = recall("again", false);
  const onchange = () => {
    remember("again", !checked);
    inTurn(openNext);
  };
  const box = h("input", { type: "checkbox", checked, onchange });
  return h("label", { class: "small soft" }, box, " Label what others have labelled");
}

/**
 * Say where a sentence is from: its document, its speaker, and its time in the recording.
 * @param {Item["sentence"] & { speaker?: unknown, begin_ms?: unknown }} sentence
 */
function sourceOf({ document: name, speaker, begin_ms: begin }) {
  const seconds = typeof begin === "number" ? Math.floor(begin / 1000) : null;
  const time =
    seconds !== null && `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  return [name, speaker, time].filter(Boolean).join(" · ");
}

/** @param {Item} item */
function titleRow(item) {
  const state = item.is_removed ? "removed" : item.is_proposal ? "proposal" : item.status;
  /** @type {(side: "before" | "after", arrow: string) => HTMLElement} */
  const neighbour = (side, arrow) => {
    const { name, key, run } = STEPS[side];
    const names = { "aria-label": name, title: `${name} (${key})` };
    return button(arrow, run, { class: "plain", disabled: item[side] === null, ...names });
  };
  const settlement = placeOf({ ...item, settling: true });
  return h(
    "div",
    { class: "row" },
    h("h2", {}, `${item.settling ? "Settling sentence" : "Sentence"} ${item.id}`),
    !item.settling && h("span", {}, neighbour("before", "‹"), neighbour("after", "›")),
    statusBadge(state),
    item.is_settled &&
      !item.settling &&
      h("a", { class: "small", href: settlement }, "See what was settled"),
    h("bdi", { class: "source soft small grow" }, sourceOf(item.sentence)),
  );
}

/** @param {Item} item */
function sentenceCard(item) {
  const { sentence } = item;
  const words = h(
    "div",
    {
      id: "words",
      class: "words",
      dir: item.direction,
      tabindex: 0,
      role: "listbox",
      "aria-label": "Words",
      "aria-multiselectable": true,
      onpointerdown: beginSelecting,
    },
    markedWords(sentence, currentFrame()),
  );
  const finishers = [stepButton(STEPS.accept, "main"), stepButton(STEPS.skip)];
  for (const finisher of finishers) holdWhileLooking(finisher);
  return h(
    "section",
    { id: "sentence", class: "card" },
    titleRow(item),
    words,
    h("div", { class: "remarks" }, translationOf(sentence), noteOf(item.note)),
    h(
      "div",
      { class: "row" },
      finishers,
      stepButton(STEPS.undo),
      stepButton(STEPS.back),
      !item.settling && secondAnnotatorBox(),
    ),
  );
}

function nothingWaiting() {
  const skipped = h("a", { href: "#sentences?status=skipped" }, "those that you skipped");
  if (isProjectEmpty() && !hasDrawnSentence) {
    const kinds = "text, documents, ELAN or FLEx files, or a corpus";
    return empty(
      h("h2", {}, "This project has no sentences yet"),
      h("p", {}, "Press ", h("b", {}, "Add files"), ` above, and choose ${kinds}.`),
    );
  }
  return empty(
    h("h2", {}, "No sentence is waiting"),
    h("p", {}, "Add files above, or look at ", skipped, "."),
    h("p", {}, secondAnnotatorBox()),
    h("p", {}, stepButton(STEPS.undo), " ", stepButton(STEPS.back)),
  );
}

function draw() {
  const { item, arrivals, predicate } = session;
  if (!item) return void fill(byId("view"), h("div", { id: "editor" }, nothingWaiting()));
  hasDrawnSentence = true;
  const isSameSentence = drawn.arrivals === arrivals;
  const scrolled = isSameSentence ? (document.getElementById("words")?.scrollTop ?? 0) : 0;
  const sides = item.sides?.length ? card("What the annotators said", sidesOf(item)) : null;
  const work = h("div", {}, sentenceCard(item), framesCard(item), sides);
  const aside = h("aside", {}, rolesCard(), toolsCard(item));
  fill(byId("view"), h("div", { id: "editor", class: "columns" }, work, aside));
  const words = byId("words");
  words.scrollTop = scrolled;
  words.focus({ preventScroll: true });
  fitRoles(words);
  resizing.disconnect();
  resizing.observe(words);
  if (!isSameSentence) scrollTo(0, 0);
  else if (drawn.predicate !== predicate) revealFrame();
  drawn = { arrivals, predicate };
  drawSelection();
}

/** Scroll the frame that is being edited out from under the sentence, which stays in view. */
function revealFrame() {
  const box = document.querySelector(".editing[aria-current]");
  const isBesideRoles = getComputedStyle(byId("editor")).display === "grid";
  if (!(box instanceof HTMLElement && isBesideRoles)) return;
  box.style.scrollMarginTop = `${byId("sentence").offsetHeight + 12}px`;
  box.scrollIntoView({ block: "nearest" });
}

function drawSelection() {
  const words = document.getElementById("words");
  if (!words) return;
  const [start, end] = selection();
  for (const [at, word] of [...words.children].entries()) {
    word.ariaSelected = String(start <= at && at < end);
  }
  words.setAttribute("aria-activedescendant", `word${session.cursor}`);
  words.children[session.cursor]?.scrollIntoView({ block: "nearest" });
}

display.addEventListener("changed", draw);
display.addEventListener("selected", drawSelection);

addEventListener("keydown", handleKey);
