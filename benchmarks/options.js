// The benchmark's command line.

import path from "node:path";
import { parseArgs } from "node:util";
import { PEERS } from "./peers.js";
import { SCENE_NAME } from "./scenes/write.js";

const DEFAULTS = {
  scenes: "field-500,field-5000,field-5000-x10,game,game-x10,sprites",
  peers: Object.keys(PEERS).join(),
  size: "1280x720",
  frames: "20",
  "warm-up": "4",
  rounds: "3",
};
const SWITCHES = ["plain", "direct", "gpucull", "compress", "srgb", "mesh2d"];
const USAGE = `usage: benchmarks/run.sh [OPTION...]
  --scenes LIST     field-TREES, game or sprites; add -x10 for a map ten times larger (${DEFAULTS.scenes})
  --peers LIST      (${DEFAULTS.peers}); bevy:A+B fixes Bevy's switches, of ${SWITCHES.join(", ")}
  --size WxH        (${DEFAULTS.size})
  --frames N        frames that are timed in each round (${DEFAULTS.frames})
  --warm-up N       frames before those (${DEFAULTS["warm-up"]})
  --rounds N        0 only writes the scenes (${DEFAULTS.rounds})
  --out DIR         for the scenes, pictures and table (target/race)
  --programs DIR    the native contestants, already built
  --site DIR        the web build, already built`;

/**
 * @param {string} problem
 * @returns {never}
 */
function refuse(problem) {
  console.error(`${problem}\n${USAGE}`);
  process.exit(2);
}

/** @returns {Record<string, string>} */
function given() {
  const names = [...Object.keys(DEFAULTS), "out", "programs", "site"];
  const options = Object.fromEntries(names.map((name) => [name, { type: /** @type {const} */ ("string") }]));
  try {
    return { ...DEFAULTS, ...parseArgs({ options }).values };
  } catch (error) {
    refuse(/** @type {Error} */ (error).message);
  }
}

/** @param {string} name */
function contestant(name) {
  const [peer, list] = name.split(":");
  const switches = list?.split("+");
  const fits = !switches || (peer === "bevy" && switches.every((word) => SWITCHES.includes(word)));
  if (!Object.hasOwn(PEERS, peer) || !fits) refuse(`There is no peer called "${name}".`);
  return { name, peer, switches };
}

/** @param {string} repository */
export function readOptions(repository) {
  if (process.argv.includes("--help")) {
    console.log(USAGE);
    process.exit(0);
  }
  const values = given();
  /** @type {(name: string, least: number) => number} */
  const count = (name, least) =>
    /^\d{1,3}$/.test(values[name]) && Number(values[name]) >= least
      ? Number(values[name])
      : refuse(`--${name} must be from ${least} to 999.`);
  const folder = (/** @type {string} */ name) => (name in values ? path.resolve(values[name]) : undefined);
  const scenes = values.scenes.split(",");
  for (const scene of scenes) if (!SCENE_NAME.test(scene)) refuse(`There is no scene called "${scene}".`);
  if (!/^[1-9]\d{0,3}x[1-9]\d{0,3}$/.test(values.size)) refuse("--size must be like 1280x720.");
  return {
    scenes,
    peers: values.peers.split(",").map(contestant),
    size: values.size.split("x").map(Number),
    frames: count("frames", 1),
    warmUp: count("warm-up", 0),
    rounds: count("rounds", 0),
    out: folder("out") ?? path.join(repository, "target/race"),
    programs: folder("programs"),
    site: folder("site"),
  };
}
