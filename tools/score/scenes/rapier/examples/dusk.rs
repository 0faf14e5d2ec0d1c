//! Night falls and the lamps come on. From then on their light is traced, and
//! charges the player on whom it falls: a rise that lasts.
use rapier2d::prelude::*;
use rbbench::Frame;
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};

const DUSK_FRAME: i64 = 96;
const LAMPS: usize = 12;
const RAYS: usize = 720;
const REACH: f32 = 25.0;

#[derive(Serialize, Deserialize)]
struct Dusk {
    yard: Yard,
    charge: [f32; scenes::PLAYERS],
}

impl Dusk {
    fn shine_lamps(&mut self) {
        let world = &self.yard.world;
        let obstacles = world.query_pipeline();
        for lamp in 0..LAMPS {
            let from = Vector::new(-27.5 + 5.0 * lamp as f32, 7.0);
            for i in 0..RAYS {
                let ray = Ray::new(from, Vector::from_angle(-std::f32::consts::PI * i as f32 / RAYS as f32));
                let Some((hit, distance)) = obstacles.cast_ray(&ray, REACH, true) else { continue };
                let lit = world.colliders[hit].parent();
                if let Some(player) = self.yard.players.iter().position(|&body| Some(body) == lit) {
                    self.charge[player] += 1.0 - distance / REACH;
                }
            }
        }
    }
}

impl Scene for Dusk {
    const NAME: &str = "rapier-dusk";

    fn start() -> Dusk {
        Dusk { yard: Yard::with_crates(30), charge: Default::default() }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        frame.zone("step", || self.yard.world.step());
        if frame.number >= DUSK_FRAME {
            frame.zone("shine_lamps", || self.shine_lamps());
        }
    }
}

rbbench::export!(scenes::Saved<Dusk>);
