// Counts the garbage collections in a tick's requests.
//
// A PerformanceObserver hears nothing until the event loop turns, so V8's GCProfiler does the
// counting. That can be read only by stopping it, which is slow and leaves a native object for
// the game's next collection to free. So it runs on, and is read only when the heap's
// statistics, which are cheap, show signs of a collection.
"use strict";

const { GCProfiler, getHeapStatistics } = require("./builtins.js").v8;
const { Field, Kind } = require("./records.js");

/** @import { Writer } from "./records.js" */

/** A heap that has grown by more than this may have shrunk on the way. The young generation starts at 1 MiB. */
const QUIET_GROWTH_BYTES = 256 << 10;

/** Leaves a dead object that holds a global handle, so that the next collection changes their number. */
function dropHandle() {
  const profiler = new GCProfiler();
  profiler.start();
  profiler.stop();
}

class Collector {
  #profiler = new GCProfiler();
  #usedBytes = 0;
  #totalBytes = 0;
  #handleBytes = 0;
  #collections = 0;
  #microseconds = 0;

  constructor() {
    this.#profiler.start();
    dropHandle();
  }

  /** Collections before this do not count. */
  start() {
    if (this.#look()) this.#read();
  }

  stop() {
    if (!this.#look()) return;
    for (const { gcType, cost } of this.#read()) {
      if (gcType === "IncrementalMarking" || gcType === "ProcessWeakCallbacks") continue; // parts of another
      this.#collections++;
      this.#microseconds += cost;
    }
  }

  /**
   * Adds the collections since the last report, if there were any.
   * @param {Writer} out
   */
  report(out) {
    if (this.#collections === 0) return;
    const at = out.add(Kind.collector);
    out.setInt(at + Field.a, this.#collections);
    out.setInt(at + Field.b, Math.round(this.#microseconds * 1e3));
    this.#collections = this.#microseconds = 0;
  }

  /** Returns whether there may have been a collection since the last look. */
  #look() {
    const { used_heap_size: used, total_heap_size: total, used_global_handles_size: handles } = getHeapStatistics();
    const growth = used - this.#usedBytes;
    const quiet =
      growth >= 0 && growth < QUIET_GROWTH_BYTES && total === this.#totalBytes && handles === this.#handleBytes;
    this.#usedBytes = used;
    this.#totalBytes = total;
    this.#handleBytes = handles;
    return !quiet;
  }

  /** Returns the collections since the last reading. */
  #read() {
    const collections = this.#profiler.stop()?.statistics ?? [];
    this.#profiler.start();
    if (collections.length > 0) dropHandle();
    this.#look();
    return collections;
  }
}

module.exports = { Collector };
