// Actions run one after another, so that quick keys act on what the last one left.
import { $, ask, h, warn } from "./common.js";

let last = Promise.resolve(), unfinished = 0;

export function inTurn(action) {
  unfinished += 1;
  last = last.then(action).catch((error) => warn(error.message)).finally(() => { unfinished -= 1; });
  return last;
}

// Saves a sentence's new state. If the disk or the server fails, the edit waits to be tried again.
export async function save(item, changes) {
  const { id, version, status, sentence, note, settling = false } = { ...item, ...changes };
  $("saving").textContent = "Saving…";
  for (;;) {
    try {
      const reply = await ask("PUT", `api/sentences/${id}`, { version, status, sentence, note, settling });
      $("saving").textContent = "Saved";
      warn("");
      dispatchEvent(new Event("saved"));
      return { ...item, ...changes, ...reply };
    } catch (error) {
      $("saving").textContent = "Not saved";
      if (error.status < 500) throw error;
      await new Promise((onclick) => warn(error.message, h("button", { onclick }, "Try again")));
    }
  }
}

addEventListener("beforeunload", (event) => unfinished && $("saving").textContent !== "Saved" && event.preventDefault());
