"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { advance, launch, only, start } = require("./driver.js");

/** A game that works, but for the members that `changes` returns. */
const servedWith = (changes) =>
  `({ serve }) => serve({ name: "game", players: 2, step() {}, save: () => new Uint8Array(1), load() {}, ...(${changes})() })`;

function wantFault(reply, message, thrown = 0n) {
  const fault = reply.at(-1);
  assert.equal(fault.kind, "fault");
  assert.match(fault.texts[0], message);
  assert.equal(fault.a, thrown);
  return fault;
}

for (const [message, changes] of [
  [/^name is undefined: want a string/, () => ({ name: undefined })],
  [/^players is '2': want a whole number/, () => ({ players: "2" })],
  [/^params.n is 3: want an object whose default/, () => ({ params: { n: 3 } })],
  [/^params.n.min is undefined/, () => ({ params: { n: { default: 3 } } })],
  [/^params.n.choices .* no commas/, () => ({ params: { n: { default: "a,b", choices: ["a,b"] } } })],
  [/^controls is \[.*: want an object, such as/, () => ({ controls: [{ name: "x" }] })],
  [/^controls.x.kind is 'stick': want one of button/, () => ({ controls: { x: { kind: "stick", byte: 0 } } })],
  [/^controls.x has "offset": its kind takes only/, () => ({ controls: { x: { kind: "axis", offset: 0 } } })],
  [/^controls.x.bit is -1: want 0 or more/, () => ({ controls: { x: { kind: "button", byte: 1, bit: -1 } } })],
]) {
  test(`the hello fails with ${message}`, async (t) => {
    const { hello } = await launch(t, servedWith(changes));
    assert.equal(hello[0].kind, "hello");
    wantFault(hello, message);
  });
}

for (const [message, changes, thrown] of [
  [/^load is undefined: want a function/, () => ({ load: undefined })],
  [/^the game has no step\(\)/, () => ({ step: undefined, create() {} })],
  [/^what save\(\) returned is \{ x: 1 \}: want .* checksum\(\)/, () => ({ save: () => ({ x: 1 }) })],
  [/^what save\(\) returned is undefined/, () => ({ save() {}, checksum: () => 1 })],
  [/^bot is undefined: want a function/, () => ({ hasBot: true })],
  [
    /put hasBot: true beside/,
    () => ({ step: undefined, create: () => ({ step() {}, save: () => new Uint8Array(1), load() {}, bot() {} }) }),
  ],
  [/^save\(\) returned a promise/, () => ({ async save() {} })],
  [/no confirm\(frame\)/, () => ({ tasks: [{ name: "score", when: "on-confirm" }] })],
  [/see that create\(\) finishes/, () => ({ create: () => new Promise(() => {}) })],
  [/^Error: no level/, () => ({ create: () => Promise.reject(new Error("no level")) }), 1n],
  [/^TypeError: /, () => ({ create: () => new Promise(() => setTimeout(() => null.x)) }), 1n],
]) {
  test(`the start fails with ${message}`, async (t) => {
    wantFault((await start(t, servedWith(changes))).ready, message, thrown);
  });
}

for (const [message, changes] of [
  [/^step\(\) returned a promise/, () => ({ async step() {} })],
  [/^the player is 2: want 0 to 1/, () => ({ step: (frame) => frame.input(2) })],
  [/^zone "a" has not ended/, () => ({ step: (frame) => frame.beginZone("a") })],
  [/has no zone to end/, () => ({ step: (frame) => frame.endZone() })],
  [/^the task is 'b': want .*: a$/, () => ({ tasks: [{ name: "a" }], step: (frame) => frame.beginTask("b") })],
  [/^task "a" has not ended/, () => ({ tasks: [{ name: "a" }], step: (frame) => frame.beginTask("a") })],
  [/^what checksum\(\) returned is undefined/, () => ({ checksum() {} })],
]) {
  test(`a tick fails with ${message}`, async (t) => {
    const game = await start(t, servedWith(changes));
    const reply = await game.ask(advance(0), { kind: "checksum" });
    wantFault(reply, message);
    assert.ok(only("done", reply).length < 2, "the fault takes the place of a done");
  });
}

test("an exception keeps its stack and its cause, and the answers before it", async (t) => {
  const changes = () => ({
    step: function collide(frame) {
      if (frame.number === 1) throw new RangeError("lost", { cause: new Error("deeper") });
      if (frame.number === 2) throw { code: 7 };
    },
  });
  const game = await start(t, servedWith(changes));
  const reply = await game.ask(advance(0), advance(1), advance(0));
  assert.equal(only("done", reply).length, 1);
  assert.match(wantFault(reply, /^RangeError: lost$/, 1n).texts[1], /^at .*collide.*deeper/s);
  wantFault(await game.ask(advance(2)), /code: 7/, 1n);
  assert.equal(only("done", await game.ask(advance(0))).length, 1);
});

test("an engine that leaves a request unanswered is told so", async (t) => {
  const game = await start(t, ({ connect }) => {
    const link = connect({ name: "game", players: 2 });
    link.ready({ checksum: () => 0 });
    for (let tick; (tick = link.nextTick());) {
      for (const request of tick) if (request.kind === "save") break;
    }
  });
  wantFault(await game.ask(advance(0), { kind: "save" }), /a request not answered/);
});

test("an engine needs a way to a checksum", async (t) => {
  const game = await start(t, ({ connect }) => connect({ name: "game", players: 2 }).ready({}));
  wantFault(game.ready, /needs checksum\(\)/);
});
