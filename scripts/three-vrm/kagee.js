// kagee's side of each comparison: a shot becomes a scene file, and the built programs are run on it.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";

/**
 * What both renderers are asked to draw. Files are relative to the data folder.
 * @typedef {object} Shot
 * @property {string} name
 * @property {string} model
 * @property {number[]} size
 * @property {number} msaa
 * @property {{ position: number[], look_at: number[], fov: number }} camera
 * @property {{ direction: number[], color: string }} sun
 * @property {string} ambient
 * @property {string} background
 * @property {string} [unlit] A physically based material, which kagee would draw as toon, to draw unlit on both sides.
 * @property {number} [time]
 * @property {Record<string, number>} [expressions]
 * @property {string} [clip]
 * @property {{ position: number[], start: number }[]} [copies]
 */

/**
 * @param {unknown} value
 * @returns {string}
 */
function toml(value) {
  if (typeof value !== "object" || Array.isArray(value)) return JSON.stringify(value);
  return `{ ${keys(value ?? {}).join(", ")} }`;
}

/** @param {object} table */
function keys(table) {
  const given = Object.entries(table).filter(([, value]) => value !== undefined);
  return given.map(([key, value]) => `${JSON.stringify(key)} = ${toml(value)}`);
}

export class Kagee {
  /** @param {{ build: string, data: string, out: string }} folders */
  constructor(folders) {
    this.folders = folders;
  }

  /**
   * @param {string} program
   * @param {(string | number)[]} args
   */
  #run(program, ...args) {
    return execFileSync(path.join(this.folders.build, program), args.map(String), { encoding: "utf8" });
  }

  /**
   * Writes the scene, and returns the arguments that draw it. Neither side casts shadows or blinks.
   * @param {Shot} shot
   */
  #scene({ name, model, size, msaa, camera, sun, ambient, background, expressions, unlit, clip, copies }) {
    const { data, out } = this.folders;
    const object = {
      model: path.join(data, model),
      casts: "none",
      blink: false,
      stance: "rest",
      expressions,
    };
    const parts = unlit && { [unlit]: { material: { shading: "unlit" } } };
    const objects = (copies ?? [{ position: [0, 0, 0], start: 0 }]).map(({ position, start }) => {
      const animation = clip && { clip: path.join(data, clip), start };
      return ["[[object]]", ...keys({ ...object, position, animation, parts })];
    });
    const file = path.join(out, `${name}.toml`);
    writeFileSync(
      file,
      [keys({ camera, sun, world: { ambient, background } }), ...objects].flat().join("\n"),
    );
    return [file, "--size", size.join("x"), "--msaa", msaa];
  }

  /**
   * Returns the PNG's path.
   * @param {Shot} shot
   */
  picture(shot) {
    const png = path.join(this.folders.out, `${shot.name}.kagee.png`);
    this.#run("kagee", "render", ...this.#scene(shot), "--time", shot.time ?? 0, "-o", png);
    return png;
  }

  /**
   * @param {{ model: string, clip?: string, seconds?: number }} pose
   * @returns {{ load_ms: number, nodes: Record<string, number[]> }}
   */
  joints({ model, clip, seconds = 0 }) {
    const played = clip ? [path.join(this.folders.data, clip), seconds] : [];
    return JSON.parse(this.#run("examples/joints", path.join(this.folders.data, model), ...played));
  }

  /**
   * `work_ms` is the processor time of a frame on all threads: what `frames` more of them add to a run.
   * @param {Shot} shot
   * @param {number} frames
   * @returns {{ load_ms: number, first_frame_ms: number, frame_ms: number, work_ms: number, adapter: string }}
   */
  bench(shot, frames) {
    const command = [path.join(this.folders.build, "kagee"), "bench", ...this.#scene(shot), "--frames"];
    const [short, long] = [1, 1 + frames].map((count) => {
      const timed = ["-c", 'TIMEFORMAT="%U %S"; { time "$@"; } 2>&1', "bash", ...command, count].map(String);
      const [report, times] = execFileSync("bash", timed, { encoding: "utf8" }).trim().split("\n").slice(-2);
      return { report, ms: times.split(" ").reduce((sum, seconds) => sum + Number(seconds) * 1000, 0) };
    });
    const { load_ms } = this.joints({ model: shot.model });
    return { ...JSON.parse(long.report), load_ms, work_ms: (long.ms - short.ms) / frames };
  }
}
