"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { SDK, advance, only, start } = require("./driver.js");

test("inputs are the pad's 8 bytes unless said", async (t) => {
  const game = await start(t, ({ serve, Buttons }) => {
    let seen;
    serve({
      name: "game",
      players: 2,
      step: (frame) => (seen = [frame.input(1) instanceof Uint8Array, frame.pad(1), Buttons.Start | Buttons.Left]),
      save: () => new Uint8Array(0),
      load() {},
      dump: () => JSON.stringify(seen),
    });
  });
  assert.equal(game.hello[0].d, 8n);
  assert.equal(game.hello[1].b, 2n, "it has a JIT");
  const reply = await game.ask(advance(0, 0, Buffer.from("0000000000000000" + "0110807fff01fe00", "hex")), {
    kind: "dump",
  });
  assert.deepEqual(JSON.parse(only("bytes", reply)[0].texts[0]), [
    true,
    { buttons: 0x1001, stickX: -128, stickY: 127, cStickX: -1, cStickY: 1, trigger: 254 },
    0x1001,
  ]);
});

test("a reply grows for many zones, and one reading ends a request and begins the next", async (t) => {
  const game = await start(t, ({ serve }) => {
    const step = (frame) => {
      for (let i = 0; i < 5000; i++) frame.beginZone(`zöne ${i}`);
      for (let i = 0; i < 5000; i++) frame.endZone();
    };
    serve({ name: "game", players: 2, step, save: () => new Uint8Array(0), load() {} });
  });
  const reply = await game.ask(advance(0), { kind: "save" });
  const [zones, [step, save]] = [only("zone", reply), only("done", reply)];
  assert.equal(zones[4999].texts[0], "zöne 4999");
  zones.forEach((zone, i) =>
    assert.ok(zone.a >= (zones[i - 1] ?? step).a && zone.a <= zone.b && zone.b <= (zones[i - 1] ?? step).b),
  );
  assert.equal(save.a, step.b);
});

test("tasks are reported from this thread and from a worker", async (t) => {
  const main = async ({ connect }, sdk) => {
    const { Worker } = require("node:worker_threads");
    const { once } = require("node:events");
    const link = connect({ name: "game", players: 2 });
    const work = ({ now, threadId }) => {
      const { parentPort } = require("node:worker_threads");
      parentPort.on("message", () => parentPort.postMessage([now(), now(), threadId()]));
    };
    const worker = new Worker(`(${work})(require(${JSON.stringify(sdk)}))`, { eval: true });
    link.ready({
      checksum: () => 0,
      tasks: [
        { name: "move" },
        { name: "collide", after: ["move"] },
        { name: "draw", after: ["move", "collide"], when: "render-only" },
      ],
    });
    for (let tick; (tick = link.nextTick());) {
      for (const { frame } of tick) {
        frame.beginTask("move");
        frame.endTask();
        worker.postMessage(0);
        frame.reportTask("collide", ...(await once(worker, "message"))[0]);
        frame.beginTask("draw");
        frame.startEffect({ name: "spark", at: [1, 2] });
        frame.endTask();
      }
    }
  };
  const game = await start(t, main, { args: [SDK] });
  assert.deepEqual(
    only("task", game.ready).map((task) => [task.a, ...task.texts]),
    [
      [0n, "move", ""],
      [0n, "collide", "move"],
      [1n, "draw", "move,collide"],
    ],
  );
  const reply = await game.ask(advance(0));
  const [spans, [done], [effect]] = ["span", "done", "startEffect"].map((kind) => only(kind, reply));
  assert.deepEqual(
    spans.map((span) => span.d),
    [0n, 1n, 2n],
  );
  const times = [done.a, ...spans.flatMap((span) => [span.a, span.b]), done.b];
  assert.deepEqual(
    times,
    times.toSorted((a, b) => Number(a - b)),
    "a worker has the same clock",
  );
  assert.ok(spans[1].c > 0n && spans[1].c !== game.ready[0].b);
  assert.deepEqual([effect.c, effect.data.readFloatLE(4), effect.data.readFloatLE(8)], [2n, 2, 0]);
  assert.equal((await game.finish()).code, 0, "the worker does not keep it alive");
});

test("confirm runs for a frame that is final", async (t) => {
  const game = await start(t, ({ serve }) => {
    const confirm = (frame) => frame.startEffect({ name: `${frame.number} ${frame.confirmed}` });
    serve({
      name: "game",
      players: 2,
      step() {},
      save: () => new Uint8Array(0),
      load() {},
      confirm,
      tasks: [{ name: "score", when: "on-confirm" }],
    });
  });
  assert.equal(only("task", game.ready)[0].a, 2n);
  assert.equal((await game.ask({ kind: "confirm", a: 5 }))[0].data.subarray(12).toString(), "5 true");
});

test("collections count in the tick that has them, and not in a checksum", async (t) => {
  const main = ({ serve }) => {
    const kept = [];
    const collect = () => globalThis.gc({ type: "minor" });
    const step = (frame) => {
      for (let i = 0; i < frame.number; i++) collect();
      // A heap that ends up a little larger must not hide them.
      if (frame.number > 0) kept.push(new Array(10_000).fill(0));
    };
    serve({ name: "game", players: 2, step, save: () => "", load() {}, checksum: () => (collect(), 0) });
  };
  const game = await start(t, main, { flags: ["--expose-gc"] });
  await game.ask({ kind: "checksum" }); // so that no collection is due
  for (const [count, ...more] of [[0], [1], [1], [0], [3, { kind: "checksum" }], [0, { kind: "checksum" }], [0], [1]]) {
    const records = only("collector", await game.ask(advance(count), ...more));
    assert.deepEqual(
      records.map((record) => Number(record.a)),
      count ? [1] : [],
    );
  }
});

test("collections do not get slower as they are reported", async (t) => {
  const main = ({ serve }) => {
    const step = () => {
      for (let i = 0; i < 3; i++) globalThis.gc({ type: "minor" });
    };
    serve({ name: "game", players: 2, step, save: () => new Uint8Array(1), load() {} });
  };
  const game = await start(t, main, { flags: ["--expose-gc", "--single-threaded-gc"] });
  const times = [];
  for (let frame = 0; frame < 200; frame++) {
    const [done] = only("done", await game.ask(advance(frame)));
    times.push(Number(done.b - done.a));
  }
  const [early, late] = [Math.min(...times.slice(0, 10)), Math.min(...times.slice(-30))];
  assert.ok(late < 4 * early, `a step took ${early} ns at first, and then ${late}`);
});
