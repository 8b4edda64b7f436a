// Starts the workbench, and shows the view that the address names.
import { byId } from "../shared/elements.js";
import { clearNotice } from "../shared/errors.js";
import { commonHeaders } from "../shared/server.js";
import { showDisagreements } from "./disagreements.js";
import { resumeEdits } from "./editor/edits.js";
import { showEditor } from "./editor/view.js";
import { learning, showHeader } from "./header.js";
import { IDENTITY, setPlace, viewOf } from "./memory.js";
import { showProgress } from "./progress.js";
import { showRoles } from "./roles.js";
import { showRolesets } from "./rolesets.js";
import { showSentences } from "./sentences.js";
import { call, inTurn, saves } from "./turns.js";

/** @type {Record<string, (place: string) => Promise<void>>} */
const VIEWS = {
  label: showEditor,
  sentences: showSentences,
  roles: showRoles,
  rolesets: showRolesets,
  progress: showProgress,
  disagreements: showDisagreements,
};

/** @param {string} place */
async function show(place) {
  const view = viewOf(place);
  if (!Object.hasOwn(VIEWS, view)) return show("#label");
  if (view !== byId("view").dataset.view) scrollTo(0, 0);
  setPlace(place);
  await VIEWS[view](place);
  byId("view").dataset.view = view;
}

addEventListener("hashchange", () => {
  const place = location.hash || "#label";
  clearNotice();
  inTurn(() => show(place));
});
saves.addEventListener("imported", () => inTurn(() => show(location.hash)));
learning.addEventListener("trained", () =>
  inTurn(() => viewOf(location.hash) === "progress" && showProgress()),
);

inTurn(async () => {
  const state = await call("GET", "api/state");
  commonHeaders[IDENTITY] = state.identity;
  showHeader(state);
  await resumeEdits();
  await show(location.hash || "#label");
});
