//! Runs bevy_ggrs's own schedules for rbbench, in place of a session. It suits any bevy_ggrs game.

use std::time::Duration;

use bevy::prelude::*;
use bevy_ggrs::ggrs::{Config, InputStatus, SessionBuilder};
use bevy_ggrs::{
    AdvanceWorld, Checksum, ConfirmedFrameCount, GgrsPlugin, GgrsSchedule, LoadWorld, LocalInputs, LocalPlayers,
    MaxPredictionWindow, PlayerInputs, ReadInputs, RollbackFrameCount, RollbackFrameRate, SaveWorld,
};
use rbbench::{Abilities, Request, Session};

/// How many bevy_ggrs may keep: more than rbbench's deepest rollback needs.
const MOST_SNAPSHOTS: usize = 1024;

/// What is known of a slot. Its snapshot is in bevy_ggrs's own stores.
#[derive(Clone, Copy)]
struct Saved {
    frame: i32,
    checksum: u128,
}

/// Plays an app that has `GgrsPlugin` and no `bevy_ggrs::Session`. `input` makes a player's input
/// from its bytes, and `dump` writes the state as `name = value` lines.
pub fn serve<C: Config>(mut session: Session, mut app: App, input: fn(&[u8]) -> C::Input, dump: fn(&mut World) -> String) {
    app.finish();
    app.cleanup();
    app.update(); // for the Startup systems
    let players = session.setup().players;
    let world = app.world_mut();
    add_session_resources::<C>(world, players);

    let mut slots: Vec<Option<Saved>> = vec![None; session.slots()];
    session.ready(Abilities::default().dump());
    while session.next_tick() {
        while let Some(request) = session.next_request() {
            match request {
                Request::Load { frame, .. } => {
                    world.insert_resource(RollbackFrameCount(frame as i32));
                    world.run_schedule(LoadWorld);
                }
                Request::Save { slot, frame, .. } => {
                    world.run_schedule(SaveWorld);
                    slots[slot] = Some(Saved { frame: frame as i32, checksum: world.resource::<Checksum>().0 });
                    confirm_oldest(world, &slots);
                }
                Request::Advance(frame) => {
                    let status = if frame.confirmed { InputStatus::Confirmed } else { InputStatus::Predicted };
                    **world.resource_mut::<PlayerInputs<C>>() = (0..players).map(|p| (input(frame.input(p)), status)).collect();
                    world.insert_resource(RollbackFrameCount(frame.number as i32 + 1));
                    world.run_schedule(AdvanceWorld);
                }
                Request::Checksum { slot: Some(slot), answer } => answer.give(rbbench::hash(&slots[slot].map(|s| s.checksum))),
                Request::Dump(answer) => answer.give(&dump(world)),
                _ => {}
            }
        }
    }
}

/// bevy_ggrs keeps snapshots by frame, not by slot, and drops those before the confirmed frame.
fn confirm_oldest(world: &mut World, slots: &[Option<Saved>]) {
    let oldest = slots.iter().flatten().map(|saved| saved.frame).min();
    world.insert_resource(ConfirmedFrameCount(oldest.unwrap_or(0)));
}

/// Adds what a session would. Only bevy_ggrs can make a `PlayerInputs` or a `MaxPredictionWindow`, so
/// they are taken from an empty app that plays one frame of a sync test.
fn add_session_resources<C: Config>(world: &mut World, players: usize) {
    #[derive(Resource)]
    struct Taken<C: Config>(PlayerInputs<C>);

    let builder = SessionBuilder::<C>::new().with_max_prediction_window(MOST_SNAPSHOTS).with_check_distance(0);
    let sync_test = builder.with_num_players(players).and_then(SessionBuilder::start_synctest_session);
    let mut donor = App::new();
    donor
        .add_plugins(GgrsPlugin::<C>::default())
        .insert_resource(RollbackFrameRate(1))
        .init_resource::<Time>()
        .init_resource::<Time<Virtual>>()
        .insert_resource(bevy_ggrs::Session::SyncTest(sync_test.expect("there is a player")))
        .add_systems(ReadInputs, move |mut commands: Commands| {
            commands.insert_resource(LocalInputs::<C>((0..players).map(|player| (player, default())).collect()));
        })
        .add_systems(GgrsSchedule, |world: &mut World| {
            let inputs = world.remove_resource::<PlayerInputs<C>>().expect("a frame has inputs");
            world.insert_resource(Taken(inputs));
        });
    let donor = donor.world_mut();
    donor.resource_mut::<Time>().advance_by(Duration::from_secs(1));
    donor.run_schedule(PreUpdate);

    world.insert_resource(donor.remove_resource::<Taken<C>>().expect("the donor played a frame").0);
    world.insert_resource(*donor.resource::<MaxPredictionWindow>());
    world.insert_resource(LocalPlayers((0..players).collect()));
}
