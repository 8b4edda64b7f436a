// Adding files to the project from the page.
import { button, counted, h } from "../shared/elements.js";
import { clearNotice, showError, showNotice } from "../shared/errors.js";
import { ask } from "../shared/server.js";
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
  for (const file of files) {
    showNotice(`Reading ${file.name}…`);
    try {
      const { added } = await ask("POST", "api/import", { query: { name: file.name }, body: file });
      reports.push(`${file.name}: ${counted(added, "sentence")} added.`);
    } catch (error) {
      showError(error);
    }
  }
  if (reports.length) showNotice(reports.join(" "));
  else clearNotice();
  saves.dispatchEvent(new Event("saved"));
  saves.dispatchEvent(new Event("imported"));
}
