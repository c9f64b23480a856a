// The sprites: 20,000 of the demos' pixel-art creatures, all walking, sorted by y in every frame. Each has
// a translucent shadow at its feet, so a depth test cannot stand in for sorting.

import { readFileSync } from "node:fs";
import path from "node:path";
import { PNG } from "pngjs";
import { dice, stroll } from "./plan.js";

const COUNT = 20_000;
const SHEETS = [
  { file: "heroine.png", width: 16, height: 28 },
  { file: "slime.png", width: 20, height: 24 },
  { file: "toadstool.png", width: 20, height: 20 },
];
/** The atlas is one row of cells this many texels across and high. */
const CELL = 32;

/**
 * Copies a frame into the atlas over its shadow, and returns the area that is not clear.
 * @param {PNG} atlas
 * @param {{ sheet: PNG, left: number, top: number, width: number, height: number }} frame
 * @param {number} cell
 */
function paste(atlas, { sheet, left, top, width, height }, cell) {
  const corner = cell * CELL + 1;
  PNG.bitblt(sheet, atlas, left, top, width, height, corner, 1);
  let highest = height;
  for (let y = height; y > 0; y--) {
    for (let x = 0; x < width; x++) {
      const alpha = 4 * (y * atlas.width + corner + x) + 3;
      const inShadow = Math.hypot((2 * x + 1) / width - 1, (height - 2.5 - y) / 3) < 1;
      if (inShadow && atlas.data[alpha] === 0) atlas.data.set([20, 30, 60, 90], alpha - 3);
      if (atlas.data[alpha] > 0) highest = y;
    }
  }
  return [corner, highest, width, height + 1 - highest];
}

/**
 * @param {string} art The folder that the demos' files were written to.
 * @returns {Promise<import("./plan.js").Scene>}
 */
export async function sprites(art) {
  const frames = SHEETS.flatMap(({ file, width, height }) => {
    const sheet = PNG.sync.read(readFileSync(path.join(art, file)));
    const columns = sheet.width / width;
    return Array.from({ length: columns * (sheet.height / height) }, (_, frame) => {
      return {
        sheet,
        left: (frame % columns) * width,
        top: Math.floor(frame / columns) * height,
        width,
        height,
      };
    });
  });
  const atlas = new PNG({ width: frames.length * CELL, height: CELL });
  const areas = frames.map((frame, cell) => paste(atlas, frame, cell));
  const roll = dice(3);
  const crowd = Array.from({ length: COUNT }, () =>
    stroll(roll, [roll(-38, 38), roll(-21.5, 20), 0], 1.5, (x, y) => [x, y, 0]),
  );
  return {
    span: [88, 52, 0],
    files: { "atlas.png": PNG.sync.write(atlas) },
    plan: {
      kind: "crowd",
      background: "#7cb860",
      // One texel is one pixel at 720 lines.
      height: 45,
      texels_per_metre: 16,
      atlas: "atlas.png",
      groups: areas.map((area, cell) => ({
        area,
        copies: crowd.filter((_, at) => at % areas.length === cell),
      })),
    },
  };
}
