// A recorder's two rings. The passes are laid out as in a clip, except that their times are
// milliseconds in an f64 until the writer converts them.

/** Where a pass's fields lie: see docs/reference/clips.md in rbbench. */
export const At = Object.freeze({ frame: 0, confirmed: 4, flags: 8, time: 12, tickTime: 20, checksum: 28, inputs: 36 });

/** A snapshot that must grow takes this much more than it needs, so that a growing state seldom makes it. */
const HEADROOM = 1.25;

/** @typedef {{ frame: number, bytes: Uint8Array }} Snapshot */

export class History {
  /** Where the newest pass begins in `bytes`, or -1. */
  last = -1;
  /** Oldest first. */
  snapshots = /** @type {Snapshot[]} */ ([]);

  #stride;
  #wrapped = false;
  #copied;
  #unused;
  #allocate;

  /**
   * @param {number} stride the bytes of a pass
   * @param {number} passes
   * @param {number} snapshots
   * @param {(size: number) => ArrayBufferLike} allocate makes memory for the writer to read
   */
  constructor(stride, passes, snapshots, allocate) {
    this.bytes = new Uint8Array(passes * stride);
    this.view = new DataView(this.bytes.buffer);
    this.#stride = stride;
    this.#copied = new Uint8Array(allocate(this.bytes.length));
    this.#unused = Array.from(
      { length: snapshots },
      () => /** @type {Snapshot} */ ({ frame: 0, bytes: new Uint8Array(0) }),
    );
    this.#allocate = allocate;
  }

  /** It leaves the bytes alone, as a clip may be being written from them. */
  forget() {
    this.last = -1;
    this.#wrapped = false;
    this.#unused.push(...this.snapshots.splice(0));
  }

  /** Returns where the new pass begins. */
  addPass() {
    this.last = this.last < 0 ? 0 : this.last + this.#stride;
    if (this.last === this.bytes.length) {
      this.last = 0;
      this.#wrapped = true;
    }
    return this.last;
  }

  /**
   * @param {number} frame
   * @param {Uint8Array} state
   */
  addSnapshot(frame, state) {
    const snapshot = /** @type {Snapshot} */ (this.#unused.pop() ?? this.snapshots.shift());
    try {
      if (state.length !== snapshot.bytes.length) {
        const { buffer } = snapshot.bytes;
        const room = buffer.byteLength === 0 ? state.length : Math.ceil(state.length * HEADROOM);
        snapshot.bytes = new Uint8Array(
          state.length <= buffer.byteLength ? buffer : this.#allocate(room),
          0,
          state.length,
        );
      }
      snapshot.bytes.set(state);
    } catch (error) {
      this.#unused.push(snapshot);
      throw error;
    }
    snapshot.frame = frame;
    this.snapshots.push(snapshot);
  }

  /**
   * Says whether the passes go on from one of the snapshots.
   * @param {number} next the frame that follows the last pass
   */
  isWhole(next) {
    if (this.last < 0) return false;
    const oldest = this.#wrapped ? (this.last + this.#stride) % this.bytes.length : 0;
    const from = this.view.getInt32(oldest + At.frame, true);
    return this.snapshots.some(({ frame }) => frame >= from && frame < next);
  }

  /** Returns the passes, oldest first. They last until the next call. */
  copyPasses() {
    const end = this.last + this.#stride;
    const older = this.bytes.subarray(this.#wrapped ? end : this.bytes.length);
    this.#copied.set(older);
    this.#copied.set(this.bytes.subarray(0, end), older.length);
    return this.#copied.subarray(0, older.length + end);
  }
}
