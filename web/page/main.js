// Loads the game, follows the page's address, and runs the frames.

import { Engine, Refusal } from "./engine.js";
import { followFullscreen, toggleFullscreen } from "./fullscreen.js";
import { Input, rumble } from "./input.js";
import { element, notify, scrubber, showCard, showLoading, showState } from "./panels.js";
import { Screen } from "./screen.js";
import { Speakers } from "./speakers.js";

/** @import { State } from "./panels.js" */

const MAX_TAKE_BYTES = 256 << 20;
const canvas = /** @type {HTMLCanvasElement} */ (element("screen"));

/**
 * @param {string | URL} address
 * @param {(bytes: number) => void} [onProgress]
 */
async function download(address, onProgress) {
  const response = await fetch(address, { cache: "no-cache" });
  if (!response.ok || !response.body) throw new Refusal(`${address} cannot be loaded: status ${response.status}`);
  const parts = [];
  for (const reader = response.body.getReader(); ; ) {
    const { value } = await reader.read();
    if (!value) return new Uint8Array(await new Blob(parts).arrayBuffer());
    parts.push(value);
    onProgress?.(value.length);
  }
}

async function loadGame() {
  let loaded = 0;
  /** @param {number} bytes */
  const onProgress = (bytes) => showLoading((loaded += bytes) / Number(document.body.dataset.bytes));
  const [engine, pack] = await Promise.all([
    download("retake-player.wasm", onProgress).then(Engine.start),
    download("game.pack", onProgress),
  ]);
  engine.ask({ kind: "load" }, pack);
  return engine;
}

/**
 * Plays the game or the take that the address names.
 * @param {Engine} engine
 */
async function followAddress(engine) {
  const options = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  const name = options.get("take");
  if (name) {
    // A take holds scripts, so a link may not name one from elsewhere.
    const folder = new URL(".", location.href);
    const address = new URL(name.split("/").map(encodeURIComponent).join("/"), folder);
    if (!address.href.startsWith(folder.href)) throw new Refusal(`${name} is not beside this page`);
    engine.ask({ kind: "watch", name }, await download(address));
  } else {
    engine.ask({ kind: "play", keeps_whole_take: document.body.dataset.playtest === "true" });
  }
  const seconds = Number(options.get("seconds") ?? options.get("from") ?? NaN);
  if (Number.isFinite(seconds) && seconds >= 0) {
    engine.ask({ kind: "seek", seconds });
    engine.ask({ kind: "pause", is_paused: options.has("seconds") });
  }
}

/** @param {Engine} engine */
function saveTake(engine) {
  const file = new Blob([engine.bytes(engine.ask({ kind: "take" }).file)], { type: "application/octet-stream" });
  const date = new Date().toISOString().slice(0, 19).replace(/[T:]/g, "-");
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `${date}.take` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * @param {Engine} engine
 * @param {File} file
 */
async function watchDropped(engine, file) {
  if (file.size > MAX_TAKE_BYTES) return notify(`${file.name} is too large to be a take`);
  try {
    engine.ask({ kind: "watch", name: file.name }, new Uint8Array(await file.arrayBuffer()));
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    notify(error instanceof Error ? error.message : String(error));
  }
}

/**
 * @param {Engine} engine
 * @param {() => State} state
 */
function connectControls(engine, state) {
  /** The keys go back to the game after a click. @type {(id: string, act: () => void) => void} */
  const onClick = (id, act) =>
    element(id).addEventListener("click", () => {
      act();
      canvas.focus();
    });
  const togglePause = () => {
    const { isPaused, time, length } = state();
    if (isPaused && length !== null && time >= length - 1e-6) engine.ask({ kind: "seek", seconds: 0 });
    engine.ask({ kind: "pause", is_paused: !isPaused });
  };
  onClick("save-take", () => saveTake(engine));
  onClick("card-take", () => saveTake(engine));
  onClick("fullscreen", toggleFullscreen);
  onClick("pause", togglePause);
  addEventListener("keydown", ({ code, repeat, target }) => {
    if (code === "Space" && !repeat && state().length !== null && target !== element("pause")) togglePause();
  });
  scrubber.addEventListener("input", () => {
    engine.ask({ kind: "pause", is_paused: true });
    engine.ask({ kind: "seek", seconds: scrubber.valueAsNumber });
  });
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    const file = event.dataTransfer?.files[0];
    if (file) watchDropped(engine, file).catch(fail);
  });
}

/** @param {WebGL2RenderingContext} gl */
async function play(gl) {
  const engine = await loadGame();
  await followAddress(engine);
  const input = new Input(canvas);
  const speakers = new Speakers();
  let screen = new Screen(gl);
  for (const gesture of ["keydown", "pointerdown", "pointerup"]) addEventListener(gesture, () => speakers.allow());
  canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
  canvas.addEventListener("webglcontextrestored", () => {
    screen = new Screen(gl);
    engine.ask({ kind: "repaint" });
  });

  /** When the last frame began. The time for which the tab is hidden is not played. @type {number | undefined} */
  let last;
  document.addEventListener("visibilitychange", () => (last = undefined));
  /** @type {(now: number) => State} */
  const runFrame = (now) => {
    const seconds = Math.max(0, now - (last ?? now)) / 1000;
    last = now;
    const sound = speakers.wanted();
    const frame = engine.ask({ kind: "frame", seconds, size: screen.resize(), events: input.take(), sound });
    screen.draw(engine, frame);
    speakers.play(engine.bytes(frame.samples));
    rumble(frame.rumbles);
    if (frame.state.length === null) followFullscreen(frame.state.isFullscreen);
    showState(frame.state);
    return frame.state;
  };
  let state = runFrame(performance.now());
  connectControls(engine, () => state);
  canvas.focus({ preventScroll: true });
  const status = () => {
    const status = engine.ask({ kind: "status" });
    return { ...status, paused: status.paused || document.hidden };
  };
  Object.assign(window, { retake: { status } });
  for (;;) {
    const now = await new Promise(requestAnimationFrame);
    if (!document.hidden) state = runFrame(now);
  }
}

/** @param {unknown} error */
function fail(error) {
  console.error(error);
  if (error instanceof WebAssembly.CompileError) {
    showCard("This browser cannot run the game. A newer one may.", error.message);
  } else {
    showCard("The game cannot go on.", error instanceof Error ? error.message : String(error), { restart: true });
  }
}

addEventListener("hashchange", () => location.reload());
element("card-restart").addEventListener("click", () => location.reload());
const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
if (gl) play(gl).catch(fail);
else showCard("This game needs WebGL 2, which this browser lacks or has turned off.");
