// A crowd in three.js. Its own Sprite is a draw call each, so this is one instanced quad with a shader of
// its own, sorted as packed integers.

import * as THREE from "three";
import { pace } from "./walking.js";

const VERTEX = `
  attribute vec2 foot;
  attribute vec4 area;
  uniform vec2 texel;
  uniform float metres;
  varying vec2 inAtlas;
  void main() {
    inAtlas = (area.xy + vec2(uv.x, 1.0 - uv.y) * area.zw) * texel;
    gl_Position = projectionMatrix * vec4(foot + (uv - vec2(0.5, 0.0)) * area.zw * metres, -1.0, 1.0);
  }`;
// The atlas and the canvas are both sRGB, so nothing is converted.
const FRAGMENT = `
  uniform sampler2D atlas;
  varying vec2 inAtlas;
  void main() { gl_FragColor = texture2D(atlas, inAtlas); }`;

/**
 * @param {THREE.WebGLRenderer} renderer
 * @param {import("../scenes/plan.js").Crowd} plan
 * @param {string} folder
 */
export async function crowd(renderer, plan, folder) {
  const atlas = await new THREE.TextureLoader().loadAsync(folder + plan.atlas);
  atlas.minFilter = THREE.LinearFilter;
  atlas.flipY = atlas.generateMipmaps = false;
  const walkers = plan.groups.flatMap(({ area, copies }) =>
    copies.flatMap(({ position, walk }) => (walk ? { area, position, by: walk.by, along: pace(walk) } : [])),
  );
  const count = walkers.length;
  const [feet, areas] = [2, 4].map((size) =>
    new THREE.InstancedBufferAttribute(new Float32Array(count * size), size).setUsage(THREE.DynamicDrawUsage),
  );
  const quad = new THREE.PlaneGeometry();
  const geometry = Object.assign(new THREE.InstancedBufferGeometry(), {
    instanceCount: count,
    index: quad.index,
  });
  geometry.attributes = { ...quad.attributes, foot: feet, area: areas };
  const uniforms = {
    atlas: { value: atlas },
    texel: { value: [1 / atlas.width, 1 / atlas.height] },
    metres: { value: 1 / plan.texels_per_metre },
  };
  const shaders = { vertexShader: VERTEX, fragmentShader: FRAGMENT };
  const material = new THREE.ShaderMaterial({ ...shaders, uniforms, transparent: true, depthTest: false });
  const mesh = Object.assign(new THREE.Mesh(geometry, material), { frustumCulled: false });
  const top = plan.height / 2;
  const right = (top * renderer.domElement.width) / renderer.domElement.height;
  const camera = new THREE.OrthographicCamera(-right, right, top, -top);
  renderer.setClearColor(plan.background);

  // A key is a sprite's depth in the picture, over its index.
  const indexBits = 32 - Math.clz32(count);
  const steps = 2 ** (32 - indexBits) - 1;
  const [keys, places] = [new Uint32Array(count), new Float32Array(count * 2)];
  return (/** @type {number} */ seconds) => {
    for (let index = 0; index < count; index++) {
      const { position, by, along } = walkers[index];
      const share = Math.abs(along(seconds));
      places[2 * index] = position[0] + by[0] * share;
      const y = (places[2 * index + 1] = position[1] + by[1] * share);
      keys[index] = ((THREE.MathUtils.clamp(0.5 - y / (4 * top), 0, 1) * steps) << indexBits) | index;
    }
    keys.sort();
    for (let rank = 0; rank < count; rank++) {
      const index = keys[rank] & ((1 << indexBits) - 1);
      const { area } = walkers[index];
      feet.setXY(rank, places[2 * index], places[2 * index + 1]);
      areas.setXYZW(rank, area[0], area[1], area[2], area[3]);
    }
    feet.needsUpdate = areas.needsUpdate = true;
    renderer.render(mesh, camera);
  };
}
