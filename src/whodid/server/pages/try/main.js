// The page on which text is tried.
import { byId, card, empty, fill, h, table } from "../shared/elements.js";
import { reportingErrors } from "../shared/errors.js";
import { frameRow } from "../shared/frames.js";
import { ask, token } from "../shared/server.js";

/** @import { Sentence } from "../shared/types.d.ts" */

const COLUMNS = "event gloss agent patient goal source time place manner cause other".split(" ");
const field = /** @type {HTMLTextAreaElement} */ (byId("text"));
let latest = new AbortController();

/** @param {string} text */
function command(text) {
  const quoted = (/** @type {string} */ value) => `'${value.replaceAll("'", "'\\''")}'`;
  const header = token() ? ' -H "Authorization: Bearer $WHODID_TOKEN"' : "";
  const address = new URL("events", location.href).href;
  return `curl ${quoted(address)}${header} --json ${quoted(JSON.stringify({ text }))}`;
}

/** @param {Sentence} sentence */
function sentenceCard(sentence) {
  const frames = sentence.frames.map((frame) => frameRow(sentence, frame));
  return card("", h("p", { class: "text", dir: "auto" }, sentence.text), frames);
}

/** @param {Record<string, string>[]} events */
function eventsCard(events) {
  const names = COLUMNS.filter((name) => events.some((row) => row[name] != null));
  const rows = events.map((row) => names.map((name) => row[name]));
  return card("Events", rows.length ? table(names, rows) : "None");
}

async function label() {
  latest.abort();
  latest = new AbortController();
  const text = field.value;
  const options = { body: { text }, signal: latest.signal };
  const [{ sentences }, { events }] = await Promise.all([
    ask("POST", "label", options),
    ask("POST", "events", options),
  ]);
  const terminal = card("The same from a terminal", h("pre", {}, command(text)));
  if (text.trim()) fill(byId("results"), sentences.map(sentenceCard), eventsCard(events), terminal);
  else fill(byId("results"), empty("Type or paste some text, and press Label."));
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  reportingErrors(label);
});
field.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) reportingErrors(label);
});
reportingErrors(async () => {
  byId("model").textContent = `Model: ${(await ask("GET", "health")).model}`;
  await label();
});
