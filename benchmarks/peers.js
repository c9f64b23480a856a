// Runs one contestant once, in a process or a browser of its own.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { caller, openChromium } from "../scripts/chromium.js";

/**
 * @typedef {object} Job
 * @property {string} folder The scene's.
 * @property {number[]} size
 * @property {number[]} seconds The scene's time in each frame.
 * @property {string} picture Where the last frame is saved.
 * @property {string[]} switches
 */

/**
 * @typedef {object} Report
 * @property {string} adapter
 * @property {number} setup_ms Until the first frame begins.
 * @property {number[]} cpu_ms
 * @property {number[]} frame_ms
 * @property {string[]} statuses Linux's status file of each of its processes.
 */

/** @typedef {{ programs: string, site: string }} Builds The folders of the native programs and the web build. */

/** @type {Record<string, { program?: string, module?: string }>} */
export const PEERS = {
  kagee: { program: "race-kagee" },
  bevy_kagee: { program: "race-bevy-kagee" },
  web: { module: "./kagee.js" },
  three: { module: "./three.js" },
  bevy: { program: "race-bevy" },
};

/**
 * @param {string} peer
 * @param {Job} job
 * @param {Builds} builds
 * @returns {Promise<Report>}
 */
export async function run(peer, job, { programs, site }) {
  const { program, module = "" } = PEERS[peer];
  if (program) {
    const argument = JSON.stringify(job);
    const output = execFileSync(path.join(programs, program), [argument], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    return JSON.parse(output.toString());
  }
  const page = path.join(import.meta.dirname, "page");
  const chromium = await openChromium({ folders: { "/page/": page, "/scene/": job.folder, "/site/": site } });
  try {
    /** @type {import("../scripts/chromium.js").Caller<typeof import("./page/contest.js")>} */
    const call = caller(chromium.page, "/page/contest.js");
    const { png, ...times } = await call("run", module, { ...job, folder: "/scene/" });
    writeFileSync(job.picture, png, "base64");
    const drawing = (await chromium.processes()).filter(({ type }) => /^(renderer|gpu)$/i.test(type));
    const files = drawing.map(({ id }) => `/proc/${id}/status`).filter(existsSync);
    return { ...times, statuses: files.map((file) => readFileSync(file, "utf8")) };
  } finally {
    await chromium.close();
  }
}
