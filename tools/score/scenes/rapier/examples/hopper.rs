//! A hopper opens and pours gravel until the match ends: a ramp.
use rapier2d::prelude::*;
use rbbench::Frame;
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};

const OPENING_FRAME: i64 = 100;
const STONES_A_FRAME: i64 = 3;
const SPOUTS: i64 = 40;
const SUBSTEPS: usize = 8;

#[derive(Serialize, Deserialize)]
struct Hopper {
    yard: Yard,
    stones: Vec<RigidBodyHandle>,
    weight_on_scales: f32,
}

impl Hopper {
    fn pour(&mut self, frame: i64) {
        for i in frame * STONES_A_FRAME..(frame + 1) * STONES_A_FRAME {
            let at = Vector::new(5.0 + (i * 7 % SPOUTS) as f32 * 0.5 + (i % 3) as f32 * 0.02, 4.0);
            let body = RigidBodyBuilder::dynamic().translation(at).linvel(Vector::new(0.0, -8.0));
            let shape = if i % 2 == 0 { ColliderBuilder::ball(0.2) } else { ColliderBuilder::cuboid(0.18, 0.14) };
            self.stones.push(self.yard.world.insert(body, shape).0);
        }
    }

    fn run_physics(&mut self) {
        let world = &mut self.yard.world;
        world.integration_parameters.dt = 1.0 / 60.0 / SUBSTEPS as f32;
        for _ in 0..SUBSTEPS {
            world.step();
        }
    }

    fn weigh(&mut self) {
        let stones = self.stones.iter().map(|&stone| &self.yard.world.bodies[stone]);
        self.weight_on_scales = stones.filter(|body| body.translation().y < 2.0).map(RigidBody::mass).sum();
    }
}

impl Scene for Hopper {
    const NAME: &str = "rapier-hopper";

    fn start() -> Hopper {
        Hopper { yard: Yard::with_crates(15), stones: Vec::new(), weight_on_scales: 0.0 }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        if frame.number >= OPENING_FRAME {
            frame.zone("pour", || self.pour(frame.number));
        }
        frame.zone("run_physics", || self.run_physics());
        frame.zone("weigh", || self.weigh());
    }
}

rbbench::export!(scenes::Saved<Hopper>);
