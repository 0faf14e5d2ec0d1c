// It has a process to itself, since the other tests' many clocks keep V8 from inlining any.
"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { getHeapStatistics } = require("node:v8");
const { SDK, temporaryFolder } = require("./driver.js");

const { createRecorder } = require(SDK);

// The heap's size counts garbage until a collection, and reading it makes a few hundred bytes.
test("once it is optimized, recording leaves no garbage", (t) => {
  const ticks = 1000;
  const recorder = createRecorder({ players: 2, inputSize: 8, dir: temporaryFolder(t), thresholdMs: Infinity });
  const [inputs, state] = [new Uint8Array(16), new Uint8Array(1000)];
  let frame = 0;
  function garbage(extra) {
    const before = getHeapStatistics().used_heap_size;
    for (const end = frame + ticks; frame < end; frame++) {
      recorder.beginTick();
      recorder.pass(frame, inputs);
      recorder.checksum(frame);
      if (recorder.confirm(frame)) recorder.snapshot(state);
      recorder.endTick();
      extra?.push({});
    }
    return (getHeapStatistics().used_heap_size - before) / ticks;
  }
  const median = (extra) => Array.from({ length: 21 }, () => garbage(extra)).sort((a, b) => a - b)[10];
  const smallestObject = 16;
  let bytes = Infinity;
  for (let tries = 0; tries < 200 && bytes >= smallestObject / 4; tries++) bytes = median();
  assert.ok(bytes < smallestObject / 4, `${bytes} bytes a tick`);
  assert.ok(median([]) >= smallestObject, "the count misses garbage");
  assert.ifError(recorder.close());
});
