// Dialogs that ask one thing. Each opens at once, though its question may come later, so that
// letters typed ahead go into the dialog and never run as commands.
import { button, fill, h } from "../shared/elements.js";

/** @import { Child } from "../shared/elements.js" */
/** @typedef {{ value: string, label: Child }} Choice */

/**
 * Open a dialog, which is removed once it is closed.
 * @param {Promise<{ title: string }>} question
 * @param {HTMLElement} field
 * @param {Child} body
 * @param {Child} buttons
 */
function openDialog(question, field, body, buttons) {
  const heading = h("h2", { id: "question", dir: "auto" }, "One moment…");
  const cancel = button(["Cancel ", h("kbd", {}, "Esc")], () => dialog.close());
  const dialog = h("dialog", { class: "question", "aria-labelledby": "question" });
  field.setAttribute("aria-labelledby", "question");
  fill(dialog, heading, field, body, h("div", { class: "row" }, buttons, cancel));
  question.then(({ title }) => fill(heading, title));
  /** @type {Promise<boolean>} */
  const isConfirmed = new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "confirmed");
    });
  });
  document.body.append(dialog);
  dialog.showModal();
  return { isConfirmed, confirm: () => dialog.close("confirmed") };
}

/** @param {KeyboardEvent} event */
function isPlainEnter(event) {
  return event.key === "Enter" && !event.shiftKey && !event.isComposing;
}

/**
 * Ask for a text, starting from the question's `value`. Cancelling gives null.
 * @param {Promise<{ title: string, value: string }>} question
 */
export async function askText(question) {
  const field = h("textarea", { rows: 2, dir: "auto", autofocus: true });
  const accept = button(["OK ", h("kbd", {}, "↵")], () => confirm(), { class: "main" });
  const { isConfirmed, confirm } = openDialog(question, field, null, accept);
  field.addEventListener("keydown", (event) => {
    if (!isPlainEnter(event)) return;
    event.preventDefault();
    confirm();
  });
  const { value } = await question;
  if (value) field.value = [value, field.value].filter(Boolean).join(" ");
  return (await isConfirmed) ? field.value : null;
}

/**
 * Ask for one of the choices that the question finds for what is typed. Enter takes the one that
 * is highlighted. Cancelling gives null.
 * @param {Promise<{ title: string, find: (typed: string) => Choice[] | Promise<Choice[]> }>} question
 */
export async function choose(question) {
  const field = h("input", {
    dir: "auto",
    placeholder: "Type to search",
    autofocus: true,
    role: "combobox",
    "aria-expanded": true,
    "aria-controls": "choices",
  });
  const list = h("div", { id: "choices", class: "list choices", role: "listbox" });
  const { isConfirmed, confirm } = openDialog(question, field, list, null);
  /** @type {Promise<Choice[]>} */
  let found = Promise.resolve([]);
  let highlighted = 0;
  let isKnownEmpty = false;

  /** @param {number} at */
  function highlight(at) {
    highlighted = Math.max(0, Math.min(at, list.children.length - 1));
    for (const [place, option] of [...list.children].entries()) {
      option.ariaSelected = String(place === highlighted);
    }
    field.setAttribute("aria-activedescendant", `choice${highlighted}`);
    list.children[highlighted]?.scrollIntoView({ block: "nearest" });
  }

  /** @type {(choice: Choice, at: number, among: Promise<Choice[]>) => HTMLElement} */
  const option = ({ label }, at, among) => {
    const take = () => {
      [found, highlighted] = [among, at];
      confirm();
    };
    return button(label, take, { id: `choice${at}`, class: "plain", role: "option", tabindex: -1 });
  };

  async function search() {
    const typed = field.value;
    const results = question.then(({ find }) => find(typed));
    [found, highlighted, isKnownEmpty] = [results, 0, false];
    const choices = await results;
    if (results !== found) return;
    isKnownEmpty = !choices.length;
    fill(
      list,
      choices.map((choice, at) => option(choice, at, results)),
    );
    highlight(0);
  }

  field.addEventListener("input", search);
  field.addEventListener("keydown", (event) => {
    if (event.key === "ArrowDown") highlight(highlighted + 1);
    else if (event.key === "ArrowUp") highlight(highlighted - 1);
    else if (!isPlainEnter(event)) return;
    else if (!isKnownEmpty) confirm();
    event.preventDefault();
  });
  search();
  if (!(await isConfirmed)) return null;
  const chosen = (await found)[highlighted];
  if (!chosen) throw new Error(`Nothing fits “${field.value}”, so nothing was changed.`);
  return chosen.value;
}
