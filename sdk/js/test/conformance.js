// The conformance game, for `rbbench conform -- node conformance.js FORM SNAPSHOTS`.
// FORM is serve or engine, and SNAPSHOTS is bytes or values.
"use strict";

const { serve, connect } = require("rbbench");

const [form, snapshots] = process.argv.slice(2);

const about = {
  name: "conformance",
  description: "checks the protocol",
  players: 2,
  inputSize: 3,
  rate: 50,
  params: {
    players: { default: 2, min: 1, max: 4 },
    ballast: { default: 0, min: 0, max: 16777216 },
    fail: { default: "no", choices: ["no", "start", "step", "load"] },
    label: { default: "outer" },
  },
  playersParam: "players",
};

function create({ seed, players, content, params }) {
  const failIn = (place) => {
    if (params.fail === place) throw new Error(`failed in ${place}, as asked`);
  };
  console.log("the conformance game is starting");
  failIn("start");
  let state = { frames: 0, sum: (seed + Buffer.byteLength(content)) >>> 0 };
  const reused = Buffer.alloc(8 + params.ballast);

  const rules = {
    step(frame) {
      const n = frame.number;
      if (n === 2) failIn("step");
      frame.beginZone(params.label);
      frame.beginZone("inner");
      for (let player = 0; player < players; player++) {
        for (const byte of frame.input(player)) state.sum = (Math.imul(state.sum, 31) + byte) >>> 0;
      }
      state.frames++;
      frame.endZone();
      frame.endZone();
      frame.fencepost("sum", BigInt(state.sum) + 2n ** 63n);
      frame.observe("frame", n + 0.5);
      frame.observe("flags", frame.resimulating + 2 * frame.confirmed + 4 * frame.verifying);
      if (n % 4 === 0)
        frame.startEffect({ name: "beep", id: n + 2 ** 40, frames: 3, at: [1, 2.5, -3], confirmedOnly: n % 8 === 0 });
      if (n % 4 === 2) frame.stopEffect("beep", n - 2 + 2 ** 40);
    },
    dump: () => state,
  };
  if (snapshots === "values") {
    return {
      ...rules,
      save: () => ({ ...state }),
      load(saved) {
        failIn("load");
        state = saved;
      },
      checksum: () => `${state.frames} ${state.sum}`,
    };
  }
  return {
    ...rules,
    save() {
      reused.writeUInt32LE(state.frames, 0);
      reused.writeUInt32LE(state.sum, 4);
      return reused;
    },
    load(saved) {
      failIn("load");
      state = { frames: saved.readUInt32LE(0), sum: saved.readUInt32LE(4) };
      if (form === "serve") saved.fill(0xff); // which must not spoil the slot
    },
  };
}

async function runEngine() {
  const link = connect(about);
  if (!link) return;
  const game = create(link.setup);
  const slots = [];
  const bytes = { exportSlot: (slot) => slots[slot], importSlot: (slot, saved) => (slots[slot] = Buffer.from(saved)) };
  link.ready({
    dump: game.dump,
    ...(snapshots === "values" ? { checksum: game.checksum, loadUsesSlot: true } : bytes),
  });
  for (let tick; (tick = link.nextTick());) {
    for (const request of tick) {
      if (request.kind === "advance") {
        await game.step(request.frame);
      } else if (request.kind === "load") {
        game.load(slots[request.slot]);
      } else if (snapshots === "values") {
        slots[request.slot] = game.save();
      } else {
        slots[request.slot] = Buffer.from(game.save());
        request.size = slots[request.slot].length;
      }
    }
  }
}

setInterval(() => {}, 1000); // which must not keep the process alive
if (form === "engine") runEngine();
else serve({ ...about, create: snapshots === "values" ? async (setup) => create(setup) : create });
