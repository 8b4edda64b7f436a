// The editor's commands. Each has a button, and nearly all have a key.
import { clearNotice, showNotice } from "../../shared/errors.js";
import { askText, choose } from "../dialogs.js";
import { recall, remember } from "../memory.js";
import { act, anywhere, edit, editAfterAsking, timeLeftToLook } from "./actions.js";
import { findRoles, findRolesets } from "./choices.js";
import {
  activate,
  currentFrame,
  fetchItem,
  frameOf,
  openNext,
  openPrevious,
  redraw,
  replaceItem,
  selection,
  session,
  showItem,
} from "./session.js";
import { toggleRemoved, undo } from "./undo.js";

/** @import { Frame } from "../../shared/types.d.ts" */
/** @import { Change, Edit, Item } from "../types.d.ts" */
/** @typedef {{ key: string, name: string, run: () => unknown }} Command */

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

/** @param {number} predicate */
const atWord = (predicate) => ({ predicate, start: predicate, end: predicate + 1 });

/** @param {number} predicate */
const frameRemoval = (predicate) =>
  changeOf("the removal of the frame of WORDS", { kind: "remove frame", ...atWord(predicate) });

/** @param {number} predicate */
export function removeFrame(predicate) {
  edit(() => (frameOf(predicate) ? frameRemoval(predicate) : null));
}

function togglePredicate() {
  const addition = () =>
    changeOf("WORDS as a predicate", { kind: "add frame", ...atWord(session.cursor) });
  edit(
    () => (frameOf(session.cursor) ? frameRemoval(session.cursor) : addition()),
    () => frameOf(session.cursor) && activate(session.cursor),
  );
}

const selectedText = (/** @type {Item} */ { sentence }) =>
  sentence.words.slice(...selection()).join(" ");
const NO_FRAME = { title: "No frame is chosen. Select a verb, and press P.", find: () => [] };

function chooseRole() {
  const questionOf = (/** @type {Item} */ item) =>
    currentFrame() ? { title: `The role of “${selectedText(item)}”`, find: findRoles } : NO_FRAME;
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
  { key: "p", name: "Add or remove predicate", run: togglePredicate },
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
