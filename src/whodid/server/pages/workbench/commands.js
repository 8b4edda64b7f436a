// The editor's commands. Each has a key and a button, and acts only on what the annotator has seen.
import { clearNotice, showNotice } from "../shared/errors.js";
import { findRoles, findRolesets } from "./choices.js";
import { askText, choose } from "./dialogs.js";
import { applyEdit, refuse } from "./edits.js";
import { keyOf } from "./keys.js";
import { recall, remember } from "./memory.js";
import {
  activate,
  currentFrame,
  fetchItem,
  openNext,
  openPrevious,
  redraw,
  replaceItem,
  select,
  selection,
  session,
  showItem,
} from "./session.js";
import { inTurn, isHeldUp } from "./turns.js";
import { toggleRemoved, undo } from "./undo.js";

/** @import { Change, Edit, Item } from "./types.d.ts" */
/** @typedef {{ key: string, name: string, run: () => unknown }} Command */

/** A sentence cannot be accepted, skipped or removed until it has been in view for this long. */
const MILLISECONDS_TO_LOOK = 400;
const UNSEEN = "The sentence changed before the page could show it to you.";

export const timeLeftToLook = () => session.shownAt + MILLISECONDS_TO_LOOK - performance.now();

/**
 * Run an action in turn, unless another sentence has come in the meantime.
 * @param {(item: Item) => unknown} action
 */
export function act(action) {
  if (isHeldUp()) return;
  const { arrivals } = session;
  inTurn(() => session.item && session.arrivals === arrivals && action(session.item));
}

/**
 * Make an edit in turn. If another tab's version has come since it was asked for, it is refused.
 * @param {(item: Item) => Edit} describe
 * @param {(item: Item) => unknown} afterwards What to do once the edit is saved.
 */
function edit(describe, afterwards = () => {}) {
  const { conflicts } = session;
  act(async (item) => {
    const wanted = describe(item);
    if (session.conflicts !== conflicts) {
      return refuse({ edit: wanted, item }, UNSEEN);
    }
    if (await applyEdit(wanted)) await afterwards(item);
  });
}

/**
 * Describe a change to the selected words, or to the frame that is being edited.
 * @param {string} description In which WORDS stands for the selected words.
 * @param {Change} change
 * @returns {Edit}
 */
function changeOf(description, change) {
  const [start, end] = selection();
  const whole = { predicate: session.predicate, start, end, ...change };
  const words = session.item?.sentence.words.slice(whole.start, whole.end).join(" ");
  return { description: description.replace("WORDS", () => `“${words}”`), change: whole };
}

const atCursor = () => ({ start: session.cursor, end: session.cursor + 1 });

/** @param {string} role */
function roleChange(role) {
  const change = recall("heads only", false)
    ? { kind: "head's role", ...atCursor() }
    : { kind: "role" };
  return changeOf(`WORDS as ${role}`, { ...change, value: role });
}

/** @param {string} role */
export function giveRole(role) {
  edit(() => roleChange(role));
}

/** @param {number} [word] By default, the word under the cursor. */
export function togglePredicate(word) {
  let predicate = 0;
  let isNew = false;
  edit(
    ({ sentence }) => {
      predicate = word ?? session.cursor;
      isNew = !sentence.frames.some((frame) => frame.predicate.index === predicate);
      const place = { predicate, start: predicate, end: predicate + 1 };
      if (isNew) return changeOf("WORDS as a predicate", { kind: "add frame", ...place });
      return changeOf("the removal of the frame of WORDS", { kind: "remove frame", ...place });
    },
    () => isNew && activate(predicate),
  );
}

/**
 * Open a dialog now, put its question in turn, and make the edit that its answer asks for.
 * @template {{ title: string }} Question
 * @param {(question: Promise<Question>) => Promise<string | null>} open
 * @param {(item: Item) => Question} questionOf
 * @param {(answer: string) => Edit} editOf
 */
function editAfterAsking(open, questionOf, editOf) {
  const { item: shown, arrivals, conflicts } = session;
  if (!shown) return;
  /** @type {(question: Question) => void} */
  let put;
  const answer = open(new Promise((resolve) => (put = resolve)));
  answer.catch(() => {}); // its turn reports any failure
  inTurn(async () => {
    const item = session.item ?? shown;
    const hasMoved = session.arrivals !== arrivals || session.conflicts !== conflicts;
    const isUnseen = !session.item || (hasMoved && !document.querySelector("dialog[open]"));
    put(questionOf(item));
    const given = await answer;
    if (given === null) return;
    if (isUnseen) refuse({ edit: editOf(given), item }, UNSEEN);
    else await applyEdit(editOf(given));
  });
}

const selectedText = (/** @type {Item} */ { sentence }) =>
  sentence.words.slice(...selection()).join(" ");
const NO_FRAME = { title: "No frame is chosen. Select a verb, and press P.", find: () => [] };

function chooseRole() {
  const questionOf = (/** @type {Item} */ item) =>
    currentFrame()
      ? { title: `Which role has “${selectedText(item)}”?`, find: findRoles }
      : NO_FRAME;
  editAfterAsking(choose, questionOf, roleChange);
}

export function chooseSense() {
  const questionOf = () => {
    const predicate = currentFrame()?.predicate;
    if (!predicate) return NO_FRAME;
    const word = predicate.lemma ?? predicate.text ?? "";
    const find = (/** @type {string} */ typed) => findRolesets(word, typed);
    return { title: `What does “${predicate.text}” mean here?`, find };
  };
  editAfterAsking(choose, questionOf, (value) =>
    changeOf(value ? `the roleset ${value}` : "the removal of a roleset", { kind: "sense", value }),
  );
}

function splitWord() {
  const title = "Put a space wherever this word should be split";
  editAfterAsking(
    askText,
    ({ sentence }) => ({ title, value: sentence.words[session.cursor] }),
    (value) =>
      changeOf(`the split of WORDS into “${value}”`, { kind: "split", value, ...atCursor() }),
  );
}

function writeNote() {
  editAfterAsking(
    askText,
    ({ id, note }) => ({ title: `A note on sentence ${id}`, value: note }),
    (note) => ({ description: `the note “${note}”`, note }),
  );
}

function joinWords() {
  edit(() => {
    const [start, end] = selection();
    return changeOf("the joining of WORDS", { kind: "join", end: Math.max(end, start + 2) });
  });
}

function togglePartial() {
  edit(() => {
    const kind = currentFrame()?.partial ? "complete" : "partial";
    return changeOf(`the marking of a frame as ${kind}`, { kind });
  });
}

function toggleHeadsOnly() {
  act(() => {
    remember("heads only", !recall("heads only", false));
    redraw();
  });
}

/** @param {Item} item */
async function moveOn({ settling }) {
  clearNotice();
  if (settling) location.hash = "#disagreements";
  else await openNext();
}

/** @param {"done" | "skipped"} status */
function finish(status) {
  if (timeLeftToLook() > 0) return;
  const description = `${status === "done" ? "accepting" : "skipping"} the sentence`;
  // Skipping leaves a finished sentence finished, and a settlement as it is.
  const staysAsItIs =
    status === "skipped" && (session.item?.status === "done" || session.item?.settling);
  if (staysAsItIs) act(moveOn);
  else edit(() => ({ description, status }), moveOn);
}

function removeSentence() {
  if (timeLeftToLook() > 0) return;
  act(async (item) => {
    await toggleRemoved(item);
    if (item.is_removed) return replaceItem({ ...item, is_removed: false });
    await moveOn(item);
    showNotice(`Sentence ${item.id} is removed from the project. U undoes that.`);
  });
}

/** @param {"before" | "after"} side */
function openNeighbour(side) {
  act(async (item) => {
    const id = item[side];
    if (id !== null) showItem(await fetchItem({ id }));
  });
}

/** @param {() => unknown} action What also works when no sentence is shown. */
function anywhere(action) {
  if (isHeldUp()) return;
  clearNotice();
  inTurn(action);
}

/** @satisfies {Record<string, Command>} */
export const STEPS = {
  accept: { key: "enter", name: "Accept", run: () => finish("done") },
  skip: { key: "k", name: "Skip", run: () => finish("skipped") },
  undo: { key: "u", name: "Undo", run: () => anywhere(undo) },
  back: { key: "b", name: "Back", run: () => anywhere(openPrevious) },
  before: { key: ",", name: "The sentence before", run: () => openNeighbour("before") },
  after: { key: ".", name: "The sentence after", run: () => openNeighbour("after") },
  remove: { key: "", name: "Remove sentence", run: removeSentence },
  role: { key: "r", name: "Any role…", run: chooseRole },
};

/** @type {Command[]} */
export const TOOLS = [
  { key: "p", name: "Add or remove predicate", run: () => togglePredicate() },
  { key: "s", name: "Choose roleset…", run: chooseSense },
  {
    key: "x",
    name: "Remove role",
    run: () => edit(() => changeOf("the removal of the role of WORDS", { kind: "no role" })),
  },
  {
    key: "h",
    name: "Mark head",
    run: () => edit(() => changeOf("WORDS as a head", { kind: "head", ...atCursor() })),
  },
  { key: "o", name: "Mark heads only", run: toggleHeadsOnly },
  { key: "f", name: "Frame is partial", run: togglePartial },
  { key: "d", name: "Split word…", run: splitWord },
  { key: "j", name: "Join words", run: joinWords },
  { key: "n", name: "Note…", run: writeNote },
];

/** @param {number} step 1 for the next frame, and -1 for the one before. */
function changeFrame(step) {
  act(({ sentence }) => {
    const predicates = sentence.frames.map(({ predicate }) => predicate.index);
    const at = predicates.indexOf(session.predicate ?? -1);
    const next = predicates[at < 0 ? 0 : at + step];
    if (next !== undefined) activate(next);
  });
}

/**
 * @param {number} step 1 for the word to the right, and -1 for the one to the left.
 * @param {boolean} extendsSelection
 */
function moveCursor(step, extendsSelection) {
  act(({ direction }) => {
    const next = session.cursor + (direction === "rtl" ? -step : step);
    select(extendsSelection ? session.anchor : next, next);
  });
}

/**
 * Find what a key does in the editor.
 * @param {KeyboardEvent} event
 * @returns {(() => unknown) | undefined}
 */
export function actionOf(event) {
  const key = keyOf(event);
  if (event.ctrlKey || event.metaKey)
    return key === "z" && !event.shiftKey ? STEPS.undo.run : undefined;
  /** @type {Record<string, () => void>} */
  const moves = {
    arrowright: () => moveCursor(1, event.shiftKey),
    arrowleft: () => moveCursor(-1, event.shiftKey),
    arrowdown: () => changeFrame(1),
    arrowup: () => changeFrame(-1),
  };
  if (Object.hasOwn(moves, key)) return moves[key];
  const role = session.roles.find((each) => each.key === key);
  const commands = [...Object.values(STEPS), ...TOOLS];
  const command = commands.find((each) => each.key === (key === "delete" ? "x" : key));
  const action = role ? () => giveRole(role.name) : command?.run;
  // A key that is held down acts once.
  return key && action ? () => event.repeat || action() : undefined;
}
