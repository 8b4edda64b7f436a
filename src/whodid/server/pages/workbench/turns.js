// Actions run one after another, so that a quick key acts on what the last one left. An action
// whose request gets no answer waits for the server, and the header says what is saved.
import { byId } from "../shared/elements.js";
import { showError } from "../shared/errors.js";
import { ask, connection, ServerError } from "../shared/server.js";

/** @import { Options } from "../shared/server.js" */

// No answer, no token, another annotator's server, a server that is stopping, and a full disk.
const PASSING_TROUBLES = [0, 401, 412, 503, 507];
const MILLISECONDS_TO_ANSWER = 30_000;
const MILLISECONDS_BETWEEN_TRIES = 2000;

/** Fires "saved" after each change that the server has stored. */
export const saves = new EventTarget();

/** @type {Promise<unknown>} */
let lastTurn = Promise.resolve();
/** Shows why the current action is waiting, if it is. @type {(() => void) | null} */
let showTrouble = null;
let isStoring = false;

/**
 * Run an action once all earlier ones have ended, and show any error.
 * @param {() => unknown} action
 */
export function inTurn(action) {
  lastTurn = lastTurn.then(action).catch((error) => showError(error));
}

/** Say whether an action is waiting for the server, and if so show the reason again. */
export function isHeldUp() {
  showTrouble?.();
  return showTrouble !== null;
}

/**
 * Call the server from an action, and try again for as long as the trouble is one that passes.
 * @param {string} method
 * @param {string} path
 * @param {Options} options
 */
export async function call(method, path, options = {}) {
  /** @type {HTMLElement | undefined} */
  let message;
  try {
    for (let tries = 1; ; tries += 1) {
      try {
        const signal = AbortSignal.timeout(MILLISECONDS_TO_ANSWER);
        return await ask(method, path, { ...options, signal });
      } catch (error) {
        if (!(error instanceof ServerError && PASSING_TROUBLES.includes(error.status))) throw error;
        if (error.status === 0 && tries === 1) continue;
        // Without a reply, nobody knows whether the change was stored.
        if (isStoring) showSaving(error.status === 0 ? "Reconnecting…" : "Not saved");
        const text = error.message + (isStoring ? " Your last edit is waiting to be saved." : "");
        const isNews = message?.firstChild?.textContent !== text;
        if (isNews) message?.remove();
        showTrouble = () => {
          if (!message?.isConnected) message = showError(text);
        };
        if (isNews) showTrouble();
        await pause();
      }
    }
  } finally {
    message?.remove();
    showTrouble = null;
  }
}

function pause() {
  return new Promise((resume) => {
    setTimeout(resume, MILLISECONDS_BETWEEN_TRIES);
    connection.addEventListener("token", resume, { once: true });
  });
}

/**
 * Send a change, as `call` does. The server takes the same change twice without harm.
 * @param {string} method
 * @param {string} path
 * @param {unknown} body
 */
export async function store(method, path, body) {
  isStoring = true;
  showSaving("Saving…");
  try {
    const reply = await call(method, path, { body });
    showSaving("Saved");
    saves.dispatchEvent(new Event("saved"));
    return reply;
  } catch (error) {
    showSaving("Not saved");
    throw error;
  } finally {
    isStoring = false;
  }
}

/** @param {"Editing…" | "Saving…" | "Saved" | "Not saved" | "Reconnecting…" | ""} status */
export function showSaving(status) {
  byId("saving").textContent = status;
  byId("saving").classList.toggle("unsaved", status === "Not saved");
}

addEventListener("beforeunload", (event) => {
  if (isStoring || document.querySelector("dialog[open]")) event.preventDefault();
});
