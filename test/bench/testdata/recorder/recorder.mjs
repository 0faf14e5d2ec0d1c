// Prints the nanoseconds and the bytes of garbage for each pass, with all of a recorder's calls.
// The arguments are the depth, the bytes of the state, and a folder.
import { getHeapStatistics } from "node:v8";
import { createRecorder } from "../../../../sdk/js/index.js";

const [depth, size] = process.argv.slice(2, 4).map(Number);
// So few leave too little garbage for a collection to hide it.
const TICKS = 600;
const ROUNDS = 501;
const recorder = createRecorder({ players: 2, inputSize: 8, dir: process.argv[4], thresholdMs: Infinity });
const inputs = new Uint8Array(16);
const state = new Uint8Array(size);

function tick(newest) {
  recorder.beginTick();
  for (let frame = newest - depth; frame <= newest; frame++) {
    recorder.pass(frame, inputs);
    recorder.checksum(frame);
  }
  if (recorder.confirm(newest + 1 - depth)) recorder.snapshot(state);
  recorder.endTick();
}

const times = [];
const garbage = [];
for (let round = 0; round < ROUNDS; round++) {
  const used = getHeapStatistics().used_heap_size;
  const began = performance.now();
  for (let i = 0; i < TICKS; i++) tick(round * TICKS + i);
  times.push(1e6 * (performance.now() - began));
  garbage.push(getHeapStatistics().used_heap_size - used);
}
const failure = recorder.close();
if (failure) throw failure;
console.log(
  [times, garbage].map((values) => values.sort((a, b) => a - b)[ROUNDS >> 1] / TICKS / (depth + 1)).join(" "),
);
