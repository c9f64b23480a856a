// Each way in which an edit could be lost in a browser.

/* global document */

import { unzipSync, zipSync } from "fflate";
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { assertAlike, BACKENDS, kagee, native } from "./rig.js";
import { getWorkPath, openViewer, TIME } from "./viewer-driver.js";

const { page, session, visit, drop, download, waitUntilShown, waitUntilIdle } = await openViewer();
const VIEWPORT = { width: 900, height: 460 };
const SCENE = "[[object]]\nname = 'crate'\nshape = 'box'\n";
/** In the canvas's pixels. */
const CONTROLS = { objectRow: [60, 225], sunRow: [60, 99], nameField: [800, 112] };
writeFileSync(getWorkPath("crate.toml"), SCENE);
writeFileSync(getWorkPath("other.toml"), SCENE);

/** @param {keyof typeof CONTROLS} name */
async function clickControl(name) {
  const [x, y] = CONTROLS[name];
  await page.locator("canvas").click({ position: { x, y } });
  await waitUntilIdle();
}

/** @param {string} [backend] */
async function openCrate(backend = "webgl2") {
  await visit(`backend=${backend}&msaa=1`, { size: VIEWPORT, files: ["crate.toml"] });
  await clickControl("objectRow");
}

/**
 * Replaces the selected object's name, without pressing Enter.
 * @param {string} name
 */
async function typeName(name) {
  await clickControl("nameField");
  await page.keyboard.press("Control+a");
  await page.keyboard.type(name);
}

/**
 * @param {string} name
 * @param {Parameters<typeof download>[0]} [trigger]
 */
async function assertSavedName(name, trigger = "Control+s") {
  assert.equal((await download(trigger)).bytes.toString().replaceAll('"', "'"), SCENE.replace("crate", name));
}

/** @param {() => Promise<unknown>} unload */
async function assertWarnsBefore(unload) {
  const dialog = page
    .waitForEvent("dialog")
    .then(async (dialog) => dialog.dismiss().then(() => dialog.type()));
  assert.equal((await Promise.all([dialog, unload()]))[0], "beforeunload");
}

test("a typed value is entered by a save, a selection change and opening another file", async () => {
  await openCrate();
  await typeName("saved");
  await assertSavedName("saved");
  await typeName("deselected");
  await clickControl("sunRow");
  await assertSavedName("deselected");
  await clickControl("objectRow");
  await typeName("replaced");
  await drop("other.toml");
  await page.getByText("Opening other.toml").waitFor();
  await waitUntilIdle();
  // Enter answers the prompt with Save.
  await assertSavedName("replaced", "Enter");
  await waitUntilShown("other.toml");
});

test("reloading or leaving warns of a typed or entered edit, and not after a save", async () => {
  await openCrate();
  await typeName("unsaved");
  await waitUntilIdle();
  await assertWarnsBefore(() => session.send("Page.reload"));
  await page.keyboard.press("Enter");
  await waitUntilIdle();
  // Closing fires the same event, but headless Chromium closes any page without a prompt.
  await assertWarnsBefore(() => page.evaluate(() => document.location.assign("about:blank")));
  await assertSavedName("unsaved");
  await waitUntilIdle();

  let dialogCount = 0;
  const countDialog = (/** @type {import("playwright-core").Dialog} */ dialog) => {
    dialogCount += 1;
    return dialog.accept();
  };
  page.on("dialog", countDialog);
  await page.goto("about:blank");
  page.off("dialog", countDialog);
  assert.equal(dialogCount, 0);
});

test("Save works while a WebGL2 context is lost, and editing resumes when it is restored", async () => {
  await openCrate("webgl2");
  const extension = await page.evaluateHandle(() =>
    document.querySelector("canvas")?.getContext("webgl2")?.getExtension("WEBGL_lose_context"),
  );
  await typeName("lost");
  await waitUntilIdle();
  await extension.evaluate((extension) => extension?.loseContext());
  await assertSavedName("lost", () => page.getByRole("button", { name: "Save" }).click());
  await assertSavedName("lost");

  await extension.evaluate((extension) => extension?.restoreContext());
  await page.locator("#stopped").waitFor({ state: "hidden" });
  await assertSavedName("lost");
  await typeName("restored");
  await assertSavedName("restored");
});

test("Save works after a WebGPU device is replaced, and after none can be opened", async () => {
  const destroyDevice = () =>
    page.evaluate(() =>
      document.querySelector("canvas")?.getContext("webgpu")?.getConfiguration()?.device.destroy(),
    );
  await openCrate("webgpu");
  await typeName("replaced");
  await waitUntilIdle();
  await destroyDevice();
  await page.waitForFunction(
    (frames) => document.body.dataset.frames !== frames,
    await page.locator("body").getAttribute("data-frames"),
  );
  await waitUntilIdle();
  await assertSavedName("replaced");

  await typeName("failed");
  await waitUntilIdle();
  await page.evaluate(() => void (navigator.gpu.requestAdapter = async () => null));
  await destroyDevice();
  await page.locator("#failure").waitFor();
  await assertWarnsBefore(() => session.send("Page.reload"));
  await assertSavedName("failed");
});

/**
 * Opens an archive by itself in a new page, and compares it with the native image of `nativeInput`.
 * @param {import("node:test").TestContext} test
 * @param {{ name: string, bytes: Buffer }} archive
 * @param {string} nativeInput
 */
async function assertArchiveOpens(test, { name, bytes }, nativeInput) {
  writeFileSync(getWorkPath(name), bytes);
  await visit("panels=off", { files: [name] });
  assert.equal(await page.locator("canvas").textContent(), "");
  const clip = await page.locator("canvas").boundingBox();
  assert.ok(clip);
  assertAlike(test, await page.screenshot({ clip }), native(nativeInput, { ...clip, time: TIME }));
}

for (const backend of BACKENDS) {
  test(`a demo saved on ${backend} opens again with its art`, async (test) => {
    await visit(`backend=${backend}&panels=off`);
    const archive = await download("Control+s");
    assert.equal(archive.name, "shadows.zip");
    await assertArchiveOpens(test, archive, "demo:shadows");
  });
}

test("a saved scene opens again when its art is in a parent directory or has an absolute path", async (test) => {
  kagee("new", "村");
  kagee("new", "村/levels");
  const models = ["../art/pine.glb", getWorkPath("村/art/cottage.glb"), "art/snowman.glb"];
  const objects = models.map(
    (model, index) => `[[object]]\nmodel = '${model}'\nposition = [${index * 5}, 0, 0]\n`,
  );
  writeFileSync(getWorkPath("村/levels/一.toml"), objects.join(""));
  const files = ["村/levels/一.toml", "村/art/pine.glb", "村/art/cottage.glb", "村/levels/art/snowman.glb"];
  await visit("panels=off", { files });
  const archive = await download("Control+s");
  const expectedEntries = ["art/pine.glb", "cottage.glb", "scene/art/snowman.glb", "scene/一.toml"];
  assert.deepEqual(Object.keys(unzipSync(archive.bytes)).sort(), expectedEntries);
  await assertArchiveOpens(test, { ...archive, name: "一.zip" }, "村/levels/一.toml");
});

test("a truncated or oversized archive is refused by name", async () => {
  const archive = Buffer.from(zipSync({ "crate.toml": readFileSync(getWorkPath("crate.toml")) }));
  writeFileSync(getWorkPath("truncated.zip"), archive.subarray(0, 40));
  const emptyFiles = Array.from({ length: 20_001 }, (_, index) => [`${index}.txt`, new Uint8Array()]);
  writeFileSync(getWorkPath("oversized.zip"), zipSync(Object.fromEntries(emptyFiles), { level: 0 }));
  await visit("panels=off", { files: ["crate.toml"] });
  await drop("truncated.zip");
  await page.getByText("Cannot unpack truncated.zip").waitFor();
  await drop("oversized.zip");
  await page.getByText(/Cannot unpack oversized.zip.*20000 files/).waitFor();
});
