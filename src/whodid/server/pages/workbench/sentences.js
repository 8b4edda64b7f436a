// The view that lists and searches the project's sentences.
import { button, byId, card, fill, h, table } from "../shared/elements.js";
import { reportingErrors, showNotice } from "../shared/errors.js";
import { ask } from "../shared/server.js";
import { setRemoved } from "./editor/undo.js";
import { recall, remember, setPlace } from "./memory.js";
import { STATUSES, statusBadge } from "./statuses.js";
import { inTurn } from "./turns.js";

/** @typedef {{ id: number, text: string, translation: string | null, status: string, note: string }} Row */

const PAGE = 50; // as in tasks/workbench/sentences.py

/** @param {string} place */
export async function showSentences(place) {
  const query = new URLSearchParams(place.split("?")[1]);
  const list = h("div", { id: "found" });
  const text = h("input", {
    type: "search",
    class: "grow",
    dir: "auto",
    value: query.get("text"),
    placeholder: "Words, glosses, translations or notes",
    "aria-label": "Search",
  });
  const options = ["", ...Object.keys(STATUSES)].map((value) =>
    h(
      "option",
      { value, selected: value === query.get("status") },
      STATUSES[value]?.name ?? "Any status",
    ),
  );
  const status = h("select", { "aria-label": "Status" }, options);
  let searching = new AbortController();

  /**
   * Show the first rows that fit, keeping any that are known already.
   * @param {number} count
   * @param {Row[]} known
   */
  async function search(count, known = []) {
    searching.abort();
    searching = new AbortController();
    const { signal } = searching;
    const wanted = { text: text.value, status: status.value };
    setPlace(`#sentences?${new URLSearchParams(wanted)}`);
    const rows = [...known];
    let hasMore = true;
    while (hasMore && rows.length < count) {
      const after = rows.at(-1)?.id ?? 0;
      const page = await ask("GET", "api/sentences", { query: { ...wanted, after }, signal });
      rows.push(...page);
      hasMore = page.length === PAGE;
    }
    remember("rows shown", count);
    const refresh = () => list.isConnected && search(count);
    const more = button("Show more", () => reportingErrors(() => search(count + PAGE, rows)));
    const cells = rows.map((row) => cellsOf(row, refresh));
    fill(
      list,
      rows.length
        ? table(["No.", "Sentence", "Status", ""], cells)
        : h("p", { class: "empty" }, "No sentence fits."),
      hasMore && h("p", {}, more),
    );
  }

  for (const control of [text, status]) {
    control.addEventListener("input", () => reportingErrors(() => search(PAGE)));
  }
  const scrolled = recall("list scrolled", 0);
  fill(byId("view"), card("", h("div", { class: "row" }, text, status), list));
  text.focus({ preventScroll: true });
  await reportingErrors(() => search(recall("rows shown", PAGE)));
  scrollTo(0, scrolled);
}

/**
 * @param {Row} row
 * @param {() => unknown} refresh
 */
function cellsOf({ id, text, translation, status, note }, refresh) {
  const isRemoved = status === "removed";
  /** @param {boolean} removes */
  const change = async (removes) => {
    await setRemoved(id, removes);
    await refresh();
  };
  const toggle = () =>
    inTurn(async () => {
      await change(!isRemoved);
      const outcome = isRemoved ? "restored" : "removed from the project";
      showNotice(`Sentence ${id} is ${outcome}.`, { Undo: () => inTurn(() => change(isRemoved)) });
    });
  const sentence = [
    h("a", { href: `#label/${id}` }, text),
    translation && h("div", { class: "soft small", dir: "auto" }, `‘${translation}’`),
    note && h("div", { class: "note small", dir: "auto" }, h("b", {}, "Note: "), note),
  ];
  return [
    id,
    sentence,
    statusBadge(status),
    button(isRemoved ? "Restore" : "Remove", toggle, { class: "plain soft small" }),
  ];
}

addEventListener("scroll", () => {
  if (location.hash.startsWith("#sentences") && document.querySelector("#found table")) {
    remember("list scrolled", scrollY);
  }
});
