// Reads the files and folders that a user drops or picks. They go to the WebAssembly, and nowhere else.

import { unpackArchive } from "./archive.js";
import { Files } from "./kagee_web.js";

const MAX_FILES = 20_000;
/** WebAssembly has 4 GiB in all, and decoded art is several times larger than its files. */
const MAX_MIB = 1024;

/** @typedef {{ file: File, path?: string }} Picked A file, with its path if it came in a folder. */

/**
 * @param {FileSystemEntry} entry
 * @returns {AsyncGenerator<Picked>}
 */
async function* walk(entry) {
  if (entry.isFile) {
    /** @type {File} */
    const file = await new Promise((done, fail) =>
      /** @type {FileSystemFileEntry} */ (entry).file(done, fail),
    );
    yield { file, path: entry.fullPath.slice(1) };
    return;
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((done, fail) => reader.readEntries(done, fail));
    if (batch.length === 0) return;
    for (const inner of batch) if (!inner.name.startsWith(".")) yield* walk(inner);
  }
}

/**
 * Everything in a drop. Call it during the event, after which the browser takes the items away.
 * @param {DataTransfer} transfer
 */
export function dropped(transfer) {
  const items = [...transfer.items].map((item) => ({
    entry: item.webkitGetAsEntry(),
    file: item.getAsFile(),
  }));
  return (async function* () {
    for (const { entry, file } of items) {
      if (entry?.isDirectory) yield* walk(entry);
      else if (file) yield { file };
    }
  })();
}

/** @param {AsyncIterable<Picked> | Iterable<Picked>} picked */
export async function read(picked) {
  let fileCount = 0;
  let totalBytes = 0;
  /** @param {number} byteCount */
  function reserveFile(byteCount) {
    fileCount += 1;
    totalBytes += byteCount;
    if (fileCount > MAX_FILES || totalBytes > MAX_MIB * 2 ** 20) {
      throw new RangeError(
        `That is over ${MAX_FILES} files or ${MAX_MIB} MiB. Drop only what the scene uses.`,
      );
    }
  }

  const entries = [];
  for await (const entry of picked) {
    reserveFile(entry.file.size);
    entries.push(entry);
  }
  const buffers = await Promise.all(entries.map(({ file }) => file.arrayBuffer()));
  const files = new Files();
  for (const [index, { file, path }] of entries.entries()) {
    const bytes = new Uint8Array(buffers[index]);
    if (path) files.add(path, bytes);
    else if (!/\.zip$/i.test(file.name)) files.addLoose(file.name, bytes);
    else {
      try {
        for (const [name, contents] of unpackArchive(bytes, reserveFile)) {
          if (name.includes("/")) files.add(name, contents);
          else files.addLoose(name, contents);
        }
      } catch (cause) {
        files.free();
        throw new Error(`Cannot unpack ${file.name}: ${/** @type {Error} */ (cause).message}`, { cause });
      }
    }
  }
  return files;
}
