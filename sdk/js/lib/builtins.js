// Node's own modules. A game that is bundled into an ES module has no `require` for them, and
// Node before 20.16 has nothing else.
"use strict";

module.exports = {
  fs: process.getBuiltinModule?.("node:fs") ?? require("node:fs"),
  perfHooks: process.getBuiltinModule?.("node:perf_hooks") ?? require("node:perf_hooks"),
  util: process.getBuiltinModule?.("node:util") ?? require("node:util"),
  v8: process.getBuiltinModule?.("node:v8") ?? require("node:v8"),
  workers: process.getBuiltinModule?.("node:worker_threads") ?? require("node:worker_threads"),
};
