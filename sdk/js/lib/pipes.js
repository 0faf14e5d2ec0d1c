// The two pipes to rbbench. They block, so nothing else on this thread runs within a tick.
"use strict";

const { fs } = require("./builtins.js");
const { LENGTH_BYTES } = require("./records.js");

/** @import { Reader, Writer } from "./records.js" */

/** @param {unknown} error */
const codeOf = (error) => /** @type {NodeJS.ErrnoException} */ (error).code;

class Pipes {
  #requests;
  #replies;

  /**
   * @param {string} requests
   * @param {string} replies
   */
  constructor(requests, replies) {
    this.#requests = fs.openSync(requests, fs.constants.O_RDONLY);
    this.#replies = fs.openSync(replies, fs.constants.O_WRONLY);
  }

  /**
   * Waits for a message, and returns false if the requests have ended.
   * @param {Reader} message
   */
  receive(message) {
    let wanted = LENGTH_BYTES;
    for (let got = 0; got < wanted;) {
      const count = this.#read(message.bytes, got);
      if (count === 0) return false;
      got += count;
      if (got >= LENGTH_BYTES) wanted = LENGTH_BYTES + message.view.getInt32(0, true);
      message.reserve(wanted);
    }
    message.at = LENGTH_BYTES;
    message.end = wanted;
    return true;
  }

  /**
   * @param {Buffer} bytes
   * @param {number} from
   */
  #read(bytes, from) {
    for (;;) {
      try {
        return fs.readSync(this.#requests, bytes, from, bytes.length - from, null);
      } catch (error) {
        if (codeOf(error) === "EOF") return 0; // as Windows has it
        if (codeOf(error) !== "EINTR") throw error;
      }
    }
  }

  /**
   * Sends a message, and clears it.
   * @param {Writer} message
   */
  send(message) {
    message.view.setInt32(0, message.end - LENGTH_BYTES, true);
    try {
      for (let sent = 0; sent < message.end;)
        sent += fs.writeSync(this.#replies, message.bytes, sent, message.end - sent);
    } catch (error) {
      // If rbbench has gone, the next read finds that the requests have ended.
      if (codeOf(error) !== "EPIPE" && codeOf(error) !== "EOF") throw error;
    }
    message.clear();
  }
}

/** Returns null if rbbench is not there, or if another process has its pipes. */
function openPipes() {
  const { RBBENCH_REQUESTS: requests, RBBENCH_REPLIES: replies } = process.env;
  if (!requests || !replies) return null;
  try {
    const pipes = new Pipes(requests, replies);
    delete process.env.RBBENCH_REQUESTS;
    delete process.env.RBBENCH_REPLIES;
    return pipes;
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "EBUSY") return null;
    throw error;
  }
}

/**
 * Node leaves what does not fit in a pipe for the event loop to write. That loop does not
 * turn while a game is served, so the text would pile up and be lost.
 */
function makeOutputBlock() {
  for (const stream of [process.stdout, process.stderr]) {
    /** @type {{ _handle?: { setBlocking?(on: boolean): void } }} */ (
      /** @type {unknown} */ (stream)
    )._handle?.setBlocking?.(true);
  }
}

module.exports = { Pipes, openPipes, makeOutputBlock };
