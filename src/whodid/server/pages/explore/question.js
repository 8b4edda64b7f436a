// Asking a question. Each answer is a link to its sentence.
import { button, byId, counted, fill, h } from "../shared/elements.js";
import { reportingErrors } from "../shared/errors.js";
import { ask, ServerError } from "../shared/server.js";
import { qualifiers, sourceOf } from "./events.js";
import { filtered, inContext, link, place } from "./place.js";

/** @import { Child } from "../shared/elements.js" */
/** @import { Answer } from "./types.d.ts" */

const MOST_ANSWERS = 50;

const field = /** @type {HTMLInputElement} */ (byId("question"));
let latest = new AbortController();

export const typedQuestion = () => field.value.trim();

/** Answers hold the ids of events, which mean something else once the documents have changed. */
export function clearAnswers() {
  latest.abort();
  fill(byId("answers"));
}

/** @param {Answer} row */
function answerItem(row) {
  const content = [
    h(
      "b",
      { dir: "auto", class: row.why_not && "soft" },
      row.answer ?? `Near miss: ${row.why_not}`,
    ),
    h("span", { class: "quoted small", dir: "auto" }, row.sentence),
    h(
      "span",
      { class: "whence" },
      qualifiers(row),
      h("bdi", { class: "soft small" }, sourceOf(row)),
    ),
  ];
  const changes = { ...inContext(row.event_id), collection: place().collection };
  return h("li", {}, link(content, changes));
}

/**
 * @param {string} title
 * @param {Child} content
 */
function show(title, content = null) {
  const close = () => {
    clearAnswers();
    field.focus();
  };
  const cross = button("×", close, { class: "plain", "aria-label": "Close the answers" });
  const top = h("div", { class: "top" }, h("h2", {}, title), cross);
  fill(byId("answers"), h("div", { class: "answers" }, top, content));
}

async function answer() {
  clearAnswers();
  if (!typedQuestion()) return;
  latest = new AbortController();
  const { signal } = latest;
  const body = {
    question: typedQuestion(),
    collection: filtered().collection,
    limit: MOST_ANSWERS,
  };
  show("Searching…");
  try {
    const { answers, near_misses } = await ask("POST", "ask", { body, signal });
    const items = [...answers, ...near_misses].map(answerItem);
    const best = answers.length === MOST_ANSWERS ? "The best " : "";
    const title = answers.length ? best + counted(answers.length, "answer") : "No answer";
    show(title, items.length > 0 && h("ol", {}, items));
  } catch (error) {
    if (error instanceof ServerError && error.status === 422) {
      show("No answer", h("p", { role: "alert" }, error.message));
      return;
    }
    if (!signal.aborted) clearAnswers();
    throw error;
  }
}

export function startQuestions() {
  byId("asking").addEventListener("submit", (event) => {
    event.preventDefault();
    reportingErrors(answer);
  });
  addEventListener("keydown", (press) => {
    const isTyping = /** @type {Element} */ (press.target).matches("input, textarea");
    if (press.key !== "/" || isTyping || press.ctrlKey || press.metaKey) return;
    press.preventDefault();
    field.focus();
    field.select();
  });
}
