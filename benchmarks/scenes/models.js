// The scenes' models. Each is as few primitives as it can be, so that no peer is held back by draw calls.

import { Document, Logger, NodeIO } from "@gltf-transform/core";

/**
 * @typedef {import("@gltf-transform/core").Primitive} Primitive
 * @typedef {{ attributes: Record<string, number[][]>, indices: number[] }} Shape
 */

const io = new NodeIO().setLogger(new Logger(Logger.Verbosity.ERROR));

/**
 * @param {Document} file
 * @param {Shape} shape
 * @param {string} name The material's.
 */
function primitive(file, { attributes, indices }, name) {
  const buffer = file.getRoot().listBuffers()[0] ?? file.createBuffer();
  const whole = attributes.POSITION.length < 0xffff ? Uint16Array : Uint32Array;
  const made = file
    .createPrimitive()
    .setMaterial(file.createMaterial(name).setMetallicFactor(0))
    .setIndices(file.createAccessor("", buffer).setArray(new whole(indices)));
  for (const [semantic, rows] of Object.entries(attributes)) {
    const array = new (semantic === "JOINTS_0" ? Uint8Array : Float32Array)(rows.flat());
    const type = /** @type {"VEC2"} */ (`VEC${rows[0].length}`);
    made.setAttribute(semantic, file.createAccessor("", buffer).setType(type).setArray(array));
  }
  return made;
}

/**
 * A .glb of one shape.
 * @param {Shape} shape
 */
export function still(shape) {
  const file = new Document();
  const mesh = file.createMesh().addPrimitive(primitive(file, shape, "Paint"));
  file.getRoot().setDefaultScene(file.createScene().addChild(file.createNode().setMesh(mesh)));
  return io.writeBinary(file);
}

/**
 * @param {Primitive[]} parts
 * @param {string[]} semantics
 * @returns {Shape}
 */
function joined(parts, semantics) {
  /** @type {Shape} */
  const shape = { attributes: Object.fromEntries(semantics.map((semantic) => [semantic, []])), indices: [] };
  for (const part of parts) {
    const first = shape.attributes.POSITION.length;
    for (const index of part.getIndices()?.getArray() ?? []) shape.indices.push(first + index);
    for (const semantic of semantics) {
      const values = part.getAttribute(semantic);
      for (let row = 0; values && row < values.getCount(); row++) {
        shape.attributes[semantic].push(values.getElement(row, []));
      }
    }
  }
  return shape;
}

/**
 * One of the demos' still models, without its translucent parts, and with UVs that lay a tile over 4 m.
 * @param {string} path
 */
export async function scenery(path) {
  const [mesh] = (await io.read(path)).getRoot().listMeshes();
  const solid = mesh.listPrimitives().filter((part) => {
    const material = part.getMaterial();
    return material?.getAlphaMode() === "OPAQUE" && material.getName() !== "Halo";
  });
  const shape = joined(solid, ["POSITION", "NORMAL", "COLOR_0"]);
  // Projected along a diagonal, which no floor or wall contains.
  shape.attributes.TEXCOORD_0 = shape.attributes.POSITION.map(([x, y, z]) => [(x + y) / 4, (z - y) / 4]);
  return still(shape);
}

/**
 * One of the demos' people, with only its walk, and without morph targets.
 * @param {string} path
 */
export async function character(path) {
  const file = await io.read(path);
  const root = file.getRoot();
  for (const node of root.listNodes()) {
    const mesh = node.getMesh();
    if (!mesh) continue;
    const parts = mesh.listPrimitives();
    const shape = joined(parts, ["POSITION", "NORMAL", "COLOR_0", "JOINTS_0", "WEIGHTS_0"]);
    const whole = primitive(file, shape, node.getName());
    if (node.getName() === "Features") whole.getMaterial()?.setExtras({ material: { outline: false } });
    node.setMesh(file.createMesh(node.getName()).addPrimitive(whole));
    const owned = parts.flatMap((part) => [part, part.getMaterial(), ...part.listTargets()]);
    for (const old of [mesh, ...owned]) old?.dispose();
  }
  for (const clip of root.listAnimations()) {
    const kept = clip.getName() === "walk";
    for (const channel of clip.listChannels()) {
      if (!kept || channel.getTargetPath() === "weights") {
        for (const old of [channel.getSampler(), channel]) old?.dispose();
      }
    }
    if (!kept) clip.dispose();
  }
  for (const accessor of root.listAccessors()) {
    if (accessor.listParents().every((parent) => parent === root)) accessor.dispose();
  }
  return io.writeBinary(file);
}
