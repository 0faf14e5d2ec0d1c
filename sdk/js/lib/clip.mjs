// The clip format: see docs/reference/clips.md in rbbench.
//
// These functions go to a worker as text, which works in a bundle too. So each may use only its
// arguments, and may name no function within it, for which a bundler would add a call.

/** @import { At, Snapshot } from "./history.mjs" */

/**
 * A clip on its way to the writer.
 * @typedef {object} Clip
 * @property {"slow" | "desync"} reason
 * @property {number} frame
 * @property {number} players
 * @property {number} inputSize
 * @property {number} thresholdMs
 * @property {Uint8Array} build
 * @property {Snapshot[]} snapshots
 * @property {Uint8Array} passes
 * @property {typeof At} at
 */

/**
 * Returns the file's name, and its bytes in pieces. It changes the clip's passes.
 * @param {Clip} clip
 * @param {typeof crc32} addToSum
 */
export function encodeClip({ reason, frame, players, inputSize, thresholdMs, build, snapshots, passes, at }, addToSum) {
  const stride = at.inputs + players * inputSize;
  const stored = new DataView(passes.buffer, passes.byteOffset, passes.length);
  for (let pass = 0; pass < passes.length; pass += stride) {
    for (const field of [pass + at.time, pass + at.tickTime]) {
      const nanoseconds = Math.round(stored.getFloat64(field, true) * 1e6);
      stored.setBigInt64(field, BigInt(nanoseconds > 0 && nanoseconds < Infinity ? nanoseconds : 0), true);
    }
  }

  const version = 1;
  const threshold = Math.round(thresholdMs * 1e6);
  /** @type {(Uint8Array | number[])[]} An array holds 32-bit words. */
  const fields = [
    new TextEncoder().encode("rbclip\r\n"),
    [version, reason === "slow" ? 1 : 2, players, inputSize, frame],
    [build.length, snapshots.length, passes.length / stride, threshold % 2 ** 32, Math.floor(threshold / 2 ** 32)],
    build,
    ...snapshots.flatMap((snapshot) => [[snapshot.frame, 1, snapshot.bytes.length], snapshot.bytes]),
    passes,
  ];
  let sum = 0;
  const pieces = fields.map((field) => {
    let piece = field;
    if (Array.isArray(piece))
      piece = Uint8Array.from(piece.flatMap((word) => [word, word >> 8, word >> 16, word >> 24]));
    // zlib takes a piece with no memory as a call for the CRC's first value.
    if (piece.length > 0) sum = addToSum(piece, sum);
    return piece;
  });
  pieces.push(Uint8Array.of(sum, sum >> 8, sum >> 16, sum >> 24));
  return { name: `${reason}-${frame}-${sum.toString(16).padStart(8, "0")}.rbclip`, pieces };
}

/**
 * gzip's CRC, which a browser does not offer.
 * @param {Uint8Array} bytes
 * @param {number} before
 */
export function crc32(bytes, before) {
  const polynomial = 0xedb88320;
  const table = Int32Array.from({ length: 256 }, (_, byte) => {
    let entry = byte;
    for (let bit = 0; bit < 8; bit++) entry = (entry >>> 1) ^ (entry & 1 ? polynomial : 0);
    return entry;
  });
  let sum = ~before;
  for (let i = 0; i < bytes.length; i++) sum = (sum >>> 8) ^ table[(sum ^ bytes[i]) & 0xff];
  return ~sum >>> 0;
}
