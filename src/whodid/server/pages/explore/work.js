// Long work: a bar that shows its progress, and a button that cancels it.
import { button, byId, h } from "../shared/elements.js";
import { ask } from "../shared/server.js";

const POLLING_MILLISECONDS = 300;

/**
 * @typedef {object} Work
 * @property {string} task The name under which the server reports its progress.
 * @property {AbortSignal} signal
 * @property {(text: string) => void} announce Says what is being done now.
 */

/**
 * Show a bar for as long as an action runs.
 * @template T
 * @param {string} unit What the server counts, such as "words".
 * @param {(work: Work) => Promise<T>} action
 */
export async function withProgress(unit, action) {
  const task = crypto.getRandomValues(new Uint32Array(2)).join("-");
  const controller = new AbortController();
  const title = h("b", { role: "status" });
  const bar = h("progress", { "aria-label": "Progress" });
  const figures = h("span", { class: "soft small" });
  const cancel = button("Cancel", () => controller.abort());
  const row = h("div", { class: "work" }, title, bar, figures, cancel);

  /** @param {{ done: number, total: number }} progress */
  function show({ done, total }) {
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
    const [some, all] = [done, total].map((count) => count.toLocaleString("en"));
    figures.textContent = total ? `${some} of ${all} ${unit}` : "";
  }

  async function poll() {
    if (!row.isConnected) return;
    // A poll that fails is only skipped. If the server has gone, the work itself will say so.
    await ask("GET", "api/progress", { query: { task } }).then(show, () => {});
    setTimeout(poll, POLLING_MILLISECONDS);
  }

  /** @param {string} text */
  function announce(text) {
    title.textContent = text;
    show({ done: 0, total: 0 });
  }

  byId("work").append(row);
  setTimeout(poll, POLLING_MILLISECONDS);
  try {
    return await action({ task, signal: controller.signal, announce });
  } finally {
    row.remove();
  }
}
