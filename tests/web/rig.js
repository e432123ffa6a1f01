// Exports games, serves them on this machine, and opens them in Chromium.

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const path = require("node:path");
const { chromium } = require("playwright-core");

const project = (name) => path.join(__dirname, "../..", name);
const RETAKE = process.env.RETAKE ?? project("target/debug/retake");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

const retake = (...words) => execFileSync(RETAKE, words, { encoding: "utf8", stdio: "pipe" }).trim();

async function openRig() {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "retake é "));
  const server = http.createServer((request, response) => {
    const file = path.join(root, decodeURIComponent(new URL(request.url, "http://localhost").pathname));
    fs.readFile(file, (error, bytes) => {
      response.writeHead(error ? 404 : 200, { "content-type": TYPES[path.extname(file)] ?? "text/plain" }).end(bytes);
    });
  });
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
  const address = (name) => `http://127.0.0.1:${server.address().port}/${name}`;
  const write = (name, text) => {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
    return path.join(root, name);
  };
  return {
    root,
    address,
    write,
    exportGame(game, name, ...options) {
      const player = project("target/retake-player.wasm");
      retake("export", game, "--web", "--runtime", player, "--out", path.join(root, name), ...options);
    },
    /** Each page has a storage of its own. `page.printed` has what the game has printed. */
    async newPage(options) {
      const page = await browser.newPage({ viewport: { width: 480, height: 270 }, ...options });
      page.printed = [];
      page.on("console", (message) => page.printed.push(message.text().replace(/^%s /, "")));
      return page;
    },
    async close() {
      await browser.close();
      server.close();
      fs.rmSync(root, { recursive: true });
    },
  };
}

/** Waits until an expression about `it`, the game's status, is true. Returns the status. */
async function until(page, expression) {
  await page.waitForFunction(`(it => it && (${expression}))(window.retake?.status())`, null, { timeout: 120_000 });
  return page.evaluate(() => window.retake.status());
}

module.exports = { RETAKE, openRig, project, retake, until };
