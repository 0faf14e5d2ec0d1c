//! A player's drawing comes to life as a body. Its outline is cut into convex
//! pieces first: one tall frame.
use rapier2d::prelude::*;
use rbbench::Frame;
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};

const DRAWN_FRAME: i64 = 112;
const PEN_POINTS: u32 = 240;
const PETALS: f32 = 7.0;

#[derive(Serialize, Deserialize)]
struct Doodle {
    yard: Yard,
}

fn flower() -> Vec<Vector> {
    let point = |i| {
        let angle = std::f32::consts::TAU * i as f32 / PEN_POINTS as f32;
        Vector::from_angle(angle) * (3.0 + 1.4 * (PETALS * angle).sin())
    };
    (0..PEN_POINTS).map(point).collect()
}

impl Doodle {
    fn solidify_drawing(&mut self, outline: &[Vector]) {
        let strokes: Vec<_> = (0..PEN_POINTS).map(|i| [i, (i + 1) % PEN_POINTS]).collect();
        let body = RigidBodyBuilder::dynamic().translation(Vector::new(15.0, 20.0));
        self.yard.world.insert(body, ColliderBuilder::convex_decomposition(outline, &strokes));
    }
}

impl Scene for Doodle {
    const NAME: &str = "rapier-doodle";

    fn start() -> Doodle {
        Doodle { yard: Yard::with_crates(45) }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        if frame.number == DRAWN_FRAME {
            let outline = flower();
            frame.zone("solidify_drawing", || self.solidify_drawing(&outline));
        }
        frame.zone("step", || self.yard.world.step());
    }
}

rbbench::export!(scenes::Saved<Doodle>);
