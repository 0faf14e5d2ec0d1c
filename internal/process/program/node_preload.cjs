// rbbench has Node run this first. The switches that make V8 list its code also make it
// write a log in the working folder and a map in /tmp. This takes their names away, so
// that they end with the process. rbbench reads them through /proc.
"use strict";
const fs = require("node:fs");

const own = new RegExp(`/isolate-[^/]*-${process.pid}-v8\\.log$`);
const asked = `${process.env.NODE_OPTIONS} ${process.execArgv.join(" ")}`;
const usersMap = asked.split("--perf-basic-prof").length > 2;
const usersLog = /--(prof|log)\b/.test(asked);

function setFlags(...flags) {
  for (const flag of flags) require("node:v8").setFlagsFromString(flag);
}

// A worker with options of its own does not run this script, so its log must have no name.
if (!usersLog) setFlags("--no-logfile-per-isolate", "--logfile=+");

if (process.env.RBBENCH_PROFILED) {
  // The log then has the line of each instruction, and the calls that were inlined there.
  // That makes compiling slower, so it is only for a process that takes profiles.
  setFlags("--log-code", "--log-source-code", "--log-source-position");
} else if (!usersLog) {
  setFlags("--no-log"); // or the collector would write a line for each page of the heap
}

function attempt(action) {
  try {
    action();
  } catch {
    // A file that has been closed, or a sandbox. The game must run all the same.
  }
}

attempt(() => {
  for (const fd of fs.readdirSync("/proc/self/fd")) {
    attempt(() => {
      const path = fs.readlinkSync(`/proc/self/fd/${fd}`);
      if ((own.test(path) && !usersLog) || (path === `/tmp/perf-${process.pid}.map` && !usersMap)) {
        fs.unlinkSync(path);
      }
    });
  }
});
