//! A removal man is sent across the yard with a sofa. Before he sets off he searches
//! the places and tilts in which it fits for a way past the crates: one tall frame.
use rapier2d::parry::query::ShapeCastOptions;
use rapier2d::prelude::*;
use scenes::rbbench::{Frame, Table};
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};
use std::collections::{hash_map::Entry, HashMap, VecDeque};

const ORDER_FRAME: i64 = 143;
const STRIDE: f32 = 0.25; // metres
const TILT: f32 = 0.2; // radians
const MOST_TILTS: i32 = 4;
const CLEARANCE: f32 = 0.15; // metres
const REACH: f32 = 4.0; // metres
const MOVES: [Hold; 6] = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]];
const VAN: Hold = [80, 3, 0];
const DOOR: Hold = [-100, 16, 0];

/// How the sofa is held: strides along, strides up, and tilts.
type Hold = [i32; 3];

fn pose_of([along, up, tilts]: Hold) -> Pose {
    Pose::new(Vector::new(along as f32, up as f32) * STRIDE, tilts as f32 * TILT)
}

#[derive(Serialize, Deserialize)]
struct Removal {
    yard: Yard,
    sofa: Hold,
    /// The holds still to come, the next one last.
    route: Vec<Hold>,
}

impl Removal {
    fn plan_route(&mut self) {
        let (sofa, yard) = (Cuboid::new(Vector::new(1.1, 0.45)), self.yard.world.query_pipeline());
        // The sofa must be clear of what is below it, and within reach of a man who stands on that.
        let drop = |hold| yard.cast_shape(&pose_of(hold), Vector::NEG_Y, &sofa, ShapeCastOptions::with_max_time_of_impact(REACH));
        let fits = |hold| drop(hold).is_some_and(|(_, hit)| hit.time_of_impact > CLEARANCE);
        let (mut came_from, mut open) = (HashMap::from([(self.sofa, self.sofa)]), VecDeque::from([self.sofa]));
        while let Some(mut hold) = open.pop_front() {
            if hold == DOOR {
                while hold != self.sofa {
                    self.route.push(hold);
                    hold = came_from[&hold];
                }
                return;
            }
            for next in MOVES.map(|step| [hold[0] + step[0], hold[1] + step[1], hold[2] + step[2]]) {
                if let Entry::Vacant(unseen) = came_from.entry(next) {
                    unseen.insert(hold);
                    if next[2].abs() <= MOST_TILTS && fits(next) {
                        open.push_back(next);
                    }
                }
            }
        }
    }

    fn step_yard(&mut self) {
        self.sofa = self.route.pop().unwrap_or(self.sofa);
        self.yard.world.step();
    }
}

impl Scene for Removal {
    fn start() -> Removal {
        Removal { yard: Yard::with_crates(24), sofa: VAN, route: Vec::new() }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        if frame.number == ORDER_FRAME {
            frame.zone(c"plan_route", || self.plan_route());
        }
        frame.zone(c"step_yard", || self.step_yard());
    }
}

#[no_mangle]
pub extern "C" fn rbbench_entry() -> &'static Table {
    scenes::table::<Removal>(c"rapier-sofa")
}
