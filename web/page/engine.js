// Starts the player's WebAssembly module, and exchanges requests and replies with it.

import { answerStorage } from "./storage.js";
import { systemCalls } from "./wasi.js";

/** @typedef {[address: number, bytes: number]} Span A part of the module's memory. */
/** @typedef {{ memory: WebAssembly.Memory, inbox(length: number): number, handle(length: number): number }} Exports */

/** A request that the module has refused. It goes on working afterwards. */
export class Refusal extends Error {}

export class Engine {
  /** @param {Exports} exports */
  constructor(exports) {
    this.exports = exports;
  }

  /** @param {Uint8Array<ArrayBuffer>} wasm */
  static async start(wasm) {
    /** @type {Engine} */
    let engine;
    /** @type {(address: number, length: number) => void} */
    const ask_storage = (address, length) => {
      const request = JSON.parse(new TextDecoder().decode(engine.bytes([address, length])));
      engine.fillInbox(new TextEncoder().encode(JSON.stringify(answerStorage(request))));
    };
    const imports = { page: { ask_storage }, wasi_snapshot_preview1: systemCalls(() => engine.exports.memory) };
    const { instance } = await WebAssembly.instantiate(wasm, imports);
    engine = new Engine(/** @type {Exports} */ (/** @type {unknown} */ (instance.exports)));
    return engine;
  }

  /**
   * The result is valid until the next request.
   * @param {Span} span
   */
  bytes([address, length]) {
    return new Uint8Array(this.exports.memory.buffer, address >>> 0, length);
  }

  /** @param {Uint8Array} first */
  fillInbox(first, second = new Uint8Array()) {
    const length = first.length + second.length;
    const inbox = this.bytes([this.exports.inbox(length), length]);
    inbox.set(first);
    inbox.set(second, first.length);
  }

  /**
   * @param {{ kind: string } & Record<string, unknown>} request One of those in `src/web/mod.rs`.
   * @param {Uint8Array<ArrayBuffer>} [file]
   * @returns {any}
   */
  ask(request, file) {
    const text = new TextEncoder().encode(JSON.stringify(request));
    this.fillInbox(text, file);
    const address = this.exports.handle(text.length) >>> 0;
    const rest = new Uint8Array(this.exports.memory.buffer, address);
    const reply = JSON.parse(new TextDecoder().decode(rest.subarray(0, rest.indexOf(0))));
    if (reply.error) throw new Refusal(reply.error);
    return reply;
  }
}
