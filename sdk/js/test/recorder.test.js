"use strict";

const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { text } = require("node:stream/consumers");
const { test } = require("node:test");
const { makeGame, readClip } = require("./clips.js");
const { SDK, temporaryFolder } = require("./driver.js");

const { createRecorder } = require(SDK);

const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

function start(t, options) {
  const dir = path.join(temporaryFolder(t), "clips");
  const game = makeGame(createRecorder, { dir, ...options });
  t.after(() => game.recorder.close());
  const clips = () =>
    fs
      .readdirSync(dir)
      .filter((name) => /^(slow|desync).*rbclip$/.test(name))
      .map((name) => readClip(name, fs.readFileSync(path.join(dir, name))));
  return Object.assign(game, {
    dir,
    clips,
    close: () => (assert.ifError(game.recorder.close()), clips()),
    /** Begins a match, and waits for the writer. */
    restart() {
      game.recorder.beginTick();
      game.recorder.pass(-1, new Uint8Array(2));
      this.awaitWriter(0);
      game.recorder.pass(-9, new Uint8Array(2)); // so that the next pass starts afresh too
    },
    /** Goes on from a frame until a snapshot is asked for, as none is while a clip is being written. */
    awaitWriter(frame) {
      while (!game.recorder.confirm(frame)) sleep(1);
    },
  });
}

const names = (clips) => clips.map((clip) => clip.name);

test("a clip leads from a snapshot to the slow tick", (t) => {
  const game = start(t);
  game.play(-123, 1000, 1000);
  const [clip, ...others] = game.close();
  assert.deepEqual([clip.name, clip.header, others], ["slow-1000", "1 1 2 1 1000 100000000 é 1", []]);
  assert.deepEqual(clip.snapshots, ["970 1 before 970", "980 1 before 980", "990 1 before 990"]);
  assert.deepEqual([clip.passes.length, clip.passes[0]], [640, "787 785 2 1000000 3000000 787 1307"]);
  assert.deepEqual(clip.passes.slice(-3), [
    "998 998 3 1000000 0 998 e607",
    "999 998 2 1000000 0 999 e707",
    "1000 998 2 200000000 202000000 1000 e807",
  ]);
});

test("the seconds count from frame 0, also before it, and the build needs no name", (t) => {
  const game = start(t, { build: undefined });
  game.play(-25, -5, -5);
  assert.deepEqual(game.close()[0].snapshots, ["-25 1 before -25", "-20 1 before -20", "-10 1 before -10"]);
});

test("clips are spaced and counted in the folder, while the event loop never turns", (t) => {
  const game = start(t, { maxClips: 4 });
  fs.mkdirSync(game.dir);
  for (const name of ["old.rbclip", "torn.rbclip.part", "notes.txt"]) fs.writeFileSync(path.join(game.dir, name), "");
  game.afterTick = (frame) => [31, 61].includes(frame) && game.awaitWriter(frame - 1);
  game.play(0, 200, 30, 50, 51, 150);
  assert.deepEqual(names(game.clips()), ["slow-30", "slow-51"]);
  assert.deepEqual(names(game.close()), ["slow-30", "slow-51"]);
});

test("a new match starts afresh", (t) => {
  const game = start(t);
  game.play(0, 100, 100);
  game.restart();
  game.play(0, 5, 5);
  const [first, second] = game.close();
  assert.deepEqual([first.snapshots.length, second.snapshots, second.passes.length], [3, ["0 1 before 0"], 15]);
});

test("a recorder may start in mid-match, where the confirmed frames are at first from before it", (t) => {
  const game = start(t);
  game.lag = 5;
  game.play(500, 512, 512);
  assert.deepEqual(game.close()[0].snapshots, ["500 1 before 500"]);
});

test("a desync gives one clip, with a state from after it", (t) => {
  const game = start(t);
  game.afterTick = (frame) => frame >= 44 && game.recorder.desync(frame);
  game.play(0, 100);
  const clips = game.close();
  assert.deepEqual([names(clips), clips[0].snapshots.at(-1)], [["desync-44"], "45 1 before 45"]);
  assert.match(clips[0].header, /^1 2 /);
});

test("a desync that ends a match is still written", (t) => {
  const game = start(t);
  game.play(0, 50);
  game.recorder.desync(50);
  game.restart();
  game.play(0, 20);
  game.recorder.desync(20);
  assert.deepEqual(names(game.close()), ["desync-20", "desync-50"]);
});

test("a snapshot is any kind of bytes, and may change its size", (t) => {
  const game = start(t);
  const states = [1, 2, 3].map((size) => new Uint8Array(3 * size));
  states.push(Uint16Array.of(0x6261), Buffer.from("a longer one"), Uint8Array.of(0x63).buffer);
  game.save = (frame) => states[frame / 10];
  game.play(0, 55, 55);
  assert.deepEqual(game.close()[0].snapshots, ["30 1 ab", "40 1 a longer one", "50 1 c"]);
});

test("serialising makes no slow tick", (t) => {
  const game = start(t);
  game.save = () => ((game.now += 1500), new Uint8Array(1));
  game.play(0, 50);
  assert.deepEqual([game.recorder.close(), fs.existsSync(game.dir), game.now > 5000], [null, false, true]);
});

test("a failed write is only reported", (t) => {
  const game = start(t);
  fs.writeFileSync(game.dir, "in the way");
  game.play(0, 30, 30);
  game.restart();
  fs.rmSync(game.dir);
  game.play(0, 35, 35);
  assert.match(game.recorder.close().message, /^rbbench: a clip was not written: EEXIST/);
  assert.deepEqual(names(game.clips()), ["slow-35"]);
});

/** Calls `main` with a game in another process, after a line of shell. */
async function inChild(dir, main, before = "") {
  const script = `(${main})((${makeGame})(require(${JSON.stringify(SDK)}).createRecorder, { dir: "." }))`;
  const child = spawn("sh", ["-c", `${before}\nexec "$0" -e "$1"`, process.execPath, script], {
    cwd: dir,
    timeout: 60_000,
  });
  const [[code, signal], stdout, stderr] = await Promise.all([
    once(child, "exit"),
    text(child.stdout),
    text(child.stderr),
  ]);
  return [signal ?? code, stdout + stderr];
}

test("a game that ends without close leaves its last clip", async (t) => {
  for (const main of [(game) => game.play(0, 30, 30), (game) => process.exit(game.play(0, 30, 30))]) {
    const dir = temporaryFolder(t);
    assert.deepEqual(await inChild(dir, main), [0, ""]);
    assert.match(fs.readdirSync(dir).join(), /^slow-30-\w+\.rbclip$/);
  }
});

test("a write that fails half way leaves no file", async (t) => {
  const dir = temporaryFolder(t);
  const main = (game) => (game.play(0, 30, 30), console.log(game.recorder.close().message));
  const [code, output] = await inChild(dir, main, "ulimit -f 1");
  assert.deepEqual([code, fs.readdirSync(dir)], [0, []]);
  assert.match(output, /a clip was not written: EFBIG/);
});

/** Calls `main` in another process, where the unfinished file of frame 30's clip is a pipe that nobody reads. */
function withHungDisk(t, main) {
  const game = start(t);
  game.play(0, 30, 30);
  game.close();
  const clip = path.join(game.dir, fs.readdirSync(game.dir)[0]);
  fs.rmSync(clip);
  execFileSync("mkfifo", [`${clip}.part`]);
  return inChild(game.dir, main);
}

test("a slow disk leaves the game its exit code, and a stuck one does not stop its exit", async (t) => {
  const endings = await Promise.all([
    withHungDisk(t, (game) => {
      game.play(0, 1000, 30, 500);
      console.log(game.recorder.close().message);
      require("node:child_process").spawn("sh", ["-c", "sleep 0.5; cat *.part"], { stdio: "ignore" });
      process.exit(3);
    }),
    withHungDisk(t, (game) => {
      process.on("exit", () => console.log("the game's own exit"));
      game.play(0, 1000, 30, 500);
      console.log(game.recorder.close().message);
      Atomics.wait = (_, __, ___, ms) => (console.log(`${Math.round(ms / 60_000)} minute passes`), "timed-out");
    }),
  ]);
  const message = "rbbench: a clip was not written: the disk is slow or has hung\n";
  assert.deepEqual(endings, [
    [3, message],
    ["SIGKILL", `${message}1 minute passes\nthe game's own exit\n`],
  ]);
});

for (const [message, misuse] of [
  [/frame 3 is outside a tick/, (recorder) => recorder.pass(3, new Uint8Array(2))],
  [/frame 3 are 1 bytes: want one Uint8Array of 2/, (r) => (r.beginTick(), r.pass(3, new Uint8Array(1)))],
  [/frame 3 are \[object Float32Array]/, (r) => (r.beginTick(), r.pass(3, new Float32Array(2)))],
  [/frame 3 are undefined/, (r) => (r.beginTick(), r.pass(3))],
  [/frame 5 is confirmed ahead/, (r) => (r.beginTick(), r.pass(3, new Uint8Array(2)), assert.ok(!r.confirm(5)))],
  [/a frame is 0.5/, (recorder) => recorder.confirm(0.5)],
  [/a checksum is "abc"/, (r) => (r.beginTick(), r.pass(3, new Uint8Array(2)), r.checksum("abc"))],
  [/it is \[object Object]: want bytes/, (r) => (r.confirm(0), r.snapshot({ x: 1 }), assert.ok(!r.confirm(0)))],
  [/want at most 153791146/, (r) => (r.confirm(0), r.snapshot(new Uint8Array(153791147)))],
  [/frame 3 has no snapshot to start from/, (recorder) => recorder.desync(3)],
]) {
  test(`a wrong call is ignored, and reported as ${message}`, (t) => {
    const game = start(t);
    misuse(game.recorder);
    assert.match(game.recorder.close().message, message);
    game.play(0, 30, 30);
    assert.equal(fs.existsSync(game.dir), false);
  });
}

test("the options are checked", () => {
  for (const [options, message] of [
    [{ players: 65 }, /players is 65: want a whole number from 1 to 64/],
    [{ inputSize: "8" }, /inputSize is "8"/],
    [{ rate: NaN }, /rate is NaN/],
    [{ thresholdMs: -1 }, /thresholdMs is -1/],
    [{ build: "é".repeat(129) }, /at most 256 bytes/],
    [{ dir: undefined }, /dir is undefined/],
  ]) {
    assert.throws(() => makeGame(createRecorder, { dir: "clips", ...options }), message);
  }
});
