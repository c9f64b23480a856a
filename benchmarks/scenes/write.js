// Turns a scene's name into a folder that every contestant can read.

import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { field } from "./field.js";
import { game } from "./game.js";
import { tenfold } from "./plan.js";
import { sceneFile } from "./scene-file.js";
import { sprites } from "./sprites.js";

export const SCENE_NAME = /^(?:field-(?<trees>[1-9]\d{1,5})|(?<kind>game|sprites))(?<larger>-x10)?$/;

/**
 * Writes plan.json, scene.toml and the files that they name.
 * @param {string} name It matches `SCENE_NAME`.
 * @param {string} art The folder that the demos' files were written to.
 * @param {string} folder
 */
export async function writeScene(name, art, folder) {
  const { trees, kind, larger } = SCENE_NAME.exec(name)?.groups ?? {};
  const scene = await (trees ? field(Number(trees)) : kind === "game" ? game(art) : sprites(art));
  const { plan, files } = larger ? tenfold(scene) : scene;
  const all = { ...files, "plan.json": JSON.stringify({ [plan.kind]: plan }), "scene.toml": sceneFile(plan) };
  mkdirSync(folder, { recursive: true });
  for (const [file, content] of Object.entries(all)) writeFileSync(path.join(folder, file), content);
}
