// The view in which one sentence is labelled.
import { button, byId, card, empty, fill, h } from "../shared/elements.js";
import { showError } from "../shared/errors.js";
import { colourOf, pieceContent, piecesOf, spanOf } from "../shared/frames.js";
import { ServerError } from "../shared/server.js";
import { meaningIn, roleLabel, rolesetOf } from "./choices.js";
import {
  act,
  actionOf,
  chooseSense,
  giveRole,
  STEPS,
  TOOLS,
  timeLeftToLook,
  togglePredicate,
} from "./commands.js";
import { recall, remember } from "./memory.js";
import { beginSelecting } from "./pointer.js";
import {
  activate,
  currentFrame,
  display,
  fetchItem,
  openNext,
  placeOf,
  selection,
  session,
  showItem,
} from "./session.js";
import { sidesOf } from "./sides.js";
import { call, inTurn } from "./turns.js";
import { fitRoles, markedWords, noteOf, translationOf } from "./words.js";

/** @import { Frame } from "../shared/types.d.ts" */
/** @import { Command } from "./commands.js" */
/** @import { Item } from "./types.d.ts" */

const BADGES = {
  proposal: ["Model’s proposal, unchecked", "orange"],
  open: ["Not labelled", "grey"],
  draft: ["Draft", "blue"],
  done: ["Done", "green"],
  skipped: ["Skipped", "grey"],
  removed: ["Removed", "red"],
};

const resizing = new ResizeObserver(
  () => document.getElementById("words") && fitRoles(byId("words")),
);
/** The sentence and the frame that were last drawn. */
let drawn = { arrivals: 0, predicate: session.predicate };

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

const keyCap = (/** @type {string} */ key) =>
  h("kbd", {}, key === "enter" ? "↵" : key.toUpperCase());

/**
 * @param {Command} command
 * @param {string} classes
 */
function stepButton({ key, name, run }, classes = "") {
  return button([name, key && " ", key && keyCap(key)], run, { class: classes });
}

/** @param {Command} command */
function toolButton({ key, name, run }) {
  const isPressed = key === "o" ? String(recall("heads only", false)) : null;
  return button([keyCap(key), name], run, { class: "plain", "aria-pressed": isPressed });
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

/** @param {Item} item */
function titleRow(item) {
  const state = item.is_removed ? "removed" : item.is_proposal ? "proposal" : item.status;
  const [status, colour] = BADGES[state];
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
    h("span", { id: "status", class: `badge ${colour}` }, status),
    item.is_settled &&
      !item.settling &&
      h("a", { class: "small", href: settlement }, "See what was settled"),
    h("bdi", { class: "source soft small grow" }, item.sentence.document),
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
    h("div", { class: "row" }, finishers, stepButton(STEPS.undo), stepButton(STEPS.back)),
  );
}

/** @param {HTMLElement} control What does nothing until the sentence has been seen. */
function holdWhileLooking(control) {
  const isHeld = timeLeftToLook() > 0;
  control.ariaDisabled = String(isHeld);
  if (isHeld) setTimeout(holdWhileLooking, timeLeftToLook(), control);
  return control;
}

/**
 * @param {Item} item
 * @param {Frame} frame
 */
function frameBox(item, frame) {
  const { sense, index } = frame.predicate;
  const roleset = rolesetOf(item, frame);
  const pieces = piecesOf(frame).map((piece) => {
    const described = { ...piece, description: meaningIn(piece.role, roleset) };
    const choose = () => act(() => activate(index, spanOf(piece)));
    return button(pieceContent(item.sentence, described), choose, {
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
      button("Remove", () => togglePredicate(index), { class: "plain soft small" }),
    ),
    h("div", { class: "frame", dir: item.direction }, pieces),
  );
}

/** @param {Item} item */
function framesCard(item) {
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

function rolesCard() {
  const keyed = session.roles.filter(({ key }) => key);
  const order = (/** @type {string} */ key) => (key === "0" ? ":" : key); // as on the keyboard
  keyed.sort((one, other) => (order(one.key) < order(other.key) ? -1 : 1));
  const buttons = keyed.map((role) =>
    button([keyCap(role.key), roleLabel(role)].flat(), () => giveRole(role.name), {
      class: "plain",
    }),
  );
  return h(
    "section",
    { id: "roles", class: "card" },
    h("h2", {}, "Give the selection a role"),
    h("div", { class: "list" }, buttons, toolButton(STEPS.role)),
  );
}

/** @param {Item} item */
function toolsCard(item) {
  const removal = item.is_removed ? "Restore sentence" : STEPS.remove.name;
  return h(
    "section",
    { id: "tools", class: "card" },
    h("div", { class: "list" }, TOOLS.map(toolButton)),
    h("p", { class: "keys soft small" }, "← → move, and with Shift select. ↑ ↓ change the frame."),
    !item.settling &&
      h(
        "div",
        { class: "row" },
        secondAnnotatorBox(),
        holdWhileLooking(button(removal, STEPS.remove.run, { class: "small" })),
      ),
  );
}

function nothingWaiting() {
  const skipped = h("a", { href: "#sentences?status=skipped" }, "those that you skipped");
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

addEventListener("keydown", (event) => {
  const { target } = event;
  if (!(target instanceof Element) || !document.getElementById("editor") || event.altKey) return;
  const isForControl = event.key === "Enter" && target.closest("button, a, input");
  if (isForControl || event.defaultPrevented || document.querySelector("dialog[open]")) return;
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});
