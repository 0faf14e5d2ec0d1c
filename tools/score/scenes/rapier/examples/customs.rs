//! A customs officer X-rays the yard at fixed times, a strip in each frame. Every
//! pixel asks the engine what lies there, and a player who shows up is fined: a
//! period whose every rise lasts some frames.
use rapier2d::prelude::*;
use rbbench::Frame;
use scenes::{Scene, Yard, PLAYERS};
use serde::{Deserialize, Serialize};

const FIRST_SCAN_FRAME: i64 = 77;
const SCAN_EVERY: i64 = 56; // frames
const STRIPS: i64 = 4;
const STRIP_WIDTH: i64 = 1400; // pixels
const STRIP_HEIGHT: i64 = 32;
const PIXEL: f32 = 0.02; // metres
const BOTTOM_LEFT: Vector = Vector::new(-30.0, 0.1);

#[derive(Serialize, Deserialize)]
struct Customs {
    yard: Yard,
    fines: [u32; PLAYERS],
}

impl Customs {
    fn expose_strip(&mut self, strip: i64) {
        let cargo = self.yard.world.query_pipeline_with_filter(QueryFilter::only_dynamic());
        for row in strip * STRIP_HEIGHT..(strip + 1) * STRIP_HEIGHT {
            for column in 0..STRIP_WIDTH {
                for (_, seen) in cargo.intersect_point(BOTTOM_LEFT + PIXEL * Vector::new(column as f32, row as f32)) {
                    if let Some(player) = self.yard.players.iter().position(|&body| seen.parent() == Some(body)) {
                        self.fines[player] += 1;
                    }
                }
            }
        }
    }
}

impl Scene for Customs {
    const NAME: &str = "rapier-customs";

    fn start() -> Customs {
        Customs { yard: Yard::with_crates(36), fines: [0; PLAYERS] }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        frame.zone("step", || self.yard.world.step());
        let strip = (frame.number - FIRST_SCAN_FRAME) % SCAN_EVERY;
        if frame.number >= FIRST_SCAN_FRAME && strip < STRIPS {
            frame.zone("expose_strip", || self.expose_strip(strip));
        }
    }
}

rbbench::export!(scenes::Saved<Customs>);
