//! A mine goes off. Each of its pellets is swept through the yard, and pushes
//! what it hits first: one tall frame.
use rapier2d::parry::query::ShapeCastOptions;
use rapier2d::prelude::*;
use scenes::rbbench::{Frame, Table};
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};

const FUSE_FRAMES: i64 = 117;
const PELLETS: usize = 9000;
const RANGE: f32 = 40.0;

#[derive(Serialize, Deserialize)]
struct Mine {
    yard: Yard,
}

impl Mine {
    fn fire_pellets(&mut self, from: Vector) {
        let world = &mut self.yard.world;
        let things = world.query_pipeline();
        let (pellet, start) = (Ball::new(0.05), Pose::from_translation(from));
        let mut pushes = Vec::new();
        for i in 0..PELLETS {
            let heading = Vector::new(2.0 * i as f32 / PELLETS as f32 - 1.0, -0.4).normalize();
            let hit = things.cast_shape(&start, heading, &pellet, ShapeCastOptions::with_max_time_of_impact(RANGE));
            if let Some(body) = hit.and_then(|(collider, _)| world.colliders[collider].parent()) {
                pushes.push((body, heading));
            }
        }
        for (body, heading) in pushes {
            world.bodies[body].apply_impulse(heading * 0.002, true);
        }
    }
}

impl Scene for Mine {
    fn start() -> Mine {
        Mine { yard: Yard::with_crates(42) }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        if frame.number == FUSE_FRAMES {
            frame.zone(c"fire_pellets", || self.fire_pellets(Vector::new(-12.0, 6.0)));
        }
        frame.zone(c"step", || self.yard.world.step());
    }
}

#[no_mangle]
pub extern "C" fn rbbench_entry() -> &'static Table {
    scenes::table::<Mine>(c"rapier-mine")
}
