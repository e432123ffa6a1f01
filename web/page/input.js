// Gathers keys, the pointer and gamepads as the events of `src/web/input.rs`.

import { toggleFullscreen } from "./fullscreen.js";

/** @typedef {{ kind: string } & Record<string, unknown>} PageEvent */

const PIXELS_PER_WHEEL_STEP = 100;
const LINES_PER_WHEEL_STEP = 3;
/** The bit of each button in `PointerEvent.buttons`: left, middle and right. */
const BUTTON_BITS = [1, 4, 2];
const TRIGGER_BUTTONS = [6, 7];
/** The browser keeps its keys for reloading, full screen and its developer tools. The game sees them too. */
const BROWSER_KEYS = /^(F5|F11|F12)$/;
const BROWSER_SHORTCUTS = /^(Key[RLIJ]|Equal|Minus|Digit0)$/;

export class Input {
  /** @type {PageEvent[]} */
  events = [];
  /** @type {Set<string>} */
  keys = new Set();
  buttons = 0;
  /** @type {Map<number, { buttons: { pressed: boolean, value: number }[], axes: number[] }>} */
  pads = new Map();

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    for (const name of /** @type {const} */ (["keydown", "keyup"])) addEventListener(name, (it) => this.onKey(it));
    for (const name of /** @type {const} */ (["pointerdown", "pointermove", "pointerup", "pointercancel"])) {
      canvas.addEventListener(name, (event) => this.onPointer(event));
    }
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    addEventListener("blur", () => this.releaseAll());
    document.addEventListener("visibilitychange", () => this.releaseAll());
    document.addEventListener("fullscreenchange", () => {
      this.events.push({ kind: "fullscreen", on: document.fullscreenElement !== null });
    });
  }

  releaseAll() {
    this.keys.clear();
    this.buttons = 0;
    this.events.push({ kind: "blur" });
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { code } = event;
    const down = event.type === "keydown";
    if (down && event.target instanceof Element && event.target.closest("button, input")) return;
    // macOS reports no release for a key that goes up while Command is down.
    if (code.startsWith("Meta")) return this.releaseAll();
    const isShortcut = event.metaKey || BROWSER_KEYS.test(code) || (event.ctrlKey && BROWSER_SHORTCUTS.test(code));
    if (!isShortcut) event.preventDefault();
    if (down && event.altKey && code.endsWith("Enter")) {
      if (!event.repeat) toggleFullscreen();
    } else if (down !== this.keys.has(code)) {
      if (down) this.keys.add(code);
      else this.keys.delete(code);
      this.events.push({ kind: "key", code, down });
    }
  }

  /**
   * The first finger acts as the mouse and its left button.
   * @param {PointerEvent} event
   */
  onPointer(event) {
    if (!event.isPrimary) return;
    if (event.type === "pointerdown") {
      this.canvas.setPointerCapture(event.pointerId);
      this.canvas.focus();
    }
    const isCancelled = event.type === "pointercancel";
    if (!isCancelled) {
      const box = this.canvas.getBoundingClientRect();
      const x = ((event.clientX - box.left) * this.canvas.width) / box.width;
      const y = ((event.clientY - box.top) * this.canvas.height) / box.height;
      this.events.push({ kind: "point", pos: [x, y] });
    }
    // A second button that goes down or up gives only a move.
    const buttons = isCancelled ? 0 : event.buttons;
    if (event.type === "pointermove" && this.buttons === 0) return;
    for (const [button, bit] of BUTTON_BITS.entries()) {
      if ((buttons ^ this.buttons) & bit) this.events.push({ kind: "button", button, down: (buttons & bit) !== 0 });
    }
    this.buttons = buttons;
  }

  /** @param {WheelEvent} event */
  onWheel(event) {
    if (event.ctrlKey || !document.hasFocus()) return;
    event.preventDefault();
    const perStep = event.deltaMode === event.DOM_DELTA_PIXEL ? PIXELS_PER_WHEEL_STEP : LINES_PER_WHEEL_STEP;
    this.events.push({ kind: "wheel", steps: event.deltaY / perStep });
  }

  /** @param {Gamepad} gamepad */
  readPad({ index: pad, id: model, buttons, axes }) {
    const before = this.pads.get(pad);
    if (!before) this.events.push({ kind: "pad_connected", pad, model });
    for (const [button, { pressed, value }] of buttons.entries()) {
      const old = before?.buttons[button] ?? { pressed: false, value: 0 };
      if (pressed !== old.pressed) this.events.push({ kind: "pad_button", pad, button, down: pressed });
      const side = TRIGGER_BUTTONS.indexOf(button);
      if (side >= 0 && value !== old.value) this.events.push({ kind: "pad_trigger", pad, side, value });
    }
    for (const [axis, value] of axes.slice(0, 4).entries()) {
      if (value !== (before?.axes[axis] ?? 0)) this.events.push({ kind: "pad_axis", pad, axis, value });
    }
    this.pads.set(pad, { buttons: buttons.map(({ pressed, value }) => ({ pressed, value })), axes: [...axes] });
  }

  /** Returns the events since the last call. */
  take() {
    const connected = gamepads();
    for (const pad of this.pads.keys()) {
      if (connected.some((it) => it.index === pad)) continue;
      this.pads.delete(pad);
      this.events.push({ kind: "pad_disconnected", pad });
    }
    for (const gamepad of connected) this.readPad(gamepad);
    return this.events.splice(0);
  }
}

/** An iframe may be forbidden to read gamepads. */
function gamepads() {
  try {
    return navigator.getGamepads().filter((it) => it !== null);
  } catch {
    return [];
  }
}

/**
 * Makes pads rumble until shortly after the next frame.
 * @param {[pad: number, strength: number][]} rumbles
 */
export function rumble(rumbles) {
  for (const [pad, strength] of rumbles) {
    const motors = gamepads().find((it) => it.index === pad)?.vibrationActuator;
    const effect = { duration: 50, strongMagnitude: strength, weakMagnitude: strength };
    motors?.playEffect("dual-rumble", effect).catch(console.warn);
  }
}
