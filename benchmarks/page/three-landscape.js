// A landscape in three.js: an InstancedMesh for each still model, and a SkinnedMesh for each character, as
// three.js does not instance skins. Ground is drawn last, so that what is hidden of it is not shaded.

import * as THREE from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { clone } from "three/examples/jsm/utils/SkeletonUtils.js";
import { REFLECTED, hull, lights, toon, water } from "./three-look.js";
import { pace } from "./walking.js";

/**
 * @typedef {import("../scenes/plan.js").Group} Group
 * @typedef {import("../scenes/plan.js").Copy} Copy
 * @typedef {(seconds: number) => void} Move
 * @typedef {{ objects: THREE.Object3D[], moves: Move[] }} Cast
 */

/**
 * What keeps an object at a copy's place.
 * @param {THREE.Object3D} object
 * @param {Copy} copy
 * @param {boolean} facing
 * @returns {Move}
 */
function walker(object, { position, walk }, facing) {
  const [from, by] = [position, walk?.by ?? [0, 0, 0]].map((point) => new THREE.Vector3(...point));
  const [along, heading] = [walk ? pace(walk) : () => 0, Math.atan2(by.x, by.z)];
  return (seconds) => {
    const share = along(seconds);
    object.position.copy(from).addScaledVector(by, Math.abs(share));
    if (facing) object.rotation.y = share < 0 ? heading + Math.PI : heading;
  };
}

/**
 * @param {THREE.Mesh} mesh
 * @param {Group} group
 */
function giveRole(mesh, { role, casts, receives, reflected }) {
  Object.assign(mesh, { castShadow: casts, receiveShadow: receives, renderOrder: role === "ground" ? 1 : 0 });
  if (reflected) mesh.layers.enable(REFLECTED);
  return mesh;
}

/**
 * @param {Group} group
 * @param {THREE.BufferGeometry} geometry
 * @param {THREE.Material} material
 * @returns {Cast}
 */
function instances(group, geometry, material) {
  const mesh = new THREE.InstancedMesh(geometry, material, group.copies.length);
  const [matrix, size] = [new THREE.Matrix4(), new THREE.Vector3()];
  /** @type {Move[]} */
  const moves = [];
  group.copies.forEach(({ position: [x, y, z], turn = 0, scale = 1, walk }, index) => {
    matrix.makeRotationY(THREE.MathUtils.degToRad(turn)).scale(size.setScalar(scale));
    mesh.setMatrixAt(index, matrix.setPosition(x, y, z));
    if (!walk) return;
    const [along, { array }] = [pace(walk), mesh.instanceMatrix];
    moves.push((seconds) => {
      const share = Math.abs(along(seconds));
      array[16 * index + 12] = x + walk.by[0] * share;
      array[16 * index + 14] = z + walk.by[2] * share;
    });
  });
  if (moves.length) {
    mesh.instanceMatrix.setUsage(THREE.DynamicDrawUsage);
    mesh.frustumCulled = false;
    moves.push(() => (mesh.instanceMatrix.needsUpdate = true));
  }
  mesh.matrixAutoUpdate = false;
  return { objects: [giveRole(mesh, group)], moves };
}

/**
 * @param {Group} group
 * @param {import("three/examples/jsm/loaders/GLTFLoader.js").GLTF} file
 * @param {THREE.Material} material
 * @param {THREE.Material} line
 * @returns {Cast}
 */
function characters(group, { scene, animations: [clip] }, material, line) {
  const objects = group.copies.map(() => clone(scene));
  const moves = group.copies.flatMap((copy, index) => {
    const root = objects[index];
    const [body, features] = /** @type {THREE.SkinnedMesh[]} */ (
      root.getObjectsByProperty("isSkinnedMesh", true)
    );
    const outline = body.clone();
    root.add(outline);
    // One skeleton, and so one upload, serves all three; and culling need not skin them to find their bounds.
    body.geometry.computeBoundingSphere();
    const shared = { skeleton: body.skeleton, boundingSphere: body.geometry.boundingSphere };
    for (const mesh of [body, features]) giveRole(Object.assign(mesh, shared, { material }), group);
    giveRole(Object.assign(outline, shared, { material: line }), { ...group, casts: false, receives: false });
    const mixer = new THREE.AnimationMixer(root);
    mixer.clipAction(clip).play();
    const stride = (/** @type {number} */ seconds) => mixer.setTime((copy.walk?.start ?? 0) + seconds);
    return [walker(root, copy, true), stride];
  });
  return { objects, moves };
}

/**
 * @param {THREE.WebGLRenderer} renderer
 * @param {import("../scenes/plan.js").Landscape} plan
 * @param {string} folder
 */
export async function landscape(renderer, plan, folder) {
  const [{ width, height }, { look, fov, near, far }] = [renderer.domElement, plan.camera];
  const camera = new THREE.PerspectiveCamera(fov, width / height, near, far);
  camera.lookAt(...look);
  renderer.setClearColor(plan.background);
  Object.assign(renderer.shadowMap, { enabled: true, type: THREE.BasicShadowMap });

  const textures = new Map();
  /** @param {string} name */
  const texture = async (name) => {
    const wrap = { wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping };
    const loaded = await new THREE.TextureLoader().loadAsync(folder + name);
    return Object.assign(loaded, { ...wrap, flipY: false, colorSpace: THREE.SRGBColorSpace });
  };
  const casts = plan.groups.map(async (group) => {
    if (group.texture && !textures.has(group.texture)) textures.set(group.texture, texture(group.texture));
    const file = await new GLTFLoader().loadAsync(folder + group.model);
    const { geometry } = /** @type {THREE.Mesh} */ (file.scene.getObjectByProperty("isMesh", true));
    if (group.mirror)
      return { objects: [giveRole(water(renderer, camera, geometry, group), group)], moves: [] };
    const material = toon(group, (await textures.get(group.texture)) ?? null, geometry.hasAttribute("color"));
    return group.outline
      ? characters(group, file, material, hull(group.outline))
      : instances(group, geometry, material);
  });

  const { sun, ambient } = lights(plan.sun);
  const scene = new THREE.Scene().add(sun, sun.target, ambient);
  const moves = [walker(camera, plan.camera, false)];
  for (const cast of await Promise.all(casts)) {
    scene.add(...cast.objects);
    cast.moves.forEach((move) => moves.push(move));
  }
  // Once a frame, where three.js would do it again for the mirror.
  scene.matrixWorldAutoUpdate = false;
  const [ahead, sunlight] = [look, plan.sun.direction].map((way) => new THREE.Vector3(...way));
  return (/** @type {number} */ seconds) => {
    for (const move of moves) move(seconds);
    sun.position.copy(sun.target.position.copy(camera.position).add(ahead)).sub(sunlight);
    scene.updateMatrixWorld();
    renderer.render(scene, camera);
  };
}
