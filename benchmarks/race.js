// Builds the contestants, lets them take turns on each scene, and prints the table. See docs/benchmark.md.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { readOptions } from "./options.js";
import { PEERS, run } from "./peers.js";
import { writeScene } from "./scenes/write.js";
import { summary, table } from "./table.js";

/** Long, so that a short run covers enough of the camera's way to outdate what a contestant has cached. */
const STEP_SECONDS = 1 / 30;
const TRIAL = { warmUp: 3, frames: 5 };

const repository = path.join(import.meta.dirname, "..");
const options = readOptions(repository);
const art = path.join(options.out, "art");

/** @param {{ warmUp: number, frames: number }} counts */
const times = ({ warmUp, frames }) =>
  Array.from({ length: warmUp + frames }, (_, frame) => frame * STEP_SECONDS);

/**
 * @param {string} program
 * @param {string[]} args
 */
function command(program, ...args) {
  execFileSync(program, args, { cwd: repository, stdio: ["ignore", process.stderr, process.stderr] });
}

function build() {
  const { programs, site, peers } = options;
  if (!programs) {
    const wanted = ["export-art", ...peers.flatMap(({ peer }) => PEERS[peer].program ?? [])];
    // With the whole workspace selected, dependencies have the same features whichever programs are wanted.
    const workspace = ["--manifest-path", "benchmarks/Cargo.toml", "--workspace"];
    command("cargo", "build", "--release", ...workspace, ...wanted.map((name) => `--bin=${name}`));
  }
  if (!site && peers.some(({ peer }) => peer === "web")) command("scripts/web.sh");
  return {
    programs:
      programs ?? path.resolve(repository, process.env.CARGO_TARGET_DIR ?? "benchmarks/target", "release"),
    site: site ?? path.join(repository, "target/web/site"),
  };
}

/**
 * Whichever of Bevy's settings is fastest in a few frames of this scene.
 * @param {import("./table.js").Entry} entry
 */
async function bestSwitches({ scene, peer, job }) {
  let best = { switches: job.switches, frame: Infinity };
  const baseSwitches = scene === "sprites" ? [[], ["srgb"]] : [[], ["direct"], ["gpucull"]];
  const extraSwitch = scene === "sprites" ? "mesh2d" : "compress";
  let adapter = "";
  for (const switches of baseSwitches.flatMap((base) => [base, [...base, extraSwitch]])) {
    // On llvmpipe, Bevy's mesh sprites take minutes and about 10 GB of memory for this scene.
    if (switches.includes("mesh2d") && adapter.includes("llvmpipe")) continue;
    const report = await run(peer, { ...job, switches, seconds: times(TRIAL) }, builds);
    adapter = report.adapter;
    const { frame } = summary(report, TRIAL.frames);
    console.error(`${scene}: trying ${[peer, ...switches].join(":")}, ${frame.toFixed(1)} ms`);
    if (frame < best.frame) best = { switches, frame };
  }
  return best.switches;
}

const builds = build();
command(path.join(builds.programs, "export-art"), art);
/** @type {import("./table.js").Entry[]} */
const entries = [];
for (const scene of options.scenes) {
  const folder = path.join(options.out, "scenes", scene);
  await writeScene(scene, art, folder);
  for (const { name, peer, switches } of options.rounds ? options.peers : []) {
    if (scene.endsWith("-x10") && peer !== "kagee") continue;
    const picture = path.join(options.out, `${scene}.${name.replace(":", "-")}.png`);
    const job = { folder, size: options.size, seconds: times(options), picture, switches: switches ?? [] };
    const entry = { scene, peer, job, rounds: [] };
    if (peer === "bevy" && !switches) job.switches = await bestSwitches(entry);
    entries.push(entry);
  }
}
// Rounds are outermost, so that a slow spell of the machine is not all one scene's or one contestant's.
for (let round = 1; round <= options.rounds; round++) {
  for (const { scene, peer, job, rounds } of entries) {
    const result = summary(await run(peer, job, builds), options.frames);
    console.error(`${scene}: round ${round}, ${peer}, ${result.frame.toFixed(1)} ms`);
    rounds.push(result);
  }
}
if (entries.length) {
  const text = table(entries);
  writeFileSync(path.join(options.out, "table.md"), `${text}\n`);
  console.log(text);
}
console.error(`The scenes and pictures are in ${options.out}`);
