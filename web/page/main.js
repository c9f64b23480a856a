// The page around the viewer: the list of demos, opening files, and downloads. Names are only ever set as text.

import { getFileName, packArchive } from "./archive.js";
import { dropped, read } from "./dropped.js";
import { ready } from "./kagee.js";
import { demos, Files, Viewer } from "./kagee_web.js";

const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const picker = /** @type {HTMLInputElement} */ (element("picker"));
const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));
const query = new URLSearchParams(location.search);

/** @param {unknown} error */
function fail(error) {
  element("failure").textContent = error instanceof Error ? error.message : String(error);
  element("failure").hidden = false;
}

/** @param {string} text */
function say(text) {
  element("status").textContent = text;
}

/** What the viewer was last asked to open. */
let opening = "";
let hasUnsavedEdits = false;
let hasDrawn = false;
/**
 * The viewer's context once it has drawn, or null on WebGPU. Requesting it earlier would claim the canvas.
 * @type {WebGL2RenderingContext | null}
 */
let webglContext = null;

/**
 * Shows or hides the page's own Save button, which replaces the viewer's while the viewer cannot draw.
 * @param {boolean} isStopped
 */
function setViewerStopped(isStopped) {
  element("stopped").hidden = !isStopped || !hasDrawn;
}

function saveStoppedViewer() {
  const files = viewer?.collectSceneFiles();
  if (!files) return;
  say(`Downloaded ${host.downloadScene(files)}`);
  hasUnsavedEdits = false;
}

/** @type {import("./kagee_web.js").Host} */
const host = {
  download(name, bytes) {
    const href = URL.createObjectURL(new Blob([bytes]));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },
  downloadScene(files) {
    const contents = new Map(files.listPaths().map((path) => [path, files.readFile(path)]));
    files.free();
    const [[scenePath, sceneBytes]] = contents;
    const isArchive = contents.size > 1;
    const name = getFileName(isArchive ? scenePath.replace(/(\.toml)?$/i, ".zip") : scenePath);
    const bytes = isArchive ? packArchive(contents) : sceneBytes;
    host.download(name, /** @type {Uint8Array<ArrayBuffer>} */ (bytes));
    return name;
  },
  isContextLost: () => webglContext?.isContextLost() ?? false,
  async fetchFont() {
    const response = await fetch("japanese.ttf");
    if (!response.ok) return say("japanese.ttf is missing from this site, so Japanese shows as boxes.");
    viewer?.addFont(new Uint8Array(await response.arrayBuffer()));
  },
  report(what, text) {
    if (what === "failed") fail(text);
    if (what === "saved" || what === "unsaved") hasUnsavedEdits = what === "unsaved";
    if (what === "failed" || what === "lost" || what === "drew") setViewerStopped(what !== "drew");
    if (what === "drew" && !hasDrawn) {
      hasDrawn = true;
      webglContext = canvas.getContext("webgl2");
    }
    if (what === "opened") say(opening);
    // The viewer shows the problems too, but a screen reader cannot read a canvas's pixels.
    if (what === "opened" || what === "refused") canvas.textContent = what === "refused" ? text : "";
    dispatchEvent(new CustomEvent(`kagee-${what}`, { detail: text }));
  },
};

/** @type {Viewer | undefined} */
let viewer;

/**
 * @param {Files} files
 * @param {string} input
 */
async function open(files, input) {
  element("failure").hidden = true;
  opening = input;
  say(`Opening ${input}…`);
  for (const link of element("demos").children)
    link.ariaCurrent = String(input === `demo:${link.textContent}`);
  // Reading a scene holds the page still, so what it says is painted first.
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  try {
    if (viewer) return viewer.open(files, input);
    const time = query.get("time");
    viewer = new Viewer(
      canvas,
      host,
      files,
      input,
      query.get("backend"),
      Number(query.get("msaa") ?? 4),
      query.get("panels") !== "off",
      time === null ? undefined : Number(time),
    );
  } finally {
    files.free();
  }
}

const openDemo = () => open(new Files(), `demo:${location.hash.slice(1) || demos()[0]}`);

/** @param {Parameters<typeof read>[0]} picked */
async function openPicked(picked) {
  await ready();
  const files = await read(picked);
  const input = files.main();
  if (input === undefined) return files.free();
  // So that the link to the last demo leads back to it.
  history.replaceState(null, "", location.pathname + location.search);
  await open(files, input);
}

addEventListener("error", (event) => {
  fail(event.error ?? event.message);
  // A Rust panic ends in a trap, after which the viewer's event loop cannot run.
  if (event.error instanceof WebAssembly.RuntimeError) setViewerStopped(true);
});
addEventListener("beforeunload", (event) => {
  if (hasUnsavedEdits) event.preventDefault();
});
addEventListener(
  "keydown",
  (event) => {
    if (element("stopped").hidden || event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    saveStoppedViewer();
  },
  { capture: true },
);
element("save").addEventListener("click", saveStoppedViewer);
addEventListener("unhandledrejection", (event) => fail(event.reason));
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  if (event.dataTransfer) openPicked(dropped(event.dataTransfer)).catch(fail);
});
element("open").addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  openPicked([...(picker.files ?? [])].map((file) => ({ file }))).catch(fail);
  // So that the same files can be picked again, once they have been edited.
  picker.value = "";
});
canvas.addEventListener("webglcontextlost", (event) => {
  // Without this, the browser never restores the context.
  event.preventDefault();
  viewer?.notifyContextChanged();
});
canvas.addEventListener("webglcontextrestored", () => viewer?.notifyContextChanged());

await ready();
for (const name of demos()) {
  element("demos").append(
    Object.assign(document.createElement("a"), { href: `#${name}`, textContent: name }),
  );
}
addEventListener("hashchange", () => openDemo().catch(fail));
await openDemo().catch(fail);
