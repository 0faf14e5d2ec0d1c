// Stands in for two people and the line between them.
import { FIELD, INPUT_SIZE } from "./world.js";

// In ticks.
const DELAY = 3;
const JITTER = 4;
/** The most frames that are ever predicted. */
export const WINDOW = DELAY + JITTER;

const FRAMES_PER_MOVE = 40;

/** A person with a mouse. */
export class Hand {
  #seed;
  #held = new Uint8Array(INPUT_SIZE);

  /** @param {number} seed */
  constructor(seed) {
    this.#seed = seed;
  }

  /** From 0 up to 1, and the same in every run. */
  random() {
    this.#seed = (Math.imul(this.#seed, 1664525) + 1013904223) >>> 0;
    return this.#seed / 2 ** 32;
  }

  input() {
    if (this.random() < 1 / FRAMES_PER_MOVE) {
      this.#held = new Uint8Array(INPUT_SIZE);
      const view = new DataView(this.#held.buffer);
      view.setFloat32(0, this.random() * FIELD, true);
      view.setFloat32(4, this.random() * FIELD, true);
      view.setUint8(8, this.random() < 0.5 ? 1 : 0);
    }
    return this.#held;
  }
}

/** Brings the other player's inputs late, in order. */
export class Line {
  #remote = new Hand(2);
  /** @type {{ arrives: number, input: Uint8Array }[]} */
  #packets = [];

  /**
   * Call it once a tick. It returns the inputs that have arrived since.
   * @param {number} tick
   */
  receive(tick) {
    const arrives = tick + DELAY + Math.floor(this.#remote.random() * JITTER);
    this.#packets.push({ arrives, input: this.#remote.input() });
    const firstLate = this.#packets.findIndex((packet) => packet.arrives > tick);
    return this.#packets.splice(0, firstLate).map((packet) => packet.input);
  }
}
