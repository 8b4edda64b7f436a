// Adding pasted text and files. They are sent one at a time, and each is labelled once.
import { byId, counted } from "../shared/elements.js";
import { clearNotice, reportingErrors, showError, showNotice } from "../shared/errors.js";
import { ask, ServerError } from "../shared/server.js";
import { readingOptions, showRefusal, withLabels } from "./advice.js";
import { onDrop } from "./dropping.js";
import { library, showPanel } from "./library.js";
import { go, NO_FILTER } from "./place.js";
import { withProgress } from "./work.js";

/** @import { Work } from "./work.js" */
/** @typedef {{ file: File, isPasted?: boolean, options?: Record<string, string> }} Item */
/** @typedef {{ name: string, sentence_id: number, notes: string[] }} Added */

const EXAMPLE = `Orion Foods bought the Leeds bakery from Tom Geary in March 2019. Geary said that the buyer had promised to keep every job.

A flood damaged the ovens in November 2019. The insurer refused to pay the claim, so Orion Foods sued the insurer in January 2020. The insurer denied that it had broken the contract.

A contractor repaired the ovens in June 2020. Orion Foods must repay its loan, and it may sell the bakery.`;
const MOST_SHOWN = 3; // refusals, or notes about what was read

const field = /** @type {HTMLTextAreaElement} */ (byId("pasted"));
const picker = /** @type {HTMLInputElement} */ (byId("files"));
/** The messages about the last documents that were sent. @type {HTMLElement[]} */
const refusals = [];
let isLabellingText = false;

export const pastedText = () => field.value;

/**
 * @param {Item} item
 * @param {Work} work
 * @returns {Promise<Added>}
 */
async function send({ file, isPasted, options }, { task, signal }) {
  if (file.size > library.largest_upload) {
    const limit = `${library.largest_upload / 2 ** 20} MiB`;
    const advice = "Make a store with 'whodid events', and open it with 'whodid serve --events'";
    throw new ServerError(`${file.name} passes the limit of ${limit}. ${advice}.`, 413);
  }
  const reading = isPasted ? { format: "text" } : readingOptions();
  const query = { name: file.name, task, ...reading, ...options };
  return ask("POST", "api/files", { query, body: file, signal });
}

/**
 * Send what is `waiting`, and take each item out of it once the server has answered.
 * @param {Item[]} waiting
 */
async function sendAll(waiting) {
  const total = waiting.length;
  /** @type {Added[]} */
  const added = [];
  /** @type {[Item, string][]} */
  const refused = [];
  try {
    await withProgress("words", async (work) => {
      while (waiting.length) {
        const [item] = waiting;
        const turn = total > 1 ? ` (${total - waiting.length + 1} of ${total})` : "";
        work.announce(`Labelling ${item.isPasted ? "your text" : item.file.name}${turn}`);
        try {
          added.push(await send(item, work));
        } catch (error) {
          const isRefusal = error instanceof ServerError && [413, 422, 500].includes(error.status);
          if (!isRefusal) throw error;
          const { message, status } = error;
          refused.push([item, status === 500 ? `${item.file.name}: ${message}.` : message]);
        }
        waiting.shift();
      }
    });
  } finally {
    showAdded(added);
    showRefused(refused);
  }
}

/** @param {Added[]} added */
function showAdded(added) {
  if (!added.length) return;
  showPanel(false);
  go({ collection: "added", view: "", ...NO_FILTER, at: `${added[0].sentence_id}`, chosen: "" });
  const notes = added.flatMap((file) => file.notes).map(withLabels);
  const others = notes.length - MOST_SHOWN;
  const rest = others > 0 ? [`There are ${counted(others, "more such note")}.`] : [];
  if (notes.length) showNotice([...notes.slice(0, MOST_SHOWN), ...rest].join(" "));
}

/** @param {[Item, string][]} refused */
function showRefused(refused) {
  for (const [item, message] of refused.slice(0, MOST_SHOWN)) {
    /** @param {Record<string, string>} options */
    const retry = (options) => add([{ ...item, options: { ...item.options, ...options } }]);
    const isTooLarge = item.file.size > library.largest_upload; // which no option would mend
    refusals.push(isTooLarge ? showError(message) : showRefusal(message, retry));
  }
  const others = refused.slice(MOST_SHOWN).map(([item]) => item);
  if (!others.length) return;
  const text = `Also not added: ${others.map(({ file }) => file.name).join(", ")}.`;
  refusals.push(showError(text, { "Show why": () => add(others) }));
}

/** @param {Item[]} items */
async function add(items) {
  const failure = await reportingErrors(() => sendAll(items));
  if (failure) refusals.push(failure);
}

/**
 * Add what the user has just given. Messages about earlier documents would now mislead.
 * @param {Item[]} items
 */
function addAfresh(items) {
  for (const message of refusals.splice(0)) message.remove();
  clearNotice();
  return add(items);
}

async function labelText() {
  if (isLabellingText) return;
  if (!field.value.trim()) return field.focus();
  isLabellingText = true;
  byId("label").setAttribute("aria-disabled", "true");
  await addAfresh([{ file: new File([field.value], "Pasted text"), isPasted: true }]);
  byId("label").removeAttribute("aria-disabled");
  isLabellingText = false;
}

/** @param {File[]} files */
function addFiles(files) {
  if (files.length) addAfresh(files.map((file) => ({ file })));
  else showError("There is no file in what you dropped.");
}

export function startAdding() {
  byId("toggle").addEventListener("click", () => {
    showPanel(Boolean(byId("adding").hidden));
    byId("example").hidden = field.value !== "";
    field.focus();
    field.select();
  });
  byId("pasting").addEventListener("submit", (event) => {
    event.preventDefault();
    labelText();
  });
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) labelText();
  });
  byId("example").addEventListener("click", () => {
    field.value ||= EXAMPLE;
    labelText();
  });
  field.addEventListener("input", () => {
    byId("example").hidden = field.value !== "";
  });
  byId("choose").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    addFiles([...(picker.files ?? [])]);
    picker.value = ""; // so that the same file can be chosen again
  });
  onDrop(addFiles);
}
