// Which key was pressed, on a keyboard of any layout.

/** The keys that no command uses, and that a role may therefore have. */
export const ROLE_KEYS = [..."1234567890acegilmqtvwyz"];

/**
 * Name a key in lower case. A digit, or a key of another script, goes by its place.
 * @param {KeyboardEvent} event
 */
export function keyOf({ key, code }) {
  const goesByPlace = code.startsWith("Digit") || !/^[ -~]+$/.test(key);
  return (goesByPlace ? code.replace(/^(Key|Digit)/, "") : key).toLowerCase();
}
