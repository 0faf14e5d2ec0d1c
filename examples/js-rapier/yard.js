// A game that knows nothing of rbbench: each player steers a crane, and swings its ball at a wall of crates.
import RAPIER from "@dimforge/rapier2d-deterministic-compat";

const { ColliderDesc, JointData, RigidBodyDesc, World } = RAPIER;

const HALF_WIDTH = 20;
const CRANE_HEIGHT = 9;
const CHAIN_LINKS = 7;
const WALL_COLUMNS = 10;
/** Frames between one crate being taken away and dropped in again, and the next. */
const DELIVERY_FRAMES = 45;

export class Yard {
  /**
   * Handles of the cranes. Unlike a body, a handle holds good in a world that has been restored.
   * @type {number[]}
   */
  #cranes = [];

  /**
   * @param {number} players
   * @param {number} crates
   */
  static async create(players, crates) {
    await RAPIER.init();
    return new Yard(players, crates);
  }

  /**
   * @param {number} players
   * @param {number} crates
   */
  constructor(players, crates) {
    this.world = new World({ x: 0, y: -9.81 });
    this.world.createCollider(ColliderDesc.cuboid(HALF_WIDTH, 1).setTranslation(0, -1));
    for (const side of [-1, 1]) {
      this.world.createCollider(ColliderDesc.cuboid(1, 50).setTranslation(side * (HALF_WIDTH + 1), 50));
    }
    for (let player = 0; player < players; player++) this.#addCrane((player % 2 ? 1 : -1) * (7 + player));
    for (let i = 0; i < crates; i++) this.#addCrate((i % WALL_COLUMNS) - 4.5, 0.5 + Math.floor(i / WALL_COLUMNS));
  }

  /** @param {number} x */
  #addCrane(x) {
    let above = this.world.createRigidBody(RigidBodyDesc.kinematicPositionBased().setTranslation(x, CRANE_HEIGHT));
    this.#cranes.push(above.handle);
    for (let link = 1; link <= CHAIN_LINKS; link++) {
      const isBall = link === CHAIN_LINKS;
      const body = this.world.createRigidBody(
        RigidBodyDesc.dynamic()
          .setTranslation(x, CRANE_HEIGHT - link)
          .setCcdEnabled(isBall),
      );
      this.world.createCollider(
        isBall ? ColliderDesc.ball(0.8).setDensity(4) : ColliderDesc.ball(0.15).setDensity(20),
        body,
      );
      this.world.createImpulseJoint(JointData.revolute({ x: 0, y: 0 }, { x: 0, y: 1 }), above, body, true);
      above = body;
    }
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #addCrate(x, y) {
    const crate = this.world.createRigidBody(RigidBodyDesc.dynamic().setTranslation(x, y));
    this.world.createCollider(ColliderDesc.cuboid(0.49, 0.49), crate);
  }

  /**
   * @param {number} player
   * @param {number} speed from -1 to 1
   */
  steer(player, speed) {
    const crane = this.world.getRigidBody(this.#cranes[player]);
    const x = Math.max(2 - HALF_WIDTH, Math.min(HALF_WIDTH - 2, crane.translation().x + 0.2 * speed));
    crane.setNextKinematicTranslation({ x, y: CRANE_HEIGHT });
  }

  /** @param {number} frameNumber */
  update(frameNumber) {
    if (frameNumber % DELIVERY_FRAMES === DELIVERY_FRAMES - 1) {
      const crates = this.world.bodies.getAll().slice(this.#cranes.length * (1 + CHAIN_LINKS));
      this.world.removeRigidBody(crates[frameNumber % crates.length]);
      this.#addCrate(0, 2 * CRANE_HEIGHT);
    }
    this.world.step();
  }
}
