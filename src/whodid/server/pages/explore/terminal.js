// The same requests as `curl` commands.
import { button, card, fill, h } from "../shared/elements.js";
import { showNotice } from "../shared/errors.js";
import { pastedText } from "./adding.js";
import { library } from "./library.js";
import { filtered } from "./place.js";
import { typedQuestion } from "./question.js";

const SAMPLE = "The clerk handed the parcel to a courier.";
const LONGEST_SHOWN = 3000; // characters

/**
 * The body goes in a here-document. It is not an argument, so it may have any length, and the
 * shell expands nothing in it. JSON has no raw line break, so it cannot end the document early.
 * @param {string} route
 * @param {object} body
 */
function command(route, body) {
  const address = new URL(route, location.href).href;
  const header = '-H "Authorization: Bearer $WHODID_TOKEN"';
  return `curl '${address}' ${header} --data-binary @- <<'JSON'\n${JSON.stringify(body)}\nJSON\n`;
}

/**
 * @param {string} title
 * @param {string} explanation
 * @param {string} text
 */
function commandCard(title, explanation, text) {
  // Only a page from this machine or over HTTPS has the clipboard. Any other shows all the text.
  const isCut = navigator.clipboard && text.length > LONGEST_SHOWN;
  const visible = isCut ? `${text.slice(0, LONGEST_SHOWN)}… (Copy gives all of it)` : text;
  const shown = h("pre", { tabindex: 0, "aria-label": title }, visible);
  async function copy() {
    if (navigator.clipboard) await navigator.clipboard.writeText(text);
    else getSelection()?.selectAllChildren(shown);
    showNotice(navigator.clipboard ? "The command is copied." : "Press Ctrl+C to copy it.");
  }
  const about = h("p", { class: "soft small grow" }, explanation);
  const copying = button("Copy", copy, { "aria-label": `Copy the command for ${title}` });
  return card("", h("div", { class: "row" }, h("h2", {}, title), about, copying), shown);
}

/** @param {HTMLElement} view */
export function showTerminal(view) {
  const pasted = { text: pastedText() };
  const fits = new Blob([JSON.stringify(pasted)]).size <= library.largest_body;
  const body = pasted.text.trim() && fits ? pasted : { text: SAMPLE };
  const subject = body === pasted ? "your text" : "a text";
  const question = typedQuestion() || "Who fixed the pump?";
  const asking = { question, collection: filtered().collection };
  const notes = h(
    "p",
    { class: "soft small" },
    !fits && "Your text is too long for one request, so save it and run 'whodid events'. ",
    "A question needs the token: set WHODID_TOKEN to the end of the address that whodid printed. ",
    h("a", { href: "openapi.json" }, "OpenAPI schema"),
  );
  const cards = [
    commandCard("Events", `A row for each event in ${subject}`, command("events", body)),
    commandCard("Frames", `The roles of each predicate in ${subject}`, command("label", body)),
    commandCard("Answers", "From the documents in this page", command("ask", asking)),
  ];
  fill(view, h("div", { class: "pane terminal" }, cards, notes));
}
