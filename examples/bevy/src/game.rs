//! Wasps hatch, chase the players and die. Nothing here knows of rbbench.

use bevy::prelude::*;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{RollbackFrameCount, RollbackOrdered};

/// An input is a stick.
pub type Config = GgrsConfig<[i8; 2]>;

const SIDE: i32 = 1 << 12;
const WASP_FRAMES: i32 = 30;
/// The frame in which a [`Bug`] strikes.
const BUG_FRAME: i32 = 90;

#[derive(Clone, Copy, PartialEq)]
pub enum Bug {
    Spike,
    Desync,
}

#[derive(Resource)]
pub struct Rules {
    pub seed: u64,
    pub players: usize,
    pub bug: Option<Bug>,
}

#[derive(Component, Clone, Copy, Hash)]
struct Place(IVec2);

#[derive(Component, Clone, Copy)]
struct Player(usize);

#[derive(Component, Clone, Copy, Hash)]
struct Wasp {
    frames_left: i32,
}

#[derive(Resource, Clone, Copy, Default, Hash)]
struct Nest {
    dice: u64,
    at: IVec2,
    honey: u32,
}

impl Nest {
    fn random_place(&mut self) -> IVec2 {
        self.dice = (self.dice ^ (self.dice >> 29)).wrapping_mul(6364136223846793005).wrapping_add(1);
        IVec2::new((self.dice >> 48) as i32 % SIDE, (self.dice >> 32 & 0xffff) as i32 % SIDE)
    }
}

pub fn plugin(app: &mut App) {
    app.add_plugins(GgrsPlugin::<Config>::default())
        .rollback_component_with_copy::<Place>()
        .rollback_component_with_copy::<Player>()
        .rollback_component_with_copy::<Wasp>()
        .rollback_resource_with_copy::<Nest>()
        .checksum_component_with_hash::<Place>()
        .checksum_component_with_hash::<Wasp>()
        .checksum_resource_with_hash::<Nest>()
        .add_systems(Startup, start)
        .add_systems(
            GgrsSchedule,
            (steer, hatch, chase, move_nest.run_if(strikes(Bug::Spike)), make_honey.run_if(strikes(Bug::Desync))).chain(),
        );
}

fn start(mut commands: Commands, rules: Res<Rules>) {
    let mut nest = Nest { dice: rules.seed, ..default() };
    for player in 0..rules.players {
        commands.spawn((Player(player), Place(nest.random_place()), Rollback));
    }
    commands.insert_resource(nest);
}

fn steer(mut players: Query<(&Player, &mut Place)>, inputs: Res<PlayerInputs<Config>>) {
    for (player, mut place) in &mut players {
        let stick = IVec2::from(inputs[player.0].0.map(i32::from));
        place.0 = (place.0 + stick / 8).clamp(IVec2::ZERO, IVec2::splat(SIDE));
    }
}

fn hatch(mut commands: Commands, mut nest: ResMut<Nest>) {
    commands.spawn((Wasp { frames_left: WASP_FRAMES }, Place(nest.at + nest.random_place() / 16), Rollback));
}

fn chase(mut commands: Commands, mut wasps: Query<(Entity, &mut Wasp, &mut Place)>, players: Query<&Place, Without<Wasp>>) {
    // A sum does not depend on a query's order, which a rollback may change.
    let middle = players.iter().map(|place| place.0).sum::<IVec2>() / players.iter().len() as i32;
    for (entity, mut wasp, mut place) in &mut wasps {
        place.0 = place.0 + (middle - place.0) / 32;
        wasp.frames_left -= 1;
        if wasp.frames_left == 0 {
            commands.entity(entity).despawn();
        }
    }
}

/// While a frame is simulated, bevy_ggrs's count already includes it.
fn strikes(bug: Bug) -> impl Fn(Res<Rules>, Res<RollbackFrameCount>) -> bool {
    move |rules, count| rules.bug == Some(bug) && count.0 - 1 == BUG_FRAME
}

/// Tries a great many places, for the one furthest from the corner.
fn move_nest(mut nest: ResMut<Nest>) {
    const TRIES: u32 = 3_000_000;
    let nest = &mut *nest;
    for _ in 0..TRIES {
        let place = nest.random_place();
        if place.x + place.y > nest.at.x + nest.at.y {
            nest.at = place;
        }
    }
}

/// A `Local` is not rolled back.
fn make_honey(mut nest: ResMut<Nest>, mut batches: Local<u32>) {
    *batches += 1;
    nest.honey += *batches;
}

/// Writes the state as `name = value` lines.
pub fn dump(world: &mut World) -> String {
    let mut places = world.query::<(&RollbackId, &Place)>();
    let (nest, ordered) = (world.resource::<Nest>(), world.resource::<RollbackOrdered>());
    let mut places: Vec<_> = places.iter(world).map(|(&id, place)| (ordered.order(id), place.0)).collect();
    places.sort_by_key(|&(order, _)| order);
    let places: String = places.iter().map(|(order, place)| format!("places[{order}] = {place}\n")).collect();
    format!("nest.dice = {}\nnest.at = {}\nnest.honey = {}\n{places}", nest.dice, nest.at, nest.honey)
}
