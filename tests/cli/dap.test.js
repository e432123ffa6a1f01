// Tests of `retake dap`, through the client that VS Code's own debuggers are tested with.

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

const MAIN = `local util = require "util"
local guard = spawn { name = "guard", hp = 10, behavior = require "guard" }
print("ready")
for round = 1, 3 do
  wait(0.1)
  util.hurt(guard, round)
  game.state.round = round
end
`;
const UTIL = `local M = {}
local total = 0
function M.hurt(target, amount)
  target.hp = target.hp - amount
  total = total + amount
end
return M
`;
const GUARD = `return behavior {
  initial = "rest",
  states = {
    rest = function(self)
      local naps = 0
      while true do
        wait(0.25)
        naps = naps + 1
      end
    end,
  },
}
`;

/** An editor that is attached to a new copy of the game. */
class Editor {
  static async open(context, main = MAIN) {
    const editor = new Editor();
    editor.game = fs.mkdtempSync(path.join(os.tmpdir(), "retake dap "));
    fs.mkdirSync(path.join(editor.game, "scripts"));
    Object.entries({ main, util: UTIL, guard: GUARD }).forEach(([name, text]) => editor.write(name, text));
    editor.client = new DebugClient(process.env.RETAKE, "dap", "retake");
    editor.client.defaultTimeout = 30000;
    editor.output = [];
    editor.client.on("output", ({ body }) => editor.output.push(body.output));
    await editor.client.start();
    context.after(async () => {
      await editor.client.stop();
      fs.rmSync(editor.game, { recursive: true, force: true, maxRetries: 5 });
    });
    const initialized = editor.client.waitForEvent("initialized");
    editor.capabilities = (await editor.client.initializeRequest()).body;
    await initialized;
    return editor;
  }

  file(name) {
    return path.join(this.game, "scripts", `${name}.lua`);
  }

  write(name, text) {
    fs.writeFileSync(this.file(name), text);
  }

  async ask(command, args = {}) {
    return (await this.client.send(command, { threadId: 1, ...args })).body;
  }

  launch(args = {}) {
    return this.ask("launch", { game: this.game, headless: true, ...args });
  }

  launchTake() {
    const take = path.join(this.game, "tester.take");
    spawnSync(process.env.RETAKE, ["sim", this.game, "--seconds", "1", "--record", take]);
    return this.launch({ take });
  }

  async setBreakpoints(name, ...breakpoints) {
    return (await this.ask("setBreakpoints", { source: { path: this.file(name) }, breakpoints })).breakpoints;
  }

  /** Does something, and describes the stop that follows as "reason file:line". */
  async stopAfter(action) {
    const [stopped] = await Promise.all([this.client.waitForEvent("stopped"), action()]);
    this.frames = (await this.ask("stackTrace")).stackFrames;
    const { source, line } = this.frames[0];
    return `${stopped.body.reason} ${source ? path.basename(source.path, ".lua") : "-"}:${line}`;
  }

  go(command, args) {
    return this.stopAfter(() => this.ask(command, args));
  }

  async value(expression, frame = this.frames[0]) {
    return (await this.ask("evaluate", { expression, frameId: frame.id })).result;
  }

  async variables(variablesReference) {
    const { variables } = await this.ask("variables", { variablesReference });
    return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
  }

  async scope(name, frame = this.frames[0]) {
    const { scopes } = await this.ask("scopes", { frameId: frame.id });
    return this.variables(scopes.find((scope) => scope.name === name).variablesReference);
  }
}

test("a live game stops at a conditional breakpoint, and steps on and back", async (context) => {
  const editor = await Editor.open(context);
  assert.ok(editor.capabilities.supportsStepBack);
  await editor.launch();
  const [set] = await editor.setBreakpoints("util", { line: 4, condition: "amount >= 2" });
  assert.deepEqual([set.verified, set.line], [true, 4]);
  assert.equal(await editor.go("configurationDone"), "breakpoint util:4");
  const calls = editor.frames.map((frame) => `${frame.name}:${frame.line}`);
  assert.deepEqual(calls, ["hurt:4", "the file's top level:6"]);
  assert.equal(await editor.value("round", editor.frames[1]), "2");
  assert.equal(await editor.go("next"), "step util:5");
  assert.equal(await editor.go("stepOut"), "step main:7");
  assert.equal(await editor.go("stepBack"), "step util:5");
  assert.equal(await editor.go("continue"), "breakpoint util:4");
  assert.equal(await editor.value("amount"), "3");
  assert.equal(await editor.go("reverseContinue"), "breakpoint util:4");
  assert.equal(await editor.value("amount"), "2");
  assert.equal(await editor.go("reverseContinue"), "entry -:0");
  assert.equal(editor.output.filter((line) => line === "ready\n").length, 1);
});

test("breakpoints that are set before the launch stop at time 0", async (context) => {
  const editor = await Editor.open(context);
  await editor.setBreakpoints("main", { line: 2 });
  await editor.ask("configurationDone");
  assert.equal(await editor.stopAfter(() => editor.launch()), "breakpoint main:2");
});

test("a stop shows locals, upvalues, an entity's fields, game.state and the waiting tasks", async (context) => {
  const editor = await Editor.open(context);
  await editor.launchTake();
  await editor.setBreakpoints("util", { line: 5, condition: "amount == 3" });
  await editor.go("configurationDone");
  const locals = await editor.scope("Locals");
  assert.deepEqual([locals.target.value, locals.amount.value], ['entity "guard"', "3"]);
  const fields = await editor.variables(locals.target.variablesReference);
  assert.deepEqual([fields.hp.value, fields.state.value, fields.hp.evaluateName], ["4", '"rest"', "target.hp"]);
  assert.equal((await editor.scope("Upvalues")).total.value, "3");
  assert.equal((await editor.scope("game.state")).round.value, "2");
  await assert.rejects(editor.value("nobody.x"), /nobody/);

  const { threads } = await editor.ask("threads");
  assert.deepEqual([threads.length, threads[1].name], [2, '"guard": rest']);
  const [waiting] = (await editor.ask("stackTrace", { threadId: threads[1].id })).stackFrames;
  assert.deepEqual([waiting.line, (await editor.scope("Locals", waiting)).naps.value], [7, "1"]);
  assert.equal(await editor.go("next", { threadId: threads[1].id }), "step guard:8");
  assert.equal((await editor.scope("Entity")).hp.value, "4");
});

test("a logpoint prints its past at once, and only once", async (context) => {
  const editor = await Editor.open(context);
  await editor.launchTake();
  assert.equal(await editor.go("configurationDone"), "pause -:0");
  editor.output.length = 0;
  const logpoint = { line: 4, logMessage: "{target.name} loses {amount} of {({ target.hp })[1]}" };
  await editor.setBreakpoints("util", logpoint);
  await editor.setBreakpoints("util", logpoint, { line: 5 });
  await editor.ask("threads");
  const expected = ["1 of 10  (0.10 s)", "2 of 9  (0.20 s)", "3 of 7  (0.30 s)"];
  assert.deepEqual(editor.output, expected.map((text) => `guard loses ${text}\n`));
});

test("a data breakpoint stops after a change going on, and before it going back", async (context) => {
  const editor = await Editor.open(context);
  await editor.launch({ stopOnEntry: true });
  assert.equal(await editor.go("configurationDone"), "entry main:1");
  await editor.setBreakpoints("main", { line: 3 });
  await editor.go("continue");
  await editor.setBreakpoints("main");
  const { variablesReference } = (await editor.scope("Locals")).guard;
  const { dataId } = await editor.ask("dataBreakpointInfo", { variablesReference, name: "hp" });
  const { breakpoints } = await editor.ask("setDataBreakpoints", { breakpoints: [{ dataId }] });
  assert.deepEqual(breakpoints, [{ verified: true }]);
  assert.equal(await editor.go("continue"), "data breakpoint util:5");
  assert.equal(await editor.go("continue"), "data breakpoint util:5");
  assert.equal(await editor.value("target.hp"), "7");
  assert.equal(await editor.go("reverseContinue"), "data breakpoint util:4");
  assert.equal(await editor.value("target.hp"), "9");
});

test("a tester's crash stops on the failing line, and the console leads to its cause", async (context) => {
  const main = MAIN.replace("game.state.round = round", "guard.hp = round < 2 and 5 or nil");
  const editor = await Editor.open(context, main);
  await editor.launchTake();
  // The author has added a line since the take was recorded.
  editor.write("util", `-- Helpers.\n${UTIL}`);
  assert.equal(await editor.go("configurationDone"), "exception util:5");
  assert.match((await editor.ask("exceptionInfo")).description, /arithmetic on a nil value/);
  assert.equal(await editor.value("amount"), "3");
  assert.equal(await editor.stopAfter(() => editor.value(":when target.hp")), "step main:7");
});

test("saving a file at a stop shows the same line with the change in it", async (context) => {
  const editor = await Editor.open(context);
  await editor.launch();
  await editor.setBreakpoints("util", { line: 5 });
  await editor.go("configurationDone");
  const edited = UTIL.replace("  target.hp =", "  amount = amount * 5\n  target.hp =");
  assert.equal(await editor.stopAfter(() => editor.write("util", edited)), "breakpoint util:6");
  assert.equal(await editor.value("target.hp"), "5");
});

test("wrong requests get errors, and the adapter goes on", async (context) => {
  const editor = await Editor.open(context);
  await assert.rejects(editor.launch({ game: path.join(editor.game, "nowhere") }), /there is no game/);
  await assert.rejects(editor.launch({ scene: "nowhere" }), /nowhere/);
  await assert.rejects(editor.launch({ headless: "yes" }), /launch configuration/);
  await editor.launch();
  const wrong = [{ line: 99 }, { line: 4, condition: "1 +" }, { line: 4, logMessage: "{" }];
  const set = await editor.setBreakpoints("util", ...wrong);
  assert.deepEqual(set.map((breakpoint) => breakpoint.verified), [false, false, false]);
  await assert.rejects(editor.ask("variables", { variablesReference: 77 }), /earlier stop/);
  await assert.rejects(editor.ask("disassemble"), /does not support/);
  await editor.ask("configurationDone");
  assert.match(await editor.go("pause"), /^pause/);
});

test("the editor hears when the game quits", async (context) => {
  const editor = await Editor.open(context, "wait(0.1)\ngame.quit()");
  await editor.launch();
  const [exited] = await Promise.all([editor.client.waitForEvent("exited"), editor.ask("configurationDone")]);
  assert.equal(exited.body.exitCode, 0);
});
