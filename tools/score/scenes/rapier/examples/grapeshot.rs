//! A cannon fires grapeshot at the crates whenever it has reloaded. The pellets are
//! so fast that the engine sweeps them and splits its step at their hits: a period
//! whose every rise lasts some frames, in the engine's step.
use rapier2d::prelude::*;
use rbbench::Frame;
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};

const FIRST_SHOT_FRAME: i64 = 72;
const RELOAD_FRAMES: i64 = 52;
const FLIGHT_FRAMES: i64 = 6;
const PELLETS: usize = 80;
const MUZZLE: Vector = Vector::new(-2.0, 6.0);
const MUZZLE_SPEED: f32 = 110.0;
/// How often the engine may split a step, for a pellet to bounce where it hits.
const MOST_SUBSTEPS: usize = 16;

#[derive(Serialize, Deserialize)]
struct Grapeshot {
    yard: Yard,
    pellets: Vec<RigidBodyHandle>,
}

impl Grapeshot {
    fn fire_cannon(&mut self) {
        // Pellets pass through each other, and hit everything else.
        let groups = InteractionGroups::all().with_memberships(Group::GROUP_2).with_filter(Group::GROUP_1);
        for i in 0..PELLETS {
            let heading = Vector::new(-1.0, -0.2 - i as f32 * 0.005).normalize();
            let at = MUZZLE + heading * (i % 8) as f32 * 0.4;
            let body = RigidBodyBuilder::dynamic().translation(at).linvel(heading * MUZZLE_SPEED).ccd_enabled(true);
            let shape = ColliderBuilder::ball(0.04).density(0.2).restitution(0.9).collision_groups(groups);
            self.pellets.push(self.yard.world.insert(body, shape).0);
        }
    }

    fn clear_pellets(&mut self) {
        for pellet in self.pellets.drain(..) {
            self.yard.world.remove_body(pellet);
        }
    }

    fn advance_battle(&mut self) {
        self.yard.world.step();
    }
}

impl Scene for Grapeshot {
    const NAME: &str = "rapier-grapeshot";

    fn start() -> Grapeshot {
        let mut yard = Yard::with_crates(30);
        yard.world.integration_parameters.max_ccd_substeps = MOST_SUBSTEPS;
        // A shot before the match grows the world's tables, so that snapshots are
        // as large before the first shot as between the later ones.
        let mut scene = Grapeshot { yard, pellets: Vec::new() };
        scene.fire_cannon();
        (0..FLIGHT_FRAMES).for_each(|_| scene.advance_battle());
        scene.clear_pellets();
        scene
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        if frame.number >= FIRST_SHOT_FRAME {
            match (frame.number - FIRST_SHOT_FRAME) % RELOAD_FRAMES {
                0 => frame.zone("fire_cannon", || self.fire_cannon()),
                FLIGHT_FRAMES => frame.zone("clear_pellets", || self.clear_pellets()),
                _ => {}
            }
        }
        frame.zone("advance_battle", || self.advance_battle());
    }
}

rbbench::export!(scenes::Saved<Grapeshot>);
