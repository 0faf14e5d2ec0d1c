"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const vm = require("node:vm");
const { SDK, advance, launch, start, temporaryFolder } = require("./driver.js");

const rbbench = require(SDK);

test("without rbbench it does nothing", () => {
  assert.equal(rbbench.serve({ create: assert.fail }), false);
  assert.equal(rbbench.connect({}), null);
});

test("pipes that are gone are not made", (t) => {
  const folder = temporaryFolder(t);
  const env = { RBBENCH_REQUESTS: path.join(folder, "a"), RBBENCH_REPLIES: path.join(folder, "b") };
  assert.equal(
    execFileSync(process.execPath, ["-p", "require('./').serve({})"], { cwd: SDK, env }).toString(),
    "false\n",
  );
  assert.deepEqual(fs.readdirSync(folder), []);
});

test("an ES module gets every name", async () => {
  const names = Object.keys(await import("rbbench"));
  assert.deepEqual(
    Object.keys(rbbench).filter((name) => !names.includes(name)),
    [],
  );
});

for (const contents of ['import * as sdk from "rbbench"; out(sdk);', 'out(require("rbbench"));']) {
  test(`a bundle for the browser takes ${contents}`, () => {
    const { outputFiles } = require("esbuild").buildSync({
      stdin: { contents, resolveDir: __dirname },
      bundle: true,
      platform: "browser",
      write: false,
      tsconfigRaw: {},
    });
    let sdk;
    vm.runInNewContext(outputFiles[0].text, { out: (value) => (sdk = value) });
    assert.deepEqual(Object.keys(sdk).sort(), Object.keys(rbbench).sort());
    assert.deepEqual([sdk.serve({}), sdk.connect({}), { ...sdk.Buttons }], [false, null, rbbench.Buttons]);
  });
}

test("it loads from a bundle that is an ES module for Node", (t) => {
  const stdin = { contents: 'import { serve } from "rbbench"; console.log(serve({}));', resolveDir: __dirname };
  const { outputFiles } = require("esbuild").buildSync({
    stdin,
    bundle: true,
    platform: "node",
    format: "esm",
    write: false,
    tsconfigRaw: {},
  });
  const script = path.join(temporaryFolder(t), "game.mjs");
  fs.writeFileSync(script, outputFiles[0].text);
  assert.equal(execFileSync(process.execPath, [script], { env: {} }).toString(), "false\n");
});

test("the hello comes before create, and may be all that rbbench wants", async (t) => {
  const game = await launch(t, ({ serve }) =>
    serve({ name: "game", players: 2, create: () => console.log("loading") }),
  );
  assert.deepEqual(await game.finish(), { code: 0, stdout: "", stderr: "" });
});

test("a game may print much, and its timers neither fire nor keep it alive", async (t) => {
  const game = await start(t, ({ serve }) => {
    serve({
      name: "game",
      players: 2,
      create: () => new Promise((resolve) => setTimeout(resolve, 1)),
      step() {
        setInterval(() => console.error("a timer fired"));
        for (let i = 0; i < 1000; i++) console.log("x".repeat(999));
      },
      save: () => new Uint8Array(0),
      load() {},
    });
  });
  await game.ask(advance(0));
  await game.ask(advance(1));
  const { code, stdout, stderr } = await game.finish();
  assert.deepEqual([code, stdout.length, stderr], [0, 2_000_000, ""]);
});

test("a class may be the game, with its private state", async (t) => {
  const game = await start(t, ({ serve }) => {
    class Game {
      name = "game";
      players = 2;
      #frames = 0;
      step() {
        this.#frames++;
      }
      save() {
        return this.#frames;
      }
      load(frames) {
        this.#frames = frames;
      }
      checksum() {
        return this.#frames;
      }
    }
    serve(new Game());
  });
  const reply = await game.ask(advance(0), { kind: "save" }, advance(1), { kind: "load" }, { kind: "checksum" });
  assert.equal(reply.findLast((record) => record.kind === "done").c, 1n);
});
