//! A horde is spawned in one frame and chases the players from then on: a rise
//! that lasts, most of it in the save.
use rapier2d::prelude::*;
use rbbench::Frame;
use scenes::{Scene, Yard, PLAYERS};
use serde::{Deserialize, Serialize};

const WAVE_FRAME: i64 = 120;
const MONSTERS: usize = 320;

#[derive(Serialize, Deserialize)]
struct Horde {
    yard: Yard,
    monsters: Vec<RigidBodyHandle>,
    bites: u32,
}

impl Horde {
    fn spawn_wave(&mut self) {
        for i in 0..MONSTERS {
            let (column, row) = ((i % 40) as f32, (i / 40) as f32);
            let at = Vector::new(2.0 + column * 0.6 + row % 2.0 * 0.3, 0.45 + row * 0.8);
            let body = RigidBodyBuilder::dynamic().translation(at).linear_damping(0.3);
            self.monsters.push(self.yard.world.insert(body, ColliderBuilder::capsule_y(0.15, 0.3)).0);
        }
    }

    fn chase(&mut self) {
        let bodies = &mut self.yard.world.bodies;
        for (i, &monster) in self.monsters.iter().enumerate() {
            let gap = bodies[self.yard.players[i % PLAYERS]].translation() - bodies[monster].translation();
            bodies[monster].apply_impulse(Vector::new(gap.x.signum() * 0.01, 0.0), true);
        }
    }

    fn advance_physics(&mut self) {
        let world = &mut self.yard.world;
        world.step();
        for player in self.yard.players {
            let collider = world.bodies[player].colliders()[0];
            self.bites += world.narrow_phase.contact_pairs_with(collider).count() as u32;
        }
    }
}

impl Scene for Horde {
    const NAME: &str = "rapier-horde";

    fn start() -> Horde {
        Horde { yard: Yard::with_crates(30), monsters: Vec::new(), bites: 0 }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        if frame.number == WAVE_FRAME {
            frame.zone("spawn_wave", || self.spawn_wave());
        }
        frame.zone("chase", || self.chase());
        frame.zone("advance_physics", || self.advance_physics());
    }
}

rbbench::export!(scenes::Saved<Horde>);
