// What is compared.

import { readdirSync } from "node:fs";
import path from "node:path";

/** @typedef {import("./kagee.js").Shot} Shot */

const CONFORMANCE = "vrm/conformance_arkavo";
const SPRINGS = "vrm/three-vrm/springbone";
/** Each humanoid, with the height of its middle and of its eyes. */
const HUMANOIDS = [
  { name: "Farmgurl", model: "vrm/humanoid/Farmgurl.vrm", middle: 0.55, eyes: 0.95 },
  { name: "Godette", model: "vrm/humanoid/Godette.vrm", middle: 0.8, eyes: 1.15, unlit: "Backpack" },
];
/**
 * This clip turns an upper chest, which neither humanoid has. kagee hands that turn on to the neck and
 * the shoulders, as VRM recommends, and three-vrm drops it; so only the nodes below it are compared.
 */
const BELOW_CHEST = new Map([["vrma/idle_loop.vrma", "hips|pelvis|spine|tummy|leg|thigh|shin|foot|toes"]]);
const CLIPS = ["vrma/idle_loop.vrma", "vrma/test.vrma", "vrma/canonical_walk.vrma"];
const LIGHT = {
  sun: { direction: [0.6, -0.5, -0.6], color: "#fff0e0" },
  ambient: "#303848",
  background: "#406080",
};

/**
 * @param {string} name
 * @param {string} model
 * @param {number} height Of the point looked at.
 * @param {number[]} from The camera, from that point.
 * @returns {Shot}
 */
function shot(name, model, height, [x, y, z]) {
  const camera = { position: [x, height + y, z], look_at: [0, height, 0], fov: 30 };
  // Without MSAA, as the two average an edge's samples in different colour spaces.
  return { name, model, size: [512, 512], msaa: 1, camera, ...LIGHT };
}

/**
 * @param {string} data
 * @param {string} folder
 * @param {RegExp} pattern
 */
function files(data, folder, pattern) {
  const names = readdirSync(path.join(data, folder)).filter((name) => pattern.test(name));
  return names.map((name) => ({ name: path.parse(name).name, model: `${folder}/${name}` }));
}

/**
 * @param {string} data
 * @returns {Shot[]}
 */
export function pictures(data) {
  const sample = (/** @type {string} */ name) => `vrm/spec/${name}/${name}.vrm`;
  const binary = (/** @type {string} */ name) =>
    shot(name, sample(`VRMC_vrm_expressions_isBinary_${name}`), 1, [0, 0, 4]);
  return [
    ...files(data, CONFORMANCE, /\.vrm$/).map(({ name, model }) => shot(name, model, 1.3, [0.5, 0.1, 1.6])),
    ...HUMANOIDS.flatMap(({ name, model, middle, eyes, unlit }) => [
      { ...shot(name, model, middle, [1.25 * middle, 0.3, 4.2 * middle]), unlit },
      { ...shot(`${name}-face`, model, eyes, [0.3, 0, eyes]), unlit, expressions: { happy: 0.6, aa: 0.5 } },
    ]),
    { ...shot("uv-animation", sample("VRMC_materials_mtoon_UV_Animation_Test"), 1, [0, 0, 5]), time: 0.7 },
    { ...shot("every-texture", "vrm/three-vrm/materials-mtoon/cube.gltf", 0, [2, 1.5, 3]), time: 0.7 },
    { ...binary("Overrides"), unlit: "*", expressions: { happy: 0.75, blink: 0.5 } },
    { ...binary("Overridden"), unlit: "*", expressions: { happy: 0.25, blink: 1 } },
  ];
}

/**
 * @param {string} data
 * @returns {{ name: string, model: string, clip?: string, seconds?: number, nodes?: string }[]}
 */
export function poses(data) {
  const played = HUMANOIDS.flatMap(({ name, model }) =>
    CLIPS.map((clip) => ({
      name: `${name}, ${path.basename(clip)}`,
      model,
      clip,
      seconds: 0.7,
      nodes: BELOW_CHEST.get(clip),
    })),
  );
  return [...files(data, CONFORMANCE, /spring/), ...files(data, SPRINGS, /\.gltf$/), ...HUMANOIDS, ...played];
}

/**
 * Crowds in a square, all in view, each copy at its own point of the clip.
 * @returns {Shot[]}
 */
export function crowds() {
  return [1, 20, 200].map((count) => {
    const side = Math.ceil(Math.sqrt(count));
    const copies = Array.from({ length: count }, (_, index) => ({
      position: [(index % side) - (side - 1) / 2, 0, Math.floor(index / side) - (side - 1) / 2],
      start: (index * 0.37) % 5,
    }));
    const base = shot(`crowd-${count}`, HUMANOIDS[1].model, 0.8, [0, 0.9 * side - 0.7, 1.9 + 1.6 * side]);
    return { ...base, size: [1280, 720], msaa: 4, clip: CLIPS[0], copies };
  });
}
