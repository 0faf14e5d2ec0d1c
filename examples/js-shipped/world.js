// Two dogs follow their players' mice, and bark to move a herd of sheep.

export const PLAYERS = 2;
/** The mouse's x and y as floats, and then a byte for its button. */
export const INPUT_SIZE = 9;
export const FIELD = 1000;

const SHEEP = 100;
const DOG_SPEED = 0.05;
const EARSHOT = 150;
/** The frame, ten minutes in, on which the sheep go home. */
const NIGHTFALL = 10 * 60 * 60;
const FOLD_SITES = 400; // along each side of the field

export class World {
  /** An x and a y for each dog, and then for each sheep. It is one array, so a snapshot is one copy. */
  state = Float64Array.from({ length: 2 * (PLAYERS + SHEEP) }, (_, i) => (i * i * 37) % FIELD);

  /**
   * @param {number} frame
   * @param {DataView[]} inputs one for each player
   */
  step(frame, inputs) {
    const { state } = this;
    for (let player = 0; player < PLAYERS; player++) {
      const input = inputs[player];
      state[2 * player] += DOG_SPEED * (input.getFloat32(0, true) - state[2 * player]);
      state[2 * player + 1] += DOG_SPEED * (input.getFloat32(4, true) - state[2 * player + 1]);
      if (input.getUint8(8)) this.bark(2 * player);
    }
    if (frame === NIGHTFALL) this.chooseFold();
  }

  /** @param {number} dog where it lies in the state */
  bark(dog) {
    const { state } = this;
    for (let sheep = 2 * PLAYERS; sheep < state.length; sheep += 2) {
      const dx = state[sheep] - state[dog];
      const dy = state[sheep + 1] - state[dog + 1];
      if (dx * dx + dy * dy > EARSHOT * EARSHOT) continue;
      state[sheep] = (state[sheep] + Math.sign(dx) + FIELD) % FIELD;
      state[sheep + 1] = (state[sheep + 1] + Math.sign(dy) + FIELD) % FIELD;
    }
  }

  /** Tries every site for the one nearest to all the sheep, which is this game's spike. */
  chooseFold() {
    const { state } = this;
    let least = Infinity;
    let foldX = 0;
    let foldY = 0;
    for (let site = 0; site < FOLD_SITES * FOLD_SITES; site++) {
      const x = ((site % FOLD_SITES) * FIELD) / FOLD_SITES;
      const y = (Math.floor(site / FOLD_SITES) * FIELD) / FOLD_SITES;
      let walk = 0;
      for (let sheep = 2 * PLAYERS; sheep < state.length; sheep += 2) {
        walk += Math.sqrt((state[sheep] - x) * (state[sheep] - x) + (state[sheep + 1] - y) * (state[sheep + 1] - y));
      }
      if (walk < least) {
        least = walk;
        foldX = x;
        foldY = y;
      }
    }
    for (let sheep = 2 * PLAYERS; sheep < state.length; sheep += 2) {
      state[sheep] = (state[sheep] + foldX) / 2;
      state[sheep + 1] = (state[sheep + 1] + foldY) / 2;
    }
  }
}
