// Runs the `retake` command that was built for WebAssembly.

const fs = require("node:fs");
const path = require("node:path");
const { WASI } = require("node:wasi");

const wasi = new WASI({ version: "preview1", args: ["retake", ...process.argv.slice(2)], preopens: { "/": "/" } });
const code = new WebAssembly.Module(fs.readFileSync(path.join(__dirname, "../../target/wasm32-wasip1/web/retake.wasm")));
process.exitCode = wasi.start(new WebAssembly.Instance(code, wasi.getImportObject()));
