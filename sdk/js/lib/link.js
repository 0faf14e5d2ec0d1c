// The connection to rbbench, from hello to the end of the requests.
"use strict";

const { inspect, types } = require("./builtins.js").util;
const { Frame } = require("./frame.js");
const { Misuse } = require("./misuse.js");
const { PAD_BYTES } = require("./pad.js");
const { makeOutputBlock, openPipes } = require("./pipes.js");
const { Kind, Reader, Writer } = require("./records.js");
const { addBlankHello, addHello, addReady, readSetup } = require("./starting.js");
const { Tick } = require("./tick.js");

/** @import * as api from "../index.js" */
/** @import { Pipes } from "./pipes.js" */

/** How long an engine has to shut down once the requests have ended, if timers or workers keep it alive. */
const SHUTDOWN_MS = 1000;

/**
 * @param {Writer} out
 * @param {unknown} error
 */
function addFault(out, error) {
  if (!types.isNativeError(error) && !(error instanceof Error)) {
    out.addRecord(Kind.fault, [1], [typeof error === "string" ? error : inspect(error)]);
    return;
  }
  const misuse = error instanceof Misuse;
  // Node's account has the causes too. It begins with the message, which the fault has already.
  const lines = inspect(error).split("\n");
  const first = lines.findIndex((line) => /^ +at /.test(line));
  const stack = first < 0 ? [] : lines.slice(first).map((line) => line.trim());
  out.addRecord(Kind.fault, [misuse ? 0 : 1], [misuse ? error.message : String(error), stack.join("\n")]);
}

/** @implements {api.Link} */
class Link {
  #pipes;
  #about;
  #requests = new Reader();
  #out = new Writer();
  /** @type {Tick | null} */
  #tick = null;
  /** rbbench is waiting for a reply. */
  #owing = false;

  /**
   * @param {Pipes} pipes
   * @param {api.About} about
   */
  constructor(pipes, about) {
    this.#pipes = pipes;
    try {
      addHello(this.#out, about);
    } catch (error) {
      this.#out.clear();
      addBlankHello(this.#out);
      addFault(this.#out, error);
    }
    this.#reply();
    if (!this.#receive()) process.exit(0); // rbbench only wanted the hello
    this.#about = about;
    this.setup = readSetup(this.#requests, about);

    process.on("uncaughtExceptionMonitor", (error) => {
      if (this.#owing) this.fail(error);
    });
    process.on("beforeExit", () => {
      if (this.#owing) this.fail(this.#unanswered("the program ran out of things to do"));
    });
  }

  /** @param {api.Engine} engine */
  ready(engine) {
    if (this.#tick) throw new Misuse("ready() was called twice: call it once, before the first nextTick()");
    addReady(this.#out, engine, this.#about);
    const frame = new Frame(this.#out, this.setup.players, this.#about.inputSize ?? PAD_BYTES, engine.tasks ?? []);
    this.#tick = new Tick(this.#requests, this.#out, engine, frame, () => this.#reply());
    this.#reply();
  }

  nextTick() {
    if (this.#owing || !this.#tick) throw this.#unanswered("nextTick() was called");
    while (this.#receive()) {
      if (this.#tick.begin()) return this.#tick;
    }
    setTimeout(() => process.exit(), SHUTDOWN_MS).unref();
    return null;
  }

  /** @param {unknown} error */
  fail(error) {
    if (!this.#owing) throw error; // there is no reply for it to go in
    if (this.#tick) this.#tick.abandon();
    else this.#out.clear();
    addFault(this.#out, error);
    this.#reply();
  }

  /** @param {string} event */
  #unanswered(event) {
    return new Misuse(
      this.#tick
        ? `${event} with a request not answered: loop over all of a tick's requests, with no break`
        : `${event} before the game was ready: see that create() finishes, or after connect() call ready()`,
    );
  }

  #receive() {
    this.#owing = this.#pipes.receive(this.#requests);
    return this.#owing;
  }

  #reply() {
    this.#owing = false;
    this.#pipes.send(this.#out);
  }
}

/** @param {api.About} about */
function openLink(about) {
  const pipes = openPipes();
  if (!pipes) return null;
  makeOutputBlock();
  return new Link(pipes, about);
}

// The setup's params are those that `about` declares, which the checker cannot follow.
const connect = /** @type {typeof api.connect} */ (openLink);

module.exports = { Link, openLink, connect };
