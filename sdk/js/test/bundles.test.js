// The recorder's workers are made from the text of functions, which a bundler rewrites.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const vm = require("node:vm");
const { makeGame, readClip } = require("./clips.js");
const { temporaryFolder } = require("./driver.js");

function bundle(code, options) {
  const stdin = { contents: `import { createRecorder } from "rbbench"; ${code}`, resolveDir: __dirname };
  const settings = { stdin, bundle: true, minify: true, keepNames: true, write: false, tsconfigRaw: {}, ...options };
  return require("esbuild").buildSync(settings).outputFiles[0].text;
}

for (const [format, file] of Object.entries({ esm: "game.mjs", cjs: "game.cjs" })) {
  test(`${file} for Node writes a clip`, (t) => {
    const cwd = temporaryFolder(t);
    const code = `const game = (${makeGame})(createRecorder, { dir: "clips" }); game.play(0, 30, 30); console.log(game.recorder.close());`;
    fs.writeFileSync(path.join(cwd, file), bundle(code, { platform: "node", format }));
    assert.equal(execFileSync(process.execPath, [file], { cwd }).toString(), "null\n");
    const [name] = fs.readdirSync(path.join(cwd, "clips"));
    assert.equal(readClip(name, fs.readFileSync(path.join(cwd, "clips", name))).passes.length, 90);
  });
}

/** Runs a bundle for the browser with just what it needs of one. A worker has a realm of its own. */
function inPage({ forbidsWorkers }) {
  const page = { TextEncoder, performance, workers: 0 };
  page.Blob = class {
    constructor([program]) {
      this.program = program;
    }
  };
  page.URL = { createObjectURL: (blob) => blob.program, revokeObjectURL() {} };
  page.Worker = class {
    constructor(program) {
      if (forbidsWorkers) throw new Error("the page's policy forbids it");
      this.scope = { TextEncoder, close: () => page.workers++, postMessage: (data) => this.onmessage({ data }) };
      vm.runInNewContext(program, this.scope);
    }
    postMessage(message) {
      setTimeout(this.scope.onmessage, 0, { data: structuredClone(message) });
    }
  };
  vm.runInNewContext(bundle("globalThis.createRecorder = createRecorder", { platform: "browser" }), page);
  return page;
}

const turn = () => new Promise((resolve) => setTimeout(resolve, 0));

for (const forbidsWorkers of [false, true]) {
  test(`a page ${forbidsWorkers ? "without" : "with"} workers gets a bounded number of clips`, async () => {
    const page = inPage({ forbidsWorkers });
    const clips = [];
    const game = makeGame(page.createRecorder, { maxClips: 2, onClip: (bytes, name) => clips.push([name, bytes]) });
    for (const slow of [30, 40, 50]) {
      game.play(0, slow, slow);
      await turn();
    }
    assert.ifError(game.recorder.close());
    assert.deepEqual(
      clips.map((file) => readClip(...file)).map((clip) => [clip.name, clip.passes.at(-1)]),
      [
        ["slow-30", "30 28 2 200000000 202000000 30 1e07"],
        ["slow-40", "40 38 2 200000000 202000000 40 2807"],
      ],
    );
    assert.equal(page.workers, forbidsWorkers ? 0 : 2);
  });
}

test("a page's onClip may fail, and gets a desync's clip after close", async () => {
  const names = [];
  async function onClip(bytes, name) {
    names.push(readClip(name, bytes).name);
    throw new Error("offline");
  }
  const game = makeGame(inPage({}).createRecorder, { onClip });
  game.play(0, 30, 30);
  await turn();
  game.play(0, 40, 40);
  game.recorder.desync(40);
  assert.equal(game.recorder.close().cause.message, "offline");
  await turn();
  await turn();
  assert.deepEqual(names, ["slow-30", "slow-40", "desync-40"]);
  assert.throws(() => makeGame(inPage({}).createRecorder, { dir: "clips" }), /onClip is undefined/);
});
