// Checks the schema with a validator that knows nothing of kagee, as an editor's does not.

import { Ajv } from "ajv";
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { parse } from "smol-toml";
import { kagee, ROOT } from "./rig.js";

const fits = new Ajv({ validateFormats: false, strictTuples: false, strictTypes: false }).compile(
  JSON.parse(kagee("schema")),
);

test("every scene in the repository fits the schema", (test) => {
  const tracked = execFileSync("git", ["ls-files", "-z", "*.toml", "*.md"], { cwd: ROOT, encoding: "utf8" });
  let scenes = 0;
  for (const file of tracked.split("\0").filter(Boolean)) {
    const text = readFileSync(path.join(ROOT, file), "utf8");
    const blocks = file.endsWith(".md")
      ? [...text.matchAll(/^```toml\n([^]*?)^```/gm)].map((block) => block[1])
      : [text];
    for (const block of blocks.filter((block) => /^\[(\[object\]|camera)\]/m.test(block))) {
      assert.ok(fits(parse(block)), `${file}: ${JSON.stringify(fits.errors)}`);
      scenes += 1;
    }
  }
  test.diagnostic(`${scenes} scenes`);
  assert.ok(scenes > 20);
});

test("a wrong key, word, colour or number does not", () => {
  const box = (/** @type {string} */ keys) => parse(`[[object]]\nshape = "box"\n${keys}`);
  assert.ok(fits(box("material = { outline = { pixels = 2, color = '#123' } }")));
  for (const keys of [
    "colour = '#123'",
    "material = { outline = { pixel = 2 } }",
    "role = 'hero'",
    "color = 'red'",
    "opacity = 1.5",
    "position = [1, 2]",
    "model = 'a.glb'",
    "[cameras]",
  ]) {
    assert.ok(!fits(box(keys)), keys);
  }
});
