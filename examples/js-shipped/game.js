// A game with its own rollback loop, and a recorder in it. See docs/guides/javascript.md.
//
//     node game.js                                  # eleven minutes of a match, with no rbbench
//     rbbench run --inputs clips -- node game.js    # what made it stutter
import { createRecorder, serve } from "rbbench";
import { Hand, Line, WINDOW } from "./network.js";
import { FIELD, INPUT_SIZE, PLAYERS, World } from "./world.js";

const MATCH_FRAMES = 11 * 60 * 60;

/** One player's end of a match. */
class Match {
  #world = new World();
  #recorder;
  /** For each recent frame, the state before it and both inputs. */
  #ring = Array.from({ length: WINDOW + 2 }, () => {
    const inputs = new Uint8Array(PLAYERS * INPUT_SIZE);
    const views = [0, INPUT_SIZE].map((at) => new DataView(inputs.buffer, at, INPUT_SIZE));
    return { saved: this.#world.state.slice(), inputs, views, remote: inputs.subarray(INPUT_SIZE) };
  });
  /** The frames before this have the other player's true input. */
  #known = 0;
  #latest = new Uint8Array(INPUT_SIZE);

  /** @param {import("rbbench").Recorder} recorder */
  constructor(recorder) {
    this.#recorder = recorder;
  }

  /** @param {number} frame */
  #at(frame) {
    return this.#ring[frame % this.#ring.length];
  }

  /**
   * Corrects any wrong prediction, and simulates a new frame.
   * @param {number} newest
   * @param {Uint8Array} local
   * @param {Uint8Array[]} arrived
   */
  tick(newest, local, arrived) {
    const recorder = this.#recorder;
    recorder.beginTick();
    this.#at(newest).inputs.set(local);
    let from = newest;
    for (const input of arrived) {
      const { remote } = this.#at(this.#known);
      if (remote.some((byte, i) => byte !== input[i])) from = Math.min(from, this.#known);
      remote.set(input);
      this.#latest.set(input);
      this.#known++;
    }
    if (from < newest) this.#world.state.set(this.#at(from).saved);
    for (let frame = from; frame <= newest; frame++) {
      const { inputs, views, remote } = this.#at(frame);
      if (frame >= this.#known) remote.set(this.#latest);
      this.#world.step(frame, views);
      this.#at(frame + 1).saved.set(this.#world.state);
      recorder.pass(frame, inputs);
    }
    if (recorder.confirm(this.#known)) recorder.snapshot(this.#at(this.#known).saved);
    recorder.endTick();
  }
}

/** Runs as fast as it can, where a real game would wait for the display. */
function play() {
  const recorder = createRecorder({ players: PLAYERS, inputSize: INPUT_SIZE, dir: "clips", build: "herd 1.0" });
  const match = new Match(recorder);
  const hand = new Hand(1);
  const line = new Line();
  for (let frame = 0; frame < MATCH_FRAMES; frame++) match.tick(frame, hand.input(), line.receive(frame));
  console.log(recorder.close()?.message ?? "The match is over, and any clips are in clips/.");
}

const world = new World();
const served = serve({
  name: "herd",
  players: PLAYERS,
  inputSize: INPUT_SIZE,
  controls: {
    x: { kind: "range", byte: 0, type: "f32", max: FIELD },
    y: { kind: "range", byte: 4, type: "f32", max: FIELD },
    bark: { kind: "button", byte: 8 },
  },
  step: (frame) => world.step(frame.number, [new DataView(frame.input(0).buffer), new DataView(frame.input(1).buffer)]),
  save: () => world.state,
  load(saved) {
    if (saved.length !== world.state.length)
      throw new Error(`the state has ${saved.length} numbers: want ${world.state.length}`);
    world.state.set(saved);
  },
  dump: () => world,
});
if (!served) play();
