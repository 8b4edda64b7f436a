// The workbench's frame: its header, and which view is shown.
import { $, ask } from "./common.js";
import { inTurn } from "./saving.js";
import { showEditor } from "./editor.js";
import { showDisagreements, showProgress, showRoles, showSentences } from "./views.js";

const VIEWS = { label: showEditor, sentences: showSentences, roles: showRoles, progress: showProgress, disagreements: showDisagreements };
let before = null, timer = null;

async function refresh() {
  clearTimeout(timer);
  const state = await ask("GET", "api/state").catch(() => null);
  if (!state) return;
  const { doing, message, error } = state.learning;
  $("project").textContent = state.project;
  $("count").textContent = `${state.annotator}: ${state.done.toLocaleString()} of ${state.total.toLocaleString()} done`;
  $("learning").textContent = doing === "retrain" ? `Training · ${message.slice(0, 48)}` : doing ? "Choosing sentences…" : "";
  $("retrain").disabled = doing === "retrain";
  $("failure").textContent = error ?? "";
  $("failure").hidden = !error;
  if (before && before.rounds.length < state.rounds.length && location.hash === "#progress") route();
  before = state;
  clearTimeout(timer);
  if (doing) timer = setTimeout(refresh, 700);
}

function route() {
  const [name, ...rest] = (location.hash.slice(1) || "label").split("/");
  for (const link of document.querySelectorAll("nav a")) {
    link.hash === `#${name}` ? link.setAttribute("aria-current", "page") : link.removeAttribute("aria-current");
  }
  inTurn(() => (VIEWS[name] ?? showEditor)(...rest));
}

$("retrain").addEventListener("click", () => inTurn(async () => {
  before = await ask("POST", "api/retrain");
  await refresh();
}));
addEventListener("hashchange", route);
addEventListener("saved", refresh);
route();
refresh();
