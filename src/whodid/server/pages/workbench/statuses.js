// How a sentence's status is shown.
import { h } from "../shared/elements.js";

/** @type {Record<string, { name: string, colour: string }>} */
export const STATUSES = {
  open: { name: "Not labelled", colour: "grey" },
  draft: { name: "Draft", colour: "blue" },
  done: { name: "Done", colour: "green" },
  skipped: { name: "Skipped", colour: "grey" },
  removed: { name: "Removed", colour: "red" },
};
const PROPOSAL = { name: "Model’s proposal, unchecked", colour: "orange" };

/** @param {string} status One of the statuses, or "proposal". */
export function statusBadge(status) {
  const { name, colour } = STATUSES[status] ?? PROPOSAL;
  return h("span", { class: `badge ${colour}` }, name);
}
