// three-vrm's side of each comparison. This runs in the browser.

import { VRMLoaderPlugin, VRMUtils } from "@pixiv/three-vrm";
import { VRMAnimationLoaderPlugin, createVRMAnimationClip } from "@pixiv/three-vrm-animation";
import * as THREE from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";

/** @typedef {import("./kagee.js").Shot} Shot */
/** @typedef {import("@pixiv/three-vrm").VRM} VRM */

const STEP = 1 / 60;

/** @type {{ frame: () => number, finish: () => string }} */
let gathered;

/**
 * Supplies two things without which three-vrm fails: a version for the conformance files' extended
 * colliders, and a scene for a clip that has none.
 * @param {import("three/examples/jsm/loaders/GLTFLoader.js").GLTFParser} parser
 */
function mend({ json }) {
  json.scenes ??= [{ nodes: [0] }];
  for (const collider of json.extensions?.VRMC_springBone?.colliders ?? []) {
    const extended = collider.extensions?.VRMC_springBone_extended_collider;
    if (extended) extended.specVersion ??= "1.0";
  }
  return { name: "mend" };
}

const loader = new GLTFLoader()
  .register(mend)
  .register((parser) => new VRMLoaderPlugin(parser))
  .register((parser) => new VRMAnimationLoaderPlugin(parser));

/** @param {THREE.Object3D} root */
const meshes = (root) => /** @type {THREE.Mesh[]} */ (root.getObjectsByProperty("isMesh", true));

/** @param {string} file */
async function load(file) {
  const gltf = await loader.loadAsync(`/data/${file}`);
  if (gltf.userData.vrm) VRMUtils.rotateVRM0(gltf.userData.vrm);
  gltf.scene.updateMatrixWorld();
  gltf.scene.traverse((object) => (object.frustumCulled = false));
  return gltf;
}

/**
 * Runs the springs for long enough to come to rest.
 * @param {import("three/examples/jsm/loaders/GLTFLoader.js").GLTF} gltf
 */
function settle({ scene, userData: { vrmSpringBoneManager: springs } }) {
  springs?.reset();
  for (let step = 0; step < 1200; step++) {
    springs?.update(STEP);
    scene.updateMatrixWorld();
  }
}

/**
 * @param {VRM} vrm
 * @param {import("@pixiv/three-vrm-animation").VRMAnimation} animation
 * @param {number} seconds
 */
function play(vrm, animation, seconds) {
  const mixer = new THREE.AnimationMixer(vrm.scene);
  mixer.clipAction(createVRMAnimationClip(animation, vrm)).play();
  return mixer.update(seconds);
}

/** @param {Shot} shot */
function stage({ size: [width, height], msaa, camera: lens, sun, ambient, background }) {
  const renderer = new THREE.WebGLRenderer({ antialias: msaa > 1 });
  renderer.setSize(width, height);
  const scene = new THREE.Scene();
  scene.background = new THREE.Color(background);
  // three.js divides light by π, and kagee does not.
  const light = new THREE.DirectionalLight(sun.color, Math.PI);
  light.position.fromArray(sun.direction).negate();
  scene.add(light, new THREE.AmbientLight(ambient, Math.PI));
  const camera = new THREE.PerspectiveCamera(lens.fov, width / height, 0.1, 200);
  camera.position.fromArray(lens.position);
  camera.lookAt(new THREE.Vector3().fromArray(lens.look_at));
  const gl = renderer.getContext();
  const pixel = new Uint8Array(4);
  const draw = () => {
    renderer.render(scene, camera);
    // Reading a pixel waits for the frame, as `kagee bench` does.
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
  };
  const finish = () => {
    draw();
    const png = renderer.domElement.toDataURL().split(",")[1];
    renderer.forceContextLoss();
    return png;
  };
  const adapter = gl.getParameter(
    gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER,
  );
  return { scene, draw, finish, adapter: String(adapter) };
}

/**
 * @param {THREE.Object3D} root
 * @param {string} name A material's, or "*" for all.
 */
function unlight(root, name) {
  for (const mesh of meshes(root)) {
    const { material } = mesh;
    if (material instanceof THREE.MeshStandardMaterial && [material.name, "*"].includes(name)) {
      const { color, map, side, alphaTest } = material;
      mesh.material = new THREE.MeshBasicMaterial({ color, map, side, alphaTest });
    }
  }
}

/**
 * A PNG, in base64.
 * @param {Shot} shot
 */
export async function picture(shot) {
  const { scene, finish } = stage(shot);
  const gltf = await load(shot.model);
  settle(gltf);
  const expressions = gltf.userData.vrmExpressionManager ?? gltf.userData.vrm?.expressionManager;
  for (const [name, weight] of Object.entries(shot.expressions ?? {})) expressions.setValue(name, weight);
  expressions?.update();
  for (const material of gltf.userData.vrmMToonMaterials ?? []) material.update(shot.time ?? 0);
  if (shot.unlit) unlight(gltf.scene, shot.unlit);
  scene.add(gltf.scene);
  return finish();
}

/**
 * Each node's matrix by its name: with springs at rest, or at a moment of a clip with no springs.
 * @param {{ model: string, clip?: string, seconds?: number }} pose
 * @returns {Promise<Record<string, number[]>>}
 */
export async function joints({ model, clip, seconds = 0 }) {
  const gltf = await load(model);
  if (clip) {
    const { vrm } = gltf.userData;
    play(vrm, (await load(clip)).userData.vrmAnimations[0], seconds);
    vrm.humanoid.update();
    vrm.lookAt?.update(0);
    gltf.scene.updateMatrixWorld();
  } else {
    settle(gltf);
  }
  /** @type {THREE.Object3D[]} */
  const nodes = await gltf.parser.getDependencies("node");
  return Object.fromEntries(
    nodes.map((node, index) => [gltf.parser.json.nodes[index].name, node.matrixWorld.elements]),
  );
}

/**
 * three-vrm cannot copy an avatar, so each is loaded. They then share the first's meshes and materials.
 * @param {THREE.Object3D} copy
 * @param {THREE.Object3D} first
 */
function share(copy, first) {
  const [own, shared] = [copy, first].map(meshes);
  own.forEach((mesh, index) =>
    Object.assign(mesh, { geometry: shared[index].geometry, material: shared[index].material }),
  );
}

/**
 * Loads a crowd and draws its first frames. Loading the page and its scripts is not counted.
 * @param {Shot} shot
 */
export async function gather(shot) {
  const start = performance.now();
  const { scene, draw, finish, adapter } = stage(shot);
  const animation = (await load(shot.clip ?? "")).userData.vrmAnimations[0];
  /** @type {{ vrm: VRM, mixer: THREE.AnimationMixer }[]} */
  const crowd = [];
  let load_ms = 0;
  for (const { position, start } of shot.copies ?? []) {
    const before = performance.now();
    const { vrm } = (await load(shot.model)).userData;
    load_ms ||= performance.now() - before;
    // As three-vrm's own examples do, for speed.
    VRMUtils.removeUnnecessaryVertices(vrm.scene);
    VRMUtils.combineSkeletons(vrm.scene);
    if (crowd.length) share(vrm.scene, crowd[0].vrm.scene);
    vrm.scene.position.fromArray(position);
    scene.add(vrm.scene);
    crowd.push({ vrm, mixer: play(vrm, animation, start) });
  }
  const frame = () => {
    const before = performance.now();
    for (const { vrm, mixer } of crowd) {
      mixer.update(STEP);
      vrm.update(STEP);
    }
    draw();
    return performance.now() - before;
  };
  frame();
  const first_frame_ms = performance.now() - start;
  Array.from({ length: 5 }, frame);
  gathered = { frame, finish };
  return { load_ms, first_frame_ms, adapter };
}

/**
 * The median time of the crowd's next frames.
 * @param {number} frames
 */
export function time(frames) {
  return Array.from({ length: frames }, gathered.frame).sort((a, b) => a - b)[frames >> 1];
}

/** The crowd's last picture. */
export const disperse = () => gathered.finish();
