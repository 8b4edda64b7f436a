import { $, ask, empty, fill, frameRow, h, table, token, warn } from "./common.js";

const COLUMNS = "event gloss agent patient goal source time place manner cause other happened probability".split(" ");
let latest = 0;

function command(text) {
  const quoted = (value) => `'${value.replaceAll("'", "'\\''")}'`;
  const header = token ? ' -H "Authorization: Bearer $WHODID_TOKEN"' : "";
  return `curl ${quoted(new URL("events", location).href)}${header} --json ${quoted(JSON.stringify({ text }))}`;
}

function sentenceCard(sentence) {
  const frames = sentence.frames.map((frame) => frameRow(sentence, frame));
  return h("section", { class: "card", dir: /^\P{L}*[\u0590-\u08ff]/u.test(sentence.text) ? "rtl" : "ltr" },
    h("p", { class: "text" }, sentence.text),
    frames.length ? frames : h("p", { class: "soft" }, "No frames"));
}

function eventsCard(events) {
  const names = COLUMNS.filter((name) => events.some((row) => row[name] != null));
  return h("section", { class: "card" }, h("h2", {}, "Events"),
    events.length ? table(names, events.map((row) => names.map((name) => row[name]))) : "None");
}

async function label() {
  const text = $("text").value, turn = ++latest;
  $("busy").textContent = "Labelling…";
  try {
    const [{ sentences }, { events }] = await Promise.all(["label", "events"].map((path) => ask("POST", path, { text })));
    if (turn !== latest) return;
    warn("");
    fill($("results"), !text.trim() ? empty("Type or paste some text, and press Label.") : [
      sentences.map(sentenceCard),
      eventsCard(events),
      h("section", { class: "card" }, h("h2", {}, "The same from a terminal"), h("pre", {}, command(text))),
    ]);
  } catch (error) {
    fill($("results"));
    warn(error.message);
  }
  $("busy").textContent = "";
}

$("form").addEventListener("submit", (event) => { event.preventDefault(); label(); });
$("text").addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && label());
ask("GET", "health").then(({ model }) => { $("model").textContent = `Model: ${model}`; label(); }, (error) => warn(error.message));
