// The recorder's rules, for Node and the browser alike. replay/recorder.go in rbbench has the same.

import { At, History } from "./history.mjs";

/** @import * as api from "../index.js" */
/** @import { Clip } from "./clip.mjs" */

/**
 * Takes one clip at a time off the game's thread. It throws nothing.
 * @typedef {object} ClipWriter
 * @property {(size: number) => ArrayBufferLike} allocate makes memory that it can read
 * @property {() => boolean} busy While it is, it has the snapshots and the copy of the passes.
 * @property {(clip: Clip) => void} write
 * @property {(last: () => Clip | null) => Error | null} close writes one more clip, and returns the first failure
 */

/** The ring allows for this many on average: twice the usual deepest tick. */
const PASSES_PER_TICK = 16;
// These keep a clip within what rbbench reads.
const MAX_RING_BYTES = 64 << 20;
const MAX_STATE_BYTES = 440 << 20; // of all its snapshots
const MAX_BUILD_BYTES = 256;
const MAX_THRESHOLD_MS = 24 * 60 * 60 * 1000;

const BEGINS_TICK = 1;
const HAS_CHECKSUM = 2;

// A recorder's times: the latest reading, when the tick began, when its latest pass ended, and when a
// snapshot was asked for.
const NOW = 0;
const BEGAN = 1;
const MARK = 2;
const ASKED = 3;

/** How far a match's one desync clip has come. It waits for a snapshot from after the desync, to show its fields. */
const Stage = Object.freeze({ inSync: 0, awaitingState: 1, awaitingWriter: 2, written: 3 });

/** @param {unknown} value */
function shown(value) {
  if (typeof value === "string") return JSON.stringify(value);
  return Object(value) === value ? Object.prototype.toString.call(value) : String(value);
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {string} wanted
 */
export function badOption(name, value, wanted) {
  return new TypeError(`rbbench: the recorder's ${name} is ${shown(value)}: want ${wanted}`);
}

/**
 * Returns a function that puts the time in `into[0]`. V8 boxes a number that a call returns, unless it
 * inlines the call, for which the game's loop may leave no room. It cannot see through this call, so
 * it optimizes `read` by itself, with the clock inlined.
 * @param {() => number} clock
 * @param {Float64Array} into
 * @returns {() => void}
 */
function readerOf(clock, into) {
  const read = [() => void (into[0] = clock())];
  /** @type {[]} */
  const none = [];
  return () => Reflect.apply(read[0], undefined, none);
}

/**
 * @param {api.RecorderOptions} options
 * @param {() => number} usualClock
 */
function resolve(options, usualClock) {
  if (typeof options !== "object" || options === null) throw badOption("argument", options, "an object of options");
  const { players, inputSize, build = "", rate = 60, seconds = 2, maxClips = 10 } = options;
  const { thresholdMs = 1000 / rate, clock = usualClock } = options;
  for (const [name, value, most] of /** @type {const} */ ([
    ["players", players, 64],
    ["inputSize", inputSize, 1024],
    ["seconds", seconds, 30],
    ["maxClips", maxClips, 2 ** 31 - 1],
  ])) {
    if (!Number.isInteger(value) || value < 1 || value > most)
      throw badOption(name, value, `a whole number from 1 to ${most}`);
  }
  if (!Number.isFinite(rate) || rate < 1 || rate > 1000) throw badOption("rate", rate, "1 to 1000 ticks a second");
  if (typeof thresholdMs !== "number" || !(thresholdMs > 0))
    throw badOption("thresholdMs", thresholdMs, "milliseconds, more than 0");
  if (typeof clock !== "function") throw badOption("clock", clock, "a function that returns milliseconds");
  const name = typeof build === "string" ? new TextEncoder().encode(build) : null;
  if (!name || name.length > MAX_BUILD_BYTES)
    throw badOption("build", build, `a string of at most ${MAX_BUILD_BYTES} bytes`);
  const header = { players, inputSize, build: name, thresholdMs: Math.min(thresholdMs, MAX_THRESHOLD_MS), at: At };
  return { header, interval: Math.ceil(rate), seconds, maxClips, clock };
}

/**
 * Returns a view of any kind of bytes, from any realm, or null for another value.
 * @param {unknown} value
 */
function bytesOf(value) {
  if (value instanceof Uint8Array) return value;
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return /^\[object \w*ArrayBuffer]$/.test(shown(value)) ? new Uint8Array(/** @type {ArrayBuffer} */ (value)) : null;
}

/** @implements {api.Recorder} */
export class Recorder {
  #header;
  #readClock;
  /** Frames between snapshots. */
  #interval;
  #seconds;
  #inputBytes;
  #history;
  #writer;
  #closed = false;
  /** @type {Error | null} */
  #failure = null;

  #started = false;
  /** The frame that follows the last pass. */
  #next = 0;
  #confirmed = 0;
  /** `confirm` has asked for a snapshot. */
  #due = false;
  /** The first frame of the second after the newest snapshot's. */
  #snapshotFrom = 0;
  /** The first frame that may make another slow clip. */
  #quietUntil = 0;
  /** @type {number} */
  #stage = Stage.inSync;
  #desyncFrame = 0;

  #inTick = false;
  #tickPasses = 0;
  /** A typed array holds them without boxing. */
  #times = new Float64Array(4);

  /**
   * @param {api.RecorderOptions} options
   * @param {() => number} usualClock
   * @param {(maxClips: number) => ClipWriter} startWriter
   */
  constructor(options, usualClock, startWriter) {
    const { header, interval, seconds, maxClips, clock } = resolve(options, usualClock);
    this.#header = header;
    this.#readClock = readerOf(clock, this.#times);
    this.#interval = interval;
    this.#seconds = seconds;
    this.#inputBytes = header.players * header.inputSize;
    this.#writer = startWriter(maxClips);
    const stride = At.inputs + this.#inputBytes;
    // The oldest snapshot may be seconds + 1 old, and its frame was first simulated before that.
    const passes = Math.min((seconds + 2) * interval * PASSES_PER_TICK, Math.floor(MAX_RING_BYTES / stride));
    this.#history = new History(stride, passes, seconds + 1, this.#writer.allocate);
  }

  beginTick() {
    if (this.#closed) return;
    this.#readClock();
    this.#times[BEGAN] = this.#times[MARK] = this.#times[NOW];
    this.#inTick = true;
    this.#tickPasses = 0;
  }

  /**
   * @param {number} frame
   * @param {Uint8Array} inputs
   */
  pass(frame, inputs) {
    if (!this.#takesFrame(frame)) return;
    const size = this.#inputBytes;
    if (!this.#inTick || inputs?.length !== size || inputs.BYTES_PER_ELEMENT !== 1) {
      this.#refusePass(frame, inputs);
      return;
    }
    this.#follow(frame);
    this.#readClock();
    const now = this.#times[NOW];
    const at = this.#history.addPass();
    const { view, bytes } = this.#history;
    view.setInt32(at + At.frame, frame, true);
    view.setInt32(at + At.confirmed, this.#confirmed, true);
    view.setUint32(at + At.flags, this.#tickPasses === 0 ? BEGINS_TICK : 0, true);
    view.setFloat64(at + At.time, now - this.#times[MARK], true);
    view.setFloat64(at + At.tickTime, 0);
    view.setFloat64(at + At.checksum, 0);
    bytes.set(inputs, at + At.inputs);
    this.#times[MARK] = now;
    this.#next = frame + 1;
    this.#tickPasses++;
  }

  /** @param {number | bigint} sum */
  checksum(sum) {
    const { view, last } = this.#history;
    if (this.#closed || last < 0) return;
    // These are the bits that rbbench gets when a game's checksum() returns the same.
    const at = last + At.checksum;
    if (typeof sum === "bigint") {
      view.setBigUint64(at, sum, true);
    } else if (Number.isSafeInteger(sum)) {
      view.setInt32(at, sum | 0, true);
      view.setInt32(at + 4, Math.floor(sum / 2 ** 32), true);
    } else if (typeof sum === "number") {
      view.setFloat64(at, Number.isNaN(sum) ? NaN : sum, true);
    } else {
      this.#failure ??= new Error(`rbbench: a checksum is ${shown(sum)}: want a number or a bigint`);
      return;
    }
    view.setUint32(last + At.flags, view.getUint32(last + At.flags, true) | HAS_CHECKSUM, true);
  }

  /** @param {number} frame */
  confirm(frame) {
    if (!this.#takesFrame(frame)) return false;
    // Only a pass shows a jump. What is confirmed may lag behind the first one that was recorded.
    if (this.#history.last >= 0 && (frame < this.#confirmed || frame > this.#next)) {
      if (frame > this.#next && this.#inTick && this.#tickPasses > 0) this.#refuseConfirm(frame);
      this.#due = false;
      return false;
    }
    this.#follow(frame);
    this.#confirmed = frame;
    this.#due = (frame >= this.#snapshotFrom || this.#followsDesync()) && !this.#writer.busy();
    if (this.#due) {
      this.#readClock();
      this.#times[ASKED] = this.#times[NOW];
    }
    return this.#due;
  }

  /** @param {api.Bytes} state */
  snapshot(state) {
    if (this.#closed || !this.#due) return;
    // One that is refused counts too, or the game would be asked to make it again in every tick.
    this.#due = false;
    // Peers save the same frames, since the seconds count from frame 0.
    this.#snapshotFrom = (Math.floor(this.#confirmed / this.#interval) + 1) * this.#interval;
    if (this.#followsDesync()) this.#stage = Stage.awaitingWriter;

    const start = Math.max(this.#times[ASKED], this.#times[MARK]);
    try {
      const bytes = bytesOf(state);
      const most = Math.floor(MAX_STATE_BYTES / (this.#seconds + 1));
      if (!bytes)
        throw new Error(`it is ${shown(state)}: want bytes, as the game's save() or exportSlot() gives rbbench`);
      if (bytes.length > most) throw new Error(`it has ${bytes.length} bytes: want at most ${most}`);
      this.#history.addSnapshot(this.#confirmed, bytes);
    } catch (cause) {
      this.#failure ??= new Error(`rbbench: a snapshot was not kept: ${/** @type {Error} */ (cause).message}`);
    }
    this.#readClock();
    const copying = this.#times[NOW] - start; // must not make a tick slow
    this.#times[BEGAN] += copying;
    this.#times[MARK] += copying;
  }

  endTick() {
    if (this.#closed || !this.#inTick) return;
    this.#inTick = false;
    this.#readClock();
    const took = this.#times[NOW] - this.#times[BEGAN];
    const simulated = this.#tickPasses > 0;
    if (simulated) this.#history.view.setFloat64(this.#history.last + At.tickTime, took, true);
    if (this.#stage === Stage.awaitingWriter && this.#send("desync", this.#desyncFrame)) {
      this.#stage = Stage.written;
    } else if (took > this.#header.thresholdMs && simulated && this.#next > this.#quietUntil) {
      if (this.#send("slow", this.#next - 1)) this.#quietUntil = this.#next + this.#seconds * this.#interval;
    }
  }

  /** @param {number} frame */
  desync(frame) {
    if (!this.#takesFrame(frame) || this.#stage !== Stage.inSync) return;
    this.#stage = Stage.awaitingState;
    this.#desyncFrame = frame;
  }

  close() {
    if (!this.#closed) {
      this.#closed = true;
      const failure = this.#writer.close(() => (this.#owesDesync() ? this.#clip("desync", this.#desyncFrame) : null));
      this.#failure ??= failure;
    }
    return this.#failure;
  }

  #owesDesync() {
    return this.#stage === Stage.awaitingState || this.#stage === Stage.awaitingWriter;
  }

  #followsDesync() {
    return this.#stage === Stage.awaitingState && this.#confirmed > this.#desyncFrame;
  }

  /** @param {unknown} frame */
  #takesFrame(frame) {
    if (typeof frame === "number" && (frame | 0) === frame) return !this.#closed;
    this.#failure ??= new Error(`rbbench: a frame is ${shown(frame)}: want a whole number that fits in 32 bits`);
    return false;
  }

  /**
   * @param {number} frame
   * @param {Uint8Array} inputs
   */
  #refusePass(frame, inputs) {
    if (this.#failure) return;
    const got = inputs?.BYTES_PER_ELEMENT === 1 ? `${inputs.length} bytes` : shown(inputs);
    this.#failure = new Error(
      this.#inTick
        ? `rbbench: the inputs of frame ${frame} are ${got}: want one Uint8Array of ${this.#inputBytes}, with each player's in turn`
        : `rbbench: frame ${frame} is outside a tick: call beginTick() first`,
    );
  }

  /** @param {number} frame */
  #refuseConfirm(frame) {
    this.#failure ??= new Error(
      `rbbench: frame ${frame} is confirmed ahead of the simulation: give at most ${this.#next}, the frame after the last pass`,
    );
  }

  /**
   * Starts afresh at a frame that cannot follow those before it.
   * @param {number} frame
   */
  #follow(frame) {
    if (this.#started && frame >= this.#confirmed && frame <= this.#next) return;
    if (this.#owesDesync()) this.#send("desync", this.#desyncFrame);
    this.#history.forget();
    this.#started = true;
    this.#next = this.#confirmed = this.#snapshotFrom = this.#quietUntil = frame;
    this.#stage = Stage.inSync;
    this.#tickPasses = 0;
  }

  /**
   * Hands a clip to the writer, if that is free.
   * @param {Clip["reason"]} reason
   * @param {number} frame
   */
  #send(reason, frame) {
    const clip = this.#writer.busy() ? null : this.#clip(reason, frame);
    if (!clip) return false;
    this.#due = false;
    this.#writer.write(clip);
    return true;
  }

  /**
   * @param {Clip["reason"]} reason
   * @param {number} frame
   * @returns {Clip | null}
   */
  #clip(reason, frame) {
    const history = this.#history;
    if (history.isWhole(this.#next))
      return { ...this.#header, reason, frame, snapshots: history.snapshots, passes: history.copyPasses() };
    this.#failure ??= new Error(
      `rbbench: the clip of frame ${frame} has no snapshot to start from: call confirm() and snapshot() after a tick's passes, with a frame that no later pass goes behind`,
    );
    return null;
  }
}
