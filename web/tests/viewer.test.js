/* global document */

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { afterEach, test } from "node:test";
import { assertAlike, BACKENDS, kagee, native } from "./rig.js";
import { getWorkPath, openViewer, TIME } from "./viewer-driver.js";

const { page, requests, visit, drop, download, waitUntilShown, waitUntilIdle } = await openViewer();

kagee("new", "first");
afterEach(() => {
  assert.deepEqual(
    requests.splice(0).filter((url) => !url.startsWith("/site/") && url !== "/favicon.ico"),
    [],
  );
});

/**
 * @param {import("node:test").TestContext} test
 * @param {string} name As the native command knows it.
 */
async function assertShows(test, name) {
  const clip = await page.locator("canvas").boundingBox();
  assert.ok(clip);
  assertAlike(test, await page.screenshot({ clip }), native(name, { ...clip, time: TIME }));
}

for (const backend of BACKENDS) {
  test(`the viewer shows a demo on ${backend}`, async (test) => {
    await visit(`backend=${backend}&panels=off`);
    const kind = await page.evaluate(() =>
      document.querySelector("canvas")?.getContext("webgl2") ? "webgl2" : "webgpu",
    );
    assert.equal(kind, backend);
    await assertShows(test, "demo:shadows");
  });

  test(`a dropped folder opens on ${backend}`, async (test) => {
    await drop("first");
    await waitUntilShown("scene.toml");
    await assertShows(test, "first/scene.toml");
  });

  test(`a screenshot is a download on ${backend}`, async (test) => {
    const { name, bytes } = await download("F2");
    assert.equal(name, "scene.png");
    const clip = await page.locator("canvas").boundingBox();
    assertAlike(
      test,
      bytes,
      native("first/scene.toml", { width: 640, height: clip?.height ?? 0, time: TIME }),
    );
  });

  test(`with its panels, an object is selected, deleted and saved on ${backend}`, async () => {
    await visit(`backend=${backend}&msaa=1`, { size: { width: 1000, height: 560 } });
    writeFileSync(getWorkPath("wall.toml"), "# A wall.\nversion = 1\n\n[[object]]\nshape = 'box'\n");
    await drop("wall.toml");
    await waitUntilShown("wall.toml");
    await page.mouse.click(470, 300);
    await waitUntilIdle();
    if (process.env.KAGEE_PICTURES)
      await page.screenshot({ path: path.join(process.env.KAGEE_PICTURES, `panels-${backend}.png`) });
    await page.keyboard.press("Delete");
    await waitUntilIdle();
    const { name, bytes } = await download("Control+s");
    assert.deepEqual([name, bytes.toString().trim()], ["wall.toml", "# A wall.\nversion = 1"]);
  });
}

test("loose files find one another, whatever folders they name", async (test) => {
  await visit("panels=off");
  const art = ["cottage", "heroine", "pine", "snowman"].map((name) => `first/art/${name}.glb`);
  await page.locator("#picker").setInputFiles([...art, "first/scene.toml"].map(getWorkPath));
  await waitUntilShown("scene.toml");
  await assertShows(test, "first/scene.toml");
});

test("a name is shown as text", async (test) => {
  const buffer = readFileSync(getWorkPath("first/art/snowman.glb"));
  await page
    .locator("#picker")
    .setInputFiles({ name: "<b>x</b>.glb", mimeType: "model/gltf-binary", buffer });
  await page.waitForFunction(() => document.body.dataset.shown?.endsWith(".glb"));
  assert.equal(await page.locator("#status").textContent(), "<b>x</b>.glb");
  assert.equal(await page.locator("b").count(), 0);
  await assertShows(test, "first/art/snowman.glb");
});

test("a broken file is reported as text, and Esc does not stop the viewer", async (test) => {
  writeFileSync(getWorkPath("broken.toml"), "[[object]]\nshape = '<b>ball</b>'");
  await drop("broken.toml");
  await waitUntilShown("broken.toml");
  assert.match(String(await page.locator("canvas").textContent()), /<b>ball<\/b>[^]*broken\.toml:2/);
  assert.equal(await page.locator("b").count(), 0);
  await page.locator("canvas").press("Escape");
  await page.getByRole("link", { name: "forest" }).click();
  await waitUntilShown("forest.toml");
  await assertShows(test, "demo:forest");
});

test("Japanese is drawn in a font that is fetched only when it is needed", async () => {
  await visit("msaa=1", { size: { width: 1000, height: 560 } });
  await waitUntilIdle();
  assert.ok(!requests.includes("/site/japanese.ttf"));
  const fetched = page.waitForResponse("**/japanese.ttf");
  const lists = [];
  for (const [index, name] of ["井戸", "石垣"].entries()) {
    writeFileSync(getWorkPath(`${index}.toml`), `[[object]]\nname = '${name}'\nshape = 'box'\n`);
    await drop(`${index}.toml`);
    await Promise.all([waitUntilShown(`${index}.toml`), (await fetched).finished()]);
    await waitUntilIdle();
    lists.push(await page.screenshot({ clip: { x: 0, y: 80, width: 180, height: 400 } }));
  }
  // With no font, both names would be the same two boxes.
  assert.ok(!lists[0].equals(lists[1]));
});
