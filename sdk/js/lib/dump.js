// Writes a game's state as `name = value` lines.
"use strict";

const { inspect, types } = require("./builtins.js").util;
const { bytesOf } = require("./checksum.js");
const { isPromise, wrong } = require("./misuse.js");

/**
 * @param {string} path
 * @param {object} value
 * @returns {[string, unknown][]} its members, with their paths
 */
function membersOf(path, value) {
  if (types.isMap(value)) {
    return Array.from(value, ([key, member], i) => [`${path}[${Object(key) === key ? i : keyOf(key)}]`, member]);
  }
  const list = types.isAnyArrayBuffer(value) || types.isDataView(value) ? bytesOf(value) : value;
  if (Symbol.iterator in list) {
    return Array.from(/** @type {Iterable<unknown>} */ (list), (member, i) => [`${path}[${i}]`, member]);
  }
  return Object.entries(value).map(([key, member]) => {
    if (!/^[\p{L}\p{N}_$]+$/u.test(key)) return [`${path}[${keyOf(key)}]`, member];
    return [path ? `${path}.${key}` : key, member];
  });
}

/**
 * Numbers keep every digit and the sign of zero, and text stays on one line.
 * @param {unknown} value
 */
function textOf(value) {
  return typeof value === "string" ? JSON.stringify(value) : inspect(value);
}

/**
 * The first = of a line ends its name.
 * @param {unknown} key
 */
function keyOf(key) {
  return textOf(key).replaceAll("=", "\\u003d");
}

/** @param {unknown} state what a game's dump returned */
function dumpText(state) {
  if (typeof state === "string") return state;
  if (typeof state !== "object" || state === null || isPromise(state)) {
    throw wrong("what dump() returned", state, "an object, or lines of name = value");
  }
  let text = "";
  /** @type {Map<object, string>} */
  const paths = new Map([[state, "the state"]]);
  // Breadth first, so that objects which refer to each other get their shortest paths.
  const fields = membersOf("", state);
  for (const [path, value] of fields) {
    if (typeof value === "function") continue;
    if (typeof value !== "object" || value === null || types.isDate(value)) {
      text += `${path} = ${textOf(value)}\n`;
    } else if (paths.has(value)) {
      text += `${path} = (same as ${paths.get(value)})\n`;
    } else {
      paths.set(value, path);
      for (const member of membersOf(path, value)) fields.push(member);
    }
  }
  return text;
}

module.exports = { dumpText };
