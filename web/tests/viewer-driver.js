// Drives the viewer's page with real input events.

/* global addEventListener, document, requestAnimationFrame */

import { readFileSync } from "node:fs";
import path from "node:path";
import { openSite, work } from "./rig.js";

/** The time at which the viewer is paused. Opening a file resets it to 0. */
export const TIME = 0;
export const getWorkPath = (/** @type {string} */ name) => path.join(work, name);

export async function openViewer() {
  const site = await openSite();
  const { page, origin } = site;
  const session = await page.context().newCDPSession(page);

  // Records the name of the open file once a frame of it is drawn, and counts frames.
  await page.addInitScript(() => {
    let openedName = "";
    let frameCount = 0;
    addEventListener("kagee-opened", (event) => (openedName = /** @type {CustomEvent} */ (event).detail));
    addEventListener("kagee-drew", () =>
      Object.assign(document.body.dataset, { shown: openedName, frames: ++frameCount }),
    );
  });

  /** @param {string} name */
  const waitUntilShown = (name) => page.waitForFunction((name) => document.body.dataset.shown === name, name);

  /** Waits until the paused viewer has drawn nothing for ten animation frames. */
  const waitUntilIdle = () =>
    page.evaluate(async () => {
      let lastFrameCount;
      for (let idleCount = 0; idleCount < 10; idleCount += 1) {
        await new Promise(requestAnimationFrame);
        if (lastFrameCount !== document.body.dataset.frames) idleCount = 0;
        lastFrameCount = document.body.dataset.frames;
      }
    });

  /**
   * @param {string} query
   * @param {object} [options]
   * @param {{ width: number, height: number }} [options.size]
   * @param {string[]} [options.files] Files to drop, the scene first. Without them, a demo is opened.
   */
  async function visit(query, { size = { width: 640, height: 240 }, files } = {}) {
    await page.setViewportSize(size);
    await page.goto("about:blank");
    await page.goto(`${origin}/site/index.html?time=${TIME}&${query}#${files ? "none" : "shadows"}`);
    if (!files) return waitUntilShown("shadows.toml");
    // The page reports that there is no such demo, which is quicker than building one.
    await page.locator("#failure").waitFor();
    await drop(...files);
    return waitUntilShown(path.basename(files[0]).replace(".zip", ".toml"));
  }

  /**
   * Drops files and directories of the work directory, as a desktop does.
   * @param {string[]} names
   */
  async function drop(...names) {
    const data = { items: [], files: names.map(getWorkPath), dragOperationsMask: 1 };
    for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
      await session.send("Input.dispatchDragEvent", { type, x: 100, y: 150, data });
    }
  }

  /** @param {string | (() => Promise<unknown>)} trigger Keys to press, or an action, that starts a download. */
  async function download(trigger) {
    const start = typeof trigger === "string" ? () => page.locator("canvas").press(trigger) : trigger;
    const [file] = await Promise.all([page.waitForEvent("download"), start()]);
    return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
  }

  return { ...site, session, visit, drop, download, waitUntilShown, waitUntilIdle };
}
