//! A rope bridge is let down across the yard. Its joints need many more solver
//! iterations to hold: a rise that lasts.
use rapier2d::prelude::*;
use scenes::rbbench::{Frame, Table};
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};

const LEVER_FRAME: i64 = 108;
const PLANKS: usize = 100;
const HALF_PLANK: f32 = 0.25;
const EXTRA_ITERATIONS: usize = 60;

#[derive(Serialize, Deserialize)]
struct Bridge {
    yard: Yard,
    planks: Vec<RigidBodyHandle>,
    lowest_plank: f32,
}

impl Bridge {
    fn lower_bridge(&mut self) {
        let world = &mut self.yard.world;
        for i in 0..PLANKS {
            let body = if i == 0 || i == PLANKS - 1 { RigidBodyBuilder::fixed() } else { RigidBodyBuilder::dynamic() };
            let body = body.translation(Vector::new(-25.0 + i as f32 * 2.0 * HALF_PLANK, 20.0)).can_sleep(false);
            let plank = world.insert(body.additional_solver_iterations(EXTRA_ITERATIONS), ColliderBuilder::cuboid(0.2, 0.05)).0;
            if let Some(&last) = self.planks.last() {
                let hinge =
                    RevoluteJointBuilder::new().local_anchor1(Vector::X * HALF_PLANK).local_anchor2(Vector::X * -HALF_PLANK);
                world.impulse_joints.insert(last, plank, hinge, true);
            }
            self.planks.push(plank);
        }
    }

    fn advance_world(&mut self) {
        let world = &mut self.yard.world;
        for &plank in &self.planks {
            world.bodies[plank].apply_impulse(Vector::new(0.0005, 0.0), true); // a breeze
        }
        world.step();
        self.lowest_plank = self.planks.iter().map(|&plank| world.bodies[plank].translation().y).fold(f32::MAX, f32::min);
    }
}

impl Scene for Bridge {
    fn start() -> Bridge {
        Bridge { yard: Yard::with_crates(24), planks: Vec::new(), lowest_plank: f32::MAX }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        if frame.number == LEVER_FRAME {
            frame.zone(c"lower_bridge", || self.lower_bridge());
        }
        frame.zone(c"advance_world", || self.advance_world());
    }
}

#[no_mangle]
pub extern "C" fn rbbench_entry() -> &'static Table {
    scenes::table::<Bridge>(c"rapier-bridge")
}
