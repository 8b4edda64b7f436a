// The one way in which the pages call the server.

/** A request that failed. Its `status` is the reply's, or 0 if no reply came. */
export class ServerError extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Fires "token" whenever this tab or another is given a new token. */
export const connection = new EventTarget();

/** Headers that a page adds to every request. @type {Record<string, string>} */
export const commonHeaders = {};

/** The token that whodid printed. The browser keeps it, so that every tab has the latest. */
export const token = () => localStorage.getItem("token");

/**
 * Move a token from the address, `#token=TOKEN` or `#token=TOKEN&PLACE`, into storage.
 * @param {string} earlierHash Where to stay if the address names no place.
 */
function takeToken(earlierHash) {
  const [, given, place] = location.hash.match(/^#token=([^&]+)(?:&(.*))?$/) ?? [];
  if (!given) return;
  history.replaceState(null, "", location.pathname + (place ? `#${place}` : earlierHash));
  localStorage.setItem("token", decodeURIComponent(given));
  connection.dispatchEvent(new Event("token"));
}

takeToken("");
addEventListener("hashchange", (event) => takeToken(new URL(event.oldURL).hash));
addEventListener("storage", (event) => {
  if (event.key === "token") connection.dispatchEvent(new Event("token"));
});

/**
 * @typedef {object} Options
 * @property {Record<string, string | number | boolean>} [query] The address's parameters.
 * @property {unknown} [body] Sent as JSON, unless it is a file.
 * @property {AbortSignal} [signal] Cancels the request, and with it the server's work.
 */

/**
 * Send a request, and read its reply. Anything but success throws a `ServerError`, except that
 * a request cancelled through its signal throws an AbortError.
 * @template T
 * @param {string} method
 * @param {string} path
 * @param {Options} options
 * @param {(reply: Response) => Promise<T>} read
 */
async function send(method, path, { query = {}, body, signal }, read) {
  const address = new URL(path, location.href);
  for (const [name, value] of Object.entries(query)) address.searchParams.set(name, String(value));
  const headers = { ...commonHeaders, ...(token() && { Authorization: `Bearer ${token()}` }) };
  const content = body instanceof Blob ? body : JSON.stringify(body);
  /** @type {Response} */
  let reply;
  try {
    reply = await fetch(address, { method, headers, body: content, signal });
    if (reply.ok) return await read(reply);
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") throw error;
    throw new ServerError("The server does not answer. Is whodid still running?", 0);
  }
  throw new ServerError(await causeOf(reply), reply.status);
}

/** @param {Response} reply */
async function causeOf(reply) {
  if (reply.status === 401) {
    return "This page needs its token. Open the whole address that whodid printed when it started.";
  }
  const { error } = await reply.json().catch(() => ({ error: `The reply was ${reply.status}.` }));
  // The first word gets a capital, unless it is the name of a file.
  return String(error).replace(/^[a-z](?=[a-z']* )/, (letter) => letter.toUpperCase());
}

/**
 * Call the server, and give the JSON of its reply.
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export function ask(method, path, options = {}) {
  return send(method, path, options, (reply) => reply.json());
}

/**
 * Call the server, and have the browser save its reply as a file.
 * @param {string} name The file's name.
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 */
export async function download(name, method, path, options = {}) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await send(method, path, options, (reply) => reply.blob()));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
