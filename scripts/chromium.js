// Serves folders to a headless Chromium on this machine, and calls a module's functions in its page.

import { execSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import http from "node:http";
import path from "node:path";
import querystring from "node:querystring";
import { chromium } from "playwright-core";

const LIBRARIES = { "/node_modules/": path.join(import.meta.dirname, "../node_modules") };
const IMPORTS = {
  three: "/node_modules/three/build/three.module.js",
  "three/": "/node_modules/three/",
  "@pixiv/three-vrm": "/node_modules/@pixiv/three-vrm/lib/three-vrm.module.js",
  "@pixiv/three-vrm-animation": "/node_modules/@pixiv/three-vrm-animation/lib/three-vrm-animation.module.js",
};
/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
};
const OFFLINE = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
/** The system's own driver, so that the page draws on the same device as a native program. */
const SYSTEM_DRIVER = [
  "--enable-gpu",
  "--ignore-gpu-blocklist",
  "--use-gl=angle",
  `--use-angle=${process.env.ANGLE ?? "gl-egl"}`,
];

/** @param {Record<string, string>} folders */
function serve(folders) {
  return http.createServer(async (request, response) => {
    // Normalising a rooted path drops every "..", so only the folders can be read.
    const { pathname } = new URL(request.url ?? "/", "http://127.0.0.1");
    const name = path.posix.normalize(querystring.unescape(pathname).replaceAll("\\", "/"));
    if (name === "/") {
      response.setHeader("content-type", "text/html");
      return response.end(`<script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`);
    }
    const prefix = Object.keys(folders).find((prefix) => name.startsWith(prefix));
    const file = prefix && path.join(folders[prefix], name.slice(prefix.length));
    const body = file && (await readFile(file).catch(() => undefined));
    const type = TYPES[path.extname(name)] ?? "application/octet-stream";
    response.writeHead(body ? 200 : 404, { "content-type": type }).end(body);
  });
}

/**
 * Opens an empty page that can import three.js.
 * @param {object} options
 * @param {Record<string, string>} options.folders What to serve under each prefix, such as "/data/".
 * @param {string[]} [options.graphics] Chromium's flags that choose a driver.
 */
export async function openChromium({ folders, graphics = SYSTEM_DRIVER }) {
  const server = serve({ ...LIBRARIES, ...folders }).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const origin = `http://127.0.0.1:${port}`;
  const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim();
  const browser = await chromium.launch({ executablePath, args: [...OFFLINE, ...graphics] });
  const page = await browser.newPage();
  const reload = () => page.goto(origin);
  await reload();
  const session = await browser.newBrowserCDPSession();
  return {
    page,
    origin,
    reload,
    processes: async () => (await session.send("SystemInfo.getProcessInfo")).processInfo,
    close: () => browser.close().finally(() => server.close()),
  };
}

/**
 * Calls one of a module's functions in the page.
 * @template {Record<string, (...args: any[]) => unknown>} Module
 * @typedef {<Name extends keyof Module>(name: Name, ...args: Parameters<Module[Name]>)
 *   => Promise<Awaited<ReturnType<Module[Name]>>>} Caller
 */

/**
 * @param {import("playwright-core").Page} page
 * @param {string} url The module's.
 * @returns {(name: string, ...args: unknown[]) => Promise<any>}
 */
export function caller(page, url) {
  return (name, ...args) =>
    page.evaluate(async ({ url, name, args }) => (await import(url))[name](...args), { url, name, args });
}
