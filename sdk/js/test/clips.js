// A game for the recorder's tests, and a reader of its clips that shares no code with the SDK.
"use strict";

const assert = require("node:assert/strict");
const { crc32 } = require("node:zlib");

/**
 * Plays at 10 ticks a second, by a clock of its own. Each tick resimulates two frames. It also goes
 * to other processes as text.
 */
function makeGame(createRecorder, options) {
  const game = {
    now: 0,
    recorder: createRecorder({ players: 2, inputSize: 1, build: "é 1", rate: 10, clock: () => game.now, ...options }),
    save: (frame) => new TextEncoder().encode(`[before ${frame}]`).subarray(1, -1),
    play(first, last, ...slow) {
      const { recorder } = game;
      for (let newest = first; newest <= last; newest++) {
        recorder.beginTick();
        for (let frame = Math.max(first, newest - 2); frame <= newest; frame++) {
          game.now += frame === newest && slow.includes(frame) ? 200 : 1;
          recorder.pass(frame, Uint8Array.of(frame, 7));
          recorder.checksum(frame % 2 ? frame : BigInt(frame));
        }
        const confirmed = game.lag ? newest - game.lag : Math.max(first, newest - 1);
        if (recorder.confirm(confirmed)) recorder.snapshot(game.save(confirmed));
        recorder.endTick();
        game.afterTick?.(newest);
      }
    },
  };
  return game;
}

function readClip(name, file) {
  const bytes = Buffer.from(file);
  let at = 0;
  const take = (size) => bytes.subarray(at, (at += size));
  const i32 = () => take(4).readInt32LE();
  const i64 = () => take(8).readBigInt64LE();
  assert.equal(take(8).toString(), "rbclip\r\n");
  const words = Array.from({ length: 8 }, i32);
  const clip = {
    name: name.replace(/-\w{8}\.rbclip$/, ""),
    header: [...words.slice(0, 5), i64(), take(words[5])].join(" "),
    snapshots: Array.from({ length: words[6] }, () => [i32(), i32(), take(i32())].join(" ")),
    passes: Array.from({ length: words[7] }, () =>
      [i32(), i32(), i32(), i64(), i64(), i64(), take(words[2] * words[3]).toString("hex")].join(" "),
    ),
  };
  const sum = crc32(bytes.subarray(0, at));
  assert.deepEqual([i32() >>> 0, at, parseInt(name.slice(-15), 16)], [sum, bytes.length, sum]);
  return clip;
}

module.exports = { makeGame, readClip };
