// A landscape's light and materials in three.js, each set to do as little as gives the plan's look.

import * as THREE from "three";
import { Reflector } from "three/examples/jsm/objects/Reflector.js";

/** @typedef {import("../scenes/plan.js").Group} Group */

/** The layer that the mirror's camera sees. Everything is on layer 0 too. */
export const REFLECTED = 1;

const WATER = {
  uniforms: { color: { value: null }, tDiffuse: { value: null }, textureMatrix: { value: null } },
  vertexShader: `
    uniform mat4 textureMatrix;
    varying vec4 inMirror;
    #include <color_pars_vertex>
    void main() {
      #include <color_vertex>
      inMirror = textureMatrix * vec4(position, 1.0);
      gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
    }`,
  fragmentShader: `
    uniform vec3 color;
    uniform sampler2D tDiffuse;
    varying vec4 inMirror;
    #include <color_pars_fragment>
    void main() {
      vec4 diffuseColor = vec4(color, 1.0);
      #include <color_fragment>
      vec4 reflection = STRENGTH * texture2DProj(tDiffuse, inMirror);
      gl_FragColor = vec4(diffuseColor.rgb * (1.0 - reflection.a) + reflection.rgb, 1.0);
      #include <colorspace_fragment>
    }`,
};

/**
 * The sun, and the ambient light that makes shade its colour.
 * @param {import("../scenes/plan.js").Landscape["sun"]} plan
 */
export function lights({ shade, texels, reach }) {
  // three.js divides light by π.
  const ambient = new THREE.AmbientLight(shade, Math.PI);
  const sun = new THREE.DirectionalLight(new THREE.Color("white").sub(ambient.color), Math.PI);
  sun.castShadow = true;
  sun.shadow.mapSize.setScalar(texels);
  sun.shadow.normalBias = (2 * reach) / texels;
  const box = { left: -reach, right: reach, bottom: -reach, top: reach, near: -reach, far: reach };
  Object.assign(sun.shadow.camera, box);
  for (const light of [ambient, sun]) light.layers.enable(REFLECTED);
  return { ambient, sun };
}

/**
 * @param {Group} group
 * @param {THREE.Texture | null} map
 * @param {boolean} vertexColors
 */
export function toon({ color }, map, vertexColors) {
  const material = new THREE.MeshToonMaterial({ color, map, vertexColors });
  // Two tones, without the texture read of a `gradientMap`.
  material.onBeforeCompile = (shader) => {
    shader.fragmentShader = shader.fragmentShader.replace(
      "#include <gradientmap_pars_fragment>",
      "vec3 getGradientIrradiance(vec3 normal, vec3 light) { return vec3(step(0.0, dot(normal, light))); }",
    );
  };
  return material;
}

/** @param {NonNullable<Group["outline"]>} outline */
export function hull({ width, color }) {
  const material = new THREE.MeshBasicMaterial({ color, side: THREE.BackSide });
  material.defines = { WIDTH: width.toFixed(4) };
  material.onBeforeCompile = (shader) => {
    const grown = "vec3 transformed = position + normal * WIDTH;";
    shader.vertexShader = shader.vertexShader.replace("#include <begin_vertex>", grown);
  };
  return material;
}

/**
 * @param {THREE.WebGLRenderer} renderer
 * @param {THREE.Camera} camera
 * @param {THREE.BufferGeometry} geometry It is level.
 * @param {Group} group
 */
export function water(renderer, camera, geometry, { color, mirror = 0, copies: [{ position, scale = 1 }] }) {
  const { width, height } = renderer.domElement;
  const size = { textureWidth: Math.ceil(width / 2), textureHeight: Math.ceil(height / 2) };
  // A Reflector faces its own +Z.
  const mesh = new Reflector(geometry.clone().rotateX(Math.PI / 2), {
    ...size,
    color,
    multisample: 0,
    shader: WATER,
  });
  mesh.rotateX(-Math.PI / 2).position.fromArray(position);
  mesh.scale.setScalar(scale);
  const defines = { STRENGTH: mirror.toFixed(4) };
  Object.assign(mesh.material, { defines, vertexColors: geometry.hasAttribute("color") });
  mesh.getRenderTarget().texture.type = THREE.UnsignedByteType;
  mesh.getReflectionCamera(camera).layers.set(REFLECTED);

  // The background is not reflected.
  const [reflect, background] = [mesh.onBeforeRender, renderer.getClearColor(new THREE.Color())];
  mesh.onBeforeRender = (...all) => {
    renderer.setClearColor(0, 0);
    reflect.apply(mesh, all);
    renderer.setClearColor(background, 1);
  };
  return mesh;
}
