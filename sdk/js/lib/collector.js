// Counts the garbage collections in a tick's requests.
"use strict";

const { GCProfiler } = require("node:v8");
const { Field, Kind } = require("./records.js");

/** @import { Writer } from "./records.js" */

/** A PerformanceObserver would hear nothing until the event loop turned, so this asks V8's profiler. */
class Collector {
  #profiler = new GCProfiler();
  #collections = 0;
  #microseconds = 0;

  start() {
    this.#profiler.start();
  }

  stop() {
    for (const { cost } of this.#profiler.stop()?.statistics ?? []) {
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
}

module.exports = { Collector };
