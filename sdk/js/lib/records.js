// The protocol's numbers and its encoding: see docs/reference/protocol.md in rbbench.
"use strict";

const { Misuse } = require("./misuse.js");

const Kind = Object.freeze({
  hello: 1,
  about: 2,
  param: 3,
  ready: 4,
  task: 5,
  control: 7,
  setting: 10,
  start: 11,
  load: 20,
  save: 21,
  advance: 22,
  confirm: 23,
  checksum: 24,
  dump: 25,
  export: 26,
  import: 27,
  bot: 28,
  done: 30,
  zone: 31,
  span: 32,
  fencepost: 33,
  observe: 34,
  startEffect: 35,
  stopEffect: 36,
  bytes: 37,
  collector: 39,
  fault: 40,
});

/** Where a record's fields lie. */
const Field = Object.freeze({ size: 4, a: 8, b: 16, c: 24, d: 32, data: 40 });

const LENGTH_BYTES = 4;
const MAX_MESSAGE_BYTES = 2 ** 30;
/** Enough for a usual tick, so that no buffer grows in one. */
const FIRST_BUFFER_BYTES = 64 << 10;
/** The most that a UTF-16 unit takes in UTF-8. */
const MAX_CHARACTER_BYTES = 3;

/**
 * Writes a whole number without making a bigint of it.
 * @param {DataView} view
 * @param {number} at
 * @param {number} value
 */
function setInt64(view, at, value) {
  view.setInt32(at, value | 0, true);
  view.setInt32(at + 4, Math.floor(value / 2 ** 32), true);
}

/** A message's bytes, its length included. */
class Message {
  bytes = Buffer.alloc(FIRST_BUFFER_BYTES);
  view = new DataView(this.bytes.buffer);
  end = LENGTH_BYTES;

  /** @param {number} size */
  reserve(size) {
    if (size > this.bytes.length) this.#grow(size);
  }

  /** @param {number} size */
  #grow(size) {
    const most = LENGTH_BYTES + MAX_MESSAGE_BYTES;
    if (size > most)
      throw new Misuse(
        `a message of ${size} bytes is over the protocol's 1 GiB: make the snapshot or the dump smaller`,
      );
    const larger = Buffer.alloc(Math.min(2 * size, most));
    larger.set(this.bytes);
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
  }
}

/** A message from rbbench, and a place in it. */
class Reader extends Message {
  /** Where the current record begins. */
  at = LENGTH_BYTES;

  get more() {
    return this.at < this.end;
  }

  get kind() {
    return this.view.getInt32(this.at, true);
  }

  get dataStart() {
    return this.at + Field.data;
  }

  get dataEnd() {
    return this.dataStart + this.view.getInt32(this.at + Field.size, true);
  }

  /** @param {number} field whose value fits in 32 bits, as slots, frames and flags do */
  int(field) {
    return this.view.getInt32(this.at + field, true);
  }

  text() {
    return this.bytes.toString("utf8", this.dataStart, this.dataEnd);
  }

  skip() {
    this.at = this.dataEnd;
  }
}

/** A message to rbbench. One buffer serves for them all. */
class Writer extends Message {
  /** Where the newest record begins. */
  last = 0;

  clear() {
    this.end = LENGTH_BYTES;
  }

  /**
   * Adds a record of zeros, and returns where it begins.
   * @param {number} kind
   */
  add(kind) {
    const at = this.end;
    this.reserve(at + Field.data);
    for (let i = 0; i < Field.data; i += 8) this.view.setFloat64(at + i, 0);
    this.view.setInt32(at, kind, true);
    this.last = at;
    this.end = at + Field.data;
    return at;
  }

  /**
   * @param {number} at
   * @param {number} value a whole number
   */
  setInt(at, value) {
    setInt64(this.view, at, value);
  }

  /** @param {string} text to append to the newest record */
  addText(text) {
    this.reserve(
      this.end + (text.length < FIRST_BUFFER_BYTES ? MAX_CHARACTER_BYTES * text.length : Buffer.byteLength(text)),
    );
    this.#extend(this.bytes.write(text, this.end));
  }

  /** @param {Uint8Array} bytes to append to the newest record */
  addBytes(bytes) {
    this.reserve(this.end + bytes.length);
    this.bytes.set(bytes, this.end);
    this.#extend(bytes.length);
  }

  /** @param {number} value to append to the newest record */
  addFloat32(value) {
    this.reserve(this.end + 4);
    this.view.setFloat32(this.end, value, true);
    this.#extend(4);
  }

  /**
   * Adds a whole record. It is for those outside the ticks.
   * @param {number} kind
   * @param {number[]} numbers
   * @param {string[]} texts
   */
  addRecord(kind, numbers, texts = []) {
    const at = this.add(kind);
    numbers.forEach((value, i) => this.setInt(at + Field.a + 8 * i, value));
    this.addText(texts.map((text) => text.replaceAll("\0", "\ufffd")).join("\0"));
  }

  /** @param {number} size */
  #extend(size) {
    this.end += size;
    this.view.setInt32(this.last + Field.size, this.end - this.last - Field.data, true);
  }
}

module.exports = { Kind, Field, LENGTH_BYTES, Reader, Writer, setInt64 };
