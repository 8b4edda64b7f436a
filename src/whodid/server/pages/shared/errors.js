// The one way in which the pages show an error or a notice. Both stay in view, however the page
// is scrolled.
import { button, h } from "./elements.js";
import { connection, ServerError } from "./server.js";

/** @typedef {Record<string, () => unknown>} Actions Buttons by label. Each closes its message. */

const messages = document.body.appendChild(h("div", { class: "messages" }));

/**
 * @param {"alert" | "status"} role
 * @param {string} text
 * @param {Actions} actions
 */
function show(role, text, actions) {
  const buttons = Object.entries(actions).map(([label, action]) =>
    button(label, () => {
      message.remove();
      return action();
    }),
  );
  const message = h("div", { class: "message", role }, h("p", {}, text), buttons);
  messages.append(message);
  messages.scrollTop = messages.scrollHeight;
  return message;
}

/**
 * Show an error until the user dismisses it, or the caller removes the element that this returns.
 * An action named "Dismiss" replaces the usual one.
 * @param {unknown} error An Error, or the text to show.
 * @param {Actions} actions
 */
export function showError(error, actions = {}) {
  const text = error instanceof Error ? error.message : String(error);
  for (const earlier of messages.querySelectorAll("[role=alert]")) {
    const offersNoAction = earlier.querySelectorAll("button").length === 1;
    if (offersNoAction && earlier.firstChild?.textContent === text) earlier.remove();
  }
  return show("alert", text, { ...actions, Dismiss: actions.Dismiss ?? (() => {}) });
}

/**
 * Say what has happened, in place of any earlier notice.
 * @param {string} text
 * @param {Actions} actions
 */
export function showNotice(text, actions = {}) {
  clearNotice();
  return show("status", text, { ...actions, Dismiss: () => {} });
}

export function clearNotice() {
  messages.querySelector("[role=status]")?.remove();
}

/**
 * Run an action, and show its failure. If the server could not be reached or lacked the token, the
 * message offers to try again, and a new token does that by itself. Cancelling is no failure.
 * @param {() => unknown} action
 * @returns {Promise<HTMLElement | undefined>} The message, if there is one.
 */
export async function reportingErrors(action) {
  try {
    await action();
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") return;
    if (!(error instanceof ServerError && [0, 401, 503].includes(error.status))) {
      return showError(error);
    }
    const retry = () => reportingErrors(action);
    const message = showError(error, { "Try again": retry });
    const retryIfShown = () => {
      if (!message.isConnected) return;
      message.remove();
      retry();
    };
    connection.addEventListener("token", retryIfShown, { once: true });
    return message;
  }
}

addEventListener("unhandledrejection", (event) => showError(event.reason));
