// The built-in pad.
"use strict";

const PAD_BYTES = 8;

/** @type {typeof import("../index.js").Buttons} */
const Buttons = Object.freeze({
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

class Pad {
  buttons = 0;
  stickX = 0;
  stickY = 0;
  cStickX = 0;
  cStickY = 0;
  trigger = 0;

  /** @param {Uint8Array} input Bytes beyond its end are undefined, which the operators read as 0. */
  read(input) {
    this.buttons = input[0] | (input[1] << 8);
    this.stickX = (input[2] << 24) >> 24;
    this.stickY = (input[3] << 24) >> 24;
    this.cStickX = (input[4] << 24) >> 24;
    this.cStickY = (input[5] << 24) >> 24;
    this.trigger = input[6] | 0;
    return this;
  }
}

module.exports = { PAD_BYTES, Buttons, Pad };
