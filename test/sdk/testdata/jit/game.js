// A game with one planted cost, which its argument picks.
"use strict";
const { once } = require("node:events");
const { Worker } = require("node:worker_threads");
const { serve } = require("../../../../sdk/js");

const planted = process.argv[2];
const state = new Int32Array(1);
const kept = [];

function mix(value, i) {
  return (Math.imul(value, 31) + i) ^ (value >>> 7);
}

// It is hot by the time of its spike, so V8 has inlined it.
function spawnStorm(rounds) {
  let value = state[0];
  for (let i = 0; i < rounds; i++) value = mix(value, i);
  state[0] = value;
}

function makeGarbage(frame) {
  const list = [];
  for (let i = 0; i < 4000; i++) list.push({ frame, pair: [i, frame] });
  kept[frame % 100] = list;
}

// Each rule is a function of its own, to be compiled in the first tick.
const rules = [];
if (planted === "cold") {
  const text = Array.from(
    { length: 3000 },
    (_, i) => `function rule${i}(v) { ${`v = (v * ${i} + 1) | 0; `.repeat(4)}return v; }`,
  );
  rules.push(...new Function(`${text.join("\n")}\nreturn [${text.map((_, i) => `rule${i}`)}];`)());
}

serve({
  name: "planted",
  players: 2,
  // A worker with an environment of its own gets none of rbbench's switches.
  create: () => planted === "hang" && once(new Worker("", { eval: true, env: {} }), "exit"),
  step(frame) {
    for (let i = 0; i < 500; i++) spawnStorm(planted !== "gc" && frame.number === 60 && i === 0 ? 15e6 : 20);
    if (frame.number === 0) for (const rule of rules) state[0] = rule(state[0]);
    if (planted === "gc") makeGarbage(frame.number);
    while (planted === "hang") spawnStorm(1e6);
  },
  save: () => new Uint8Array(state.buffer),
  load: (saved) => new Uint8Array(state.buffer).set(saved),
});
