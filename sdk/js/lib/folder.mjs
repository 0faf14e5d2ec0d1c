// Writes clips to a folder, in Node. A worker does it with calls that block, and is watched through
// shared memory, so none of it needs the game's event loop to turn.

import { resolve } from "node:path";
import { MessageChannel, Worker, isMainThread, receiveMessageOnPort } from "node:worker_threads";
import { encodeClip } from "./clip.mjs";
import { Recorder, badOption } from "./recorder.mjs";

/** @import { MessagePort } from "node:worker_threads" */
/** @import { RecorderOptions } from "../index.js" */
/** @import { Clip } from "./clip.mjs" */
/** @import { ClipWriter } from "./recorder.mjs" */

/** Long enough for a slow disk, and short enough that a hung one does not hold up the game. */
const CLOSE_MS = 5000;
/** A disk that takes no bytes for this long is stuck, and not slow. */
const STUCK_MS = 60_000;
/** The progress of a clip that the worker has yet to take up. */
const SENT = 1;

/**
 * The worker's whole program. Like those in clip.mjs, it goes there as text.
 * @param {NodeJS.Require} load
 * @param {typeof encodeClip} encode
 */
function writeClips(load, encode) {
  /** @type {typeof import("node:fs")} */
  const fs = load("node:fs");
  /** @type {{ dir: string, maxClips: number, port: MessagePort, progress: Int32Array }} */
  const { dir, maxClips, port, progress } = load("node:worker_threads").workerData;
  const chunkBytes = 256 << 10; // even a slow disk takes this well within STUCK_MS
  let failed = false;
  port.on("message", (/** @type {Clip} */ clip) => {
    Atomics.add(progress, 0, 1);
    let unfinished = "";
    try {
      fs.mkdirSync(dir, { recursive: true });
      // What a crash left unfinished counts too, or it could fill the disk.
      if (fs.readdirSync(dir).filter((name) => /\.rbclip(\.part)?$/.test(name)).length >= maxClips) return;
      const { name, pieces } = encode(clip, load("node:zlib").crc32);
      const path = load("node:path").join(dir, name);
      const file = fs.openSync(`${path}.part`, "w");
      unfinished = `${path}.part`;
      try {
        for (const piece of pieces) {
          for (let at = 0; at < piece.length; Atomics.add(progress, 0, 1)) {
            at += fs.writeSync(file, piece, at, Math.min(chunkBytes, piece.length - at));
          }
        }
      } finally {
        fs.closeSync(file);
      }
      fs.renameSync(unfinished, path);
    } catch (error) {
      if (!failed) port.postMessage(/** @type {Error} */ (error).message);
      failed = true;
      try {
        if (unfinished) fs.unlinkSync(unfinished);
      } catch {
        // The first failure says more.
      }
    } finally {
      Atomics.store(progress, 0, 0);
      Atomics.notify(progress, 0);
    }
  });
}

/**
 * The writers whose workers may be running.
 * @type {Set<FolderWriter>}
 */
const running = new Set();

/**
 * Lets the last clip be finished. Node then waits for all of its threads, for ever if one is stuck in
 * a call to the disk. Only a signal ends such a process.
 * @param {number} code
 */
function finishWriting(code) {
  if ([...running].every((writer) => writer.finish()) || !isMainThread) return;
  try {
    const listeners = process.listeners("exit");
    for (const later of listeners.slice(listeners.indexOf(finishWriting) + 1)) later.call(process, code);
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}

/** @implements {ClipWriter} */
class FolderWriter {
  /** It is 0 while the worker is free, and counts up as a clip is written. */
  #progress = new Int32Array(new SharedArrayBuffer(4));
  #port;
  /** @type {Worker | null} */
  #worker = null;
  /** @type {string | undefined} */
  #failure;

  /**
   * @param {string} dir
   * @param {number} maxClips
   */
  constructor(dir, maxClips) {
    const { port1, port2: port } = new MessageChannel();
    this.#port = port1;
    try {
      // The game's own flags and preloaded scripts are not for this worker.
      this.#worker = new Worker(`(${writeClips})(require, ${encodeClip})`, {
        eval: true,
        execArgv: [],
        env: {},
        workerData: { dir: resolve(dir), maxClips, port, progress: this.#progress },
        transferList: [port],
      });
    } catch (error) {
      this.#stop(/** @type {Error} */ (error));
      return;
    }
    this.#worker.on("error", (error) => this.#stop(/** @type {Error} */ (error))).unref();
    if (running.size === 0) process.on("exit", finishWriting);
    running.add(this);
  }

  /** @param {number} size */
  allocate(size) {
    return new SharedArrayBuffer(size);
  }

  busy() {
    return !this.#worker || Atomics.load(this.#progress, 0) !== 0;
  }

  /** @param {Clip} clip */
  write(clip) {
    Atomics.store(this.#progress, 0, SENT);
    this.#port.postMessage(clip);
  }

  /**
   * Waits until the worker is free, and returns false if it is not by then.
   * @param {number} deadline
   */
  #settle(deadline) {
    for (let seen; this.#worker && (seen = Atomics.load(this.#progress, 0)) !== 0;) {
      if (Atomics.wait(this.#progress, 0, seen, deadline - milliseconds()) === "timed-out") return false;
    }
    return true;
  }

  /** Waits for as long as the disk takes bytes, and returns false if the worker is stuck in a call to it. */
  finish() {
    for (;;) {
      const seen = Atomics.load(this.#progress, 0);
      if (this.#settle(milliseconds() + (seen > SENT ? STUCK_MS : CLOSE_MS))) return true;
      if (Atomics.load(this.#progress, 0) === seen) return seen === SENT;
    }
  }

  /** @param {() => Clip | null} last */
  close(last) {
    const deadline = milliseconds() + CLOSE_MS;
    const clip = this.#settle(deadline) && !this.busy() && last();
    if (clip) this.write(clip);
    const settled = this.#settle(deadline);
    this.#failure ??= receiveMessageOnPort(this.#port)?.message;
    if (settled) this.#stop();
    else this.#failure ??= "the disk is slow or has hung";
    return this.#failure === undefined ? null : new Error(`rbbench: a clip was not written: ${this.#failure}`);
  }

  /** @param {Error} [error] */
  #stop(error) {
    this.#failure ??= error?.message;
    this.#worker = null;
    this.#port.close(); // which ends the worker
    if (running.delete(this) && running.size === 0) process.off("exit", finishWriting);
  }
}

// Taken now, since a game may fake the clock later.
const { hrtime } = process;

/** Once it is optimized this leaves no garbage, where performance.now() leaves a number. */
function milliseconds() {
  const time = hrtime();
  return time[0] * 1e3 + time[1] / 1e6;
}

/** @param {RecorderOptions} options */
export function createRecorder(options) {
  return new Recorder(options, milliseconds, (maxClips) => {
    const { dir } = options;
    if (typeof dir !== "string" || dir === "") throw badOption("dir", dir, "a folder for the clips");
    return new FolderWriter(dir, maxClips);
  });
}
