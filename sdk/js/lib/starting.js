// The messages before the first tick: hello, start and ready.
"use strict";

const { threadId } = require("./clock.js");
const { Misuse, checkMethods, wrong } = require("./misuse.js");
const { PAD_BYTES } = require("./pad.js");
const { Field, Kind } = require("./records.js");

/** @import { About, Control, Engine, Param, Setup } from "../index.js" */
/** @import { Reader, Writer } from "./records.js" */

const VERSION = 1;
const Trait = { noRollback: 1, hasJIT: 2, hasBot: 4 };
const Ability = { bytes: 1, checksum: 2, dump: 4, loadUsesSlot: 8 };
/** In the protocol's order. */
const WHEN = ["every-pass", "render-only", "on-confirm"];
/** What every control may have, and what each kind may have besides. */
const CONTROL_KEYS = ["kind", "byte", "bit", "type", "bits", "menu"];
const KIND_KEYS = new Map([
  ["button", []],
  ["axis", ["min", "max"]],
  ["range", ["min", "max"]],
  ["choice", ["choices", "min"]],
]);

/**
 * @param {string} what
 * @param {unknown} value
 */
function text(what, value) {
  if (typeof value !== "string") throw wrong(what, value, "a string");
  return value;
}

/**
 * @param {string} what
 * @param {unknown} value
 */
function whole(what, value) {
  if (typeof value !== "number" || !Number.isSafeInteger(value)) throw wrong(what, value, "a whole number");
  return value;
}

/**
 * @param {string} what
 * @param {unknown} names
 */
function list(what, names = []) {
  if (!Array.isArray(names) || !names.every((name) => typeof name === "string" && /^[^,]+$/.test(name))) {
    throw wrong(what, names, "an array of names with no commas in them");
  }
  return names.join(",");
}

/**
 * rbbench checks the values against its limits; this checks their types.
 * @param {Writer} out
 * @param {About} about
 */
function addHello(out, about) {
  if (typeof about !== "object" || about === null) throw wrong("the game", about, "an object with a name and players");
  const { name, players, inputSize = PAD_BYTES, rate = 60, description = "", params = {}, playersParam } = about;
  out.addRecord(
    Kind.hello,
    [VERSION, process.pid, whole("players", players), whole("inputSize", inputSize)],
    [text("name", name)],
  );
  if (!Number.isFinite(rate) || rate <= 0) throw wrong("rate", rate, "ticks a second, such as 60");
  const traits = Trait.hasJIT | (about.noRollback ? Trait.noRollback : 0) | (hasBot(about) ? Trait.hasBot : 0);
  out.addRecord(Kind.about, [Math.round(rate * 1000), traits], [text("description", description)]);
  if (typeof params !== "object" || params === null || Array.isArray(params)) {
    throw wrong("params", params, "an object, such as { units: { default: 10, min: 1, max: 99 } }");
  }
  if (playersParam !== undefined && typeof params[playersParam]?.default !== "number") {
    throw wrong("playersParam", playersParam, "the name of a param that is a number");
  }
  for (const [key, param] of Object.entries(params)) addParam(out, key, param, key === playersParam);
  const { controls = {} } = about;
  if (typeof controls !== "object" || controls === null || Array.isArray(controls)) {
    throw wrong("controls", controls, 'an object, such as { jump: { kind: "button", byte: 0, bit: 3 } }');
  }
  for (const [key, control] of Object.entries(controls)) addControl(out, key, control);
}

/** @param {About & Pick<Engine, "bot">} about */
function hasBot(about) {
  return Boolean(about.hasBot) || typeof about.bot === "function";
}

/**
 * @param {Writer} out
 * @param {string} name
 * @param {Control} control
 */
function addControl(out, name, control) {
  const what = `controls.${name}`;
  if (typeof control !== "object" || control === null) throw wrong(what, control, "an object with a kind and a byte");
  const extras = KIND_KEYS.get(control.kind);
  if (!extras) throw wrong(`${what}.kind`, control.kind, `one of ${[...KIND_KEYS.keys()].join(", ")}`);
  const keys = [...CONTROL_KEYS, ...extras];
  const stray = Object.keys(control).find((key) => !keys.includes(key));
  if (stray !== undefined) throw new Misuse(`${what} has "${stray}": its kind takes only ${keys.join(", ")}`);

  /** @type {Control & { min?: number, max?: number, choices?: readonly string[] }} */
  const { kind, byte, bit = 0, type, bits = 0, min = 0, max = 0, choices, menu } = control;
  for (const [key, value] of Object.entries({ byte, bit, bits })) {
    if (whole(`${what}.${key}`, value) < 0) throw wrong(`${what}.${key}`, value, "0 or more");
  }
  for (const [key, value] of Object.entries({ min, max })) {
    if (!Number.isFinite(value)) throw wrong(`${what}.${key}`, value, "a finite number");
  }
  const texts = [name, kind, text(`${what}.type`, type ?? ""), list(`${what}.choices`, choices), menu ? "menu" : ""];
  out.addRecord(Kind.control, [8 * byte + bit, bits], texts);
  out.view.setFloat64(out.last + Field.c, min, true);
  out.view.setFloat64(out.last + Field.d, max, true);
}

/**
 * A fault may only follow a hello, so a game that cannot be described gets this one.
 * @param {Writer} out
 */
function addBlankHello(out) {
  out.addRecord(Kind.hello, [VERSION, process.pid]);
}

/**
 * @param {Writer} out
 * @param {string} name
 * @param {Param} param
 * @param {boolean} setsPlayers
 */
function addParam(out, name, param, setsPlayers) {
  const what = `params.${name}`;
  if (typeof param?.default !== "number" && typeof param?.default !== "string") {
    throw wrong(what, param, "an object whose default is a whole number or a string");
  }
  const texts = [name, String(param.default), text(`${what}.description`, param.description ?? "")];
  if (typeof param.default === "string") {
    out.addRecord(Kind.param, [], [...texts, list(`${what}.choices`, "choices" in param ? param.choices : [])]);
    return;
  }
  const { min, max } = /** @type {{ min: number, max: number }} */ (param);
  if (whole(`${what}.min`, min) >= whole(`${what}.max`, max))
    throw wrong(`${what}.max`, max, `more than its min, ${min}`);
  out.addRecord(Kind.param, [min, max, Number(setsPlayers)], texts);
}

/**
 * @param {Reader} message
 * @param {About} about
 * @returns {Setup}
 */
function readSetup(message, about) {
  /** @type {Record<string, string | number>} */
  const params = {};
  for (; message.more; message.skip()) {
    if (message.kind === Kind.setting) {
      const [name, value] = message.text().split("\0");
      params[name] = typeof about.params?.[name]?.default === "number" ? Number(value) : value;
    } else if (message.kind === Kind.start) {
      return {
        seed: (message.int(Field.a) ^ message.int(Field.a + 4)) >>> 0,
        seed64: message.view.getBigUint64(message.at + Field.a, true),
        players: message.int(Field.b),
        params,
        content: message.text(),
        slots: message.int(Field.c),
        workers: message.int(Field.d),
      };
    }
  }
  throw new Error("rbbench's first message has no start: use the SDK of its release");
}

/**
 * @param {Writer} out
 * @param {Engine} engine
 * @param {About} about
 */
function addReady(out, engine, about) {
  if (typeof engine !== "object" || engine === null)
    throw wrong("ready()'s argument", engine, "an object, such as { checksum }");
  checkMethods(engine, ["checksum", "dump", "exportSlot", "importSlot"]);
  const { checksum, dump, exportSlot, importSlot, loadUsesSlot, tasks = [] } = engine;
  if (!exportSlot !== !importSlot || (!checksum && !exportSlot)) {
    throw new Misuse("ready() needs checksum(), or both exportSlot() and importSlot(), or all three");
  }
  if (hasBot(about) && typeof engine.bot !== "function") {
    throw wrong("bot", engine.bot, "a function, in the object that has step() or that ready() is given");
  }
  if (!hasBot(about) && typeof engine.bot === "function") {
    throw new Misuse("rbbench has to know of bot() before the game is made: put hasBot: true beside the game's name");
  }
  if (!Array.isArray(tasks)) throw wrong("tasks", tasks, "an array, such as [{ name, after }]");
  const abilities =
    (exportSlot ? Ability.bytes : 0) |
    (checksum ? Ability.checksum : 0) |
    (dump ? Ability.dump : 0) |
    (loadUsesSlot ? Ability.loadUsesSlot : 0);
  out.addRecord(Kind.ready, [abilities, process.platform === "linux" ? threadId() : 0]);
  for (const [i, task] of tasks.entries()) {
    const name = text(`tasks[${i}].name`, task?.name);
    const when = WHEN.indexOf(task.when ?? WHEN[0]);
    if (when < 0) throw wrong(`tasks[${i}].when`, task.when, `one of ${WHEN.join(", ")}`);
    out.addRecord(Kind.task, [when], [name, list(`tasks[${i}].after`, task.after)]);
  }
}

module.exports = { addHello, addBlankHello, readSetup, addReady };
