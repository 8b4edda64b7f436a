// The workbench's other views.
import { $, ask, empty, fill, frameRow, h, send, spanOf, table, warn } from "./common.js";
import { inTurn, save } from "./saving.js";

const card = (title, ...children) => h("section", { class: "card" }, title && h("h2", {}, title), ...children);

export async function showSentences() {
  const list = h("div");
  let rows = [];
  const search = async (after = 0) => {
    const found = await ask("GET", `api/sentences?${new URLSearchParams({ text: text.value, status: status.value, after })}`);
    rows = after ? [...rows, ...found] : found;
    const cells = rows.map((own) => [own.id, h("a", { href: `#label/${own.id}` }, own.text), h("span", { class: `badge ${own.status}` }, own.status), own.note]);
    fill(list, rows.length ? table(["No.", "Sentence", "Status", "Note"], cells) : h("p", { class: "empty" }, "No sentence fits."),
      found.length === 50 && h("p", {}, h("button", { onclick: () => inTurn(() => search(rows.at(-1).id)) }, "Show more")));
  };
  const oninput = () => inTurn(() => search());
  const text = h("input", { type: "search", class: "grow", dir: "auto", placeholder: "Search words, glosses, translations and notes", "aria-label": "Search", oninput });
  const status = h("select", { "aria-label": "Status", oninput }, ["", "open", "draft", "done", "skipped"].map((value) => h("option", { value }, value || "any status")));
  fill($("view"), card("", h("div", { class: "row" }, text, status), list));
  text.focus();
  await search();
}

export async function showRoles() {
  const inventory = await ask("GET", "api/inventory"), numbers = ["0", "1", "2", "3", "4"];
  const store = async () => {
    const named = { roles: inventory.roles.filter((own) => own.name), rolesets: inventory.rolesets.filter((own) => own.id) };
    $("saving").textContent = "Not saved";
    try {
      ({ version: inventory.version } = await ask("PUT", "api/inventory", { ...named, version: inventory.version }));
    } catch (error) {
      if (error.status === 409) await showRoles();
      throw error;
    }
    const unnamed = [...inventory.roles.filter((own) => !own.name && own.meaning), ...inventory.rolesets.filter((own) => !own.id && (own.gloss || own.words || Object.values(own.roles).some(Boolean)))];
    if (!unnamed.length) $("saving").textContent = "Saved";
    warn(unnamed.length ? "A row is saved once it has a name or an id." : "");
  };
  const field = (owner, key, name) => h("input", {
    value: owner[key] ?? "", dir: "auto", "aria-label": name,
    onchange: (event) => { owner[key] = event.target.value.trim(); inTurn(store); },
  });
  const altering = (name, alter) => h("button", { class: "plain small", onclick: () => { alter(); draw(); inTurn(store); } }, name);
  const adding = (name, list, blank) => h("p", {}, h("button", {
    onclick: () => {
      list.push(blank);
      draw();
      document.querySelectorAll("tbody")[Number(list === inventory.rolesets)].lastChild.querySelector("input").focus();
    },
  }, name));
  function draw() {
    const { roles, rolesets } = inventory;
    fill($("view"),
      card("Roles", h("p", { class: "soft" }, "The first nine have keys. Sentences keep the roles that they were given."),
        table(["Key", "Name", "Meaning", ""], roles.map((own, at) => [at < 9 ? at + 1 : "", field(own, "name", "Role name"), field(own, "meaning", "Role meaning"),
          [at > 0 && altering("Move up", () => roles.splice(at - 1, 0, ...roles.splice(at, 1))), altering("Remove", () => roles.splice(at, 1))]])),
        adding("Add a role", roles, { name: "", meaning: "" })),
      card("Your rolesets", h("p", { class: "soft" }, "A roleset is one meaning of a word, such as climb.01, with what each numbered role stands for."),
        table(["Id", "Meaning", "Words", ...numbers.map((number) => `Role ${number}`), ""], rolesets.map((own, at) => [
          field(own, "id", "Roleset id"), field(own, "gloss", "Roleset meaning"), field(own, "words", "Roleset words"),
          ...numbers.map((number) => field(own.roles, number, `Role ${number}`)), altering("Remove", () => rolesets.splice(at, 1))])),
        adding("Add a roleset", rolesets, { id: "", gloss: "", words: "", roles: {} })));
  }
  draw();
}

function plot(rounds) {
  const most = Math.max(...rounds.map((own) => own.sentences)) * 1.1;
  const x = (count) => 44 + (580 * count) / most, y = (f1) => 230 - 2.1 * f1;
  return h("svg", { viewBox: "0 0 640 276", role: "img", "aria-label": "F1 on held-out sentences, by the number trained on" },
    [0, 25, 50, 75, 100].map((f1) => [h("line", { x1: 44, x2: 624, y1: y(f1), y2: y(f1) }), h("text", { x: 36, y: y(f1) + 4, "text-anchor": "end" }, f1)]),
    h("polyline", { points: rounds.map((own) => `${x(own.sentences)},${y(own.f1)}`).join(" ") }),
    rounds.map((own) => [h("circle", { cx: x(own.sentences), cy: y(own.f1), r: 4 }), h("text", { x: x(own.sentences), y: 248, "text-anchor": "middle" }, own.sentences)]),
    h("text", { x: 334, y: 270, "text-anchor": "middle" }, "Sentences trained on"));
}

async function download() {
  const href = URL.createObjectURL(await (await send("GET", "api/export")).blob());
  h("a", { href, download: "labelled.jsonl" }).click();
}

export async function showProgress() {
  const { rounds } = await ask("GET", "api/state"), scored = rounds.filter((own) => own.f1 !== null);
  fill($("view"),
    !rounds.length ? empty("Finish ten sentences or so, and press Retrain. Each round adds a point here.") : card("Argument F1 on held-out sentences",
      h("p", { class: "soft" }, "Every fifth sentence is never trained on. Its predicates are given. With few of them, the score is rough."),
      scored.length > 0 && plot(scored),
      table(["Trained on", "Held out", "F1"], rounds.map((own) => [own.sentences, own.held_out, own.f1 ?? "nothing to score"]))),
    h("button", { onclick: () => inTurn(download) }, "Download the finished sentences"));
}

export async function showDisagreements() {
  const { count, sentences, pairs } = await ask("GET", "api/disagreements");
  const settle = (item, sentence, status) => inTurn(async () => {
    await save({ ...item, settling: true }, { sentence, status });
    status === "done" ? await showDisagreements() : location.hash = `#label/${item.id}/settle`;
  });
  const said = (frame, own) => JSON.stringify([frame.predicate.index, own.role, spanOf(own), own.role === "V" && [frame.predicate.sense, frame.partial]]);
  const claims = ({ sentence }) => new Set(sentence.frames.flatMap((frame) => [{ role: "V", head: frame.predicate.index }, ...frame.arguments].map((own) => said(frame, own))));
  const side = (item, all, [name, { sentence, direction }]) => h("div", {},
    h("div", { class: "row" }, h("b", { class: "grow" }, name),
      h("button", { onclick: () => settle(item, sentence, "done") }, "This is right"),
      item.status !== "draft" && h("button", { onclick: () => settle(item, sentence, "draft") }, "Edit from this")),
    h("div", { dir: direction }, sentence.frames.map((frame) => frameRow(sentence, frame, (own) => !all.every((each) => each.has(said(frame, own)))))));
  fill($("view"),
    !pairs.length && !count && empty("No sentence has two annotators yet. Start whodid annotate with another --annotator, and tick “Label what others have labelled”."),
    pairs.length > 0 && card("Agreement", table(["Annotators", "Sentences", "Predicates F1", "Arguments F1", "Arguments kappa"],
      pairs.map((own) => [own.annotators.join(" and "), own.sentences, own.predicates.f1, own.arguments.f1, own.arguments.kappa]))),
    pairs.length > 0 && !count && empty("Nothing is left to settle."),
    count > 0 && h("p", { class: "soft" }, `${count} to settle. What differs has a dashed outline.`),
    sentences.map((item) => {
      const { sides } = item, all = Object.values(sides), { sentence } = all[0];
      return card("", h("p", { class: "text", dir: "auto" }, sentence.text ?? sentence.words.join(" ")),
        h("div", { class: "sides" }, Object.entries(sides).map((entry) => side(item, all.map(claims), entry))),
        item.status === "draft" && h("p", {}, h("a", { href: `#label/${item.id}/settle` }, "Go on with the settlement that was begun")));
    }));
}
