// The collections that the server has: the links between them, and the list of added documents.
import { button, byId, fill, h } from "../shared/elements.js";
import { reportingErrors } from "../shared/errors.js";
import { ask } from "../shared/server.js";
import { FROM_THE_TOP, go, link, NO_FILTER, place } from "./place.js";

/** @import { Files } from "./types.d.ts" */

/** @type {Files} */
export const library = { store: null, added: [], largest_upload: Infinity, largest_body: Infinity };

/** Tell whether the collection that is shown is the store. */
export const showsStore = () => library.store !== null && place().collection !== "added";

/** @param {boolean} isOpen */
export function showPanel(isOpen) {
  byId("toggle").setAttribute("aria-expanded", String(isOpen));
  byId("toggle").textContent = isOpen ? "Close" : "Add documents";
  byId("adding").hidden = !isOpen && !document.body.classList.contains("bare");
}

/** @param {number} fileId */
async function remove(fileId) {
  await ask("DELETE", `api/files/${fileId}`);
  byId("choose").focus();
  go(FROM_THE_TOP, true);
}

/**
 * Fetch and show what the server has, and tell whether there is anything to explore.
 * @param {AbortSignal} signal
 */
export async function updateLibrary(signal) {
  Object.assign(library, await ask("GET", "api/files", { signal }));
  const { store, added } = library;
  const isBare = !showsStore() && added.length === 0;
  document.body.classList.toggle("bare", isBare);
  byId("explorer").hidden = byId("toggle").hidden = isBare;
  showPanel(byId("toggle").getAttribute("aria-expanded") === "true");
  byId("limit").textContent = `, of up to ${library.largest_upload / 2 ** 20} MiB each`;

  /** @param {string} label @param {string} collection */
  const tab = (label, collection) => {
    const current = showsStore() === (collection === "") && "page";
    const changes = { collection, ...NO_FILTER, ...FROM_THE_TOP };
    return link(label, changes, { id: `in-${collection}`, dir: "auto", "aria-current": current });
  };
  const hasAdded = added.length > 0 || isBare;
  const tabs = store !== null && [tab(store, ""), hasAdded && tab("Added here", "added")];
  fill(byId("collections"), tabs);

  const items = added.map(({ file_id, name }) => {
    const attributes = { class: "plain", "aria-label": `Remove ${name}`, title: "Remove" };
    const cross = button("×", () => reportingErrors(() => remove(file_id)), attributes);
    return h("li", {}, h("bdi", {}, name), cross);
  });
  fill(byId("added"), items);
  return !isBare;
}
