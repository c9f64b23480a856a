// The field: very many small things, all in view. Still cones and walking capsules, which cast shadows on
// the ground, are strewn over a square whose middle quarter is a mirror.

import { still } from "./models.js";
import { dice, stroll } from "./plan.js";

const WALKERS_PER_TREE = 0.06;
const RADIANS = Math.PI / 180;

/**
 * A surface of revolution about +Y. Each strip of rings is smooth, and a ring with no radius is one vertex.
 * @param {number} sides
 * @param {{ radius: number, y: number, tilt: number }[][]} strips Upwards; `tilt` is the normal's, above level.
 */
function turned(sides, strips) {
  /** @type {number[][][]} */
  const [POSITION, NORMAL] = [[], []];
  /** @type {number[]} */
  const indices = [];
  for (const strip of strips) {
    const rings = strip.map(({ radius, y, tilt }) => {
      const [first, count] = [POSITION.length, radius > 1e-6 ? sides : 1];
      for (let side = 0; side < count; side++) {
        const angle = (2 * Math.PI * side) / sides;
        POSITION.push([radius * Math.sin(angle), y, radius * Math.cos(angle)]);
        NORMAL.push([Math.cos(tilt) * Math.sin(angle), Math.sin(tilt), Math.cos(tilt) * Math.cos(angle)]);
      }
      return (/** @type {number} */ side) => first + (side % count);
    });
    rings.slice(1).forEach((above, index) => {
      const below = rings[index];
      for (let side = 0; side < sides; side++) {
        if (below(0) !== below(1)) indices.push(below(side), below(side + 1), above(side));
        if (above(0) !== above(1)) indices.push(above(side), below(side + 1), above(side + 1));
      }
    });
  }
  return still({ attributes: { POSITION, NORMAL }, indices });
}

/** 46 triangles. */
function cone() {
  const base = [0, 0.5].map((radius) => ({ radius, y: 0, tilt: -90 * RADIANS }));
  const rim = { radius: 0.5, y: 0, tilt: Math.atan(0.5 / 2) };
  return turned(23, [base, [rim, { radius: 0, y: 2, tilt: 90 * RADIANS }]]);
}

/** 768 triangles. */
function capsule() {
  const rings = Array.from({ length: 26 }, (_, ring) => {
    const [tilt, middle] =
      ring < 13 ? [(ring - 12) * 7.5 * RADIANS, 0.3] : [(ring - 13) * 7.5 * RADIANS, 1.3];
    return { radius: 0.3 * Math.cos(tilt), y: middle + 0.3 * Math.sin(tilt), tilt };
  });
  return turned(16, [rings]);
}

/** One metre across. */
function square() {
  const POSITION = [-0.5, 0.5].flatMap((x) => [-0.5, 0.5].map((z) => [x, 0, z]));
  return still({
    attributes: { POSITION, NORMAL: POSITION.map(() => [0, 1, 0]) },
    indices: [0, 1, 2, 2, 1, 3],
  });
}

/**
 * @param {number} trees
 * @returns {Promise<import("./plan.js").Scene>}
 */
export async function field(trees) {
  const [roll, side] = [dice(1), 2 * Math.sqrt(trees)];
  /** @type {(margin: number) => import("./plan.js").Point} */
  const spot = (margin) => [
    roll(margin - side / 2, side / 2 - margin),
    0,
    roll(margin - side / 2, side / 2 - margin),
  ];
  // The camera looks 50° down and sees 20° to either side of that, from the ground's near edge to its far one.
  const ahead = (/** @type {number} */ degrees) => 1 / Math.tan(degrees * RADIANS);
  const height = side / (ahead(30) - ahead(70));
  const plain = { casts: false, receives: false, reflected: false };
  return {
    span: [1.5 * side, 0, 1.1 * side],
    files: { "tree.glb": await cone(), "walker.glb": await capsule(), "square.glb": await square() },
    plan: {
      kind: "landscape",
      background: "#bcdaf3",
      camera: {
        position: [0, height, side / 2 + height * ahead(70)],
        look: [0, -height, -height * ahead(50)],
        fov: 40,
        near: 0.6 * side,
        far: 1.5 * side,
      },
      sun: { direction: [2, -2, 1], shade: "#a7a3d6", texels: 1024, reach: 0.75 * side },
      groups: [
        {
          ...plain,
          model: "tree.glb",
          role: "prop",
          color: "#3f9550",
          reflected: true,
          copies: Array.from({ length: trees }, () => ({ position: spot(0.5) })),
        },
        {
          ...plain,
          model: "walker.glb",
          role: "actor",
          color: "#f36c59",
          casts: true,
          reflected: true,
          copies: Array.from({ length: Math.round(trees * WALKERS_PER_TREE) }, () =>
            stroll(roll, spot(4), 1.4),
          ),
        },
        {
          ...plain,
          model: "square.glb",
          role: "ground",
          color: "#b3d3f3",
          mirror: 0.5,
          copies: [{ position: [0, 0.02, 0], scale: side / 2 }],
        },
        {
          ...plain,
          model: "square.glb",
          role: "ground",
          color: "#b3c47c",
          receives: true,
          copies: [{ position: [0, 0, 0], scale: side }],
        },
      ],
    },
  };
}
