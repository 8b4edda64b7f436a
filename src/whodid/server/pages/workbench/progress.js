// The view that shows how far the project has come, and downloads its labels.
import { button, byId, card, counted, fill, h, svg, table } from "../shared/elements.js";
import { reportingErrors, showNotice } from "../shared/errors.js";
import { ask, download } from "../shared/server.js";
import { call, inTurn, store } from "./turns.js";

/** @import { Progress, Round } from "./types.d.ts" */

export async function showProgress() {
  /** @type {Progress} */
  const progress = await call("GET", "api/progress");
  const columns = h("div", {}, labelsCard(progress), elanCard(progress), modelCard(progress.model));
  fill(byId("view"), h("div", { class: "sides" }, roundsCard(progress.rounds), columns));
}

/** @param {Progress} progress */
function unfinishedOf({ disputed, drafted }) {
  const kinds = [
    disputed && `${counted(disputed, "sentence")} in dispute`,
    drafted && counted(drafted, "draft"),
  ];
  return kinds.filter(Boolean).join(" and ");
}

/** @param {Progress} progress */
function labelsCard(progress) {
  const leftOut = unfinishedOf(progress);
  const settle =
    progress.disputed > 0 && h("a", { href: "#disagreements" }, "Settle the disagreements");
  const finished = `Download ${counted(progress.finished, "finished sentence")}`;
  return card(
    "Your labels",
    h(
      "p",
      { class: "soft" },
      "The download is JSON Lines. It has every annotator’s finished sentences.",
    ),
    leftOut &&
      h("p", { class: "warning" }, `The download and the training leave out ${leftOut}. `, settle),
    h(
      "div",
      { class: "row" },
      button(finished, () => reportingErrors(() => save(false)), {
        class: "main",
        disabled: !progress.finished,
      }),
      leftOut &&
        button("Download all, marking the unfinished", () => reportingErrors(() => save(true))),
    ),
  );
}

/**
 * Download the labels, and say what the file lacks. Another tab may have changed that.
 * @param {boolean} unfinished
 */
async function save(unfinished) {
  await download("labelled.jsonl", "GET", "api/export", { query: { unfinished } });
  const leftOut = unfinishedOf(await ask("GET", "api/progress"));
  if (!leftOut) return;
  if (unfinished)
    showNotice(`The file marks ${leftOut} as unchecked. It has one side of each dispute.`);
  else showNotice(`The file leaves out ${leftOut}. The project still has them.`);
}

/** @param {Progress} progress */
function elanCard({ elan_files: files }) {
  const buttons = files.map(({ key, name }) =>
    button(h("bdi", {}, name), () =>
      reportingErrors(() => download(name.replace(/\.gz$/, ""), "GET", `api/elan/${key}`)),
    ),
  );
  const about = "Download a file as you imported it, with tiers of the finished frames added.";
  return (
    files.length > 0 &&
    card("Your ELAN files", h("p", { class: "soft" }, about), h("div", { class: "row" }, buttons))
  );
}

/** @param {Progress["model"]} model */
function modelCard({ start, is_trained: isTrained, earlier }) {
  const trained = (/** @type {string} */ from) =>
    `The model that you trained from ${from || "scratch"}`;
  const untrained = start
    ? `The model ${start} is in use, as it came.`
    : "There is no model yet. Retraining makes one.";
  const setAside = earlier.map((from) => {
    const use = async () => {
      await store("PUT", "api/model", { start: from });
      await showProgress();
    };
    const description = h("span", { class: "grow" }, `${trained(from)} is set aside.`);
    return h(
      "div",
      { class: "row" },
      description,
      button("Use it again", () => inTurn(use)),
    );
  });
  return card(
    "The model",
    h("p", { class: "soft" }, isTrained ? `${trained(start)} is in use.` : untrained),
    setAside,
  );
}

/** @param {Round[]} rounds */
function roundsCard(rounds) {
  const title = "Argument F1 on held-out sentences";
  if (!rounds.length) {
    return card(
      title,
      h(
        "p",
        { class: "empty" },
        "Finish ten sentences or so, and press Retrain. Each round adds a point here.",
      ),
    );
  }
  const method =
    "Every fifth sentence is never trained on. Its predicates are given. With few of them, the score is rough.";
  const points = rounds.flatMap(({ sentences, f1 }) => (f1 === null ? [] : [{ sentences, f1 }]));
  const rows = rounds.map((round) => [
    round.sentences,
    round.held_out,
    round.f1?.toFixed(1) ?? "nothing to score",
  ]);
  return card(
    title,
    h("p", { class: "soft" }, method),
    points.length > 0 && plot(points),
    table(["Trained on", "Held out", "F1"], rows),
  );
}

/** @param {{ sentences: number, f1: number }[]} points */
function plot(points) {
  const [left, right, top, bottom] = [34, 430, 10, 190];
  const most = Math.max(...points.map(({ sentences }) => sentences));
  const step = 5 * Math.ceil(most / 20);
  const x = (/** @type {number} */ count) => left + ((right - left) * count) / (4 * step);
  const y = (/** @type {number} */ f1) => bottom - ((bottom - top) * f1) / 100;
  const centred = { "text-anchor": "middle" };
  const grid = [0, 1, 2, 3, 4].map((mark) => [
    svg("line", { x1: left, x2: right, y1: y(25 * mark), y2: y(25 * mark) }),
    svg("text", { x: left - 8, y: y(25 * mark) + 4, "text-anchor": "end" }, 25 * mark),
    svg("text", { x: x(mark * step), y: bottom + 18, ...centred }, mark * step),
  ]);
  return svg(
    "svg",
    {
      class: "plot",
      viewBox: "0 0 450 232",
      role: "img",
      "aria-label": "F1 by the number of sentences trained on",
    },
    grid,
    svg("polyline", {
      points: points.map(({ sentences, f1 }) => `${x(sentences)},${y(f1)}`).join(" "),
    }),
    points.map(({ sentences, f1 }) => svg("circle", { cx: x(sentences), cy: y(f1), r: 3.5 })),
    svg("text", { x: (left + right) / 2, y: bottom + 38, ...centred }, "Sentences trained on"),
  );
}
