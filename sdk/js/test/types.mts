// What TypeScript must accept and refuse. It is checked, and never run.
import { Buttons, connect, createRecorder, serve, type Frame, type Game } from "rbbench";

let units = 0;
let mode: "calm" | "storm" = "calm";
const state = new Int32Array(4);

serve({
  name: "game",
  players: 2,
  params: { units: { default: 1, min: 1, max: 9 }, mode: { default: "calm", choices: ["calm", "storm"] } },
  async create({ params }) {
    ({ units, mode } = params);
    // @ts-expect-error: it is not declared
    void params.other;
  },
  step(frame) {
    if (frame.pad(0).buttons & Buttons.A && mode === "calm") state[0] += frame.input(1)[0] + units;
  },
  save: () => state,
  load(saved) {
    state.set(saved);
    // @ts-expect-error: it is what save returned
    saved satisfies string;
  },
});

class Counter implements Game<number> {
  frames = 0;
  step(frame: Frame) {
    this.frames = frame.number;
  }
  save = () => this.frames;
  load = (frames: number) => void (this.frames = frames);
  checksum = () => BigInt(this.frames);
}
serve({ name: "game", players: 2, create: () => new Counter() });
serve({ name: "game", players: 2, create: async () => new Counter() });

// @ts-expect-error: there is no load
serve({ name: "game", players: 2, step() {}, save: () => state });

const link = connect({ name: "game", players: 2, params: { label: { default: "" } } });
link?.setup.params.label satisfies string | undefined;
for (const request of link?.nextTick() ?? []) {
  if (request.kind === "advance") units = request.frame.number;
  else if (request.kind === "save") request.size = request.slot;
}

serve({
  name: "game",
  players: 2,
  controls: {
    aim: { kind: "range", byte: 0, type: "f32", max: 1920 },
    // @ts-expect-error: a choice needs its choices
    weapon: { kind: "choice", byte: 4 },
  },
  step() {},
  save: () => state,
  load() {},
  bot: ({ view, random }) => view.setFloat32(0, 1920 * random, true),
});

const recorder = createRecorder({ players: 2, inputSize: 8, onClip: (body, name) => fetch(name, { body }) });
if (recorder.confirm(0)) recorder.snapshot(state);
// @ts-expect-error: a snapshot is bytes
recorder.snapshot({ units });
