// Where a plan's walkers are.

/**
 * Returns what gives, for a time, the share of the walk that lies behind: negative on the way back.
 * @param {import("../scenes/plan.js").Walk} walk
 */
export function pace({ by, speed, start }) {
  const length = Math.hypot(...by);
  return (/** @type {number} */ seconds) => ((1 + (start + speed * seconds) / length) % 2) - 1;
}
