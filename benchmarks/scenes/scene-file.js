// Writes a plan as a kagee scene file.

import { stringify } from "smol-toml";
import { moved } from "./plan.js";

/** @param {import("./plan.js").Copy} copy */
function placing({ position, turn, scale, walk }) {
  const where = walk
    ? { path: { points: [position, moved(position, walk.by)], speed: walk.speed, start: walk.start } }
    : { position };
  return { rotation: turn ? [0, turn, 0] : undefined, scale, ...where };
}

/** @param {import("./plan.js").Landscape} plan */
function landscape({ background, camera, sun, groups }) {
  const ramp = [
    [0, sun.shade],
    [0.5, "#ffffff"],
  ];
  const materials = groups.map(({ color, texture, outline }, index) => [
    `look-${index}`,
    { color, texture, outline, ramp, ramp_bias: 0.5 },
  ]);
  const objects = groups.flatMap(
    ({ model, role, casts, receives, reflected, mirror, outline, copies }, index) =>
      copies.map((copy) => ({
        model,
        role: role === "prop" ? undefined : role,
        material: `look-${index}`,
        casts: casts ? undefined : "none",
        receives: receives ? undefined : "none",
        reflected: reflected === (role !== "ground") ? undefined : reflected,
        mirror: mirror && { strength: mirror, resolution: 0.5 },
        animation: outline && { clip: "walk", start: copy.walk?.start },
        ...placing(copy),
      })),
  );
  // A scene file's camera moves by following something.
  const dolly = camera.walk && { name: "dolly", shape: "box", visible: false, ...placing(camera) };
  /** @type {import("./plan.js").Point} */
  const position = dolly ? [0, 0, 0] : camera.position;
  return {
    camera: { position, look_at: moved(position, camera.look), fov: camera.fov, follow: dolly?.name },
    sun: { direction: sun.direction },
    world: { background },
    shadows: { color: sun.shade, resolution: sun.texels, spread: 0 },
    materials: Object.fromEntries(materials),
    object: dolly ? [...objects, dolly] : objects,
  };
}

/** @param {import("./plan.js").Crowd} plan */
function crowd({ background, height, atlas, texels_per_metre, groups }) {
  return {
    camera: { position: [0, 0, 10], look_at: [0, 0, 0], height },
    world: { background, sort_axis: [0, 1, 0] },
    object: groups.flatMap(({ area, copies }) =>
      copies.map((copy) => ({
        sprite: atlas,
        sheet: { area },
        filter: "linear",
        pixels_per_unit: texels_per_metre,
        ...placing(copy),
      })),
    ),
  };
}

/** @param {import("./plan.js").Plan} plan */
export const sceneFile = (plan) => stringify(plan.kind === "crowd" ? crowd(plan) : landscape(plan));
