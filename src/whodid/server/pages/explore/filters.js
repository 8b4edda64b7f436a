// The form of filters. It follows the place in the address, and changes it as the user types.
import { byId, fill, h } from "../shared/elements.js";
import { statusColour } from "./events.js";
import { countOfFilters, FROM_THE_TOP, go, NO_FILTER, place } from "./place.js";

/** @import { View } from "./types.d.ts" */

const TYPED = /** @type {const} */ (["participant", "event", "since", "until", "file"]);
const DATE = /^(\d{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?)?$/;
const PAUSE_MILLISECONDS = 150;

const form = /** @type {HTMLFormElement} */ (byId("filters"));
const field = (/** @type {string} */ name) =>
  /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
const dates = [field("since"), field("until")];
const isBadDate = (/** @type {HTMLInputElement} */ input) =>
  dates.includes(input) && !DATE.test(input.value.trim());
/** What each field held when it last agreed with the place. @type {Record<string, string>} */
const agreed = {};
let timer = 0;

export const clearFilters = () => {
  form.reset();
  go({ ...NO_FILTER, at: "" });
};

function markBadDates() {
  for (const input of dates) input.setAttribute("aria-invalid", String(isBadDate(input)));
  byId("date-hint").hidden = !dates.some(isBadDate);
}

/** @param {boolean} isTyping */
function apply(isTyping) {
  clearTimeout(timer);
  markBadDates();
  for (const name of TYPED) if (!isBadDate(field(name))) agreed[name] = field(name).value.trim();
  const statuses = new FormData(form).getAll("status").join(",");
  const isFirstFilter = countOfFilters() === 0;
  go({ ...agreed, statuses, ...FROM_THE_TOP }, isTyping && !isFirstFilter);
}

/** Put the place's filters into the form, but leave alone what is still being typed. */
export function showFilters() {
  const now = place();
  for (const name of TYPED) {
    if (agreed[name] !== now[name]) field(name).value = agreed[name] = now[name];
  }
  markBadDates();
  const count = countOfFilters();
  byId("active").textContent = String(count);
  byId("active").hidden = byId("clear").hidden = count === 0;
}

/** @param {View} view */
export function showChoices({ statuses, suggestions }) {
  const ticked = place().statuses.split(",");
  const boxes = Object.entries(statuses).map(([status, count]) => {
    const value = status || "none";
    const attributes = { name: "status", value, id: `status-${value}` };
    return h(
      "label",
      { class: `tick ${statusColour(status)} ${count ? "" : "soft"}` },
      h("input", { type: "checkbox", ...attributes, checked: ticked.includes(value) }),
      h("span", { class: "grow" }, status || "no status"),
      h("span", { class: "soft small" }, count.toLocaleString("en")),
    );
  });
  fill(byId("statuses"), boxes);
  for (const [name, values] of Object.entries(suggestions)) {
    const options = values.map((value) => h("option", { value }));
    fill(byId(`${name}-list`), options);
  }
}

export function startFilters() {
  form.addEventListener("input", (event) => {
    clearTimeout(timer);
    if (/** @type {HTMLInputElement} */ (event.target).type === "checkbox") apply(false);
    else timer = setTimeout(() => apply(true), PAUSE_MILLISECONDS);
  });
  byId("clear").addEventListener("click", () => {
    clearFilters();
    field("participant").focus();
  });
  // In a narrow window the filters start folded. In a wide one they are always open.
  const wide = matchMedia("(min-width: 60rem)");
  const fold = () => byId("filtering").toggleAttribute("open", wide.matches);
  wide.addEventListener("change", fold);
  fold();
}
