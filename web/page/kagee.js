// Plays kagee's scene files on a canvas. docs/web.md describes it.

import start, { Files, Loaded, Screen } from "./kagee_web.js";

/** @type {Promise<unknown> | undefined} */
let started;

/** Fetches and starts the WebAssembly, once. */
export const ready = () => (started ??= start());

/**
 * Reads a scene from a server. What a file names is known only once it has been read, so the scene is read
 * again until nothing that it lacks can be fetched.
 * @param {Files} files
 * @param {URL} url
 */
async function fetchScene(files, url) {
  /** @param {string} path */
  async function add(path) {
    // Each name is escaped, so a file can ask for nothing on another server.
    const names = path.replaceAll("\\", "/").split("/").filter(Boolean).map(encodeURIComponent);
    const response = await fetch(new URL(`${path.startsWith("/") ? "" : "."}/${names.join("/")}`, url));
    // Some servers answer for every missing file with their front page.
    const found = response.ok && !response.headers.get("content-type")?.startsWith("text/html");
    if (found) files.add(path, new Uint8Array(await response.arrayBuffer()));
    return found;
  }

  const input = decodeURIComponent(url.pathname.slice(url.pathname.lastIndexOf("/") + 1));
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot fetch ${url}: ${response.status} ${response.statusText}`);
  files.add(input, new Uint8Array(await response.arrayBuffer()));
  const tried = new Set();
  for (;;) {
    let scene, problems;
    try {
      scene = new Loaded(files, input);
    } catch (error) {
      problems = error;
    }
    const wanted = files.missing().filter((path) => !tried.has(path) && tried.add(path));
    if ((await Promise.all(wanted.map(add))).includes(true)) scene?.free();
    else if (scene) return scene;
    else throw problems;
  }
}

/** A scene on a canvas. It draws only when it is asked to. */
export class Player {
  #canvas;
  #screen;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {object} [options]
   * @param {"webgpu" | "webgl2"} [options.backend] With none, WebGPU where it works, and otherwise WebGL2.
   * @param {1 | 4} [options.msaa] Samples in each pixel.
   */
  static async create(canvas, { backend, msaa = 4 } = {}) {
    await ready();
    return new Player(canvas, await Screen.open(canvas, backend, msaa));
  }

  /**
   * @private
   * @param {HTMLCanvasElement} canvas
   * @param {Screen} screen
   */
  constructor(canvas, screen) {
    this.#canvas = canvas;
    this.#screen = screen;
  }

  get backend() {
    return this.#screen.isWebGpu() ? "webgpu" : "webgl2";
  }

  /**
   * Opens a scene, a model, a map or a sprite. If that fails, the last one stays.
   * @param {string | URL} input A URL, `demo:NAME`, or one of the paths in `bytes`.
   * @param {Record<string, Uint8Array | ArrayBuffer>} [bytes] Files by path. With these, nothing is fetched.
   * @returns {Promise<string[]>} Notices, which do not stop it from being drawn.
   */
  async open(input, bytes) {
    const files = new Files();
    let scene;
    try {
      for (const [path, file] of Object.entries(bytes ?? {})) files.add(path, new Uint8Array(file));
      scene =
        bytes || String(input).startsWith("demo:")
          ? new Loaded(files, String(input))
          : await fetchScene(files, new URL(input, document.baseURI));
      this.#screen.show(scene);
      return scene.notices();
    } finally {
      scene?.free();
      files.free();
    }
  }

  /**
   * Draws the frame at `seconds`, at the canvas's `width` and `height`, and does not wait for the GPU.
   * @param {number} seconds
   */
  draw(seconds) {
    const [drawCalls, passes, triangles] = this.#screen.draw(seconds);
    return { drawCalls, passes, triangles };
  }

  /** Waits until the GPU has finished the last frame. */
  async finish() {
    if (this.backend === "webgpu") {
      await this.#canvas.getContext("webgpu")?.getConfiguration()?.device.queue.onSubmittedWorkDone();
    } else {
      // Browsers return from `gl.finish` at once, but a pixel cannot be read before it is drawn.
      const gl = this.#canvas.getContext("webgl2");
      gl?.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
      gl?.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    }
  }

  /** Frees the scene and the graphics device. */
  close() {
    this.#screen.free();
  }
}
