// The page on which documents are explored. Each move fetches its view, and shows it.
import { button, byId, counted, empty, fill, h } from "../shared/elements.js";
import { reportingErrors } from "../shared/errors.js";
import { ask, download } from "../shared/server.js";
import { startAdding } from "./adding.js";
import { clearFilters, showChoices, showFilters, startFilters } from "./filters.js";
import { showGraph } from "./graph.js";
import { library, showsStore, updateLibrary } from "./library.js";
import { countOfFilters, filtered, link, moves, place } from "./place.js";
import { clearAnswers, startQuestions } from "./question.js";
import { showReader } from "./reader.js";
import { showTerminal } from "./terminal.js";
import { showTimeline } from "./timeline.js";
import { withProgress } from "./work.js";

/** @import { View } from "./types.d.ts" */

const VIEWS = { "": "Text", timeline: "Timeline", graph: "Graph", terminal: "API" };
const CARD_PADDING = 40; // pixels

const view = byId("view");
let latest = new AbortController();
let documentsShown = "";
/** The error about an earlier view. @type {HTMLElement | undefined} */
let failure;

/** @param {View} shown */
function showView({ count, text, timeline, graph }) {
  if (place().view === "terminal") showTerminal(view);
  else if (text?.sentences.length) showReader(view, text);
  else if (!count) {
    const clear = countOfFilters() > 0 && h("p", {}, button("Clear filters", clearFilters));
    fill(view, empty(clear ? "No event passes these filters." : "There are no events.", clear));
  } else if (timeline) showTimeline(view, timeline, count);
  else if (graph) showGraph(view, graph);
}

/** @param {View} shown */
function showToolbar({ count, total }) {
  const tabs = Object.entries(VIEWS).map(([name, label]) => {
    const attributes = { id: `view-${label}`, "aria-current": name === place().view && "page" };
    return link(label, { view: name, at: "" }, attributes);
  });
  fill(byId("views"), tabs);
  const some = countOfFilters() ? `${count.toLocaleString("en")} of ` : "";
  byId("count").textContent = some + counted(total, "event");
}

/**
 * After a redraw, put the focus back on the element that had it, or else on what was chosen.
 * @param {Element | null} focused
 */
function restoreFocus(focused) {
  const chosen = view.querySelector("li.chosen button");
  const isFromAnswer = byId("answers").contains(focused);
  if (chosen && (isFromAnswer || !focused?.isConnected)) view.scrollIntoView({ block: "nearest" });
  if (!focused || focused.checkVisibility()) return;
  const same = document.getElementById(focused.id);
  const next = [same, chosen, byId("views").querySelector("[aria-current]")].find((element) =>
    element?.checkVisibility(),
  );
  /** @type {HTMLElement | undefined} */ (next)?.focus({ preventScroll: true });
}

/** @param {AbortSignal} signal */
async function load(signal) {
  const focused = document.activeElement;
  showFilters();
  const hasDocuments = await updateLibrary(signal);
  const documents = showsStore() ? "store" : JSON.stringify(library.added);
  if (documents !== documentsShown) clearAnswers();
  documentsShown = documents;
  if (!hasDocuments) return byId("pasted").focus();
  const { view: name, at, chosen } = place();
  const body = {
    ...filtered(),
    view: name === "terminal" ? "summary" : name || "text",
    at: Number(at) || 0,
    event_id: Number(chosen) || null,
    width: Math.max(view.clientWidth - CARD_PADDING, 200),
  };
  /** @type {View} */
  const shown = await ask("POST", "api/view", { body, signal });
  const stillFocused = document.activeElement === document.body ? focused : document.activeElement;
  showChoices(shown);
  showToolbar(shown);
  showView(shown);
  restoreFocus(stillFocused);
}

/** Show the place in the address. An earlier request is dropped, so it cannot replace this one. */
async function refresh() {
  latest.abort();
  latest = new AbortController();
  failure?.remove();
  view.setAttribute("aria-busy", "true");
  const message = await reportingErrors(async () => {
    await load(latest.signal);
    view.removeAttribute("aria-busy");
  });
  failure = message ?? failure;
}

/**
 * @param {string} label
 * @param {"csv" | "xlsx"} format
 */
function downloadButton(label, format) {
  const save = () =>
    withProgress("events", ({ task, signal, announce }) => {
      announce(`Writing events.${format}`);
      const body = { ...filtered(), format, task };
      return download(`events.${format}`, "POST", "api/download", { body, signal });
    });
  const title = `Download these events as ${label}`;
  return button(`↓ ${label}`, () => reportingErrors(save), { title, "aria-label": title });
}

fill(byId("downloads"), downloadButton("CSV", "csv"), downloadButton("Excel", "xlsx"));
startAdding();
startFilters();
startQuestions();
moves.addEventListener("move", refresh);
refresh();
ask("GET", "health").then(
  ({ model }) => fill(byId("model"), `Model: ${model}`),
  () => {}, // `refresh` reports the same failure
);
