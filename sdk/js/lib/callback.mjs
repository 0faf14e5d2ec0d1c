// Hands clips to a function of the game's, in a browser, where there is no folder.

import { crc32, encodeClip } from "./clip.mjs";
import { Recorder, badOption } from "./recorder.mjs";

/** @import { RecorderOptions } from "../index.js" */
/** @import { Clip } from "./clip.mjs" */
/** @import { ClipWriter } from "./recorder.mjs" */

/**
 * Like those in clip.mjs, it goes to the worker as text.
 * @param {Clip} clip
 * @param {typeof encodeClip} encode
 * @param {typeof crc32} addToSum
 */
function makeFile(clip, encode, addToSum) {
  const { name, pieces } = encode(clip, addToSum);
  const bytes = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    bytes.set(piece, at);
    at += piece.length;
  }
  return { name, bytes };
}

/**
 * Has a worker make a clip's file. It fails where the page's security policy forbids one.
 * @param {Clip} clip
 * @returns {Promise<ReturnType<typeof makeFile>>}
 */
function makeInWorker(clip) {
  return new Promise((resolve, reject) => {
    const program = `onmessage = ({ data }) => {
      const file = (${makeFile})(data, ${encodeClip}, ${crc32});
      postMessage(file, [file.bytes.buffer]);
      close();
    };`;
    const url = URL.createObjectURL(new Blob([program], { type: "text/javascript" }));
    try {
      const worker = new Worker(url);
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = (event) => {
        event.preventDefault(); // or the page would get it as its own
        worker.terminate();
        reject(new Error(event.message));
      };
      // A copy. V8 discards the game's optimized code when a buffer is first given away.
      worker.postMessage(clip);
    } finally {
      URL.revokeObjectURL(url);
    }
  });
}

/** @implements {ClipWriter} */
class CallbackWriter {
  #onClip;
  #clipsLeft;
  /** @type {Promise<void> | null} */
  #making = null;
  /** @type {Error | null} */
  #failure = null;

  /**
   * @param {NonNullable<RecorderOptions["onClip"]>} onClip
   * @param {number} maxClips
   */
  constructor(onClip, maxClips) {
    this.#onClip = onClip;
    this.#clipsLeft = maxClips;
  }

  /** @param {number} size */
  allocate(size) {
    return new ArrayBuffer(size);
  }

  busy() {
    return this.#making !== null || this.#clipsLeft === 0;
  }

  /** @param {Clip} clip */
  write(clip) {
    this.#clipsLeft--;
    // The recorder's list of snapshots changes when the frames jump, though their bytes do not.
    const held = { ...clip, snapshots: [...clip.snapshots] };
    const made = makeInWorker(held).catch(() => makeFile(held, encodeClip, crc32));
    const free = () => void (this.#making = null);
    this.#making = made.then(free, free);
    made
      .then(({ bytes, name }) => this.#onClip(bytes, name))
      .catch((cause) => (this.#failure ??= new Error("rbbench: a clip was not handed over", { cause })));
  }

  /** @param {() => Clip | null} last */
  close(last) {
    const writeLast = () => {
      const clip = !this.busy() && last();
      if (clip) this.write(clip);
    };
    if (this.#making) void this.#making.then(writeLast);
    else writeLast();
    return this.#failure;
  }
}

/** @type {typeof import("../index.js").createRecorder} */
export function createRecorder(options) {
  return new Recorder(options, performance.now.bind(performance), (maxClips) => {
    const { onClip } = options;
    if (typeof onClip !== "function") throw badOption("onClip", onClip, "a function, as a browser has no folder");
    return new CallbackWriter(onClip, maxClips);
  });
}
