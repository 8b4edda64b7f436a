// Showing one event: who did what to whom, its status, and where it stands.
import { h } from "../shared/elements.js";
import { colourOf } from "../shared/frames.js";

/** @import { Row, Source, StoredEvent } from "./types.d.ts" */

const CIRCUMSTANCES = ["goal", "source", "time", "place", "manner", "cause", "other"];
/** @type {Record<string, string>} */
const CELL_COLOURS = { event: "red", agent: "blue", patient: "green" };

/** @param {string} cell */
export const cellColour = (cell) => CELL_COLOURS[cell] ?? "orange";

/** @param {string | null} status */
export function statusColour(status) {
  if (!status || status === "fact" || status === "reported") return "grey";
  return ["negated", "denied", "forbidden"].includes(status) ? "red" : "purple";
}

/** @param {Row} row */
export const isUnsettled = (row) =>
  statusColour(row.status) !== "grey" || (row.happened ?? 1) <= 0.5;

/**
 * Build the line "agent event patient", with each participant's name if it has one. Any other
 * main participant follows. With no agent, the parts keep their order, as in "The window broke".
 * @param {StoredEvent} event
 */
export function headline(event) {
  /** @param {string} cell @param {string | null} text */
  const part = (cell, text) => {
    return { cell, text, start: event.spans.find((span) => span.cell === cell)?.start ?? 0 };
  };
  const others = event.spans
    .filter(({ cell, role }) => CIRCUMSTANCES.includes(cell) && colourOf(role) !== "grey")
    .map((span) => ({ ...span, text: [...event.sentence].slice(span.start, span.end).join("") }));
  const parts = [
    part("agent", event.agent_name ?? event.agent),
    part("event", event.event),
    part("patient", event.patient_name ?? event.patient),
    ...others,
  ].filter(({ text }) => text);
  if (!event.agent) parts.sort((one, other) => one.start - other.start);
  const shown = parts.map(({ cell, text }) => [
    h("bdi", { class: `part ${cellColour(cell)}` }, text),
    " ",
  ]);
  return h("span", { class: "headline" }, shown);
}

/**
 * Build the notes that change what a headline means: its status, speaker, condition and date.
 * @param {Row} row
 */
export function qualifiers(row, withDate = true) {
  const { status, according_to, condition, date } = row;
  const notes = [
    status && status !== "fact" && h("span", { class: `badge ${statusColour(status)}` }, status),
    according_to && h("span", {}, "according to ", h("bdi", {}, according_to)),
    condition && h("i", { dir: "auto" }, condition),
    withDate && date && h("time", {}, date),
  ].filter(Boolean);
  return notes.length > 0 && h("span", { class: "qualifiers soft small" }, notes);
}

/**
 * Name a sentence's file, and its document if the file has several.
 * @param {Source} source
 */
export function documentName({ file, document }) {
  const isOwnName = document && !(file && document.startsWith(file));
  return [file, isOwnName && `document ${document}`].filter(Boolean).join(", ");
}

/** @param {Source} source */
export function sourceOf(source) {
  const { page, line } = source;
  const parts = [documentName(source), page && `page ${page}`, line && `line ${line}`];
  return parts.filter(Boolean).join(", ");
}

/**
 * Build the list of all that is known about an event, with the role behind each cell.
 * @param {StoredEvent} event
 */
export function details(event) {
  /** @param {string} name @param {unknown} value @param {unknown} aside */
  const entry = (name, value, aside = "", colour = "") =>
    value
      ? [
          h("dt", { class: colour }, name),
          h(
            "dd",
            {},
            h("bdi", {}, `${value}`),
            " ",
            h("span", { class: "soft" }, `${aside ?? ""}`),
          ),
        ]
      : [];
  /** @param {string} cell */
  const cellEntry = (cell) => {
    const [text, name, type] = ["", "_name", "_type"].map((ending) => event[cell + ending]);
    const roles = new Set(event.spans.filter((span) => span.cell === cell).map(({ role }) => role));
    const whole = name && name !== text ? `${text} (${name})` : text;
    return entry(cell, whole, [type, ...roles].filter(Boolean).join(" · "), cellColour(cell));
  };
  const entries = [
    ...entry("event", event.gloss ?? event.event, event.sense, cellColour("event")),
    ...["agent", "patient", ...CIRCUMSTANCES].flatMap(cellEntry),
    ...entry("status", event.status),
    ...entry("probability", event.probability?.toFixed(2)),
    ...entry("found in", sourceOf(event)),
  ];
  return h("dl", { class: "small" }, entries);
}
