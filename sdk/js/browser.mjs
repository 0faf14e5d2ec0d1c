// What a bundle for the browser gets. rbbench is never there, so only the recorder does anything.

export { createRecorder } from "./lib/callback.mjs";

/** @type {typeof import("./index.js").serve} */
export const serve = () => false;

/** @type {typeof import("./index.js").connect} */
export const connect = () => null;

/** @type {typeof import("./index.js").now} */
export const now = () => Math.round(performance.now() * 1e6);

/** @type {typeof import("./index.js").threadId} */
export const threadId = () => 0;

/** @type {typeof import("./index.js").Buttons} */
export const Buttons = Object.freeze({
  Left: 0x0001,
  Right: 0x0002,
  Down: 0x0004,
  Up: 0x0008,
  Z: 0x0010,
  R: 0x0020,
  L: 0x0040,
  A: 0x0100,
  B: 0x0200,
  X: 0x0400,
  Y: 0x0800,
  Start: 0x1000,
});
