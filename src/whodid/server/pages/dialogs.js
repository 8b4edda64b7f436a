// Each asks one thing, and gives null if it is closed with Escape.
import { $, fill, h } from "./common.js";

function open(title, build) {
  const dialog = $("dialog");
  return new Promise((resolve) => {
    const answer = (value) => { resolve(value); dialog.close(); };
    dialog.oncancel = () => resolve(null);
    dialog.setAttribute("aria-label", title);
    fill(dialog, h("h2", {}, title), build(answer),
      h("div", { class: "row" }, h("button", { onclick: () => answer(null) }, "Cancel ", h("kbd", {}, "Esc"))));
    dialog.showModal();
  });
}

export function askText(title, value) {
  return open(title, (answer) => {
    const input = h("input", { value, dir: "auto", "aria-label": title, autofocus: true });
    const onsubmit = (event) => { event.preventDefault(); answer(input.value); };
    return h("form", { onsubmit }, input, h("div", { class: "row" }, h("button", { class: "main" }, "OK")));
  });
}

// `find` gives [value, ...what shows it] for each choice that fits what was typed.
export function choose(title, find) {
  return open(title, (answer) => {
    const list = h("div", { class: "list choices" });
    let found;
    const search = () => {
      const mine = found = Promise.resolve(find(input.value)).then((choices) => {
        const buttons = choices.map(([value, ...shown]) => h("button", { class: "plain", onclick: () => answer(value) }, shown));
        if (mine === found) fill(list, buttons.length ? buttons : h("p", { class: "soft" }, "Nothing fits. Define more under Roles."));
      });
    };
    const input = h("input", { dir: "auto", placeholder: "Type to search", "aria-label": title, autofocus: true, oninput: search });
    const onkeydown = (event) => {
      const stops = [input, ...list.querySelectorAll("button")], step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) stops[stops.indexOf(event.target) + step]?.focus();
      else if (event.key === "Enter" && event.target === input) found.then(() => list.querySelector("button")?.click());
      else return;
      event.preventDefault();
    };
    search();
    return h("div", { onkeydown }, input, list);
  });
}
