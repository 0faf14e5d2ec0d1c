//! Slimes hatch, and then double in number twice. Each is a ring of blobs on
//! springs, which needs many solver iterations to keep its shape: a rise in three
//! stairs, in the engine's step.
use rapier2d::prelude::*;
use rbbench::Frame;
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

/// The frame of each brood, and how many slimes it adds.
const BROODS: [(i64, usize); 3] = [(104, 3), (136, 3), (168, 6)];
const BLOBS_IN_A_RING: usize = 6;
/// With six blobs, this is also how far each is from the next.
const RADIUS: f32 = 0.6;
const STIFFNESS: f32 = 400.0;
const DAMPING: f32 = 2.0;
const EXTRA_ITERATIONS: usize = 80;
const HOP_EVERY: i64 = 45;

#[derive(Serialize, Deserialize)]
struct Slimes {
    yard: Yard,
    /// The blob in the middle of each slime.
    cores: Vec<RigidBodyHandle>,
}

fn add_blob(world: &mut PhysicsWorld, at: Vector) -> RigidBodyHandle {
    let body = RigidBodyBuilder::dynamic().translation(at).can_sleep(false).additional_solver_iterations(EXTRA_ITERATIONS);
    world.insert(body, ColliderBuilder::ball(0.2)).0
}

impl Slimes {
    fn hatch_slime(&mut self) {
        let world = &mut self.yard.world;
        let centre = Vector::new(self.cores.len() as f32 * 2.2, 1.5);
        let core = add_blob(world, centre);
        let place = |i| centre + Vector::from_angle(i as f32 * TAU / BLOBS_IN_A_RING as f32) * RADIUS;
        let ring: Vec<_> = (0..BLOBS_IN_A_RING).map(|i| add_blob(world, place(i))).collect();
        for (i, &blob) in ring.iter().enumerate() {
            for other in [core, ring[(i + 1) % BLOBS_IN_A_RING]] {
                world.insert_impulse_joint(blob, other, SpringJointBuilder::new(RADIUS, STIFFNESS, DAMPING));
            }
        }
        self.cores.push(core);
    }

    /// The slimes hop in turn.
    fn hop(&mut self, frame: i64) {
        if let Some(&core) = self.cores.get((frame % HOP_EVERY) as usize) {
            self.yard.world.bodies[core].apply_impulse(Vector::new(-0.3, 2.0), true);
        }
    }

    fn tick_world(&mut self) {
        self.yard.world.step();
    }
}

impl Scene for Slimes {
    const NAME: &str = "rapier-slimes";

    fn start() -> Slimes {
        Slimes { yard: Yard::with_crates(24), cores: Vec::new() }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        if let Some(&(_, slimes)) = BROODS.iter().find(|(at, _)| *at == frame.number) {
            frame.zone("hatch_slime", || (0..slimes).for_each(|_| self.hatch_slime()));
        }
        frame.zone("hop", || self.hop(frame.number));
        frame.zone("tick_world", || self.tick_world());
    }
}

rbbench::export!(scenes::Saved<Slimes>);
