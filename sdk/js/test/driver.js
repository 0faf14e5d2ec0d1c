// Plays rbbench's side of the protocol. It shares no code with the SDK.
"use strict";

const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { text } = require("node:stream/consumers");

const SDK = path.join(__dirname, "..");
// prettier-ignore
const KINDS = {
  hello: 1, about: 2, param: 3, ready: 4, task: 5, control: 7, bot: 28, setting: 10, start: 11, load: 20, save: 21, advance: 22,
  confirm: 23, checksum: 24, dump: 25, export: 26, import: 27, done: 30, zone: 31, span: 32, fencepost: 33,
  observe: 34, startEffect: 35, stopEffect: 36, bytes: 37, collector: 39, fault: 40,
};

function encode({ kind, a = 0, b = 0, c = 0, d = 0, data = "" }) {
  const head = Buffer.alloc(40);
  head.writeUInt32LE(KINDS[kind], 0);
  head.writeUInt32LE(Buffer.byteLength(data), 4);
  [a, b, c, d].forEach((value, i) => head.writeBigInt64LE(BigInt(value), 8 + 8 * i));
  return Buffer.concat([head, Buffer.from(data)]);
}

function decode(message) {
  const records = [];
  for (let at = 0; at < message.length;) {
    const [a, b, c, d] = [8, 16, 24, 32].map((field) => message.readBigInt64LE(at + field));
    const data = message.subarray(at + 40, at + 40 + message.readUInt32LE(at + 4));
    const kind = Object.keys(KINDS).find((name) => KINDS[name] === message.readUInt32LE(at));
    records.push({ kind, a, b, c, d, data, texts: data.toString().split("\0") });
    at += 40 + data.length;
  }
  return records;
}

/** Starts a program that calls `main` with the SDK and `args`, and reads its hello. */
async function launch(t, main, { args = [], flags = [] } = {}) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "rbbench-js-"));
  const [RBBENCH_REQUESTS, RBBENCH_REPLIES, script] = ["requests", "replies", "game.js"].map((name) =>
    path.join(folder, name),
  );
  execFileSync("mkfifo", [RBBENCH_REQUESTS, RBBENCH_REPLIES]);
  fs.writeFileSync(script, `(${main})(require(${JSON.stringify(SDK)}), ...${JSON.stringify(args)});`);
  const child = spawn(process.execPath, [...flags, script], { env: { RBBENCH_REQUESTS, RBBENCH_REPLIES } });
  const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
  const requests = await fs.promises.open(RBBENCH_REQUESTS, "w");
  const replies = await fs.promises.open(RBBENCH_REPLIES, "r");
  t.after(async () => {
    child.kill("SIGKILL");
    await Promise.all([requests.close(), replies.close()]);
    fs.rmSync(folder, { recursive: true });
  });

  async function read(size) {
    const bytes = Buffer.alloc(size);
    for (let got = 0; got < size;) {
      const { bytesRead } = await replies.read(bytes, got, size - got);
      if (bytesRead === 0) throw new Error(`the program ended: ${await ended}`);
      got += bytesRead;
    }
    return bytes;
  }
  const receive = async () => decode(await read((await read(4)).readUInt32LE()));

  return {
    hello: await receive(),
    async ask(...records) {
      const message = Buffer.concat([Buffer.alloc(4), ...records.map(encode)]);
      message.writeUInt32LE(message.length - 4);
      await requests.writeFile(message);
      return receive();
    },
    async finish() {
      await requests.close();
      const [[code], stdout, stderr] = await ended;
      return { code, stdout, stderr };
    },
  };
}

/** Launches a program, and starts its game with 2 players and 4 slots. */
async function start(t, main, options) {
  const game = await launch(t, main, options);
  return { ...game, ready: await game.ask({ kind: "start", b: 2, c: 4, d: 1 }) };
}

const advance = (frame, flags = 0, data = Buffer.alloc(16)) => ({ kind: "advance", a: frame, b: flags, data });
const only = (kind, records) => records.filter((record) => record.kind === kind);

function temporaryFolder(t) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "rbbench-js-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

module.exports = { SDK, temporaryFolder, launch, start, advance, only, encode, decode };
