// The graph of who did what to whom. The server places the nodes, and this draws them.
import { card, counted, empty, fill, h, svg, table } from "../shared/elements.js";
import { FROM_THE_TOP, go, inContext, link, place } from "./place.js";

/** @import { Edge, Graph, GraphNode } from "./types.d.ts" */
/** @import { Place } from "./place.js" */

const BEND = 26; // pixels by which two edges in opposite directions avoid each other
const SMALLEST_SCALE = 0.8; // below which the drawing scrolls, so that its text stays legible

/**
 * Give the attributes of an SVG element that leads to another place.
 * @param {string} label
 * @param {Partial<Place>} changes
 */
function leadingTo(label, changes) {
  const onkeydown = (/** @type {KeyboardEvent} */ press) => press.key === "Enter" && go(changes);
  return { role: "link", tabindex: 0, "aria-label": label, onclick: () => go(changes), onkeydown };
}

/**
 * Find where the line from a node's centre to a point leaves the node.
 * @param {GraphNode} node
 * @param {number[]} point
 */
function edgeOf({ x, y, width, height }, [toX, toY]) {
  const [dx, dy] = [toX - x, toY - y];
  const share = Math.min((width / 2 + 3) / Math.abs(dx), (height / 2 + 3) / Math.abs(dy), 1);
  return [x + dx * share, y + dy * share];
}

/**
 * @param {Edge} edge
 * @param {GraphNode} from
 * @param {GraphNode} to
 * @param {boolean} isBent
 */
function arrow(edge, from, to, isBent) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const bend = isBent ? BEND / Math.hypot(dx, dy) : 0;
  const middle = [from.x + dx / 2 + dy * bend, from.y + dy / 2 - dx * bend];
  const [start, end] = [edgeOf(from, middle), edgeOf(to, middle)];
  const line = svg("path", {
    class: `edge ${edge.is_asserted ? "" : "unsettled"}`,
    d: `M ${start} Q ${middle} ${end}`,
    "stroke-width": Math.min(1.2 + Math.log10(edge.count), 3.5),
    "marker-end": "url(#head)",
  });
  const [x, y] = [from.x + dx / 2 + (dy * bend) / 2, from.y + dy / 2 - (dx * bend) / 2];
  const anchor = isBent && Math.abs(dy) > Math.abs(dx) && (dy > 0 ? "start" : "end");
  const said = `${edge.agent}, ${edge.label}, ${edge.patient}`;
  const attributes = { class: `verb ${anchor || ""}`, x, y };
  const title = svg("title", {}, `${said} (${counted(edge.count, "event")})`);
  const leading = { ...leadingTo(said, inContext(edge.event_id)), tabindex: false };
  return { line, label: svg("text", { ...attributes, ...leading }, edge.label, title) };
}

/**
 * @param {GraphNode} node
 * @param {boolean} isAgent
 */
function box({ name, label, x, y, width, height }, isAgent) {
  const isChosen = name.toLowerCase() === place().participant.toLowerCase();
  const classes = `node ${isAgent ? "blue" : "green"} ${isChosen ? "chosen" : ""}`;
  return svg(
    "g",
    { class: classes, ...leadingTo(name, { participant: name, ...FROM_THE_TOP }) },
    svg("title", {}, name),
    svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 8 }),
    svg("text", { x, y }, label),
  );
}

/** @param {Graph} graph */
function drawing({ nodes, edges, width, height }) {
  const nodeOf = (/** @type {string} */ name) =>
    /** @type {GraphNode} */ (nodes.find((node) => node.name === name));
  const arrows = edges.map((edge) => {
    const hasReverse = edges.some((e) => e.agent === edge.patient && e.patient === edge.agent);
    return arrow(edge, nodeOf(edge.agent), nodeOf(edge.patient), hasReverse);
  });
  const size = { markerWidth: 10, markerHeight: 10, markerUnits: "userSpaceOnUse" };
  const head = svg(
    "marker",
    { id: "head", refX: 8, refY: 5, orient: "auto", ...size },
    svg("path", { d: "M 0 0.5 L 10 5 L 0 9.5 z" }),
  );
  const agents = new Set(edges.map(({ agent }) => agent));
  const whole = svg(
    "svg",
    { class: "graph", viewBox: `0 0 ${width} ${height}`, width, role: "group" },
    head,
    arrows.map(({ line }) => line),
    arrows.map(({ label }) => label),
    nodes.map((node) => box(node, agents.has(node.name))),
  );
  whole.style.minWidth = `${width * SMALLEST_SCALE}px`;
  return h("div", { class: "scrolls" }, whole);
}

/**
 * @param {HTMLElement} view
 * @param {Graph} graph
 */
export function showGraph(view, graph) {
  const { edges, pair_count } = graph;
  if (!edges.length) {
    fill(view, empty("None of these events has both an agent and a patient with a name."));
    return;
  }
  const drawn = edges.filter(({ is_drawn }) => is_drawn);
  const pairs = counted(pair_count, "pair");
  const caption = h(
    "p",
    { class: "soft small" },
    drawn.length < pair_count && `${drawn.length} of ${pairs} are drawn. `,
    "An arrow runs from an agent to a patient, and is dashed if its event is not a fact. ",
    edges.some(({ label }) => / \+\d+$/.test(label)) && "“+2” counts its other kinds of event. ",
    "Choose a name to filter by it, or an event to read its sentence.",
  );
  const rows = edges.map(({ agent, label, patient, count, event_id }) => [
    agent,
    link(label, inContext(event_id)),
    patient,
    count.toLocaleString("en"),
  ]);
  const listed = table(["Agent", "Event", "Patient", "Events"], rows);
  const picture = drawing({ ...graph, edges: drawn });
  const title = edges.length < pair_count ? `The main ${edges.length} of ${pairs}` : pairs;
  const cards = [card("Who did what to whom", picture, caption), card(title, listed)];
  fill(view, h("div", { class: "pane" }, cards));
  picture.scrollLeft = (picture.scrollWidth - picture.clientWidth) / 2;
}
