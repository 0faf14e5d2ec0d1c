// The three-function form: an engine loop around step, save and load.
"use strict";

const { isBytes } = require("./checksum.js");
const { openLink } = require("./link.js");
const { Misuse, checkMethods, isPromise, wrong } = require("./misuse.js");
const { ByteSlots, ValueSlots } = require("./slots.js");

/** @import * as api from "../index.js" */
/** @import { Link } from "./link.js" */
/** @typedef {api.About & Partial<api.Game> & { create?(setup: api.Setup): unknown }} Definition */

/**
 * Returns a function that calls one of the game's. V8 would inline a direct call into the SDK's
 * loop, and a profile would then blame the SDK. It cannot see through this one.
 * @param {api.Game} game
 * @param {"step" | "save" | "load" | "confirm"} name
 * @returns {(argument?: unknown) => unknown}
 */
function callerOf(game, name) {
  const method = [game[name] ?? (() => {})];
  /** @type {unknown[]} */
  const args = name === "save" ? [] : [null];
  return function callGame(argument) {
    if (args.length > 0) args[0] = argument;
    const result = Reflect.apply(method[0], game, args);
    if (isPromise(result))
      throw new Misuse(
        `${name}() returned a promise: only create() may be async. To await within a tick, use connect()`,
      );
    return result;
  };
}

/** @param {unknown} candidate */
function checkGame(candidate) {
  if (typeof candidate !== "object" || candidate === null) {
    throw new Misuse(
      "the game has no step(): give serve() step, save and load, or a create() that returns an object with them",
    );
  }
  const game = /** @type {api.Game} */ (candidate);
  for (const name of /** @type {const} */ (["step", "save", "load"])) {
    if (typeof game[name] !== "function") throw wrong(name, game[name], "a function");
  }
  checkMethods(game, ["checksum", "dump", "confirm"]);
  if (!game.confirm && Array.isArray(game.tasks) && game.tasks.some((task) => task?.when === "on-confirm")) {
    throw new Misuse('a task is "on-confirm", and there is no confirm(frame) to run it: add one');
  }
  return game;
}

/**
 * Saves once, to learn which kind of snapshot the game makes, and tells rbbench.
 * @param {Link} link
 * @param {api.Game} game
 */
function makeReady(link, game) {
  const first = callerOf(game, "save")();
  const bot = typeof game.bot === "function" ? game.bot.bind(game) : undefined;
  const abilities = { checksum: game.checksum?.bind(game), dump: game.dump?.bind(game), tasks: game.tasks, bot };
  if (isBytes(first)) {
    const slots = new ByteSlots(link.setup.slots, first);
    link.ready({
      ...abilities,
      exportSlot: (slot) => slots.view(slot),
      importSlot: (slot, bytes) => slots.import(slot, bytes),
    });
    return slots;
  }
  if (first === undefined || !game.checksum) {
    throw wrong(
      "what save() returned",
      first,
      "a Uint8Array or other bytes, or else any value together with a checksum() function",
    );
  }
  link.ready({ ...abilities, loadUsesSlot: typeof first !== "string" });
  return new ValueSlots(link.setup.slots);
}

/**
 * Returns a function that plays the next tick, or returns false if there is none.
 * @param {Link} link
 * @param {api.Game} game
 */
function tickPlayer(link, game) {
  const slots = makeReady(link, game);
  const [step, save, load, confirm] = /** @type {const} */ (["step", "save", "load", "confirm"]).map((name) =>
    callerOf(game, name),
  );
  return function playTick() {
    const tick = link.nextTick();
    if (!tick) return false;
    if (tick.slotToLoad >= 0) slots.prepare(tick.slotToLoad);
    for (const request of tick) {
      if (request.kind === "save") request.size = slots.put(request.slot, save());
      else if (request.kind === "load") load(slots.take(request.slot));
      else if (request.kind === "advance") step(request.frame);
      else confirm(request.frame);
    }
    return true;
  };
}

/**
 * @param {Link} link
 * @param {unknown} error
 * @returns {never}
 */
function failToStart(link, error) {
  link.fail(error);
  process.exit(1);
}

/**
 * @param {Link} link
 * @param {unknown} game
 * @returns {never}
 */
function play(link, game) {
  let playTick;
  try {
    playTick = tickPlayer(link, checkGame(game));
  } catch (error) {
    failToStart(link, error);
  }
  for (let more = true; more;) {
    try {
      more = playTick();
    } catch (error) {
      link.fail(error);
    }
  }
  process.exit(0); // whatever timers or sockets the game has left
}

/** @param {Definition} definition */
function serveGame(definition) {
  const link = openLink(definition);
  if (!link) return false;
  /** @param {unknown} created */
  const start = (created) => play(link, definition.step || !definition.create ? definition : created);
  let created;
  try {
    checkMethods(definition, ["create"]);
    created = definition.create?.(link.setup);
  } catch (error) {
    failToStart(link, error);
  }
  if (!isPromise(created)) start(created);
  else created.then(start, (error) => failToStart(link, error));
  return true;
}

const serve = /** @type {typeof api.serve} */ (serveGame);

module.exports = { serve };
