// All the glue between the game in yard.js and rbbench: rbbench run -- node bench.js
import RAPIER from "@dimforge/rapier2d-deterministic-compat";
import { serve } from "rbbench";
import { Yard } from "./yard.js";

serve({
  name: "yard",
  players: 2,
  params: { crates: { default: 40, min: 1, max: 400 } },
  async create({ players, params }) {
    const yard = await Yard.create(players, params.crates);
    return {
      step(frame) {
        for (let player = 0; player < players; player++) yard.steer(player, frame.pad(player).stickX / 128);
        yard.update(frame.number);
      },
      save: () => yard.world.takeSnapshot(),
      /** @param {Uint8Array} saved */
      load(saved) {
        yard.world.free(); // its memory is WebAssembly's, which the collector does not see
        yard.world = RAPIER.World.restoreSnapshot(saved);
      },
      dump: () => ({
        bodies: yard.world.bodies.getAll().map((body) => ({ ...body.translation(), angle: body.rotation() })),
      }),
    };
  },
});
