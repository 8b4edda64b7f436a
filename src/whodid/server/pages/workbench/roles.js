// The view in which the project's roles are named, described and given keys.
import { byId, card, fill, h } from "../shared/elements.js";
import { showNotice } from "../shared/errors.js";
import { colourOf } from "../shared/frames.js";
import { keyOf, ROLE_KEYS } from "./keys.js";
import { Rows } from "./rows.js";

/** @import { Row } from "./rows.js" */

const rows = new Rows("roles", "name", { name: "", meaning: "", key: "" }, draw, showKeys);
/** @type {Map<Row, HTMLInputElement>} */
const keyInputs = new Map();

export function showRoles() {
  return rows.load();
}

function showKeys() {
  for (const [row, input] of keyInputs) input.value = rows.valuesOf(row).key.toUpperCase();
}

/**
 * Build the field in which one press gives a role its key.
 * @param {Row} row
 */
function keyInput(row) {
  const input = h("input", {
    class: "key",
    "aria-label": "Key",
    placeholder: "–",
    autocomplete: "off",
  });
  /** @param {string} key */
  const give = (key) => {
    if (key && !ROLE_KEYS.includes(key)) {
      const letters = ROLE_KEYS.filter((each) => each > "9")
        .join(" ")
        .toUpperCase();
      showNotice(`A role’s key is a digit or one of ${letters}. The other keys are commands.`);
    } else {
      rows.type(row, { key });
      rows.save(row);
    }
    showKeys();
  };
  input.addEventListener("keydown", (event) => {
    const key = ["Backspace", "Delete"].includes(event.key) ? "" : keyOf(event);
    if (key.length > 1 || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    give(key);
  });
  // A phone's keyboard does not name its keys.
  input.addEventListener("input", () => give(input.value.slice(-1).toLowerCase()));
  keyInputs.set(row, input);
  return input;
}

/** @param {Row} row */
function roleRow(row) {
  const { name, meaning } = rows.valuesOf(row);
  const { input, message } = rows.nameInput(row, "Role name");
  return h(
    "div",
    { class: `entry ${colourOf(name)}` },
    keyInput(row),
    input,
    rows.textInput(row, "Role meaning", meaning, (text) => ({ meaning: text })),
    rows.removeButton(row),
    message,
  );
}

function draw() {
  keyInputs.clear();
  const advice =
    "To give a role a key, click the box before it and press that key. " +
    "Sentences keep the roles that they were given.";
  fill(
    byId("view"),
    card(
      "",
      h("div", { class: "row" }, h("h2", { class: "grow" }, "Roles"), rows.addButton("Add a role")),
      h("p", { class: "soft small" }, advice),
      h("div", { id: "role-table" }, rows.all.map(roleRow)),
    ),
  );
  showKeys();
}
