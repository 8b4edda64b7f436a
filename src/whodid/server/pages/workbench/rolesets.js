// The view in which the project's own rolesets are defined.
import { byId, card, fill, h } from "../shared/elements.js";
import { Rows } from "./rows.js";

/** @import { Row } from "./rows.js" */

const NUMBERS = ["0", "1", "2", "3", "4", "5"];
const rows = new Rows("rolesets", "id", { id: "", gloss: "", words: "", roles: {} }, draw);

export function showRolesets() {
  return rows.load();
}

/** @param {Row} row */
function rolesetRow(row) {
  const { gloss, words, roles } = rows.valuesOf(row);
  const { input, message } = rows.nameInput(row, "Roleset id");
  /** @type {(name: string, field: HTMLElement) => HTMLElement} */
  const labelled = (name, field) => h("label", {}, h("span", { class: "soft small" }, name), field);
  const roleFields = NUMBERS.map((number) => {
    const valuesOf = (/** @type {string} */ text) => ({
      roles: { ...rows.valuesOf(row).roles, [number]: text },
    });
    return labelled(
      `ARG${number}`,
      rows.textInput(row, `Role ${number}`, roles[number] ?? "", valuesOf),
    );
  });
  return h(
    "div",
    { class: "roleset" },
    labelled("Id, such as climb.01", input),
    labelled(
      "Meaning",
      rows.textInput(row, "Roleset meaning", gloss, (text) => ({ gloss: text })),
    ),
    labelled(
      "Words, separated by commas",
      rows.textInput(row, "Roleset words", words, (text) => ({ words: text })),
    ),
    roleFields,
    rows.removeButton(row),
    message,
  );
}

function draw() {
  const advice =
    "A roleset is one meaning of a word, with what each numbered role stands for. Yours are offered beside the model’s.";
  fill(
    byId("view"),
    card(
      "",
      h(
        "div",
        { class: "row" },
        h("h2", { class: "grow" }, "Your rolesets"),
        rows.addButton("Add a roleset"),
      ),
      h("p", { class: "soft small" }, advice),
      rows.all.map(rolesetRow),
    ),
  );
}
