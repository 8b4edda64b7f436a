// The roles and rolesets on offer for the frame that is being edited.
import { h } from "../../shared/elements.js";
import { colourOf } from "../../shared/frames.js";
import { ask } from "../../shared/server.js";
import { currentFrame, session } from "./session.js";

/** @import { Frame } from "../../shared/types.d.ts" */
/** @import { Choice } from "../dialogs.js" */
/** @import { Role, Roleset, Shown } from "../types.d.ts" */

/**
 * @param {Shown | null} shown
 * @param {Frame | undefined} frame
 */
export function rolesetOf(shown, frame) {
  return shown?.rolesets.find(({ id }) => id === frame?.predicate.sense);
}

/**
 * Say what a numbered role stands for in a roleset. Any other role gives undefined.
 * @param {string} role
 * @param {Roleset | undefined} roleset
 */
export function meaningIn(role, roleset) {
  const number = role.match(/^(?:PB)?A(?:RG)?_?(\d)$/i)?.[1];
  return number && roleset ? (roleset.roles[number] ?? "not in this roleset") : undefined;
}

/** @param {Role} role */
function meaningHere({ name, meaning }) {
  return meaningIn(name, rolesetOf(session.item, currentFrame())) ?? meaning;
}

/** @param {Role} role */
export function roleLabel(role) {
  return [
    h("bdi", { class: `role ${colourOf(role.name)}` }, role.name),
    h("bdi", { class: "meaning soft small" }, meaningHere(role)),
  ];
}

/**
 * List the roles that fit what was typed. An exact name comes first, then an exact meaning.
 * @param {string} typed
 * @returns {Choice[]}
 */
export function findRoles(typed) {
  const wanted = typed.trim().toLowerCase();
  /** @param {Role} role */
  const rank = (role) => {
    const name = role.name.toLowerCase();
    const meanings = [meaningHere(role), role.meaning].map((meaning) => meaning.toLowerCase());
    const tests = [
      !wanted || name === wanted,
      meanings.includes(wanted),
      name.startsWith(wanted),
      meanings.some((meaning) => meaning.startsWith(wanted)),
      [name, ...meanings].some((text) => text.includes(wanted)),
    ];
    return tests.indexOf(true);
  };
  return session.roles
    .filter((role) => rank(role) >= 0)
    .sort((one, other) => rank(one) - rank(other))
    .map((role) => ({ value: role.name, label: roleLabel(role) }));
}

/**
 * List the rolesets that fit what was typed, those of the word first.
 * @param {string} word
 * @param {string} typed
 * @returns {Promise<Choice[]>}
 */
export async function findRolesets(word, typed) {
  /** @type {Roleset[]} */
  const found = await ask("GET", "api/rolesets", { query: { word, query: typed } });
  const choices = found.map(({ id, gloss, roles }) => {
    const described = Object.entries(roles).map((pair) => pair.join(": "));
    const details = h("div", { class: "soft small" }, described.join(" · "));
    return { value: id, label: h("div", {}, h("b", {}, id), " ", gloss, details) };
  });
  return typed ? choices : [...choices, { value: "", label: "No roleset" }];
}
