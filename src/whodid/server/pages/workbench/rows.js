// Editing a list of roles or of rolesets. Each row is saved by itself, so one that is refused holds
// up no other. What is typed and not yet saved survives a reload.
import { button, h } from "../shared/elements.js";
import { showError, showNotice } from "../shared/errors.js";
import { ServerError } from "../shared/server.js";
import { recall, remember } from "./memory.js";
import { call, inTurn, showSaving, store } from "./turns.js";

/** @typedef {Record<string, any>} Values A row as the server has it. */
/**
 * @typedef {object} Row
 * @property {Values | null} saved Null until the server has taken it.
 * @property {Values} typed The fields that the annotator has changed since.
 * @property {string} problem Why its name was refused, if it was.
 */

export class Rows {
  /** @type {Row[]} */
  all = [];
  /** @type {Map<Row, { input: HTMLElement, message: HTMLElement }>} */
  #names = new Map();

  /**
   * @param {"roles" | "rolesets"} table
   * @param {string} nameField The field that identifies a row.
   * @param {Values} blank
   * @param {() => void} draw Called when rows come or go.
   * @param {() => void} onSaved Called after each save.
   */
  constructor(table, nameField, blank, draw, onSaved = () => {}) {
    this.table = table;
    this.nameField = nameField;
    this.blank = blank;
    this.draw = draw;
    this.onSaved = onSaved;
  }

  /** Fetch the rows, put back what was typed before a reload, and save that. */
  async load() {
    /** @type {Values[]} */
    const stored = (await call("GET", "api/inventory"))[this.table];
    this.all = stored.map((saved) => ({ saved, typed: {}, problem: "" }));
    for (const { saved, typed } of recall(this.table, /** @type {Row[]} */ ([]))) {
      const names = [saved?.[this.nameField], typed[this.nameField]];
      const same = saved && names.map((name) => this.#named(name)).find(Boolean);
      if (same) same.typed = typed;
      else this.all.push({ saved: null, typed: { ...saved, ...typed }, problem: "" });
    }
    this.draw();
    for (const row of this.#unsaved()) this.save(row);
  }

  /** @param {Row} row */
  valuesOf(row) {
    return { ...this.blank, ...row.saved, ...row.typed };
  }

  /**
   * @param {Row} row
   * @param {Values} values
   */
  type(row, values) {
    Object.assign(row.typed, values);
    this.#report();
  }

  /**
   * Build the field for a row's name, which is saved once the annotator leaves it.
   * @param {Row} row
   * @param {string} label
   */
  nameInput(row, label) {
    const value = this.valuesOf(row)[this.nameField];
    const input = h("input", { value, dir: "auto", "aria-label": label, class: "name" });
    const message = h("p", { class: "problem small", role: "alert" });
    input.addEventListener("input", () => this.type(row, { [this.nameField]: input.value.trim() }));
    input.addEventListener("change", () => this.save(row));
    this.#names.set(row, { input, message });
    this.#mark(row, row.problem);
    return { input, message };
  }

  /**
   * Build a field that is saved as it is typed.
   * @param {Row} row
   * @param {string} label
   * @param {string} value
   * @param {(text: string) => Values} valuesOf
   */
  textInput(row, label, value, valuesOf) {
    const input = h("input", { value, dir: "auto", "aria-label": label });
    input.addEventListener("input", () => {
      this.type(row, valuesOf(input.value.trim()));
      this.save(row);
    });
    return input;
  }

  /** @param {string} label */
  addButton(label) {
    const add = () => {
      const row = { saved: null, typed: {}, problem: "" };
      this.all.push(row);
      this.draw();
      this.#names.get(row)?.input.focus();
    };
    return button(label, add, { class: "main" });
  }

  /** @param {Row} row */
  removeButton(row) {
    const remove = () => inTurn(() => this.all.includes(row) && this.#remove(row));
    return button("×", remove, {
      class: "remove plain soft",
      "aria-label": "Remove",
      title: "Remove",
    });
  }

  /** @param {Row} row */
  save(row) {
    inTurn(async () => {
      if (!this.all.includes(row) || !Object.keys(row.typed).length) return;
      const { [this.nameField]: name, ...others } = row.typed;
      try {
        await this.#store(row, { ...row.typed });
        this.#mark(row, "");
      } catch (error) {
        if (!(error instanceof ServerError)) throw error;
        if (error.status === 422 && name !== undefined) {
          this.#mark(row, error.message);
          if (row.saved && Object.keys(others).length) await this.#store(row, others);
        } else if (error.status === 422) {
          this.#mark(row, "This row is saved once it has a name.");
        } else {
          await this.#refuse(row, error);
        }
      } finally {
        this.#report();
      }
    });
  }

  /**
   * @param {Row} row
   * @param {Values} fields
   * @param {number} [position] Where a new row goes.
   */
  async #store(row, fields, position) {
    const after = { ...this.blank, ...row.saved, ...fields };
    const change = { before: row.saved, after, position };
    /** @type {Values[]} */
    const stored = (await store("PATCH", `api/inventory/${this.table}`, change))[this.table];
    row.saved = after;
    for (const [name, value] of Object.entries(fields)) {
      if (row.typed[name] === value) delete row.typed[name];
    }
    // A role that gave up its key has changed too.
    for (const { key, [this.nameField]: name } of stored) {
      const saved = this.#named(name)?.saved;
      if (saved && key !== undefined) saved.key = key;
    }
    this.onSaved();
  }

  /**
   * Show the rows as they are now, and offer to type the refused fields again.
   * @param {Row} row
   * @param {ServerError} error
   */
  async #refuse(row, error) {
    const { saved, typed } = row;
    const name = saved?.[this.nameField];
    row.typed = {};
    this.#report();
    await this.load();
    const again = () => {
      const current = this.#named(name) ?? { saved: null, typed: { ...saved }, problem: "" };
      if (!current.saved) this.all.push(current);
      this.type(current, typed);
      location.hash = this.table; // the annotator may have left this view
      inTurn(() => this.load());
    };
    const texts = Object.values(typed).flatMap((value) =>
      typeof value === "string" ? value : Object.values(value),
    );
    showError(`Not saved: “${texts.join(", ")}”. ${error.message}`, { "Apply again": again });
  }

  /** @param {Row} row */
  async #remove(row) {
    const { saved } = row;
    const position = this.all.indexOf(row);
    if (saved) await store("PATCH", `api/inventory/${this.table}`, { before: saved });
    this.all.splice(position, 1);
    this.#report();
    this.draw();
    if (!saved) return;
    const undo = async () => {
      await this.#store({ saved: null, typed: {}, problem: "" }, saved, position);
      await this.load();
    };
    showNotice(`${saved[this.nameField]} is removed from the list.`, { Undo: () => inTurn(undo) });
  }

  /** @param {string | undefined} name */
  #named(name) {
    return this.all.find(({ saved }) => saved && saved[this.nameField] === name);
  }

  #unsaved() {
    return this.all.filter(({ typed }) => Object.keys(typed).length);
  }

  /**
   * @param {Row} row
   * @param {string} problem
   */
  #mark(row, problem) {
    row.problem = problem;
    const name = this.#names.get(row);
    if (!name) return;
    name.input.ariaInvalid = String(Boolean(problem));
    name.message.hidden = !problem;
    name.message.textContent = problem;
  }

  #report() {
    const unsaved = this.#unsaved();
    remember(this.table, unsaved);
    if (unsaved.length)
      showSaving(unsaved.some(({ problem }) => problem) ? "Not saved" : "Editing…");
  }
}
