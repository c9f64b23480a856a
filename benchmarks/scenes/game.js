// The game: the demos' village, textured, with fifty skinned and outlined people walking in its square, a
// reflecting harbour, and a camera that pans. Everything but the ground and the water casts a shadow.

import { readFileSync } from "node:fs";
import path from "node:path";
import { PNG } from "pngjs";
import { parse } from "smol-toml";
import { character, scenery } from "./models.js";
import { dice, moved, stroll } from "./plan.js";

const PEOPLE = 50;
const CAST = ["heroine.glb", "fisherman.glb", "merchant.glb", "boy.glb"];
const TEXELS = 512;

/**
 * The keys of the village's objects that matter here.
 * @typedef {object} Placed
 * @property {string} model
 * @property {"ground" | "actor"} [role]
 * @property {import("./plan.js").Point} [position]
 * @property {number[]} [rotation]
 * @property {number} [scale]
 * @property {string} [casts]
 * @property {boolean} [reflected]
 * @property {object} [mirror]
 * @property {{ count: number, area: number[] }} [scatter]
 */

/**
 * A tiling picture of pale brush strokes.
 * @param {ReturnType<typeof dice>} roll
 * @param {number} darkest
 */
function strokes(roll, darkest) {
  const picture = new PNG({ width: TEXELS, height: TEXELS });
  picture.data.fill(255);
  for (let stroke = 0; stroke < 3000; stroke++) {
    const [left, top, width, height, grey] = [
      [0, TEXELS],
      [0, TEXELS],
      [12, 48],
      [3, 9],
      [darkest, 255],
    ].map(([low, high]) => Math.floor(roll(low, high)));
    for (let texel = 0; texel < width * height; texel++) {
      const [x, y] = [left + (texel % width), top + Math.floor(texel / width)];
      const at = 4 * ((y % TEXELS) * TEXELS + (x % TEXELS));
      picture.data.fill(grey, at, at + 3);
    }
  }
  return PNG.sync.write(picture);
}

/**
 * @param {ReturnType<typeof dice>} roll
 * @param {Placed} placed
 * @returns {import("./plan.js").Copy[]}
 */
function copiesOf(roll, { position = [0, 0, 0], rotation, scale, scatter }) {
  if (!scatter) return [{ position, turn: rotation?.[1], scale }];
  const [x, z] = scatter.area.map((side) => side / 2);
  return Array.from({ length: scatter.count }, () => ({
    position: moved(position, [roll(-x, x), 0, roll(-z, z)]),
    turn: roll(0, 360),
  }));
}

/**
 * @param {string} art The folder that the demos' files were written to.
 * @returns {Promise<import("./plan.js").Scene>}
 */
export async function game(art) {
  const roll = dice(2);
  /** @type {Record<string, Uint8Array>} */
  const files = { "snow.png": strokes(roll, 238), "paint.png": strokes(roll, 215) };
  const village = parse(readFileSync(path.join(art, "village.toml"), "utf8"));
  /** @type {Map<string, import("./plan.js").Group>} */
  const groups = new Map();
  for (const placed of /** @type {Placed[]} */ (village.object)) {
    const { model, role, mirror } = placed;
    if (role === "actor") continue;
    files[model] ??= await scenery(path.join(art, model));
    const [casts, reflected] = [!role && placed.casts !== "none", !role && placed.reflected !== false];
    const key = [model, casts, reflected].join();
    const group = groups.get(key) ?? {
      model,
      role: role ?? "prop",
      color: "#ffffff",
      ...(mirror ? { mirror: 0.5 } : { texture: role ? "snow.png" : "paint.png" }),
      casts,
      receives: !mirror,
      reflected,
      copies: [],
    };
    group.copies.push(...copiesOf(roll, placed));
    groups.set(key, group);
  }
  const people = Array.from({ length: PEOPLE }, () => stroll(roll, [roll(-9, 6), 0, roll(-3.5, 0)], 0.9));
  for (const [index, model] of CAST.entries()) {
    files[model] = await character(path.join(art, model));
    groups.set(model, {
      model,
      role: "actor",
      color: "#ffffff",
      outline: { width: 0.015, color: "#33263f" },
      casts: true,
      receives: true,
      reflected: true,
      copies: people.filter((_, person) => person % CAST.length === index),
    });
  }
  return {
    span: [64, 0, 64],
    files,
    plan: {
      kind: "landscape",
      background: "#0f4064",
      camera: {
        position: [-3, 19, 25],
        walk: { by: [6, 0, 0], speed: 4, start: 0 },
        look: [0, -19, -25],
        fov: 28,
        near: 15,
        far: 55,
      },
      sun: { direction: [0.68, -0.52, -0.48], shade: "#88a2da", texels: 1024, reach: 26 },
      groups: [...groups.values()],
    },
  };
}
