// Goes through one message's requests: it hands the timed ones to the engine, and answers the rest.
"use strict";

const { bytesOf, isBytes, setChecksum } = require("./checksum.js");
const { now } = require("./clock.js");
const { Collector } = require("./collector.js");
const { dumpText } = require("./dump.js");
const { Misuse, isPromise, wrong } = require("./misuse.js");
const { Field, Kind } = require("./records.js");

/** @import { Engine, Request } from "../index.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Reader, Writer } from "./records.js" */

/** @param {number} kind */
const isTimed = (kind) => kind >= Kind.load && kind <= Kind.confirm;

/** @type {IteratorReturnResult<undefined>} */
const FINISHED = Object.freeze({ done: true, value: undefined });

/**
 * One object serves for every tick, as do its requests and its iterator's result.
 * @implements {IterableIterator<Request>}
 */
class Tick {
  #requests;
  #out;
  #engine;
  #frame;
  #reply;
  #collector = new Collector();
  #load = { kind: /** @type {const} */ ("load"), slot: 0, frameNumber: 0 };
  #save = { kind: /** @type {const} */ ("save"), slot: 0, frameNumber: 0, size: 0 };
  #advance;
  #confirm;
  /** @type {IteratorYieldResult<Request>} */
  #result = { done: false, value: this.#load };
  /** When the request under way began. A typed array holds it without boxing. */
  #began = new Float64Array(1);
  #sum = new DataView(new ArrayBuffer(8));
  /** The engine is carrying out a request. */
  #timing = false;
  /** Requests are left. */
  #open = false;

  /**
   * @param {Reader} requests
   * @param {Writer} out
   * @param {Engine} engine
   * @param {Frame} frame
   * @param {() => void} reply sends `out`
   */
  constructor(requests, out, engine, frame, reply) {
    this.#requests = requests;
    this.#out = out;
    this.#engine = engine;
    this.#frame = frame;
    this.#reply = reply;
    this.#advance = { kind: /** @type {const} */ ("advance"), frame };
    this.#confirm = { kind: /** @type {const} */ ("confirm"), frame };
  }

  /** Takes up a new message. It returns false if that needs nothing of the engine, and has been answered. */
  begin() {
    this.#open = true;
    return this.#reachTimed();
  }

  /** The slot that the next request loads, or -1. */
  get slotToLoad() {
    return this.#requests.kind === Kind.load ? this.#requests.int(Field.a) : -1;
  }

  /** Forgets a tick that failed. */
  abandon() {
    this.#frame.abandon();
    if (this.#timing) this.#collector.stop();
    this.#collector.report(this.#out);
    this.#open = this.#timing = false;
  }

  [Symbol.iterator]() {
    return this;
  }

  /** @returns {IteratorResult<Request, undefined>} */
  next() {
    if (!this.#open) return FINISHED;
    const requests = this.#requests;
    if (this.#timing) {
      this.#endTimed();
      if (requests.more && isTimed(requests.kind)) return this.#beginTimed();
      this.#timing = false;
      this.#collector.stop();
      if (!this.#reachTimed()) return FINISHED;
    }
    this.#collector.start();
    this.#timing = true;
    this.#began[0] = now();
    return this.#beginTimed();
  }

  #beginTimed() {
    const requests = this.#requests;
    const { kind } = requests;
    if (kind === Kind.advance || kind === Kind.confirm) {
      this.#frame.begin(requests);
      this.#result.value = kind === Kind.advance ? this.#advance : this.#confirm;
    } else {
      const request = kind === Kind.load ? this.#load : this.#save;
      request.slot = requests.int(Field.a);
      request.frameNumber = requests.int(Field.b);
      this.#result.value = request;
    }
    return this.#result;
  }

  #endTimed() {
    this.#frame.end();
    const { size } = this.#save;
    if (!Number.isInteger(size) || size < 0) throw wrong("a save's size", size, "a number of bytes");
    this.#out.setInt(this.#addDone() + Field.c, size);
    this.#save.size = 0;
    this.#requests.skip();
  }

  /** The clock's one reading ends this request and begins the next. */
  #addDone() {
    const out = this.#out;
    const at = out.add(Kind.done);
    out.setInt(at + Field.a, this.#began[0]);
    this.#began[0] = now();
    out.setInt(at + Field.b, this.#began[0]);
    return at;
  }

  /** Answers requests up to a timed one. If there is none, it replies and returns false. */
  #reachTimed() {
    for (const requests = this.#requests; requests.more; requests.skip()) {
      if (isTimed(requests.kind)) return true;
      this.#began[0] = now();
      this.#answer(requests.kind, requests.int(Field.a));
    }
    this.#open = false;
    this.#collector.report(this.#out);
    this.#reply();
    return false;
  }

  /**
   * @param {number} kind
   * @param {number} slot
   */
  #answer(kind, slot) {
    const engine = this.#engine;
    const out = this.#out;
    if (kind === Kind.checksum) {
      const state = engine.checksum ? engine.checksum() : this.#export(slot);
      setChecksum(this.#sum, 0, state, "what checksum() returned");
      const at = this.#addDone();
      for (let i = 0; i < this.#sum.byteLength; i++) out.bytes[at + Field.c + i] = this.#sum.getUint8(i);
      return;
    }
    if (kind === Kind.dump || kind === Kind.export) {
      const bytes = kind === Kind.dump ? Buffer.from(dumpText(engine.dump?.())) : bytesOf(this.#export(slot));
      out.add(Kind.bytes);
      out.addBytes(bytes);
    } else if (kind === Kind.import) {
      const { bytes, dataStart, dataEnd } = this.#requests;
      engine.importSlot?.(slot, new Uint8Array(bytes.subarray(dataStart, dataEnd)));
    } else if (kind === Kind.bot) {
      const input = this.#askBot();
      out.add(Kind.bytes);
      out.addBytes(input);
    } else {
      return; // a later version's
    }
    this.#addDone();
  }

  #askBot() {
    const requests = this.#requests;
    const input = new Uint8Array(requests.bytes.subarray(requests.dataStart, requests.dataEnd));
    const random64 = requests.view.getBigUint64(requests.at + Field.c, true);
    const turn = {
      frame: requests.int(Field.a),
      player: requests.int(Field.b),
      random: Number(random64 >> 11n) / 2 ** 53,
      random64,
      input,
      view: new DataView(input.buffer),
    };
    const returned = /** @type {unknown} */ (this.#engine.bot?.(turn));
    if (isPromise(returned)) throw new Misuse("bot() returned a promise: it may not be async");
    if (turn.input !== input || (isBytes(returned) && bytesOf(returned).buffer !== input.buffer)) {
      throw new Misuse("bot() made an input of its own: change the bytes of turn.input, as with turn.input.set(bytes)");
    }
    return input;
  }

  /** @param {number} slot */
  #export(slot) {
    const bytes = this.#engine.exportSlot?.(slot);
    if (!isBytes(bytes))
      throw wrong(`what exportSlot(${slot}) returned`, bytes, "a typed array, a Buffer or an ArrayBuffer");
    return bytes;
  }
}

module.exports = { Tick };
