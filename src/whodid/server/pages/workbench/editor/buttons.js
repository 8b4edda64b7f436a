// The buttons of the editor's commands and roles.
import { button, h } from "../../shared/elements.js";
import { recall } from "../memory.js";
import { timeLeftToLook } from "./actions.js";
import { roleLabel } from "./choices.js";
import { giveRole, STEPS, TOOLS } from "./commands.js";
import { session } from "./session.js";

/** @import { Item } from "../types.d.ts" */
/** @import { Command } from "./commands.js" */

const keyCap = (/** @type {string} */ key) =>
  h("kbd", {}, key === "enter" ? "↵" : key.toUpperCase());

/**
 * @param {Command} command
 * @param {string} classes
 */
export function stepButton({ key, name, run }, classes = "") {
  return button([name, key && " ", key && keyCap(key)], run, { class: classes });
}

/** @param {Command} command */
function toolButton({ key, name, run }) {
  const isPressed = key === "o" ? String(recall("heads only", false)) : null;
  return button([keyCap(key), name], run, { class: "plain", "aria-pressed": isPressed });
}

/** @param {HTMLElement} control What does nothing until the sentence has been seen. */
export function holdWhileLooking(control) {
  const isHeld = timeLeftToLook() > 0;
  control.ariaDisabled = String(isHeld);
  if (isHeld) setTimeout(holdWhileLooking, timeLeftToLook(), control);
  return control;
}

export function rolesCard() {
  const keyed = session.roles.filter(({ key }) => key);
  const order = (/** @type {string} */ key) => (key === "0" ? ":" : key); // as on the keyboard
  keyed.sort((one, other) => (order(one.key) < order(other.key) ? -1 : 1));
  const buttons = keyed.map((role) =>
    button([keyCap(role.key), roleLabel(role)].flat(), () => giveRole(role.name), {
      class: "plain",
    }),
  );
  return h(
    "section",
    { id: "roles", class: "card" },
    h("h2", {}, "Give the selection a role"),
    h("div", { class: "list" }, buttons, toolButton(STEPS.role)),
  );
}

/** @param {Item} item */
export function toolsCard(item) {
  const removal = item.is_removed ? "Restore sentence" : STEPS.remove.name;
  return h(
    "section",
    { id: "tools", class: "card" },
    h("div", { class: "list" }, TOOLS.map(toolButton)),
    h("p", { class: "keys soft small" }, "← → move, and with Shift select. ↑ ↓ change the frame."),
    !item.settling && holdWhileLooking(button(removal, STEPS.remove.run, { class: "small" })),
  );
}
