// Compares kagee with three-vrm: pictures, poses and speed. See docs/performance.md.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { PNG } from "pngjs";
import { caller, openChromium } from "../chromium.js";
import { crowds, pictures, poses } from "./cases.js";
import { Kagee } from "./kagee.js";

const USAGE =
  "usage: node compare.js [pictures] [poses] [speed] [--data DIR] [--build DIR] [--out DIR] [--only TEXT]";
/** Levels out of 255, and centimetres. */
const MOST_ERROR = 3;
const MOST_DISTANCE = 1;
/** Points this far along a node's axes are compared too, so that the turn of a last joint counts. */
const REACH = 0.07;

const repository = path.join(import.meta.dirname, "../..");
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    data: { type: "string" },
    build: { type: "string" },
    out: { type: "string" },
    only: { type: "string" },
  },
});
const folders = {
  data: path.resolve(options.data ?? path.join(repository, "../shared/data")),
  build: path.resolve(options.build ?? path.join(repository, "target/release")),
  out: path.resolve(options.out ?? path.join(repository, "target/three-vrm")),
};
const kagee = new Kagee(folders);
const chosen = (/** @type {{ name: string }} */ { name }) => name.includes(options.only ?? "");

async function openBrowser() {
  const served = { "/data/": folders.data, "/three-vrm/": import.meta.dirname };
  const chromium = await openChromium({ folders: served });
  /** @type {import("../chromium.js").Caller<typeof import("./page.js")>} */
  const call = caller(chromium.page, "/three-vrm/page.js");
  /** The processor time that all of the browser's processes have used. */
  const processorMs = async () =>
    (await chromium.processes()).reduce((sum, { cpuTime }) => sum + cpuTime * 1000, 0);
  return { ...chromium, call, processorMs };
}

/** @typedef {Awaited<ReturnType<typeof openBrowser>>} Browser */

/**
 * The mean difference in a channel, over the pixels where either picture shows more than its background.
 * @param {Buffer[]} files
 */
function meanError(files) {
  const [ours, theirs] = files.map((file) => PNG.sync.read(file).data);
  let [sum, count] = [0, 0];
  for (let at = 0; at < ours.length; at += 4) {
    if ([ours, theirs].every((data) => data.readUInt32LE(at) === data.readUInt32LE(0))) continue;
    for (const channel of [at, at + 1, at + 2]) sum += Math.abs(ours[channel] - theirs[channel]);
    count += 3;
  }
  return sum / count;
}

/**
 * @param {string} name
 * @param {number} value
 * @param {number} most
 */
function report(name, value, most) {
  const passed = value < most;
  console.log(`  ${name.padEnd(44)}${value.toFixed(3).padStart(8)}${passed ? "" : "  too far"}`);
  if (!passed) process.exitCode = 1;
}

/**
 * @param {string} name
 * @param {string} base64
 */
function keep(name, base64) {
  const png = Buffer.from(base64, "base64");
  writeFileSync(path.join(folders.out, `${name}.three.png`), png);
  return png;
}

/** @param {Browser} browser */
async function comparePictures(browser) {
  console.log("Mean error over the model's pixels, out of 255");
  for (const shot of pictures(folders.data).filter(chosen)) {
    const theirs = keep(shot.name, await browser.call("picture", shot));
    report(shot.name, meanError([readFileSync(kagee.picture(shot)), theirs]), MOST_ERROR);
  }
}

/** @param {Browser} browser */
async function comparePoses(browser) {
  console.log("Furthest that any node is from three-vrm's, in centimetres");
  for (const pose of poses(folders.data).filter(chosen)) {
    const ours = kagee.joints(pose).nodes;
    const all = Object.entries(await browser.call("joints", pose));
    const distances = all
      .filter(([name]) => name.match(pose.nodes ?? ""))
      .flatMap(([name, theirs]) => {
        const apart = theirs.map((value, index) => value - ours[name][index]);
        return [0, 4, 8].map((axis) =>
          Math.hypot(...[0, 1, 2].map((row) => apart[12 + row] + apart[axis + row] * REACH)),
        );
      });
    report(pose.name, Math.max(...distances) * 100, MOST_DISTANCE);
  }
}

/** @param {Browser} browser */
async function compareSpeed(browser) {
  console.log("Milliseconds: kagee / three-vrm");
  for (const shot of crowds().filter(chosen)) {
    const frames = Math.max(5, Math.round(60 / Math.sqrt(shot.copies?.length ?? 1)));
    kagee.picture(shot);
    const ours = kagee.bench(shot, frames);
    const [loaded, before] = [await browser.call("gather", shot), await browser.processorMs()];
    const frame_ms = await browser.call("time", frames);
    const theirs = { ...loaded, frame_ms, work_ms: ((await browser.processorMs()) - before) / frames };
    keep(shot.name, await browser.call("disperse"));
    await browser.reload();
    const cells = /** @type {const} */ (["frame_ms", "work_ms", "load_ms", "first_frame_ms"]).map(
      (key) =>
        `${key} ${ours[key].toFixed(1)} / ${theirs[key].toFixed(1)} (${(theirs[key] / ours[key]).toFixed(1)}×)`,
    );
    console.log(`  ${shot.name.padEnd(11)}${cells.join("   ")}\n    on ${ours.adapter} / ${theirs.adapter}`);
  }
}

/** @type {Record<string, (browser: Browser) => Promise<void>>} */
const parts = { pictures: comparePictures, poses: comparePoses, speed: compareSpeed };
if (!positionals.every((name) => Object.hasOwn(parts, name))) {
  console.error(USAGE);
  process.exit(2);
}
mkdirSync(folders.out, { recursive: true });
const browser = await openBrowser();
try {
  for (const name of positionals.length ? positionals : Object.keys(parts)) await parts[name](browser);
} finally {
  await browser.close();
}
