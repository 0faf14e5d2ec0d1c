// The clock and the thread of a timing.
"use strict";

const { fs, perfHooks, workers } = require("./builtins.js");

// Bound now, since a game may fake the clock later. It has one origin in every worker, and leaves
// less garbage than either form of process.hrtime.
const milliseconds = perfHooks.performance.now.bind(perfHooks.performance);

/** @type {typeof import("../index.js").now} */
function now() {
  return Math.round(milliseconds() * 1e6);
}

/** @type {typeof import("../index.js").threadId} */
function threadId() {
  // Elsewhere Node does not tell the system's id, and its own serves to keep lanes apart.
  return process.platform === "linux"
    ? parseInt(fs.readFileSync("/proc/thread-self/stat", "latin1"), 10)
    : workers.threadId;
}

module.exports = { now, threadId };
