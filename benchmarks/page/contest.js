// The stopwatch of the contestants in the browser. It matches contest/src/lib.rs.

/**
 * Puts a scene on a canvas, and returns what draws it at a time.
 * @typedef {(canvas: HTMLCanvasElement, folder: string) => Promise<(seconds: number) => void>} Contestant
 */

/**
 * Loading the contestant's code is not timed.
 * @param {string} module Its default export is a `Contestant`.
 * @param {{ folder: string, size: number[], seconds: number[] }} job
 */
export async function run(module, { folder, size: [width, height], seconds }) {
  /** @type {Contestant} */
  const contestant = (await import(module)).default;
  const started = performance.now();
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const draw = await contestant(canvas, folder);
  const gl = canvas.getContext("webgl2");
  if (!gl) throw new Error("the contestant does not draw with WebGL2");
  const setup_ms = performance.now() - started;
  const pixel = new Uint8Array(4);
  const frames = seconds.map((time) => {
    const begun = performance.now();
    draw(time);
    const cpu = performance.now() - begun;
    // `finish` does not wait in Chromium, but reading a pixel of the canvas does.
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    return [cpu, performance.now() - begun];
  });
  if (gl.isContextLost()) throw new Error("the WebGL2 context was lost");
  const name = gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER;
  return {
    adapter: String(gl.getParameter(name)),
    setup_ms,
    cpu_ms: frames.map(([cpu]) => cpu),
    frame_ms: frames.map(([, whole]) => whole),
    png: canvas.toDataURL().split(",")[1],
  };
}
