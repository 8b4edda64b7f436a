// Showing why a document was refused, with buttons that follow the advice in the message.
import { byId } from "../shared/elements.js";
import { showError } from "../shared/errors.js";
import { showPanel } from "./library.js";

/** An option as the server names it, such as `text_column` or `format='text'`. */
const OPTION = /`(\w+)(?:='([^']*)')?`/g;

const form = /** @type {HTMLFormElement} */ (byId("reading"));

/** @param {string} name */
const fieldOf = (name) => /** @type {HTMLInputElement | null} */ (form.elements.namedItem(name));

/** Give the options for reading that are filled in. */
export function readingOptions() {
  const given = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
  return Object.fromEntries(given.filter(([, value]) => value));
}

/**
 * Call each option in a message by its label in the page.
 * @param {string} message
 */
export function withLabels(message) {
  return message.replace(" with `any_language`", "").replace(OPTION, (whole, name, value) => {
    const label = fieldOf(name)?.labels?.[0].textContent?.trim();
    return label ? `“${label}”${value ? ` as “${value}”` : ""}` : whole;
  });
}

/**
 * Show a refusal. If it names an option for reading, open the options at that field.
 * @param {string} message
 * @param {(options: Record<string, string>) => unknown} retry
 */
export function showRefusal(message, retry) {
  const names = [...message.matchAll(OPTION)].map(([, name]) => name);
  const text = withLabels(message);
  if (names.includes("any_language")) {
    return showError(text, { "Label it anyway": () => retry({ any_language: "true" }) });
  }
  const filledIn = Object.keys(readingOptions());
  const field = [...names, ...filledIn].map(fieldOf).find(Boolean);
  if (!field) return showError(text);
  showPanel(true);
  byId("options").setAttribute("open", "");
  field.focus();
  return showError(text, { "Try again": () => retry({}) });
}
