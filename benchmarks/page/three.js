// three.js, on WebGL2.

import { WebGLRenderer } from "three";
import { crowd } from "./three-crowd.js";
import { landscape } from "./three-landscape.js";

/** @type {import("./contest.js").Contestant} */
export default async function (canvas, folder) {
  const plan = await (await fetch(`${folder}plan.json`)).json();
  const renderer = new WebGLRenderer({ canvas, depth: !plan.crowd, powerPreference: "high-performance" });
  // Checking would wait for each shader in turn.
  renderer.debug.checkShaderErrors = false;
  return plan.crowd ? crowd(renderer, plan.crowd, folder) : landscape(renderer, plan.landscape, folder);
}
