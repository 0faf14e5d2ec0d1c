//! A boss appears: a serpent whose segments are one multibody, so that it never
//! stretches. The engine's work on it grows steeply with its length, and it sheds
//! its tail as the fight goes on: a rise that decays, in the engine's step.
use rapier2d::prelude::*;
use scenes::rbbench::{Frame, Table};
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};

const ARRIVAL_FRAME: i64 = 118;
const SEGMENTS: usize = 64;
const FRAMES_TO_SHED_ONE: i64 = 2;
const SPACING: Vector = Vector::new(0.4, 0.0);
const LAIR: Vector = Vector::new(-5.0, 20.0);

#[derive(Serialize, Deserialize)]
struct Serpent {
    yard: Yard,
    /// The head comes first.
    segments: Vec<RigidBodyHandle>,
}

impl Serpent {
    fn summon_serpent(&mut self) {
        let world = &mut self.yard.world;
        for i in 0..SEGMENTS {
            let body = RigidBodyBuilder::dynamic().translation(LAIR + SPACING * i as f32).gravity_scale(0.0).can_sleep(false);
            let (segment, _) = world.insert(body, ColliderBuilder::ball(0.15));
            if let Some(&ahead) = self.segments.last() {
                let hinge = RevoluteJointBuilder::new().local_anchor1(SPACING / 2.0).local_anchor2(-SPACING / 2.0);
                world.multibody_joints.insert(ahead, segment, hinge, true);
            }
            self.segments.push(segment);
        }
    }

    fn shed_tail(&mut self) {
        if let Some(tail) = self.segments.pop() {
            self.yard.world.remove_body(tail);
        }
    }

    /// Pulls the head towards the first player. The rest follows.
    fn hunt(&mut self) {
        let Some(&head) = self.segments.first() else { return };
        let bodies = &mut self.yard.world.bodies;
        let heading = (bodies[self.yard.players[0]].translation() - bodies[head].translation()).normalize_or_zero();
        bodies[head].reset_forces(true);
        bodies[head].add_force(heading * 0.5, true);
    }

    fn step_arena(&mut self) {
        self.yard.world.step();
    }
}

impl Scene for Serpent {
    fn start() -> Serpent {
        Serpent { yard: Yard::with_crates(24), segments: Vec::new() }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        match frame.number - ARRIVAL_FRAME {
            0 => frame.zone(c"summon_serpent", || self.summon_serpent()),
            since if since > 0 && since % FRAMES_TO_SHED_ONE == 0 => frame.zone(c"shed_tail", || self.shed_tail()),
            _ => {}
        }
        frame.zone(c"hunt", || self.hunt());
        frame.zone(c"step_arena", || self.step_arena());
    }
}

#[no_mangle]
pub extern "C" fn rbbench_entry() -> &'static Table {
    scenes::table::<Serpent>(c"rapier-serpent")
}
