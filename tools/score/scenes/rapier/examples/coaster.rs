//! A roller coaster runs above the yard, and its cars are held to the nearest point
//! of the rail. The rail's shape is too large for a snapshot and is left out, so the
//! step after a load lays it again: a cost after each restore.
use rapier2d::parry::query::PointQuery;
use rapier2d::prelude::*;
use scenes::rbbench::{Frame, Table};
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

const SLEEPERS: usize = 40_000;
const HUMPS: f32 = 7.0;
const CENTRE: Vector = Vector::new(0.0, 32.0);
const CARS: usize = 6;
const CAR_GAP: f32 = 0.01; // of a lap
const LAUNCH_SPEED: f32 = 30.0;

fn rail_at(lap: f32) -> Vector {
    CENTRE + Vector::from_angle(lap * TAU) * (20.0 + 2.5 * (lap * TAU * HUMPS).cos())
}

#[derive(Serialize, Deserialize)]
struct Car {
    at: Vector,
    velocity: Vector,
}

#[derive(Serialize, Deserialize)]
struct Fairground {
    yard: Yard,
    cars: Vec<Car>,
    #[serde(skip)]
    rail: Option<Polyline>,
}

fn lay_rail() -> Polyline {
    Polyline::new((0..=SLEEPERS).map(|i| rail_at(i as f32 / SLEEPERS as f32)).collect(), None)
}

fn roll_cars(cars: &mut [Car], rail: &Polyline, world: &PhysicsWorld) {
    let dt = world.integration_parameters.dt;
    for car in cars {
        let flight = car.at + (car.velocity + world.gravity * dt) * dt;
        let on_rail = rail.project_local_point(flight, false).point;
        *car = Car { at: on_rail, velocity: (on_rail - car.at) / dt };
    }
}

fn step_yard(yard: &mut Yard) {
    yard.world.step();
}

impl Scene for Fairground {
    fn start() -> Fairground {
        let car = |i| Car { at: rail_at(i as f32 * CAR_GAP), velocity: Vector::Y * LAUNCH_SPEED };
        Fairground { yard: Yard::with_crates(21), cars: (0..CARS).map(car).collect(), rail: Some(lay_rail()) }
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        let rail = self.rail.get_or_insert_with(|| frame.zone(c"lay_rail", lay_rail));
        frame.zone(c"roll_cars", || roll_cars(&mut self.cars, rail, &self.yard.world));
        frame.zone(c"step_yard", || step_yard(&mut self.yard));
    }
}

#[no_mangle]
pub extern "C" fn rbbench_entry() -> &'static Table {
    scenes::table::<Fairground>(c"rapier-coaster")
}
