// Packs a scene and the files that it uses into a ZIP archive, and unpacks one.

import { unzipSync, zipSync } from "./fflate.js";

/** @param {string} path */
export const getFileName = (path) => path.slice(path.lastIndexOf("/") + 1);

/**
 * Returns an archive in which the scene's relative paths resolve, and no entry lies outside the root.
 * @param {Map<string, Uint8Array>} files By normalised path, so ".." occurs only at the start.
 */
export function packArchive(files) {
  const countParentSegments = (/** @type {string} */ path) => path.split("/").lastIndexOf("..") + 1;
  const depth = Math.max(...[...files.keys()].map(countParentSegments));
  /** @param {string} path */
  function getEntryName(path) {
    // A file in the root is found by its name alone, as a loose file is.
    if (/^(.:)?\//.test(path)) return getFileName(path);
    const parentCount = countParentSegments(path);
    return "scene/".repeat(depth - parentCount) + path.slice("../".length * parentCount);
  }
  return zipSync(Object.fromEntries([...files].map(([path, bytes]) => [getEntryName(path), bytes])));
}

/**
 * Returns the archive's files by path, without directories and hidden files.
 * @param {Uint8Array} archive
 * @param {(byteCount: number) => void} reserveFile Called before each file is inflated. It may throw.
 */
export function unpackArchive(archive, reserveFile) {
  /** @param {import("./fflate.js").UnzipFileInfo} entry */
  function filter({ name, size, originalSize }) {
    const isVisibleFile = /^[^.]/.test(getFileName(name));
    if (isVisibleFile) reserveFile(Math.max(size, originalSize));
    return isVisibleFile;
  }
  return Object.entries(unzipSync(archive, { filter }));
}
