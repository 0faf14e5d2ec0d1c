//! A computer player rehearses some throws in copies of the world, and makes the
//! best: one tall frame, in the same engine code as every frame's step.
use rapier2d::prelude::*;
use rbbench::Frame;
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};

const THROWING_FRAME: i64 = 135;
const SPEEDS: [f32; 5] = [14.0, 18.0, 22.0, 26.0, 30.0];
const FRAMES_AHEAD: usize = 120;

#[derive(Serialize, Deserialize)]
struct Bowler {
    yard: Yard,
    toppled: usize,
}

fn throw(world: &mut PhysicsWorld, speed: f32) {
    let body = RigidBodyBuilder::dynamic().translation(Vector::new(0.0, 2.0)).linvel(Vector::new(-speed, 2.0));
    world.insert(body, ColliderBuilder::ball(0.6).density(8.0));
}

fn count_toppled(world: &PhysicsWorld) -> usize {
    world.bodies.iter().filter(|(_, body)| body.rotation().angle().abs() > 0.5).count()
}

impl Bowler {
    /// Returns the speed that topples most.
    fn rehearse_throws(&self) -> f32 {
        let now = bincode::serialize(&self.yard.world).expect("a world can be saved");
        let (mut best, mut most) = (SPEEDS[0], 0);
        for speed in SPEEDS {
            let mut world: PhysicsWorld = bincode::deserialize(&now).expect("it was just saved");
            throw(&mut world, speed);
            for _ in 0..FRAMES_AHEAD {
                world.step();
            }
            let toppled = count_toppled(&world);
            if toppled > most {
                (best, most) = (speed, toppled);
            }
        }
        best
    }

    fn play_on(&mut self) {
        self.yard.world.step();
        self.toppled = count_toppled(&self.yard.world);
    }
}

impl Scene for Bowler {
    const NAME: &str = "rapier-bowler";

    fn start() -> Bowler {
        Bowler { yard: Yard::with_crates(21), toppled: 0 }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        if frame.number == THROWING_FRAME {
            let mut speed = 0.0;
            frame.zone("rehearse_throws", || speed = self.rehearse_throws());
            throw(&mut self.yard.world, speed);
        }
        frame.zone("play_on", || self.play_on());
    }
}

rbbench::export!(scenes::Saved<Bowler>);
