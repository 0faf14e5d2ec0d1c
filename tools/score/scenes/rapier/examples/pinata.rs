//! A pinata bursts and drops a heap of sweets, which are eaten a few at a time. They
//! get more solver iterations, so that crates do not crush them into each other:
//! a rise that decays, in the engine's step.
use rapier2d::prelude::*;
use rbbench::Frame;
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};

const BURST_FRAME: i64 = 107;
const SWEETS: usize = 150;
const SWEETS_IN_A_ROW: usize = 15;
const CORNERS: usize = 9;
const RADIUS: f32 = 0.4;
const COATING: f32 = 0.1;
const PACKING: f32 = 0.85; // metres between sweets
const EXTRA_ITERATIONS: usize = 120;
const HUNG_AT: Vector = Vector::new(12.0, 0.5);
const EATEN_PER_FRAME: usize = 2;

#[derive(Serialize, Deserialize)]
struct Pinata {
    yard: Yard,
    sweets: Vec<RigidBodyHandle>,
}

impl Pinata {
    fn spill_sweets(&mut self) {
        let corner = |i| RADIUS * Vector::from_angle(std::f32::consts::TAU * i as f32 / CORNERS as f32);
        let outline: Vec<Vector> = (0..CORNERS).map(corner).collect();
        let candy = ColliderBuilder::round_convex_hull(&outline, COATING).expect("the outline is convex");
        for i in 0..SWEETS {
            let at = HUNG_AT + PACKING * Vector::new((i % SWEETS_IN_A_ROW) as f32, (i / SWEETS_IN_A_ROW) as f32);
            let body =
                RigidBodyBuilder::dynamic().translation(at).rotation(i as f32).additional_solver_iterations(EXTRA_ITERATIONS);
            self.sweets.push(self.yard.world.insert(body, candy.clone()).0);
        }
    }

    fn eat_sweets(&mut self) {
        for sweet in self.sweets.split_off(self.sweets.len().saturating_sub(EATEN_PER_FRAME)) {
            self.yard.world.remove_body(sweet);
        }
    }

    fn advance_party(&mut self) {
        self.yard.world.step();
    }
}

impl Scene for Pinata {
    const NAME: &str = "rapier-pinata";

    fn start() -> Pinata {
        Pinata { yard: Yard::with_crates(18), sweets: Vec::new() }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        frame.zone("eat_sweets", || self.eat_sweets());
        if frame.number == BURST_FRAME {
            frame.zone("spill_sweets", || self.spill_sweets());
        }
        frame.zone("advance_party", || self.advance_party());
    }
}

rbbench::export!(scenes::Saved<Pinata>);
