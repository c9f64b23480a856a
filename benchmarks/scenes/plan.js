// A plan says what a scene holds, in no renderer's terms. The peers read it as plan.json, and kagee gets
// the same plan as a scene file. Units, axes and colours are those of kagee's scene files.

/** @typedef {[number, number, number]} Point */

/**
 * To and fro, at a steady speed.
 * @typedef {object} Walk
 * @property {Point} by The far end, from the near one.
 * @property {number} speed
 * @property {number} start Metres walked at time 0.
 */

/**
 * @typedef {object} Copy
 * @property {Point} position
 * @property {number} [turn] Degrees about +Y.
 * @property {number} [scale]
 * @property {Walk} [walk]
 */

/**
 * Copies of one model. A model is one primitive, but a character has two: "Body", and "Features", which has
 * no outline.
 * @typedef {object} Group
 * @property {string} model
 * @property {"ground" | "prop" | "actor"} role
 * @property {string} color Multiplies the vertex colours and the texture.
 * @property {string} [texture]
 * @property {boolean} casts
 * @property {boolean} receives
 * @property {boolean} reflected
 * @property {number} [mirror] The strength of the half-resolution reflection in it. It is level.
 * @property {{ width: number, color: string }} [outline] Makes it a character, who plays the model's one clip.
 * @property {Copy[]} copies
 */

/**
 * Lit in two tones: full colour towards the sun, and times `shade` away from it or in shadow.
 * @typedef {object} Landscape
 * @property {"landscape"} kind
 * @property {string} background
 * @property {Copy & { look: Point, fov: number, near: number, far: number }} camera `look` is relative to it.
 * @property {{ direction: Point, shade: string, texels: number, reach: number }} sun Shadows are needed as
 *   far as `reach` from the point that the camera looks at.
 * @property {Group[]} groups
 */

/**
 * Translucent, linearly filtered sprites in XY, the lowest in front, each standing on the middle of its bottom edge.
 * @typedef {object} Crowd
 * @property {"crowd"} kind
 * @property {string} background
 * @property {number} height Metres from the picture's bottom to its top. Its middle is the origin.
 * @property {string} atlas
 * @property {number} texels_per_metre
 * @property {{ area: number[], copies: Copy[] }[]} groups `area` is left, top, width and height in the atlas.
 */

/** @typedef {Landscape | Crowd} Plan */

/**
 * A plan, the files that it names, and the metres in x, y and z that take a copy of it just out of sight.
 * @typedef {{ plan: Plan, files: Record<string, Uint8Array>, span: Point }} Scene
 */

/**
 * @param {Point} point
 * @param {Point} by
 * @returns {Point}
 */
export const moved = ([x, y, z], by) => [short(x + by[0]), short(y + by[1]), short(z + by[2])];

/** To the millimetre. @param {number} metres */
const short = (metres) => Math.round(metres * 1000) / 1000 + 0;

/**
 * Numbers between two bounds, the same on every run.
 * @param {number} seed
 */
export function dice(seed) {
  return (/** @type {number} */ low, /** @type {number} */ high) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return short(low + ((high - low) * seed) / 2 ** 32);
  };
}

/**
 * A walk of 2 to 6 m in any direction about a point.
 * @param {ReturnType<typeof dice>} roll
 * @param {Point} middle
 * @param {number} speed
 * @param {(along: number, across: number) => Point} plane Lays the walk's two axes in space.
 * @returns {Copy}
 */
export function stroll(roll, middle, speed, plane = (x, z) => [x, 0, z]) {
  const [angle, length] = [roll(0, 2 * Math.PI), roll(2, 6)];
  const way = (/** @type {number} */ metres) =>
    plane(short(metres * Math.cos(angle)), short(metres * Math.sin(angle)));
  return {
    position: moved(middle, way(-length / 2)),
    walk: { by: way(length), speed, start: roll(0, 2 * length) },
  };
}

/**
 * The same view of a map that is ten copies of the scene, side by side.
 * @param {Scene} scene
 * @returns {Scene}
 */
export function tenfold(scene) {
  const [x, y, z] = scene.span;
  const shifts = [0, -1, 1, -2, 2].flatMap((column) =>
    [0, -1].map((row) => /** @type {Point} */ ([column * x, row * y, row * z])),
  );
  for (const group of scene.plan.groups) {
    const { copies } = group;
    group.copies = shifts.flatMap((by) =>
      copies.map((copy) => ({ ...copy, position: moved(copy.position, by) })),
    );
  }
  return scene;
}
