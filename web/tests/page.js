// Runs in the browser, and uses the player as a user's page would.

const SITE = "/site/kagee.js";

/** @type {import("../page/kagee.js").Player | undefined} */
let player;
let canvas = document.createElement("canvas");

/** @param {Parameters<typeof import("../page/kagee.js").Player.create>[1]} options */
export async function create(options) {
  player?.close();
  canvas = document.createElement("canvas");
  player = await (await import(SITE)).Player.create(canvas, options);
  return player?.backend;
}

/**
 * @param {string} input
 * @param {Record<string, string>} [texts]
 */
export function open(input, texts) {
  const files = Object.entries(texts ?? {}).map(([path, text]) => [path, new TextEncoder().encode(text)]);
  return player?.open(input, texts && Object.fromEntries(files));
}

/** @param {{ width: number, height: number, time: number }} frame */
export async function draw({ width, height, time }) {
  Object.assign(canvas, { width, height });
  const stats = player?.draw(time);
  const png = canvas.toDataURL().split(",")[1];
  await player?.finish();
  return { stats, png };
}

/**
 * Makes WebGL2 report another device, until the page is reloaded.
 * @param {{ renderer?: string, missingExtensions?: string[] }} device
 */
export function simulateWebglDevice({ renderer, missingExtensions = [] }) {
  const UNMASKED_RENDERER_WEBGL = 0x9246;
  const prototype = WebGL2RenderingContext.prototype;
  const { getParameter, getSupportedExtensions } = prototype;
  prototype.getParameter = function (name) {
    return (name === UNMASKED_RENDERER_WEBGL && renderer) || getParameter.call(this, name);
  };
  prototype.getSupportedExtensions = function () {
    return getSupportedExtensions.call(this)?.filter((name) => !missingExtensions.includes(name)) ?? null;
  };
}
