// The clock and the thread of a timing.
"use strict";

const fs = require("node:fs");
const workers = require("node:worker_threads");

// Taken now, since a game may fake the clock later. Unlike performance.now, it has one origin
// in every worker, and unlike hrtime.bigint, it allocates nothing once it is optimized.
const { hrtime } = process;

/** @type {typeof import("../index.js").now} */
function now() {
  const time = hrtime();
  return time[0] * 1e9 + time[1];
}

/** @type {typeof import("../index.js").threadId} */
function threadId() {
  // Elsewhere Node does not tell the system's id, and its own serves to keep lanes apart.
  return process.platform === "linux"
    ? parseInt(fs.readFileSync("/proc/thread-self/stat", "latin1"), 10)
    : workers.threadId;
}

module.exports = { now, threadId };
