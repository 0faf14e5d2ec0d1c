// Two players pull at the ends of a rope, in the wind. See docs/guides/javascript.md.
//
//     rbbench run -- node tug.js
import { serve } from "rbbench";

const KNOTS = 1000;
const LINK = 0.01; // metres between knots
const PASSES = 10; // of the solver: more make the rope stiffer
const EDDIES = 90; // that stir the air at each knot
const STORM_FRAME = 100;

// The whole state lies in one array, so that a snapshot is one copy.
const state = new Float64Array(2 + 4 * KNOTS);
const wind = state.subarray(0, 2);
const [x, y, lastX, lastY] = [0, 1, 2, 3].map((i) => state.subarray(2 + i * KNOTS, 2 + (i + 1) * KNOTS));

/** Runs a chaotic weather model all at once, which is this game's spike. */
function forecastStorm() {
  let pressure = 0.3;
  for (let i = 0; i < 25_000_000; i++) pressure = 3.9 * pressure * (1 - pressure);
  wind[0] = 2 * pressure - 1;
  wind[1] = pressure;
}

/** @param {number} frameNumber */
function blowRope(frameNumber) {
  let eddy = (1 + (frameNumber % 97)) / 100;
  for (let i = 1; i < KNOTS - 1; i++) {
    for (let n = 0; n < EDDIES; n++) eddy = 3.9 * eddy * (1 - eddy);
    const speedX = 0.99 * (x[i] - lastX[i]) + 0.002 * eddy * wind[0];
    const speedY = 0.99 * (y[i] - lastY[i]) + 0.002 * eddy * wind[1] - 0.003;
    lastX[i] = x[i];
    lastY[i] = y[i];
    x[i] += speedX;
    y[i] += speedY;
  }
}

function tightenRope() {
  for (let pass = 0; pass < PASSES; pass++) {
    for (let i = 1; i < KNOTS; i++) {
      const dx = x[i] - x[i - 1];
      const dy = y[i] - y[i - 1];
      const pull = 0.5 - (0.5 * LINK) / Math.sqrt(dx * dx + dy * dy + 1e-12);
      x[i - 1] += pull * dx;
      y[i - 1] += pull * dy;
      x[i] -= pull * dx;
      y[i] -= pull * dy;
    }
  }
}

const served = serve({
  name: "tug",
  players: 2,
  create({ seed }) {
    for (let i = 0; i < KNOTS; i++) x[i] = lastX[i] = i * LINK;
    wind[0] = (1 + (seed % 9)) / 10;
  },
  step(frame) {
    if (frame.number === STORM_FRAME) forecastStorm();
    x[0] += frame.pad(0).stickX / 1000;
    x[KNOTS - 1] += frame.pad(1).stickX / 1000;
    blowRope(frame.number);
    tightenRope();
  },
  save: () => state,
  load: (saved) => state.set(saved),
  dump: () => ({ wind, x, y }),
});
if (!served) console.log("rbbench is not here, so a real game would start now.");
