//! A nest breaks open. Its rats are moved by the character controller until each
//! reaches the drain: a rise that decays.
use rapier2d::control::KinematicCharacterController;
use rapier2d::prelude::*;
use rbbench::Frame;
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};

const BREAKING_FRAME: i64 = 100;
const RATS: usize = 500;
const DRAIN_X: f32 = 12.0;

#[derive(Serialize, Deserialize)]
struct Rat {
    at: Vector,
    speed: f32,
}

#[derive(Serialize, Deserialize)]
struct Rats {
    yard: Yard,
    rats: Vec<Rat>,
    escaped: usize,
}

impl Rats {
    fn break_nest(&mut self) {
        let rat = |i| Rat { at: Vector::new(2.0 + (i % 50) as f32 * 0.18, 0.17), speed: 5.0 + (i % 13) as f32 * 0.4 };
        self.rats.extend((0..RATS).map(rat));
    }

    fn scurry(&mut self) {
        let dt = self.yard.world.integration_parameters.dt;
        let (controller, shape) = (KinematicCharacterController::default(), Capsule::new_x(0.15, 0.15));
        let obstacles = self.yard.world.query_pipeline();
        for rat in &mut self.rats {
            let wish = Vector::new(rat.speed, -3.0) * dt;
            rat.at += controller.move_shape(dt, &obstacles, &shape, &Pose::from_translation(rat.at), wish, |_| {}).translation;
        }
    }

    fn step_yard(&mut self) {
        self.yard.world.step();
        let before = self.rats.len();
        self.rats.retain(|rat| rat.at.x < DRAIN_X);
        self.escaped += before - self.rats.len();
    }
}

impl Scene for Rats {
    const NAME: &str = "rapier-rats";

    fn start() -> Rats {
        Rats { yard: Yard::with_crates(24), rats: Vec::new(), escaped: 0 }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        if frame.number == BREAKING_FRAME {
            frame.zone("break_nest", || self.break_nest());
        }
        frame.zone("scurry", || self.scurry());
        frame.zone("step_yard", || self.step_yard());
    }
}

rbbench::export!(scenes::Saved<Rats>);
