// Turns what a game offers as a checksum into the protocol's 64 bits.
"use strict";

const { types } = require("./builtins.js").util;
const { wrong } = require("./misuse.js");
const { setInt64 } = require("./records.js");

/** @import { Bytes } from "../index.js" */

// Odd numbers with well-mixed bits, from xxHash.
const PRIME_1 = 0x9e3779b1 | 0;
const PRIME_2 = 0x85ebca77 | 0;
const PRIME_3 = 0xc2b2ae3d | 0;

/**
 * @param {unknown} value
 * @returns {value is Bytes}
 */
function isBytes(value) {
  return ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value);
}

/**
 * Returns a view, not a copy.
 * @param {Bytes} value
 */
function bytesOf(value) {
  if (value instanceof Uint8Array) return value;
  return ArrayBuffer.isView(value)
    ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    : new Uint8Array(value);
}

/**
 * Takes a word into a lane. Different words give different lanes, and so do different lanes.
 * @param {number} lane
 * @param {number} word
 */
function mix(lane, word) {
  const sum = (lane + Math.imul(word, PRIME_2)) | 0;
  return Math.imul((sum << 13) | (sum >>> 19), PRIME_1);
}

/**
 * Writes a 64-bit hash. Node's own hashes are slower, and leave native objects to collect.
 * @param {DataView} out
 * @param {number} at
 * @param {DataView} view
 */
function setHash(out, at, view) {
  const size = view.byteLength;
  let a = PRIME_1;
  let b = PRIME_2;
  let c = PRIME_3;
  let d = size | 0;
  let i = 0;
  for (; i + 16 <= size; i += 16) {
    a = mix(a, view.getInt32(i, true));
    b = mix(b, view.getInt32(i + 4, true));
    c = mix(c, view.getInt32(i + 8, true));
    d = mix(d, view.getInt32(i + 12, true));
  }
  for (; i < size; i++) {
    a = mix(a, view.getUint8(i));
    b = mix(b, a);
  }
  out.setInt32(at, mix(mix(mix(a, b), c), d), true);
  out.setInt32(at + 4, mix(mix(mix(d, c), b), a), true);
}

/**
 * A whole number that fits stays as it is, so that it matches a recording's checksum column.
 * @param {DataView} out
 * @param {number} at
 * @param {unknown} value
 * @param {string} what it is, for an error
 */
function setChecksum(out, at, value, what) {
  if (typeof value === "number") {
    if (Number.isSafeInteger(value)) setInt64(out, at, value);
    else if (Number.isNaN(value))
      out.setBigUint64(at, 0x7ff8n << 48n, true); // its bits vary
    else out.setFloat64(at, value, true);
  } else if (typeof value === "bigint") {
    if (value >= -(2n ** 63n) && value < 2n ** 64n) out.setBigUint64(at, value, true);
    else setChecksum(out, at, value.toString(16), what);
  } else if (typeof value === "string") {
    setChecksum(out, at, Buffer.from(value, "utf16le"), what); // UTF-8 would merge lone surrogates
  } else if (value instanceof DataView) {
    setHash(out, at, value);
  } else if (isBytes(value)) {
    const bytes = bytesOf(value);
    setHash(out, at, new DataView(bytes.buffer, bytes.byteOffset, bytes.length));
  } else {
    throw wrong(what, value, "a number, a bigint, a string or bytes");
  }
}

module.exports = { isBytes, bytesOf, setChecksum };
