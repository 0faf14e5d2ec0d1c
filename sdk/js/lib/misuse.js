// Errors in how the SDK is used.
"use strict";

const { inspect } = require("./builtins.js").util;

class Misuse extends Error {
  /** @override */
  name = "rbbench";
}

/**
 * @param {string} what
 * @param {unknown} value
 * @param {string} wanted
 */
function wrong(what, value, wanted) {
  const shown = inspect(value, {
    depth: 0,
    maxArrayLength: 4,
    maxStringLength: 40,
    breakLength: Infinity,
    compact: true,
  });
  return new Misuse(`${what} is ${shown.slice(0, 80)}: want ${wanted}`);
}

/**
 * @param {unknown} value
 * @returns {value is PromiseLike<unknown>}
 */
function isPromise(value) {
  return typeof value === "object" && value !== null && "then" in value && typeof value.then === "function";
}

/**
 * @template {object} T
 * @param {T} owner
 * @param {(keyof T & string)[]} names of methods that it may leave out
 */
function checkMethods(owner, names) {
  for (const name of names) {
    if (owner[name] !== undefined && typeof owner[name] !== "function") throw wrong(name, owner[name], "a function");
  }
}

module.exports = { Misuse, wrong, isPromise, checkMethods };
