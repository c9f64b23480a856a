// Turns the contestants' reports into the table.

import { readFileSync } from "node:fs";
import { PNG } from "pngjs";

/** Levels out of 255 in any channel. Smaller differences are rounding and the softness of edges. */
const NOTICEABLE = 32;

/**
 * One contestant on one scene.
 * @typedef {{ scene: string, peer: string, job: import("./peers.js").Job, rounds: Round[] }} Entry
 * @typedef {ReturnType<typeof summary>} Round
 */

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {number[]} numbers */
function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * @param {import("./peers.js").Report} report
 * @param {number} frames How many of the last frames count.
 */
export function summary({ adapter, setup_ms, cpu_ms, frame_ms, statuses }, frames) {
  const peaks = statuses.map((status) => Number(/^VmHWM:\s*(\d+) kB/m.exec(status)?.[1]));
  return {
    adapter,
    frame: median(frame_ms.slice(-frames)),
    mean: sum(frame_ms.slice(-frames)) / frames,
    cpu: median(cpu_ms.slice(-frames)),
    first: setup_ms + frame_ms[0],
    memory: sum(peaks) / 1024,
  };
}

/**
 * The percentage of pixels that differ noticeably.
 * @param {Entry[]} pair
 */
function unlike(...pair) {
  const [one, other] = pair.map(({ job }) => PNG.sync.read(readFileSync(job.picture)).data);
  let count = 0;
  for (let at = 0; at < one.length; at += 4) {
    if ([at, at + 1, at + 2].some((byte) => Math.abs(one[byte] - other[byte]) > NOTICEABLE)) count++;
  }
  return (400 * count) / one.length;
}

/** Three figures, or more if it is large. @param {number} number */
const figure = (number) => (number >= 100 ? number.toFixed(0) : number.toPrecision(3));

/**
 * A Markdown table. Each row is set beside kagee on its scene, or a tenfold map beside the plain one.
 * @param {Entry[]} entries
 */
export function table(entries) {
  const rows = entries.map((entry) => {
    const plain = entry.scene.replace(/-x10$/, "");
    const beside = plain === entry.scene ? "kagee" : entry.peer;
    const base = entries.find((other) => other !== entry && other.scene === plain && other.peer === beside);
    const cells = /** @type {const} */ (["frame", "mean", "cpu", "first", "memory"]).map((key) => {
      const [own, other] = [entry, base].map((one) =>
        one ? median(one.rounds.map((round) => round[key])) : 0,
      );
      return own ? figure(own) + (other ? ` (${(own / other).toFixed(2)}×)` : "") : "";
    });
    const frames = entry.rounds.map((round) => round.frame);
    const range = [Math.min(...frames), Math.max(...frames)].map(figure).join("–");
    const name = [entry.peer, entry.job.switches.join("+")].filter(Boolean).join(":");
    return [
      entry.scene,
      name,
      cells[0],
      range,
      ...cells.slice(1),
      base ? `${unlike(entry, base).toFixed(1)}%` : "",
    ];
  });
  const head = [
    "Scene",
    "Renderer",
    "Frame ms",
    "Range",
    "Mean ms",
    "CPU ms",
    "First frame ms",
    "Peak MiB",
    "Unlike",
  ];
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column].length)));
  const line = (/** @type {string[]} */ row) =>
    `| ${row.map((cell, at) => cell.padEnd(widths[at])).join(" | ")} |`;
  const adapters = new Set(entries.map(({ peer, rounds }) => `${peer}: ${rounds[0].adapter}`));
  return [...[head, widths.map((width) => "-".repeat(width)), ...rows].map(line), "", ...adapters].join("\n");
}
