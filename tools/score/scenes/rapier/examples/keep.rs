//! A wrecking ball swings into a castle's keep. The masonry was asleep and cost
//! the solver nothing, and now all of it tumbles: a collapse, in the engine's step.
use rapier2d::prelude::*;
use rbbench::Frame;
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};

const RELEASE_FRAME: i64 = 20;
const COURSES: usize = 14;
const BLOCKS_IN_A_COURSE: usize = 5;
/// Without these the heavy ball would press the blocks into each other.
const EXTRA_ITERATIONS: usize = 170;
const PIVOT: Vector = Vector::new(12.0, 12.0);
const CABLE: Vector = Vector::new(-6.0, -8.0);

#[derive(Serialize, Deserialize)]
struct Keep {
    yard: Yard,
    ball: RigidBodyHandle,
    blocks: Vec<RigidBodyHandle>,
    height_left: f32,
}

/// Lays the blocks, each course shifted against the one below.
fn build_keep(world: &mut PhysicsWorld) -> Vec<RigidBodyHandle> {
    let lay = |i| {
        let (place, course) = ((i % BLOCKS_IN_A_COURSE) as f32, (i / BLOCKS_IN_A_COURSE) as f32);
        let at = Vector::new(13.0 + place * 1.02 + course % 2.0 * 0.3, 0.3 + course * 0.6);
        let block = RigidBodyBuilder::dynamic().translation(at).additional_solver_iterations(EXTRA_ITERATIONS);
        world.insert(block, ColliderBuilder::cuboid(0.5, 0.3)).0
    };
    (0..COURSES * BLOCKS_IN_A_COURSE).map(lay).collect()
}

/// Hangs the ball from a crane, drawn back and held still.
fn hang_ball(world: &mut PhysicsWorld) -> RigidBodyHandle {
    let crane = world.insert_body(RigidBodyBuilder::fixed().translation(PIVOT));
    let held = RigidBodyBuilder::dynamic().translation(PIVOT + CABLE).gravity_scale(0.0).can_sleep(false);
    let (ball, _) = world.insert(held, ColliderBuilder::ball(1.0).density(40.0));
    world.insert_impulse_joint(crane, ball, RevoluteJointBuilder::new().local_anchor2(-CABLE));
    ball
}

impl Keep {
    fn simulate_siege(&mut self) {
        self.yard.world.step();
    }

    fn measure_keep(&mut self) {
        self.height_left = self.blocks.iter().map(|&block| self.yard.world.bodies[block].translation().y).fold(0.0, f32::max);
    }
}

impl Scene for Keep {
    const NAME: &str = "rapier-keep";

    fn start() -> Keep {
        let mut yard = Yard::with_crates(6);
        let (blocks, ball) = (build_keep(&mut yard.world), hang_ball(&mut yard.world));
        // The masonry settles and falls asleep before the match begins.
        for _ in 0..180 {
            yard.world.step();
        }
        Keep { yard, ball, blocks, height_left: 0.0 }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        if frame.number == RELEASE_FRAME {
            self.yard.world.bodies[self.ball].set_gravity_scale(1.0, true);
        }
        frame.zone("simulate_siege", || self.simulate_siege());
        frame.zone("measure_keep", || self.measure_keep());
    }
}

rbbench::export!(scenes::Saved<Keep>);
