// Adding files to the project from the page.
import { button, h } from "../shared/elements.js";
import { clearNotice, showError, showNotice } from "../shared/errors.js";
import { ask } from "../shared/server.js";
import { askTiers, previewOf } from "./tiers.js";
import { inTurn, saves } from "./turns.js";

/** Build the button that asks for files, and adds them. */
export function importButton() {
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  picker.addEventListener("change", () => {
    const files = [...(picker.files ?? [])];
    picker.value = "";
    inTurn(() => importFiles(files));
  });
  return h(
    "span",
    {},
    button("Add files", () => picker.click()),
    picker,
  );
}

/** @param {File[]} files */
async function importFiles(files) {
  const reports = [];
  /** What was chosen for each set of tiers, so that files with the same tiers are asked once. */
  const choices = new Map();
  for (const file of files) {
    try {
      showNotice(`Reading ${file.name}…`);
      const tiers = await tiersFor(file, choices);
      if (tiers === null) continue;
      showNotice(`Adding ${file.name}…`);
      const query = { name: file.name, tiers };
      const { report } = await ask("POST", "api/import", { query, body: file });
      reports.push(`${file.name}: ${report}`);
    } catch (error) {
      showError(error);
    }
  }
  if (reports.length) showNotice(reports.join(" "));
  else clearNotice();
  saves.dispatchEvent(new Event("saved"));
  saves.dispatchEvent(new Event("imported"));
}

/**
 * Have the user confirm the jobs of an ELAN file's tiers. Cancelling gives null.
 * @param {File} file
 * @param {Map<string, string>} choices
 */
async function tiersFor(file, choices) {
  const preview = /\.(eaf|xml)(\.gz)?$/i.test(file.name) && (await previewOf(file, ""));
  if (!preview) return "";
  const layout = JSON.stringify(preview.tiers.map(({ name, job }) => [name, job]));
  clearNotice();
  const tiers = choices.get(layout) ?? (await askTiers(file, preview));
  if (tiers !== null) choices.set(layout, tiers);
  return tiers;
}
