"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { advance, launch, only, start } = require("./driver.js");

const HAS_BOT = 4n;
const float = (bits) => new Float64Array(BigInt64Array.of(bits).buffer)[0];

test("the hello has the controls", async (t) => {
  const { hello } = await launch(t, ({ connect }) =>
    connect({
      name: "game",
      players: 2,
      controls: {
        start: { kind: "button", byte: 1, bit: 3, menu: true },
        lean: { kind: "axis", byte: 0, bit: 2, bits: 5 },
        aim: { kind: "range", byte: 4, type: "f32", min: -0.5, max: 1920 },
        weapon: { kind: "choice", byte: 8, choices: ["fist", "bow"], min: 1 },
      },
    }),
  );
  assert.deepEqual(
    only("control", hello).map(({ a, b, c, d, texts }) => [a, b, float(c), float(d), texts.join("|")].join(" ")),
    [
      "11 0 0 0 start|button|||menu",
      "2 5 0 0 lean|axis|||",
      "32 0 -0.5 1920 aim|range|f32||",
      "64 0 1 0 weapon|choice||fist,bow|",
    ],
  );
  assert.equal(only("about", hello)[0].b & HAS_BOT, 0n);
});

for (const form of ["serve", "create", "connect"]) {
  test(`a bot changes the input that it is given, with ${form}`, async (t) => {
    function main({ serve, connect }, how) {
      const about = { name: "game", players: 2 };
      const game = {
        step: () => (game.steps = 1),
        save: () => new Uint8Array(1),
        load() {},
        bot({ frame, player, random, random64, input, view }) {
          input.set([player, game.steps, random * 100, Number(random64 >> 60n)], 1);
          view.setInt16(5, frame, true);
        },
      };
      if (how === "serve") serve({ ...about, ...game });
      if (how === "create") serve({ ...about, hasBot: true, create: () => game });
      const link = connect({ ...about, hasBot: true });
      link.ready({ checksum: () => 0, bot: game.bot });
      for (let tick; (tick = link.nextTick());) for (const request of tick) game.step(request.frame);
    }
    const game = await start(t, main, { args: [form] });
    assert.equal(only("about", game.hello)[0].b & HAS_BOT, HAS_BOT);
    const reply = await game.ask(advance(-3), { kind: "bot", a: -2, b: 1, c: -(2 ** 62), data: Buffer.alloc(8, 9) });
    assert.deepEqual([...only("bytes", reply)[0].data], [9, 1, 1, 75, 12, 0xfe, 0xff, 9]);
    assert.equal(only("done", reply).length, 2);
  });
}

for (const [message, bot] of [
  [/^bot\(\) made an input of its own/, () => new Uint8Array(8)],
  [/^bot\(\) made an input of its own/, (turn) => void (turn.input = new Uint8Array(8))],
  [/^bot\(\) returned a promise/, async () => {}],
]) {
  test(`the bot ${bot} is a fault`, async (t) => {
    const members = `name: "game", players: 2, step() {}, save: () => new Uint8Array(1), load() {}, bot: ${bot}`;
    const game = await start(t, `({ serve }) => serve({ ${members} })`);
    assert.match(only("fault", await game.ask({ kind: "bot", data: Buffer.alloc(8) }))[0].texts[0], message);
  });
}
