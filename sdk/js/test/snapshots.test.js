"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { advance, only, start } = require("./driver.js");

const [save, load, checksum, exported] = ["save", "load", "checksum", "export"].map((kind) => (a) => ({ kind, a }));
const sumsOf = (reply) => only("done", reply).map((done) => done.c);

for (const type of ["Uint8Array", "Float64Array", "BigInt64Array", "DataView", "Buffer", "ArrayBuffer"]) {
  test(`a ${type} is copied in, and comes back as one that load may spoil`, async (t) => {
    const main = ({ serve }, name) => {
      const memory = new Uint8Array(name === "ArrayBuffer" ? 8 : 24);
      const live = name === "ArrayBuffer" ? memory : memory.subarray(8, 16);
      const View = globalThis[name];
      const view =
        name === "ArrayBuffer"
          ? memory.buffer
          : name === "Buffer"
            ? Buffer.from(memory.buffer, 8, 8)
            : new View(memory.buffer, 8, 8 / (View.BYTES_PER_ELEMENT ?? 1));
      let got;
      serve({
        name: "game",
        players: 2,
        step: () => live[7]++,
        save: () => view,
        load(saved) {
          const bytes = new Uint8Array(saved.buffer ?? saved);
          got = `${saved.constructor.name} ${bytes}`;
          bytes.fill(9);
        },
        dump: () => got,
      });
    };
    const game = await start(t, main, { args: [type] });
    assert.equal(game.ready[0].a, 1n + 4n);
    assert.deepEqual(sumsOf(await game.ask(advance(0), save(1), advance(1))), [0n, 8n, 0n]);
    const reply = await game.ask(load(1), load(1), { kind: "dump" });
    assert.equal(only("bytes", reply)[0].texts[0], `${type} 0,0,0,0,0,0,0,1`);
  });
}

test("a slot follows a state that grows and shrinks, and what load keeps stays its own", async (t) => {
  const game = await start(t, ({ serve }) => {
    let state = new Uint8Array(0);
    serve({
      name: "game",
      players: 2,
      step: (frame) => (state = new Uint8Array(frame.number).fill(frame.number)),
      save: () => state,
      load: (saved) => (state = saved),
    });
  });
  for (const size of [3, 300_001, 2, 0, 5]) {
    const reply = await game.ask(advance(size), save(0), exported(0));
    assert.deepEqual(only("bytes", reply)[0].data, Buffer.alloc(size, size));
  }
  const large = Buffer.alloc(200_000, "abc");
  await game.ask({ kind: "import", a: 2, data: large });
  const reply = await game.ask(load(2), { kind: "import", a: 2, data: Buffer.alloc(200_000) }, save(3), exported(3));
  assert.deepEqual(only("bytes", reply)[0].data, large);
});

test("the hash sees every bit, and the length", async (t) => {
  const game = await start(t, ({ serve }) =>
    serve({ name: "game", players: 2, step() {}, save: () => new Uint8Array(0), load() {} }),
  );
  const states = Array.from({ length: 40 }, (_, size) => Buffer.alloc(size));
  for (let bit = 0; bit < 8 * 39; bit++) {
    for (const other of [bit, bit + 32, bit + 128].filter((n) => n < 8 * 39)) {
      const state = Buffer.alloc(39);
      for (const n of [bit, other]) state[n >> 3] |= 1 << (n & 7);
      states.push(state);
    }
  }
  const reply = await game.ask(...states.flatMap((data) => [{ kind: "import", data }, checksum(0)]));
  assert.equal(new Set(sumsOf(reply).filter((_, i) => i % 2)).size, states.length);
});

test("a checksum may be any number, bigint, string or bytes", async (t) => {
  const game = await start(t, ({ serve }) => {
    const oddNaN = new Float64Array(new BigUint64Array([0xfff8000000000001n]).buffer)[0];
    const sums = [-7, 2 ** 40 + 1, 2n ** 64n - 2n, NaN, oddNaN, 0.25, 0.5, -0.5, 1e300, Infinity];
    sums.push(2n ** 64n, 2n ** 65n, "", "\ud800", "\ud801", new Float32Array([1]), 0);
    serve({ name: "game", players: 2, step() {}, save: () => ({}), load() {}, checksum: () => sums.shift() });
  });
  assert.equal(game.ready[0].a, 2n + 8n, "a load may use up an object");
  const sums = sumsOf(await game.ask(...Array(17).fill(checksum(-1))));
  assert.deepEqual(sums.slice(0, 3), [-7n, 2n ** 40n + 1n, -2n]);
  assert.equal(sums[3], sums[4], "all NaNs are one");
  assert.equal(new Set(sums).size, 16);
});

test("a dump may be an object", async (t) => {
  const game = await start(t, ({ serve }) => {
    const unit = { hp: -0, name: "a\nb", at: new Float32Array([0.5]), update() {} };
    const state = { units: [unit], byId: new Map([[7, unit]]), seen: new Set([1n]), "a = b": null };
    unit.world = state;
    serve({ name: "game", players: 2, step() {}, save: () => "", load() {}, checksum: () => 0, dump: () => state });
  });
  assert.deepEqual((await game.ask({ kind: "dump" }))[0].texts[0].split("\n"), [
    '["a \\u003d b"] = null',
    "byId[7] = (same as units[0])",
    "seen[0] = 1n",
    "units[0].hp = -0",
    'units[0].name = "a\\nb"',
    "units[0].world = (same as the state)",
    "units[0].at[0] = 0.5",
    "",
  ]);
});
