//! Players drop onto stacks of crates, and roll through them. Nothing here knows of rbbench.

use std::collections::HashMap;
use std::net::SocketAddr;

use ggrs::{GgrsRequest, InputStatus};
use rapier2d::prelude::*;
use serde::{Deserialize, Serialize};

const CRATES: usize = 60;
const STACK: usize = 6;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub run: i8,
    pub jump: bool,
}

pub struct Config;

impl ggrs::Config for Config {
    type Input = Input;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = State;
    type Address = SocketAddr;
}

#[derive(Clone, Default, Serialize)]
pub struct State {
    frame: ggrs::Frame,
    balls: Vec<RigidBodyHandle>,
    /// By player. Its order differs from one process to the next.
    jumps: HashMap<usize, u32>,
    islands: IslandManager,
    broad_phase: DefaultBroadPhase,
    narrow_phase: NarrowPhase,
    bodies: RigidBodySet,
    colliders: ColliderSet,
    impulse_joints: ImpulseJointSet,
    multibody_joints: MultibodyJointSet,
    soft_bodies: SoftBodySet,
}

pub struct Game {
    state: State,
    // These two hold only rapier's scratch space, so they are not saved.
    pipeline: PhysicsPipeline,
    ccd: CCDSolver,
}

impl Game {
    pub fn new(players: usize) -> Game {
        let mut state = State::default();
        for (x, y, half_width, half_height) in [(0.0, -1.0, 16.0, 1.0), (-15.0, 50.0, 1.0, 50.0), (15.0, 50.0, 1.0, 50.0)] {
            state.colliders.insert(ColliderBuilder::cuboid(half_width, half_height).translation(Vector::new(x, y)));
        }
        for i in 0..CRATES {
            state.add(-7.0 + 1.5 * (i / STACK) as f32, 0.5 + (i % STACK) as f32, ColliderBuilder::cuboid(0.5, 0.5));
        }
        state.balls = (0..players).map(|i| state.add(-4.8, 9.0 + 3.0 * i as f32, ColliderBuilder::ball(1.0))).collect();
        Game { state, pipeline: PhysicsPipeline::new(), ccd: CCDSolver::new() }
    }

    pub fn handle_requests(&mut self, requests: Vec<GgrsRequest<Config>>) {
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    assert_eq!(self.state.frame, frame);
                    cell.save(frame, Some(self.state.clone()), None);
                }
                GgrsRequest::LoadGameState { cell, frame } => {
                    self.state = cell.load().expect("the cell was saved");
                    assert_eq!(self.state.frame, frame);
                }
                GgrsRequest::AdvanceFrame { inputs } => self.advance(&inputs),
            }
        }
    }

    fn advance(&mut self, inputs: &[(Input, InputStatus)]) {
        let state = &mut self.state;
        for (player, (input, _)) in inputs.iter().enumerate() {
            let ball = &mut state.bodies[state.balls[player]];
            let jumps = input.jump && ball.translation().y < 1.1;
            ball.apply_impulse(Vector::new(f32::from(input.run) / 100.0, if jumps { 12.0 } else { 0.0 }), true);
            *state.jumps.entry(player).or_default() += u32::from(jumps);
        }
        self.pipeline.step(
            Vector::new(0.0, -9.81),
            &IntegrationParameters::default(),
            &mut state.islands,
            &mut state.broad_phase,
            &mut state.narrow_phase,
            &mut state.bodies,
            &mut state.colliders,
            &mut state.impulse_joints,
            &mut state.multibody_joints,
            &mut state.soft_bodies,
            &mut self.ccd,
            &(),
            &(),
        );
        state.frame += 1;
    }
}

impl State {
    fn add(&mut self, x: f32, y: f32, shape: ColliderBuilder) -> RigidBodyHandle {
        let body = self.bodies.insert(RigidBodyBuilder::dynamic().translation(Vector::new(x, y)));
        self.colliders.insert_with_parent(shape, body, &mut self.bodies);
        body
    }
}
