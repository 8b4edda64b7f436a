// The dialog that shows which of an ELAN file's tiers is taken for what, before it is imported.
import { button, counted, fill, h } from "../shared/elements.js";
import { ask } from "../shared/server.js";
import { glossedWord, translationOf } from "./words.js";

/** @import { Preview, Tier } from "./types.d.ts" */

const SKIP = "skip";
/** @type {Record<string, string>} */
const JOB_NAMES = {
  text: "Text",
  words: "Words",
  morphemes: "Morphemes",
  glosses: "Glosses",
  tags: "Parts of speech",
  translation: "Translation",
  [SKIP]: "Left out",
};

/**
 * Ask the server how it would read a file. A file that is not ELAN's has no preview.
 * @param {File} file
 * @param {string} tiers A line for each tier whose job is given, such as "words=mot".
 * @returns {Promise<Preview | null>}
 */
export function previewOf(file, tiers) {
  return ask("POST", "api/import/preview", { query: { name: file.name, tiers }, body: file });
}

/**
 * Let the user change the tiers' jobs, and give them as `previewOf` takes them, or else null.
 * @param {File} file
 * @param {Preview} first
 * @returns {Promise<string | null>}
 */
export function askTiers(file, first) {
  let [shown, choice, requests] = [first, "", 0];
  // A tier keeps its job here while it has no effect, as a gloss does while its words are left out.
  let jobs = [...first.used, ...first.tiers.filter(({ job }) => job === SKIP)].map(
    ({ name, job }) => [job, name],
  );
  const sample = h("div", { class: "sample", "aria-live": "polite" });
  const problem = h("p", { class: "problem", role: "alert", hidden: true });
  const confirm = button("", () => dialog.close("confirmed"), { class: "main", autofocus: true });
  const rows = first.tiers.map((tier) => tierRow(tier, (job) => change(tier.name, job)));
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: "tiers", "aria-labelledby": "tiers-title" },
    h("h2", { id: "tiers-title" }, "Import ", h("bdi", {}, file.name)),
    h(
      "p",
      { class: "soft small" },
      "Check what each tier is taken for, and correct it if need be.",
    ),
    h("div", { class: "panes" }, h("div", { class: "tier-list" }, rows), sample),
    problem,
    h(
      "div",
      { class: "row" },
      confirm,
      button(["Cancel ", h("kbd", {}, "Esc")], () => dialog.close()),
    ),
  );

  function draw() {
    for (const [at, menu] of dialog.querySelectorAll("select").entries()) {
      menu.value = shown.tiers[at].job;
      rows[at].classList.toggle("skipped", menu.value === SKIP);
    }
    const advice = h("p", { class: "empty" }, "Choose the tier that holds the text or the words.");
    fill(sample, shown.count ? shown.sentences.map(sampleOf) : advice);
    confirm.textContent = `Import ${counted(shown.count, "sentence")}`;
    confirm.disabled = !shown.count;
  }

  /** @type {(name: string, job: string) => Promise<void>} */
  async function change(name, job) {
    // The changed tier comes first, and so wins a job that only one tier can have.
    jobs = [[job, name], ...jobs.filter(([, other]) => other !== name)];
    const wanted = jobs.map((pair) => pair.join("=")).join("\n");
    const request = ++requests;
    confirm.disabled = true;
    const reply = await previewOf(file, wanted).catch((/** @type {Error} */ error) => error);
    if (request !== requests) return;
    if (reply && !(reply instanceof Error)) [shown, choice] = [reply, wanted];
    const isTaken = shown.tiers.some((tier) => tier.name === name && tier.job === job);
    const refusal = `${name} is not read, because it belongs to no tier of text or words.`;
    problem.textContent = reply instanceof Error ? reply.message : isTaken ? "" : refusal;
    problem.hidden = !problem.textContent;
    draw();
  }

  draw();
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "confirmed" ? choice : null);
    });
  });
}

/**
 * @param {Tier} tier
 * @param {(job: string) => unknown} onChange
 */
function tierRow({ name, depth, count, example }, onChange) {
  const options = Object.entries(JOB_NAMES).map(([value, label]) => h("option", { value }, label));
  /** @type {HTMLSelectElement} */
  const menu = h("select", { "aria-label": name, onchange: () => onChange(menu.value) }, options);
  const about = h(
    "div",
    {},
    h("bdi", { class: "name" }, name),
    h("span", { class: "soft small" }, ` ${count.toLocaleString("en")}`),
    h("div", { class: "example soft small" }, h("bdi", {}, example)),
  );
  about.style.paddingInlineStart = `${Math.min(depth, 5) * 12}px`;
  return h("div", { class: "tier" }, about, menu);
}

/** @param {Preview["sentences"][number]} sentence */
function sampleOf(sentence) {
  const words = sentence.words.map((_, at) => {
    const word = glossedWord(sentence, at);
    if (sentence.tags)
      word.append(h("i", { class: "soft small" }, sentence.tags[at].replace(/^_$/, "")));
    return word;
  });
  return h(
    "div",
    { class: "utterance" },
    sentence.speaker && h("bdi", { class: "badge" }, sentence.speaker),
    h("div", { class: "words", dir: "auto" }, words),
    translationOf(sentence),
  );
}
