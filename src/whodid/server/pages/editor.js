// The view in which one sentence is labelled. Every action has a key and a button.
import { $, ask, colour, empty, fill, h, piece, piecesOf, spanOf } from "./common.js";
import { askText, choose } from "./dialogs.js";
import { inTurn, save } from "./saving.js";

let item = null; // the sentence, with its status, note and version
const LEAST_LOOK = 400; // milliseconds
let shownAt = 0, past = [], roles = [], active = 0, anchor = 0, cursor = 0, headsOnly = false, again = false;
const rolesets = new Map(), visited = [], versions = new Map();

const selection = () => [Math.min(anchor, cursor), Math.max(anchor, cursor) + 1];
const overlaps = (one, other) => one[0] < other[1] && other[0] < one[1];
const frameNow = () => item.sentence.frames[active];
const learn = (reply) => reply.rolesets.forEach((own) => rolesets.set(own.id, own));
const keyOf = ({ id, settling }) => `${id} ${settling}`;

// What is asked of one sentence is never done to the next, which may have come in the meantime.
function act(action) {
  const meant = shownAt;
  return inTurn(() => meant === shownAt && action());
}

// The second half of a double click must not accept what nobody has seen.
const accept = () => performance.now() - shownAt > LEAST_LOOK && finish("done");

export async function showEditor(id, settling) {
  ({ roles } = await ask("GET", "api/inventory"));
  await open(id, Boolean(settling));
}

async function open(id, settling = false) {
  const reply = await ask("GET", id ? `api/sentences/${id}?settling=${settling}` : `api/next?again=${again}`);
  if (item && !item.settling && item.id !== reply?.id) visited.push(item.id);
  show(reply && { ...reply, settling });
}

function show(next) {
  if (next !== item) shownAt = performance.now();
  item = next;
  if (item) learn(item);
  // Once another tab has changed it, undoing would lose that change.
  if (item && versions.get(keyOf(item)) !== item.version) past = past.filter((own) => keyOf(own) !== keyOf(item));
  active = Math.max(item?.sentence.frames.findIndex((frame) => frame.arguments.length) ?? 0, 0);
  anchor = cursor = item?.sentence.frames[active]?.predicate.index ?? 0;
  history.replaceState(null, "", item ? `#label/${item.id}${item.settling ? "/settle" : ""}` : "#label");
  draw();
}

async function change(changes, from = item) {
  try {
    item = await save(from, changes);
  } catch (error) {
    if (error.status === 409) await open(from.id, from.settling);
    throw error;
  }
  versions.set(keyOf(item), item.version);
}

// An edit leaves a finished sentence finished, and makes any other a draft.
async function edit(changes) {
  const before = item;
  await change({ status: item.status === "done" ? "done" : "draft", is_proposal: false, ...changes });
  past.push(before);
  active = Math.max(Math.min(active, item.sentence.frames.length - 1), 0);
  draw();
}

function editFrames(alter) {
  const sentence = structuredClone(item.sentence);
  alter(sentence.frames[active], sentence.frames);
  return edit({ sentence });
}

function needFrame() {
  if (!frameNow()) throw new Error("There is no frame yet. Select its predicate, and press P.");
}

async function finish(status) {
  if (status === "done" || item.status !== "done") await edit({ status });
  if (item.settling) location.hash = "#disagreements";
  else await open();
}

async function undo() {
  const before = past.pop();
  if (!before) return;
  if (before.id !== item?.id) shownAt = performance.now();
  await change({}, { ...before, version: versions.get(keyOf(before)) });
  show(item);
}

async function back() {
  if (!visited.length) return;
  const id = visited.pop(), length = visited.length;
  await open(id);
  visited.length = length;
}

function giveRole(role) {
  needFrame();
  const span = headsOnly ? [cursor, cursor + 1] : selection();
  return editFrames((frame) => {
    const heads = frame.arguments.map((own) => own.head).filter((head) => span[0] <= head && head < span[1]);
    const head = span[1] - span[0] === 1 ? span[0] : heads[0];
    frame.arguments = frame.arguments.filter((own) => !overlaps(spanOf(own), span));
    frame.arguments.push(headsOnly ? { role, head } : { role, head, span });
  });
}

async function chooseRole() {
  needFrame();
  const fitting = (text) => roles.filter((own) => `${own.name} ${meaning(own)}`.toLowerCase().includes(text.toLowerCase()));
  const role = await choose("Choose a role", (text) => fitting(text).map((own) => [own.name, ...roleLine(own)]));
  if (role) await giveRole(role);
}

function removeRole() {
  needFrame();
  return editFrames((frame) => { frame.arguments = frame.arguments.filter((own) => !overlaps(spanOf(own), selection())); });
}

function markHead() {
  const at = frameNow()?.arguments.findIndex((own) => overlaps(spanOf(own), [cursor, cursor + 1])) ?? -1;
  if (at < 0) throw new Error("A head is a word of an argument. Give that its role first.");
  return editFrames((frame) => { frame.arguments[at].head = cursor; });
}

async function togglePredicate(index = cursor) {
  const at = item.sentence.frames.findIndex((frame) => frame.predicate.index === index);
  if (at >= 0) return editFrames((_, frames) => frames.splice(at, 1));
  const guess = await ask("POST", "api/guess", { sentence: item.sentence, index });
  const [frame] = guess.sentence.frames;
  learn(guess);
  // In a finished sentence, the model's arguments would pass for checked ones.
  if (item.status === "done") Object.assign(frame, { arguments: [], predicate: { index, lemma: frame.predicate.lemma } });
  active = item.sentence.frames.filter((own) => own.predicate.index < index).length;
  await editFrames((_, frames) => frames.splice(active, 0, frame));
}

async function chooseSense() {
  needFrame();
  const { lemma, index } = frameNow().predicate, word = lemma ?? item.sentence.words[index];
  const chosen = await choose(`What does “${item.sentence.words[index]}” mean here?`, async (query) => {
    const found = await ask("GET", `api/rolesets?${new URLSearchParams({ word, query })}`);
    const described = (own) => Object.entries(own.roles).map((pair) => pair.join(": ")).join(" · ");
    const choices = found.map((own) => [own, h("b", {}, own.id), " ", own.gloss, h("div", { class: "soft small" }, described(own))]);
    return query ? choices : [...choices, [{}, "No roleset"]];
  });
  if (!chosen) return;
  if (chosen.id) rolesets.set(chosen.id, chosen);
  await editFrames((frame) => Object.assign(frame.predicate, { sense: chosen.id, guessed: false }));
}

function togglePartial() {
  needFrame();
  return editFrames((frame) => Object.assign(frame, { partial: !frame.partial, no_role: [] }));
}

async function reword(path, details) {
  const { sentence } = await ask("POST", path, { sentence: item.sentence, ...details });
  anchor = cursor = details.index;
  await edit({ sentence });
}

async function split() {
  const text = await askText("Put a space wherever this word should be split", item.sentence.words[cursor]);
  if (text) await reword("api/split", { index: cursor, parts: text.trim().split(/\s+/) });
}

function join() {
  const [index, end] = selection();
  return reword("api/join", { index, end: Math.max(end, index + 2) });
}

async function writeNote() {
  const note = await askText("A note on this sentence", item.note);
  if (note !== null) await edit({ note });
}

function select(first, last = first) {
  [anchor, cursor] = [first, last].map((at) => Math.max(0, Math.min(at, item.sentence.words.length - 1)));
  for (const [at, word] of [...$("words").children].entries()) {
    word.setAttribute("aria-selected", overlaps([at, at + 1], selection()));
  }
  $("words").setAttribute("aria-activedescendant", `word${cursor}`);
}

function activate(at, span) {
  if (!item.sentence.frames[at]) return;
  active = at;
  [anchor, cursor] = span ? [span[0], span[1] - 1] : Array(2).fill(frameNow().predicate.index);
  draw();
}

const ACTIONS = [
  ["p", "Add or remove predicate", () => togglePredicate()], ["s", "Choose roleset", chooseSense],
  ["r", "Choose role", chooseRole], ["x", "Remove role", removeRole], ["h", "Mark head", markHead],
  ["f", "Frame is partial", togglePartial], ["d", "Split word", split], ["j", "Join words", join],
  ["o", "Mark heads only", () => { headsOnly = !headsOnly; draw(); }], ["n", "Note", writeNote],
];
const STEPS = [["u", "Undo", undo], ["b", "Back", back], ["k", "Skip", () => finish("skipped")]];

addEventListener("keydown", (event) => {
  if (!$("editor") || $("dialog").open || event.target.closest("dialog") || event.altKey) return;
  // On a keyboard of another script, a key goes by its place.
  const key = /^[ -~]+$/.test(event.key) ? event.key.toLowerCase() : event.code.replace(/^(Key|Digit)/, "").toLowerCase();
  const step = { arrowright: 1, arrowleft: -1 }[key], turn = { arrowdown: 1, arrowup: -1 }[key];
  let action = [...ACTIONS, ...STEPS].find(([own]) => own === (key === "delete" ? "x" : key))?.[2];
  if (event.ctrlKey || event.metaKey) action = key === "z" ? undo : null;
  else if (key === "enter" && !event.target.closest("button, a, input") && !event.repeat) action = accept;
  else if (/^[1-9]$/.test(key) && roles[key - 1]) action = () => giveRole(roles[key - 1].name);
  else if (turn) action = () => activate(active + turn);
  else if (step) {
    action = () => {
      const next = cursor + (item.direction === "rtl" ? -step : step);
      select(event.shiftKey ? anchor : next, next);
    };
  }
  if (!action) return;
  event.preventDefault();
  act(() => (item || action === undo || action === back) && action());
});

function meaning({ name, meaning: general }) {
  const number = name.match(/^(?:PB)?A(?:RG)?_?(\d)$/i)?.[1], roleset = rolesets.get(frameNow()?.predicate.sense);
  return number && roleset ? roleset.roles[number] ?? "not in this roleset" : general;
}

const roleLine = (own) => [h("bdi", { class: `role ${colour(own.name)}` }, own.name), " ", h("span", { class: "soft small" }, meaning(own))];
const button = ([key, name, action], kind = "") =>
  h("button", { class: kind, onclick: () => act(action), "aria-pressed": key === "o" && String(headsOnly) },
    kind === "plain" ? [h("kbd", {}, key.toUpperCase()), name, key === "o" && headsOnly && " ✓"] : [name, " ", h("kbd", {}, key.toUpperCase())]);

function wordBox(word, at) {
  const { frames, morphemes, glosses } = item.sentence;
  const own = frameNow() && piecesOf(frameNow()).find((each) => overlaps(spanOf(each), [at, at + 1]));
  const opens = own && spanOf(own)[0] === at, isHead = own?.head === at && own.span?.[1] - own.span?.[0] > 1;
  const kinds = [own && `marked ${colour(own.role)}`, opens && "opens", isHead && "head", frames.some((f) => f.predicate.index === at) && "predicate"];
  return h("div", {
    id: `word${at}`, role: "option", class: `word ${kinds.filter(Boolean).join(" ")}`,
    onmousedown: (event) => act(() => select(event.shiftKey ? anchor : at, at)),
    onmouseenter: (event) => event.buttons === 1 && act(() => select(anchor, at)),
  },
  h("bdi", { class: "form" }, word), h("span", { class: "role" }, opens ? own.role : ""),
  Array.isArray(morphemes) && h("bdi", { class: "small" }, String(morphemes[at] ?? "")),
  Array.isArray(glosses) && h("span", { class: "soft small" }, String(glosses[at] ?? "")));
}

function frameBox(frame, at) {
  const { sense, index } = frame.predicate, roleset = rolesets.get(sense);
  const here = (action) => (event) => { event.stopPropagation(); act(() => { active = at; return action(); }); };
  const described = (own) => ({ ...own, description: roleset?.roles[own.role.match(/^[^-]*(\d)$/)?.[1]] });
  return h("div", { class: "editing", "aria-current": at === active && "true", onclick: here(() => activate(at)) },
    h("div", { class: "row" },
      h("button", { class: "plain", onclick: here(chooseSense) }, h("b", {}, sense ?? "Choose roleset…")),
      h("span", { class: "soft small grow" }, roleset?.gloss),
      frame.partial && h("span", { class: "badge" }, "partial"),
      h("button", { class: "plain soft small", onclick: here(() => togglePredicate(index)) }, "Remove")),
    h("div", { class: "frame", dir: item.direction },
      piecesOf(frame).map((own) => piece(item.sentence, described(own), { onclick: here(() => activate(at, spanOf(own))) }))));
}

function draw() {
  const onchange = () => act(() => { again = !again; return open(); });
  const queue = h("label", { class: "small" }, h("input", { type: "checkbox", checked: again, onchange }), " Label what others have labelled");
  if (!item) {
    fill($("view"), h("div", { id: "editor" }, empty(
      h("p", {}, "No sentence is waiting. To add some, run: whodid annotate PROJECT FILE"), queue, h("p", {}, button(STEPS[0]), " ", button(STEPS[1])))));
    return;
  }
  const { sentence, status, note, is_proposal: isProposal } = item;
  const state = isProposal ? "proposal" : status, names = { proposal: "Model’s proposal, unchecked", open: "Not labelled", draft: "Draft", done: "Done", skipped: "Skipped" };
  fill($("view"), h("div", { id: "editor", class: "columns" },
    h("div", {},
      h("section", { class: "card" },
        h("div", { class: "row" },
          h("b", {}, `${item.settling ? "Settling sentence" : "Sentence"} ${item.id}`), h("span", { id: "status", class: `badge ${state}` }, names[state]),
          item.is_settled && !item.settling && h("a", { class: "small", href: `#label/${item.id}/settle` }, "See what was settled"),
          h("bdi", { class: "soft small grow" }, sentence.document), queue),
        h("div", { id: "words", class: "words", dir: item.direction, tabindex: 0, role: "listbox", "aria-label": "Words", "aria-multiselectable": "true" }, sentence.words.map(wordBox)),
        sentence.translation && h("p", { class: "soft", dir: "auto" }, `‘${sentence.translation}’`),
        note && h("p", { id: "note", dir: "auto" }, h("b", {}, "Note: "), note),
        h("div", { class: "row" }, button(["↵", "Accept", accept], "main"), STEPS.map((step) => button(step)))),
      h("section", { class: "card" }, h("h2", {}, "Frames"),
        sentence.frames.length ? sentence.frames.map(frameBox) : h("p", { class: "soft" }, "None yet. Select a verb, and press P."))),
    h("aside", {},
      h("section", { class: "card list" }, h("h2", {}, "Give the selection a role"),
        roles.slice(0, 9).map((own, at) => h("button", { class: "plain", onclick: () => act(() => giveRole(own.name)) }, h("kbd", {}, at + 1), roleLine(own)))),
      h("section", { class: "card list" }, ACTIONS.map((action) => button(action, "plain")),
        h("p", { class: "soft small" }, "← → move, with Shift they select; or drag. ↑ ↓ change the frame.")))));
  select(anchor, cursor);
  $("words").focus({ preventScroll: true, focusVisible: false });
}
