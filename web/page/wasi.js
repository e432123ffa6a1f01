// The few system calls that the player makes: the clocks, random bytes and printing. It gets no files.

const SUCCESS = 0;
const BAD_DESCRIPTOR = 8;
const UNSUPPORTED = 52;
const REAL_TIME_CLOCK = 0;
const STDERR = 2;

/**
 * @param {() => WebAssembly.Memory} memory
 * @returns {WebAssembly.ModuleImports}
 */
export function systemCalls(memory) {
  let lastView = new DataView(new ArrayBuffer(0));
  // Memory that grows gets a new buffer, and the old one becomes empty.
  const view = () => (lastView.buffer.byteLength > 0 ? lastView : (lastView = new DataView(memory().buffer)));
  /** @type {(address: number, length: number) => Uint8Array<ArrayBuffer>} */
  const bytes = (address, length) => new Uint8Array(memory().buffer, address >>> 0, length);
  let line = "";

  /** @type {Record<string, (...values: number[]) => number>} */
  const calls = {
    clock_time_get(clock, _precision, result) {
      const milliseconds = clock === REAL_TIME_CLOCK ? Date.now() : performance.now();
      const nanoseconds = milliseconds * 1e6;
      // Every tick reads the clock, and a `BigInt` is slow to make.
      const words = view();
      words.setUint32(result >>> 0, nanoseconds, true);
      words.setUint32((result >>> 0) + 4, nanoseconds / 2 ** 32, true);
      return SUCCESS;
    },
    random_get(address, length) {
      crypto.getRandomValues(bytes(address, length));
      return SUCCESS;
    },
    environ_sizes_get(count, size) {
      for (const address of [count, size]) view().setUint32(address >>> 0, 0, true);
      return SUCCESS;
    },
    environ_get: () => SUCCESS,
    fd_prestat_get: () => BAD_DESCRIPTOR,
    fd_write(descriptor, parts, count, result) {
      let written = 0;
      for (let part = parts >>> 0; count-- > 0; part += 8) {
        const length = view().getUint32(part + 4, true);
        line += new TextDecoder().decode(bytes(view().getUint32(part, true), length));
        written += length;
      }
      if (line.endsWith("\n")) {
        (descriptor === STDERR ? console.warn : console.log)("%s", line.slice(0, -1));
        line = "";
      }
      view().setUint32(result >>> 0, written, true);
      return SUCCESS;
    },
  };
  return new Proxy(calls, { get: (known, name) => known[String(name)] ?? (() => UNSUPPORTED) });
}
