//! A kraken lowers its arms into the yard, and they writhe until the match ends. Each
//! is one long multibody with a motor in every joint: a rise that lasts, in the
//! engine's step.
use rapier2d::prelude::*;
use scenes::rbbench::{Frame, Table};
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};

const WAKING_FRAME: i64 = 117;
const SHOULDERS: [Vector; 2] = [Vector::new(4.0, 22.0), Vector::new(20.0, 22.0)];
const SEGMENTS: usize = 40;
const HALF_SEGMENT: Vector = Vector::new(0.0, 0.25);
const CURL: f32 = 0.15; // radians in a joint
const STIFFNESS: f32 = 400.0;
const DAMPING: f32 = 40.0;

#[derive(Serialize, Deserialize)]
struct Kraken {
    yard: Yard,
    muscles: Vec<MultibodyJointHandle>,
}

impl Kraken {
    fn lower_arm(&mut self, shoulder: Vector) {
        let world = &mut self.yard.world;
        let mut above = world.insert_body(RigidBodyBuilder::fixed().translation(shoulder));
        for i in 1..=SEGMENTS {
            let body = RigidBodyBuilder::dynamic().translation(shoulder - HALF_SEGMENT * 2.0 * i as f32).can_sleep(false);
            let (segment, _) = world.insert(body, ColliderBuilder::ball(0.2));
            let joint = RevoluteJointBuilder::new().local_anchor1(-HALF_SEGMENT).local_anchor2(HALF_SEGMENT);
            self.muscles.extend(world.insert_multibody_joint(above, segment, joint));
            above = segment;
        }
    }

    /// Sends a wave down each arm.
    fn flex_muscles(&mut self, seconds: f32) {
        for (i, &muscle) in self.muscles.iter().enumerate() {
            let (arm, link) = self.yard.world.multibody_joints.get_mut(muscle).expect("no arm is ever cut");
            let angle = CURL * (3.0 * seconds - 0.4 * i as f32).sin();
            arm.link_mut(link).expect("a joint has a link").joint.data.set_motor_position(
                JointAxis::AngX,
                angle,
                STIFFNESS,
                DAMPING,
            );
        }
    }

    fn advance_physics(&mut self) {
        self.yard.world.step();
    }
}

impl Scene for Kraken {
    fn start() -> Kraken {
        Kraken { yard: Yard::with_crates(18), muscles: Vec::new() }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        if frame.number == WAKING_FRAME {
            for shoulder in SHOULDERS {
                frame.zone(c"lower_arm", || self.lower_arm(shoulder));
            }
        }
        frame.zone(c"flex_muscles", || self.flex_muscles(frame.number as f32 / 60.0));
        frame.zone(c"advance_physics", || self.advance_physics());
    }
}

#[no_mangle]
pub extern "C" fn rbbench_entry() -> &'static Table {
    scenes::table::<Kraken>(c"rapier-kraken")
}
