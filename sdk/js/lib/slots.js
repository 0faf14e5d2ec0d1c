// The snapshots of a game in the three-function form.
"use strict";

const { bytesOf, isBytes } = require("./checksum.js");
const { Misuse, wrong } = require("./misuse.js");

/** @import { Bytes } from "../index.js" */

/** A slot that must grow takes this much more than it needs, so that a growing state seldom makes it. */
const HEADROOM = 1.25;

/**
 * Returns a function that gives bytes the type of an example.
 * @param {Bytes} example
 * @returns {(buffer: ArrayBuffer) => Bytes}
 */
function typeOf(example) {
  if (Buffer.isBuffer(example)) return (buffer) => Buffer.from(buffer);
  if (!ArrayBuffer.isView(example)) return (buffer) => buffer;
  const View = /** @type {new (buffer: ArrayBuffer) => ArrayBufferView} */ (example.constructor);
  return (buffer) => new View(buffer);
}

/** Snapshots that are bytes. They are copied in and copied out, so the game owns all that it sees. */
class ByteSlots {
  #stores;
  #views;
  #asSaved;
  #elementSize;
  /** @type {Bytes | null} */
  #prepared = null;

  /**
   * @param {number} count
   * @param {Bytes} example
   */
  constructor(count, example) {
    this.#stores = Array.from({ length: count }, () => new Uint8Array(0));
    this.#views = this.#stores.map((store) => new DataView(store.buffer));
    this.#asSaved = typeOf(example);
    this.#elementSize = "BYTES_PER_ELEMENT" in example ? Number(example.BYTES_PER_ELEMENT) : 1;
  }

  /**
   * Returns the snapshot's size.
   * @param {number} slot
   * @param {unknown} saved
   */
  put(slot, saved) {
    if (!isBytes(saved)) throw wrong("what save() returned", saved, "bytes, as it returned the first time");
    const bytes = bytesOf(saved);
    const size = bytes.length;
    if (size > this.#stores[slot].length) {
      this.#stores[slot] = new Uint8Array(this.#stores[slot].length === 0 ? size : Math.ceil(size * HEADROOM));
    }
    if (size !== this.#views[slot].byteLength) this.#views[slot] = new DataView(this.#stores[slot].buffer, 0, size);
    this.#stores[slot].set(bytes);
    return size;
  }

  /**
   * Takes bytes from elsewhere, which may be any.
   * @param {number} slot
   * @param {Uint8Array} bytes
   */
  import(slot, bytes) {
    if (bytes.length % this.#elementSize !== 0) {
      throw new Misuse(
        `it has ${bytes.length} bytes, and save() returns an array of ${this.#elementSize}-byte numbers`,
      );
    }
    this.put(slot, bytes);
  }

  /** @param {number} slot */
  view(slot) {
    return this.#views[slot];
  }

  /**
   * Makes the copy for the next `take`. No real game would, so it is done before the clock starts.
   * @param {number} slot
   */
  prepare(slot) {
    const size = this.#views[slot].byteLength;
    this.#prepared = this.#asSaved(this.#stores[slot].buffer.slice(0, size));
  }

  /** @param {number} slot */
  take(slot) {
    if (!this.#prepared) this.prepare(slot);
    const copy = this.#prepared;
    this.#prepared = null;
    return copy;
  }
}

/** Snapshots of any other kind. They cannot be copied, so a load uses its slot up. */
class ValueSlots {
  /** @type {unknown[]} */
  #values;

  /** @param {number} count */
  constructor(count) {
    this.#values = Array.from({ length: count });
  }

  /**
   * Returns 0, as the size is unknown.
   * @param {number} slot
   * @param {unknown} saved
   */
  put(slot, saved) {
    this.#values[slot] = saved;
    return 0;
  }

  prepare() {}

  /** @param {number} slot */
  take(slot) {
    return this.#values[slot];
  }
}

module.exports = { ByteSlots, ValueSlots };
