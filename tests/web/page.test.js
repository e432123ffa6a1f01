// Tests of an exported page, with real keys and clicks in Chromium.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { openRig, project, retake, until } = require("./rig.js");

const BALLOON = project("examples/balloon");
const WIN = path.join(BALLOON, "tests/win.take");
let rig;

before(async () => {
  rig = await openRig();
  rig.exportGame(BALLOON, "any/path", "--playtest");
  fs.copyFileSync(WIN, path.join(rig.root, "any/path/win.take"));
});
after(() => rig.close());

async function open(context, address, { prepare, ...options } = {}) {
  const page = await rig.newPage(options);
  context.after(() => page.close());
  if (prepare) await page.addInitScript(prepare);
  await page.goto(rig.address(address));
  return page;
}

function openScript(context, script, { settings = 'id = "test"', ...options } = {}) {
  rig.write("game/scripts/main.lua", script);
  rig.write("game/retake.toml", settings);
  rig.write("game/assets/beep.wav", fs.readFileSync(project("tests/api/assets/beep.wav")));
  rig.exportGame(path.join(rig.root, "game"), "script");
  return open(context, "script/index.html", options);
}

async function printed(page, line) {
  for (let tries = 0; tries < 600 && !page.printed.includes(line); tries++) await page.waitForTimeout(50);
  assert.ok(page.printed.includes(line), `no "${line}" in ${page.printed}`);
}

async function savedTake(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click(button)]);
  return download.path();
}

const hashAt = (seconds) => retake("sim", BALLOON, "--take", WIN, "--seconds", String(seconds), "--hash").split("\n").pop();

test("a take by link wins, scrubs to the desktop's hashes, and saves nothing", async (context) => {
  const page = await open(context, "any/path/index.html#take=win.take&seconds=9999");
  const end = await until(page, "it.paused");
  assert.deepEqual([end.scene, end.hash], ["ending", hashAt(end.time)]);
  for (const seconds of [30, 12, 14]) {
    await page.fill("#scrubber", String(seconds));
    assert.equal((await until(page, `it.paused && Math.abs(it.time - ${seconds}) < 0.01`)).hash, hashAt(seconds));
  }
  assert.equal(await page.evaluate(() => localStorage.length), 0);
});

test("a game is saved, goes on after a reload, and its take replays on the desktop", async (context) => {
  const page = await open(context, "any/path/index.html");
  await until(page, "it.time > 0.5");
  await page.keyboard.press("Digit1");
  const { time } = await until(page, "it.scene == 'market'");
  await until(page, `it.time > ${time + 1}`);
  await page.keyboard.press("KeyP");
  await until(page, `it.time > ${time + 2}`);
  await page.keyboard.press("Digit5");
  await until(page, "it.scene == 'main'");
  await page.reload();
  await until(page, "it.time > 0.5");
  await page.keyboard.press("Digit1");
  await until(page, "it.scene == 'market' && it.time > 4");
  const report = path.join(rig.root, "report.json");
  const take = rig.write("tester.take", fs.readFileSync(await savedTake(page, "#save-take")));
  retake("report", BALLOON, take, "--out", report);
  const [replayed] = JSON.parse(fs.readFileSync(report, "utf8")).takes;
  assert.deepEqual([replayed.error, replayed.warning, replayed.scenes.at(-1).name], [null, null, "market"]);
  assert.ok(!replayed.transcript.some((line) => line.text.startsWith("One balloon")), "it began a new game");
});

test("keys, touches and gamepads arrive, and keys are released with the focus", async (context) => {
  const script = `on("click", function(at) print("click " .. at.x // 10 .. " " .. at.y // 10) end)
    on("key", function(key) print("key " .. key) end)
    wait(function() return input.down "left" end) wait(function() return not input.down "left" end) print "released"`;
  const page = await openScript(context, script, { hasTouch: true, deviceScaleFactor: 2, viewport: { width: 480, height: 470 } });
  await until(page, "it.time > 0");
  await page.touchscreen.tap(122, 202);
  await printed(page, "click 24.0 20.0");
  await page.keyboard.down("ArrowLeft");
  await printed(page, "key left");
  await page.evaluate(() => dispatchEvent(new Event("blur")));
  await printed(page, "released");
  await page.evaluate(() => {
    const buttons = [false, true].map((pressed) => ({ pressed, value: Number(pressed) }));
    navigator.getGamepads = () => [null, { index: 1, id: "a pad", buttons, axes: [0, 0] }];
  });
  await printed(page, "key pad_east");
});

test("the game follows full screen, and stands still while its tab is hidden", async (context) => {
  const page = await openScript(context, 'wait(function() return game.fullscreen end) print "full"');
  await page.click("#fullscreen");
  await printed(page, "full");
  const setHidden = (value) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
      return window.retake.status();
    }, value);
  const { time, paused } = await setHidden(true);
  await page.waitForTimeout(300);
  assert.deepEqual([paused, (await setHidden(false)).time], [true, time]);
  await until(page, `it.time > ${time}`);
});

test("sound starts at the first gesture", async (context) => {
  const prepare = () => {
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function (when) {
      window.isHeard ||= this.buffer.getChannelData(0).some((sample) => Math.abs(sample) > 0.01);
      start.call(this, when);
    };
  };
  const page = await openScript(context, 'game.music "beep.wav"', { prepare });
  await until(page, "it.time > 0.2");
  await page.keyboard.press("KeyA");
  await until(page, "window.isHeard");
});

test("a full or forbidden store fails a save, and the game goes on", async (context) => {
  const stores = {
    "storage is full": () => (Storage.prototype.setItem = () => {
      throw new DOMException("", "QuotaExceededError");
    }),
    "store nothing": () => Object.defineProperty(window, "localStorage", { get: () => {
      throw new DOMException("", "SecurityError");
    } }),
  };
  for (const [why, prepare] of Object.entries(stores)) {
    const page = await openScript(context, 'wait() print((game.save "a"))', { prepare });
    await printed(page, "false");
    assert.match(await page.textContent("#notice"), new RegExp(`^Not saved: .*${why}`));
  }
});

test("an error and an endless loop show the card, and the game's texts stay text", async (context) => {
  const title = "</title><script>window.isRun = true</script> {bytes}";
  for (const [code, message] of [['error "<b>bold</b>"', "<b>bold</b>"], ["while true do end", "without waiting"]]) {
    const page = await openScript(context, `event("key"):wait() ${code}`, { settings: `title = "${title}"` });
    await until(page, "it.time > 0");
    await page.keyboard.press("KeyA");
    await page.waitForSelector("#card-take");
    assert.ok((await page.textContent("#card-text")).includes(message));
    assert.deepEqual([await page.title(), await page.evaluate(() => window.isRun)], [title, undefined]);
    const take = await savedTake(page, "#card-take");
    assert.throws(() => retake("sim", path.join(rig.root, "game"), "--take", take), new RegExp(message));
  }
});

test("it plays in an iframe up to a second, and a dropped take is watched or refused", async (context) => {
  rig.exportGame(project("."), "demo");
  rig.write("outer.html", '<iframe src="demo/index.html#seconds=5" sandbox="allow-scripts allow-same-origin"></iframe>');
  const frame = (await open(context, "outer.html")).frames()[1];
  assert.equal((await until(frame, "it.paused")).hash, retake("sim", project("."), "--seconds", "5", "--hash"));
  const drop = (bytes) =>
    frame.evaluate((bytes) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], "dropped.take"));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }, [...bytes]);
  await drop(Buffer.from("no take"));
  await frame.waitForSelector("#notice:has-text('dropped.take')");
  await drop(fs.readFileSync(WIN));
  await frame.waitForSelector("#scrubber");
});

test("a take from another folder is refused, and a browser without WebGL 2 is told so", async (context) => {
  const page = await open(context, "any/path/index.html#take=../../tester.take");
  await page.waitForSelector("#card:has-text('is not beside this page')");
  const prepare = () => (HTMLCanvasElement.prototype.getContext = () => null);
  await (await open(context, "any/path/index.html", { prepare })).waitForSelector("#card:has-text('needs WebGL 2')");
});

test("a zip has the page at its top", () => {
  for (let round = 0; round < 2; round++) rig.exportGame(BALLOON, "game.zip");
  const listed = require("node:child_process").execFileSync("unzip", ["-t", path.join(rig.root, "game.zip")]);
  assert.match(String(listed), /testing: index.html +OK/);
});
