// Opens the built site in Chromium, notes whatever it should not do, and compares its pictures with native ones.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, afterEach } from "node:test";
import { PNG } from "pngjs";
import { openChromium } from "../../scripts/chromium.js";

export const ROOT = path.join(import.meta.dirname, "../..");
export const BACKENDS = /** @type {const} */ (["webgl2", "webgpu"]);

/** Chromium's own software driver, which runs both back ends on any machine. */
const SWIFTSHADER = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
];

/** A folder for this run, which the browser can fetch from under /work/. */
export const work = mkdtempSync(path.join(tmpdir(), "kagee-web-"));
process.on("exit", () => rmSync(work, { recursive: true }));

/**
 * Runs the native command in that folder.
 * @param {string[]} args
 */
export const kagee = (...args) =>
  execFileSync(process.env.KAGEE ?? "kagee", args, { cwd: work, encoding: "utf8" });

/** @type {Map<string, PNG>} */
const natives = new Map();

/**
 * What `kagee render` draws.
 * @param {string} input
 * @param {{ width: number, height: number, time: number, msaa?: number }} frame
 */
export function native(input, { width, height, time, msaa = 4 }) {
  const args = [input, `--size=${width}x${height}`, `--time=${time}`, `--msaa=${msaa}`];
  let picture = natives.get(String(args));
  if (!picture) {
    kagee("render", ...args, "-o", "native.png");
    picture = PNG.sync.read(readFileSync(path.join(work, "native.png")));
    natives.set(String(args), picture);
  }
  return picture;
}

/**
 * For each square of `side` pixels, the largest difference between the pictures' means of a channel.
 * @param {PNG} one
 * @param {PNG} other
 * @param {number} side
 */
function gaps(one, other, side) {
  const [across, down] = [one.width, one.height].map((length) => Math.ceil(length / side));
  const squares = Array.from({ length: across * down }, () => [0, 0, 0, 0]);
  one.data.forEach((value, at) => {
    const [x, y] = [(at >> 2) % one.width, (at >> 2) / one.width].map((place) => Math.floor(place / side));
    squares[y * across + x][at % 4] += (value - other.data[at]) / side ** 2;
  });
  return squares.map((channels) => Math.max(...channels.map(Math.abs)));
}

/**
 * Drivers sample and filter in their own ways, so the pixels along edges may differ, but no area may.
 * Set KAGEE_PICTURES to a folder to keep both pictures.
 * @param {import("node:test").TestContext} test
 * @param {Buffer} png
 * @param {PNG} expected
 */
export function assertAlike(test, png, expected) {
  const found = PNG.sync.read(png);
  const kept = process.env.KAGEE_PICTURES;
  if (kept) {
    mkdirSync(kept, { recursive: true });
    const stem = path.join(kept, test.name.replace(/\W+/g, "-"));
    writeFileSync(`${stem}.png`, png);
    writeFileSync(`${stem}.native.png`, PNG.sync.write(expected));
  }
  assert.deepEqual([found.width, found.height], [expected.width, expected.height]);
  const [pixels, areas] = [1, 8].map((side) => gaps(found, expected, side));
  const share = pixels.filter((gap) => gap > 32).length / pixels.length;
  const [mean, worst] = [areas.reduce((sum, gap) => sum + gap) / areas.length, Math.max(...areas)];
  const summary =
    `${(share * 100).toFixed(2)}% of pixels differ by over 32/255; ` +
    `areas differ by ${mean.toFixed(2)}/255 on average, and ${worst.toFixed(1)}/255 at most`;
  test.diagnostic(summary);
  assert.ok(share < 0.03 && mean < 2 && worst < 24, summary);
}

/** Opens the browser for a file's tests. Each then fails on a console error, or a request outside the folders. */
export async function openSite() {
  const folders = {
    "/site/": path.join(ROOT, "target/web/site"),
    "/tests/": path.join(ROOT, "web/tests"),
    "/work/": work,
  };
  const browser = await openChromium({ folders, graphics: SWIFTSHADER });
  const { page, origin } = browser;
  page.setDefaultTimeout(300_000);
  /** @type {string[]} */
  const faults = [];
  /** @type {string[]} */
  const requests = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    // Both back ends report a refused call as a warning. A 404 is how a scene is found to have no bake.
    const expected =
      /GPU stall due to ReadPixels|CONTEXT_LOST_WEBGL: loseContext/.test(message.text()) ||
      /\/work\/|favicon/.test(message.location().url);
    if (["error", "warning"].includes(message.type()) && !expected) faults.push(message.text());
  });
  page.on("request", (request) => {
    requests.push(request.url().replace(origin, ""));
    if (request.method() !== "GET" || !request.url().startsWith(`${origin}/`)) faults.push(request.url());
  });
  afterEach(() => assert.deepEqual(faults.splice(0), []));
  after(browser.close);
  return { ...browser, requests };
}
