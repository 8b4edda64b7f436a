// The header: whose project this is, how much is done, and what the model is doing.
import { button, byId } from "../shared/elements.js";
import { showError, showNotice } from "../shared/errors.js";
import { ask, ServerError } from "../shared/server.js";
import { importButton } from "./importing.js";
import { recall, remember } from "./memory.js";
import { call, inTurn, saves } from "./turns.js";

/** @import { State } from "./types.d.ts" */

const MILLISECONDS_BETWEEN_POLLS = 700;
const MILLISECONDS_TO_ANSWER = 10_000;

/** Fires "trained" when a round of training has ended. */
export const learning = new EventTarget();

const retrainButton = button("Retrain", retrain);
/** @type {State} */
let latest;
let timer = 0;
let pollCount = 0;
/** @type {HTMLElement | undefined} */
let trainingError;

export const isProjectEmpty = () => latest.total === 0;

/** @param {State} state */
export function showHeader(state) {
  byId("standing").append(importButton(), retrainButton);
  if (state.announcement && state.announcement !== recall("announcement", "")) {
    showNotice(state.announcement);
  }
  remember("announcement", state.announcement);
  update(state);
  saves.addEventListener("saved", poll);
  addEventListener("focus", poll);
}

/** @param {State} state */
function update(state) {
  const { doing, message, error } = state.learning;
  const [done, total] = [state.done, state.total].map((count) => count.toLocaleString("en"));
  const activity = doing === "retrain" ? `Training · ${message}` : doing && "Choosing sentences…";
  document.title = `${state.project} · whodid`;
  byId("project").textContent = state.project;
  byId("count").textContent = `${state.annotator}: ${done} of ${total} done`;
  byId("learning").textContent = activity;
  retrainButton.disabled = doing === "retrain";
  if (error && error !== latest?.learning.error) trainingError = showError(`Training: ${error}`);
  const wasTraining = latest?.learning.doing === "retrain";
  latest = state;
  if (wasTraining && doing !== "retrain") learning.dispatchEvent(new Event("trained"));
  if (doing) pollSoon();
}

function pollSoon() {
  clearTimeout(timer);
  timer = setTimeout(poll, MILLISECONDS_BETWEEN_POLLS);
}

async function poll() {
  const number = ++pollCount;
  try {
    const signal = AbortSignal.timeout(MILLISECONDS_TO_ANSWER);
    const state = await ask("GET", "api/state", { signal });
    if (number === pollCount) update(state);
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    byId("learning").textContent = "Not connected";
    pollSoon();
  }
}

function retrain() {
  retrainButton.disabled = true;
  trainingError?.remove();
  inTurn(async () => {
    try {
      const state = await call("POST", "api/retrain");
      pollCount += 1; // a poll that began before this would bring older news
      update(state);
    } finally {
      pollSoon();
    }
  });
}
