//! A gust blows through the yard for a fifth of a second. Each cell of its field
//! pushes the nearest thing that can move: a burst.
use rapier2d::prelude::*;
use rbbench::Frame;
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};

const GUST_FRAMES: std::ops::Range<i64> = 128..140;
const COLUMNS: usize = 400;
const ROWS: usize = 40;
const CELL: f32 = 0.15;
const REACH: f32 = 1.5;

#[derive(Serialize, Deserialize)]
struct Gust {
    yard: Yard,
}

impl Gust {
    fn blow_wind(&mut self) {
        let world = &mut self.yard.world;
        let things = world.query_pipeline();
        let mut pushes = Vec::new();
        for cell in 0..COLUMNS * ROWS {
            let at = Vector::new(-30.0 + (cell % COLUMNS) as f32 * CELL, (1 + cell / COLUMNS) as f32 * CELL);
            let Some((nearest, surface)) = things.project_point(at, REACH, true) else { continue };
            if let (Some(body), false) = (world.colliders[nearest].parent(), surface.is_inside) {
                pushes.push((body, surface.point));
            }
        }
        for (body, at) in pushes {
            world.bodies[body].apply_impulse_at_point(Vector::new(0.0005, 0.0001), at, true);
        }
    }
}

impl Scene for Gust {
    const NAME: &str = "rapier-gust";

    fn start() -> Gust {
        Gust { yard: Yard::with_crates(36) }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        if GUST_FRAMES.contains(&frame.number) {
            frame.zone("blow_wind", || self.blow_wind());
        }
        frame.zone("step", || self.yard.world.step());
    }
}

rbbench::export!(scenes::Saved<Gust>);
