// Tells whether the garbage collector ran in a tick's requests.
//
// Node cannot time the pauses here. A PerformanceObserver hears nothing until the event loop
// turns. A GCProfiler writes its report within each pause, and goes on doing so after it has
// been stopped, so a game with much garbage would get slower with every reading.
"use strict";

const { Serializer, getHeapStatistics } = require("./builtins.js").v8;
const { Field, Kind } = require("./records.js");

/** @import { Writer } from "./records.js" */

/** The heap's size in use is an estimate, so only a fall of more than this shows a collection. */
const LEAST_FREED_BYTES = 128 << 10;

/** Leaves a dead object that holds a global handle, so that the next collection lowers their number. */
function dropHandle() {
  new Serializer();
}

class Collector {
  #usedBytes = 0;
  #handleBytes = 0;
  #ran = false;

  /** Collections before this do not count. */
  start() {
    this.#look();
  }

  stop() {
    if (this.#look()) this.#ran = true;
  }

  /**
   * Adds a record if the collector has run since the last report. Several collections count as one.
   * @param {Writer} out
   */
  report(out) {
    if (!this.#ran) return;
    out.setInt(out.add(Kind.collector) + Field.a, 1);
    this.#ran = false;
  }

  /** Returns whether there has been a collection since the last look. */
  #look() {
    let heap = getHeapStatistics();
    const collected =
      heap.used_global_handles_size < this.#handleBytes || heap.used_heap_size < this.#usedBytes - LEAST_FREED_BYTES;
    // The game's new handles may have hidden the loss of the last.
    if (collected || heap.used_global_handles_size !== this.#handleBytes) {
      dropHandle();
      heap = getHeapStatistics();
    }
    this.#usedBytes = heap.used_heap_size;
    this.#handleBytes = heap.used_global_handles_size;
    return collected;
  }
}

module.exports = { Collector };
