// A game's view of one pass. What it reports goes straight into the reply.
"use strict";

const { setChecksum } = require("./checksum.js");
const { now } = require("./clock.js");
const { Misuse, wrong } = require("./misuse.js");
const { Pad } = require("./pad.js");
const { Field, Kind } = require("./records.js");

/** @import * as api from "../index.js" */
/** @import { Reader, Writer } from "./records.js" */

const Pass = { resimulating: 1, confirmed: 2, verifying: 4 };
const EffectFlag = { confirmedOnly: 1, renderOnly: 2 };
/** In place of where a record begins. */
const NONE = -1;

/** @implements {api.Frame} */
class Frame {
  number = 0;
  resimulating = false;
  confirmed = false;
  verifying = false;

  #out;
  #inputs;
  #pads;
  #tasks;
  #taskNumbers;
  #active = false;
  #confirming = false;
  /** The records of the zones that have begun, of which `#depth` have not ended. */
  #zones = [NONE];
  #depth = 0;
  /** The record of the task that is running. */
  #span = NONE;
  #renderOnly = false;

  /**
   * @param {Writer} out
   * @param {number} players
   * @param {number} inputSize
   * @param {readonly api.Task[]} tasks
   */
  constructor(out, players, inputSize, tasks) {
    this.#out = out;
    // Each has a buffer of its own, so that `new DataView(input.buffer)` reads the right player's.
    this.#inputs = Array.from({ length: players }, () => new Uint8Array(inputSize));
    this.#pads = this.#inputs.map(() => new Pad());
    this.#tasks = tasks;
    this.#taskNumbers = new Map(tasks.map((task, i) => [task.name, i]));
  }

  /** @param {Reader} request an advance or a confirm */
  begin(request) {
    this.#confirming = request.kind === Kind.confirm;
    const flags = this.#confirming ? Pass.confirmed : request.int(Field.b);
    this.number = request.int(Field.a);
    this.resimulating = (flags & Pass.resimulating) !== 0;
    this.confirmed = (flags & Pass.confirmed) !== 0;
    this.verifying = (flags & Pass.verifying) !== 0;
    this.#active = true;
    if (this.#confirming) return;
    const { bytes } = request;
    for (let player = 0, at = request.dataStart; player < this.#inputs.length; player++) {
      const input = this.#inputs[player];
      for (let i = 0; i < input.length; i++) input[i] = bytes[at++];
    }
  }

  end() {
    if (this.#depth > 0)
      throw new Misuse(
        `zone "${this.#nameAt(this.#zones[this.#depth - 1])}" has not ended: call frame.endZone() before the step returns`,
      );
    if (this.#span !== NONE)
      throw new Misuse(`task "${this.#runningTask()}" has not ended: call frame.endTask() before the step returns`);
    this.#active = false;
  }

  /** Forgets a pass that failed. */
  abandon() {
    this.#depth = 0;
    this.#span = NONE;
    this.#active = this.#renderOnly = false;
  }

  /** @param {number} player */
  input(player) {
    const input = this.#inputs[player];
    if (input === undefined) throw wrong("the player", player, `0 to ${this.#inputs.length - 1}`);
    if (this.#confirming) throw new Misuse("a confirm has no inputs: queue what it needs in the frame's step");
    return input;
  }

  /** @param {number} player */
  pad(player) {
    const input = this.input(player);
    return this.#pads[player].read(input);
  }

  /** @param {string} name */
  beginZone(name) {
    const at = this.#add(Kind.zone);
    this.#addName(name);
    this.#zones[this.#depth++] = at;
    this.#out.setInt(at + Field.a, now());
  }

  endZone() {
    if (this.#depth === 0) throw new Misuse("frame.endZone() has no zone to end: call frame.beginZone(name) first");
    this.#out.setInt(this.#zones[--this.#depth] + Field.b, now());
  }

  /**
   * @param {string} name
   * @param {api.Checksum} checksum
   */
  fencepost(name, checksum) {
    if (!this.verifying) return;
    const at = this.#add(Kind.fencepost);
    setChecksum(this.#out.view, at + Field.a, checksum, "a fencepost's checksum");
    this.#addName(name);
  }

  /**
   * @param {string} name
   * @param {number} value
   */
  observe(name, value) {
    if (typeof value !== "number") throw wrong(`the value of "${name}"`, value, "a number");
    const at = this.#add(Kind.observe);
    this.#out.view.setFloat64(at + Field.a, value, true);
    this.#addName(name);
  }

  /** @param {api.Effect} effect */
  startEffect(effect) {
    if (typeof effect !== "object" || effect === null)
      throw wrong("the effect", effect, "an object, such as { name, id, frames }");
    const { name, id = 0, frames = 0, at: place, confirmedOnly } = effect;
    if (!Number.isInteger(frames) || frames < 0) throw wrong("an effect's frames", frames, "a whole number, 0 or more");
    const at = this.#addEffect(Kind.startEffect, id, confirmedOnly ? EffectFlag.confirmedOnly : 0);
    this.#out.setInt(at + Field.b, frames);
    if (place !== undefined && typeof place?.length !== "number")
      throw wrong("an effect's at", place, "an array: [x, y] or [x, y, z]");
    for (let axis = 0; axis < 3; axis++)
      this.#out.addFloat32(place !== undefined && axis < place.length ? place[axis] : 0);
    this.#addName(name);
  }

  /**
   * @param {string} name
   * @param {number | bigint} id
   */
  stopEffect(name, id = 0) {
    this.#addEffect(Kind.stopEffect, id, 0);
    this.#addName(name);
  }

  /** @param {string} name */
  beginTask(name) {
    if (this.#span !== NONE)
      throw new Misuse(
        `task "${name}" began within "${this.#runningTask()}": call frame.endTask() first, or use a zone`,
      );
    this.#span = this.#addSpan(name);
    this.#renderOnly = this.#tasks[this.#out.view.getInt32(this.#span + Field.d, true)].when === "render-only";
    this.#out.setInt(this.#span + Field.a, now());
  }

  endTask() {
    if (this.#span === NONE) throw new Misuse("frame.endTask() has no task to end: call frame.beginTask(name) first");
    this.#out.setInt(this.#span + Field.b, now());
    this.#span = NONE;
    this.#renderOnly = false;
  }

  /**
   * @param {string} name
   * @param {number} began
   * @param {number} ended
   * @param {number} thread
   */
  reportTask(name, began, ended, thread) {
    if (!Number.isInteger(began) || !Number.isInteger(ended) || ended < began) {
      throw wrong(`the time of task "${name}"`, [began, ended], "two readings of rbbench's now(), in order");
    }
    if (!Number.isInteger(thread))
      throw wrong(`the thread of task "${name}"`, thread, "rbbench's threadId() of its worker");
    const at = this.#addSpan(name);
    this.#out.setInt(at + Field.a, began);
    this.#out.setInt(at + Field.b, ended);
    this.#out.setInt(at + Field.c, thread);
  }

  /** @param {number} kind */
  #add(kind) {
    if (!this.#active) throw new Misuse("a frame was used after its step had ended: report only from within the step");
    return this.#out.add(kind);
  }

  /** @param {string} name */
  #addName(name) {
    if (typeof name !== "string") throw wrong("the name", name, "a string");
    this.#out.addText(name);
  }

  /**
   * @param {number} kind
   * @param {number | bigint} id
   * @param {number} flags
   */
  #addEffect(kind, id, flags) {
    const at = this.#add(kind);
    setChecksum(this.#out.view, at + Field.a, id, "an effect's id");
    this.#out.setInt(at + Field.c, flags | (this.#renderOnly ? EffectFlag.renderOnly : 0));
    return at;
  }

  /** @param {string} name */
  #addSpan(name) {
    const number = this.#taskNumbers.get(name);
    if (number === undefined)
      throw wrong(
        "the task",
        name,
        `one that is declared in tasks: ${[...this.#taskNumbers.keys()].join(", ") || "there are none"}`,
      );
    const at = this.#add(Kind.span);
    this.#out.setInt(at + Field.d, number);
    return at;
  }

  #runningTask() {
    return this.#tasks[this.#out.view.getInt32(this.#span + Field.d, true)].name;
  }

  /** @param {number} at where a record begins */
  #nameAt(at) {
    const { bytes, view } = this.#out;
    return bytes.toString("utf8", at + Field.data, at + Field.data + view.getInt32(at + Field.size, true));
  }
}

module.exports = { Frame };
