import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { caller } from "../../scripts/chromium.js";
import { assertAlike, BACKENDS, kagee, native, openSite, ROOT, work } from "./rig.js";

const { page, reload } = await openSite();
/** @type {import("../../scripts/chromium.js").Caller<typeof import("./page.js")>} */
const call = caller(page, "/tests/page.js");
const demos = await page.evaluate(async (site) => {
  await (await import(`${site}/kagee.js`)).ready();
  return /** @type {string[]} */ ((await import(`${site}/kagee_web.js`)).demos());
}, "/site");
const FRAME = { width: 320, height: 180, time: 2.5 };
const SPHERE = "world.background = '#0000'\n[[object]]\nshape = 'sphere'\ncolor = '#e05840'";

kagee("new", "村 #1");
cpSync(path.join(ROOT, "docs/shaders"), path.join(work, "shaders"), { recursive: true });
writeFileSync(path.join(work, "sphere.toml"), SPHERE);

/**
 * @param {import("node:test").TestContext} test
 * @param {string} input As the native command knows it.
 * @param {Parameters<typeof native>[1]} frame
 */
async function assertDraws(test, input, frame = FRAME) {
  const { png, stats } = await call("draw", frame);
  assertAlike(test, Buffer.from(png, "base64"), native(input, frame));
  return stats;
}

for (const backend of BACKENDS) {
  test(`a player is made on ${backend}`, async () =>
    assert.equal(await call("create", { backend }), backend));

  for (const demo of demos) {
    test(`demo:${demo} on ${backend} matches the native picture`, async (test) => {
      assert.deepEqual(await call("open", `demo:${demo}`), []);
      await assertDraws(test, `demo:${demo}`);
    });
  }

  test(`users' shaders run on ${backend}`, async (test) => {
    await call("open", "/work/shaders/gallery.toml");
    await assertDraws(test, "shaders/gallery.toml");
  });

  test(`a scene is fetched with what it names on ${backend}`, async (test) => {
    await call("open", `/work/${encodeURIComponent("村 #1")}/scene.toml`);
    await assertDraws(test, "村 #1/scene.toml");
  });

  test(`a player follows its canvas's size, with no MSAA and no background, on ${backend}`, async (test) => {
    await call("create", { backend, msaa: 1 });
    await call("open", "sphere.toml", { "sphere.toml": SPHERE });
    await assertDraws(test, "sphere.toml", { width: 1, height: 1, time: 0, msaa: 1 });
    const stats = await assertDraws(test, "sphere.toml", { width: 61, height: 97, time: 0, msaa: 1 });
    kagee("render", "sphere.toml", "--size=61x97", "--msaa=1", "--stats=stats.json", "-o", "sphere.png");
    const { draw_calls, passes, triangles } = JSON.parse(readFileSync(path.join(work, "stats.json"), "utf8"));
    // Its canvas is not sRGB, so the picture is copied to it.
    const copies = backend === "webgpu" ? 1 : 0;
    assert.deepEqual([stats?.drawCalls, stats?.passes], [draw_calls + copies, passes + copies]);
    // The simplifier's rounding differs from one processor to another.
    assert.ok(Math.abs(Number(stats?.triangles) / triangles - 1) < 0.1);
  });
}

test("WebGL2 on a GPU is preferred to WebGPU in software", async () => {
  assert.equal(await call("create", {}), "webgpu");
  await call("simulateWebglDevice", { renderer: "Intel HD Graphics 3000" });
  assert.equal(await call("create", {}), "webgl2");
  await reload();
});

test("missing half-float targets are named", async () => {
  await call("simulateWebglDevice", {
    missingExtensions: ["EXT_color_buffer_float", "EXT_color_buffer_half_float"],
  });
  await call("create", { backend: "webgl2" });
  await call("open", "demo:shadows");
  await assert.rejects(call("draw", FRAME), /does not support half-float render targets/);
  await reload();
  await call("create", { msaa: 1 });
});

test("a mistake is an error with its line, and the last scene stays", async (test) => {
  await call("open", "sphere.toml", { "sphere.toml": SPHERE });
  const wrong = { "wrong.toml": "[[object]]\nshape = 'box'\ncolour = '#fff'" };
  await assert.rejects(call("open", "wrong.toml", wrong), /wrong\.toml:3:1[^]*did you mean `color`/);
  await assert.rejects(call("open", "/work/absent.toml"), /absent\.toml: 404/);
  await assert.rejects(call("open", "demo:absent"), /try demo:village/);
  await assertDraws(test, "sphere.toml", { width: 64, height: 64, time: 0, msaa: 1 });
});

test("a path that is a URL is not followed", async () => {
  kagee("new", "other");
  const { origin, host } = new URL(page.url());
  const models = [`${origin}/work/other/art/pine.glb`, `//${host}/work/other/art/snowman.glb`];
  writeFileSync(path.join(work, "far.toml"), `object = [${models.map((model) => `{ model = "${model}" }`)}]`);
  await assert.rejects(
    call("open", "/work/far.toml"),
    /cannot find .*pine\.glb[^]*cannot find .*snowman\.glb/,
  );
});
