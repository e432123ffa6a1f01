// Tests that the world is the same in WebAssembly as on this machine.

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { test } = require("node:test");
const { project, retake } = require("./rig.js");

function wasm(...words) {
  // Node 20 crashes in its fast calls to WASI.
  const flags = ["--no-turbo-fast-api-calls", "--no-warnings"];
  const { status, stdout, stderr } = spawnSync("node", [...flags, project("tests/web/wasi.js"), ...words], { encoding: "utf8" });
  assert.equal(status, 0, stdout.slice(-4000) + stderr);
  return stdout.trim();
}

for (const game of ["tests/api", "examples/balloon"]) {
  test(`${game} passes its tests`, () => assert.match(wasm("test", project(game)), /\d+ passed, 0 failed$/));
}

const assertSame = (...words) => assert.equal(wasm(...words), retake(...words));

for (const take of fs.readdirSync(project("tests/fixtures")).filter((name) => name.endsWith(".take"))) {
  if (take.startsWith("wrong-option")) continue;
  test(`${take} gives the same hash`, () => {
    assertSame("sim", project("tests/fixtures"), "--take", project(`tests/fixtures/${take}`), "--hash");
  });
}

test("each of the demo's scenes gives the same hash", () => {
  for (const file of fs.readdirSync(project("scripts/scenes"))) {
    assertSame("sim", project("."), "--scene", file.replace(".lua", ""), "--seconds", "20", "--hash");
  }
});

test("digits, large positions in strings, packed sizes and the memory count are the same", () => {
  assertSame("sim", project("tests/web/widths.lua"), "--seconds", "0");
});
