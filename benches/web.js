// Measures the player for browsers: its size, its ticks beside this machine's, and the time to its first frame.

const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { gzipSync } = require("node:zlib");
const { RETAKE, openRig, project, until } = require("../tests/web/rig.js");

const SCENES = { market: 60, dungeon: 600, hills: 600, trail: 600 };

/** @param {number[]} samples */
const median = (samples) => samples.toSorted((a, b) => a - b)[samples.length >> 1];

/** @param {() => void} work */
function milliseconds(work) {
  const began = performance.now();
  work();
  return performance.now() - began;
}

async function main() {
  const wasm = fs.readFileSync(project("target/retake-player.wasm"));
  console.log(`the player is ${(gzipSync(wasm, { level: 9 }).length / 1e6).toFixed(2)} MB with gzip`);
  const rig = await openRig();
  rig.exportGame(project("."), "demo");
  const waits = [];
  for (let round = 0; round < 5; round++) {
    const page = await rig.newPage();
    await page.goto(rig.address("demo/index.html"));
    await until(page, "true");
    waits.push(await page.evaluate("performance.now()"));
    await page.close();
  }
  console.log(`the demo's first frame comes after ${median(waits).toFixed(0)} ms`);

  // Node has Chromium's engine, and no frames to draw meanwhile.
  rig.write("demo/package.json", '{ "type": "module" }');
  const { Engine } = await import(pathToFileURL(path.join(rig.root, "demo/engine.js")).href);
  const engine = await Engine.start(wasm);
  engine.ask({ kind: "load" }, fs.readFileSync(path.join(rig.root, "demo/game.pack")));
  for (const [scene, seconds] of Object.entries(SCENES)) {
    const take = path.join(rig.root, "played.take");
    spawnSync(RETAKE, ["sim", project("."), "--scene", scene, "--seconds", String(seconds), "--record", take]);
    const ratios = [0, 1, 2].map(() => {
      const native = milliseconds(() => spawnSync(RETAKE, ["sim", project("."), "--take", take]));
      const web = milliseconds(() => {
        engine.ask({ kind: "watch", name: scene }, fs.readFileSync(take));
        engine.ask({ kind: "seek", seconds });
        while (!engine.ask({ kind: "frame", seconds: 0, size: [1, 1], events: [], sound: null }).state.isPaused);
      });
      return web / native;
    });
    console.log(`a tick of ${scene} takes ${median(ratios).toFixed(2)}× as long as on this machine`);
  }
  await rig.close();
}

main();
