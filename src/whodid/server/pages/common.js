// What both pages share. Text only ever enters a page as a text node.

const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) {
  sessionStorage.setItem("token", given);
  history.replaceState(null, "", `#${location.hash.split("&")[1] ?? ""}`);
}
export const token = sessionStorage.getItem("token");

export const $ = (id) => document.getElementById(id);

export function h(tag, attributes = {}, ...children) {
  const isDrawn = ["svg", "line", "polyline", "circle", "text"].includes(tag);
  const element = document.createElementNS(`http://www.w3.org/${isDrawn ? "2000/svg" : "1999/xhtml"}`, tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(3).filter((child) => child != null && child !== false));
  return element;
}

export async function send(method, path, body) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const reply = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Is whodid still running?");
  });
  if (reply.ok) return reply;
  const error = reply.status === 401
    ? "This server needs a token. Open the whole address that whodid printed when it started."
    : (await reply.json()).error;
  throw Object.assign(new Error(error[0].toUpperCase() + error.slice(1)), { status: reply.status });
}

export const ask = async (...request) => (await send(...request)).json();

export function warn(message, ...actions) {
  fill($("alert"), message, " ", ...actions).hidden = !message;
}

export function colour(role) {
  const colours = ["blue", "green", "orange", "purple"];
  if (role === "V") return "red";
  if (/^([CR]-)?(PB)?A(RG)?M(?![a-z])/i.test(role)) return "grey";
  const number = role.match(/^(?:[CR]-)?(?:PB)?A(?:RG)?_?(\d)/i);
  const sum = [...role].reduce((total, letter) => total + letter.codePointAt(0), 0);
  return colours[number ? Math.min(number[1], 3) : sum % 4];
}

export const spanOf = (argument) => argument.span ?? [argument.head, argument.head + 1];

// The predicate and its arguments, in the sentence's order.
export function piecesOf(frame) {
  const verbs = [frame.predicate.index, ...(frame.predicate.particles ?? [])];
  const pieces = [...verbs.map((head) => ({ role: "V", head })), ...frame.arguments];
  return pieces.sort((one, other) => spanOf(one)[0] - spanOf(other)[0]);
}

export function piece(sentence, argument, attributes = {}) {
  const { role, description, probability } = argument;
  const text = argument.text ?? sentence.words.slice(...spanOf(argument)).join(" ");
  const head = attributes.head && argument.span && argument.head != null && `head: ${sentence.words[argument.head]}`;
  const details = [description, head, probability?.toFixed(2)].filter(Boolean).join(" · ");
  const kind = `piece ${colour(role)} ${attributes.class ?? ""}`;
  return h(attributes.onclick ? "button" : "div", { onclick: attributes.onclick, class: kind },
    h("bdi", {}, text),
    h("span", { class: "soft small", dir: "ltr" }, h("bdi", { class: "role" }, role), " ", details));
}

export function frameRow(sentence, frame, marked = null) {
  const { sense, lemma, text, guessed } = frame.predicate;
  return h("div", { class: "frame" },
    h("bdi", { class: "sense" }, sense ?? lemma ?? text, guessed && " (guessed)"),
    piecesOf(frame).map((own) => piece(sentence, own, { class: marked?.(own) ? "differs" : "", head: marked })));
}

export function table(names, rows) {
  const shown = (cell) => (typeof cell === "number" && !Number.isInteger(cell) ? cell.toFixed(2) : cell);
  return h("table", {},
    h("thead", {}, h("tr", {}, names.map((name) => h("th", { scope: "col" }, name)))),
    h("tbody", {}, rows.map((row) => h("tr", {}, row.map((cell) => h("td", { dir: "auto" }, shown(cell)))))));
}

export const empty = (...message) => h("div", { class: "card empty" }, ...message);
