// Files and folders that are dropped anywhere on the page.

/**
 * List the files of an entry at any depth, by name, without hidden ones.
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>}
 */
async function filesIn(entry) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    return [await new Promise((resolve, reject) => file.file(resolve, reject))];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {FileSystemEntry[]} */
  const entries = [];
  for (let count = -1; count < entries.length; ) {
    count = entries.length; // a reader gives a hundred entries at a time, and then none
    entries.push(...(await new Promise((resolve, reject) => reader.readEntries(resolve, reject))));
  }
  const shown = entries.filter(({ name }) => !name.startsWith("."));
  shown.sort((one, other) => one.name.localeCompare(other.name));
  return (await Promise.all(shown.map(filesIn))).flat();
}

/** @param {(files: File[]) => unknown} receive */
export function onDrop(receive) {
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  const highlight = (/** @type {boolean} */ isOver) => {
    document.body.classList.toggle("dragging", isOver);
  };
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    highlight(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || highlight(false));
  addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    highlight(false);
    const found = [...(event.dataTransfer?.items ?? [])].map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : (item.getAsFile() ?? []);
    });
    receive((await Promise.all(found)).flat());
  });
}
