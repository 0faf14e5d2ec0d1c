use std::collections::HashMap;
use std::sync::Arc;

use ggrs::{GameStateCell, GgrsRequest, InputStatus};
use serde::Serialize;

use super::{Compare, SyncTestSession};
use crate::program::tests::{Ask, Host, kind};

#[derive(Clone, Default, Serialize)]
struct State {
    frame: i32,
    presses: HashMap<usize, u32>,
}

struct Config;

impl ggrs::Config for Config {
    type Input = bool;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = State;
    type Address = u8;
}

type Save = fn(GameStateCell<State>, &State);

const WITH_NO_CHECKSUM: Save = |cell, state| cell.save(state.frame, Some(state.clone()), None);

/// A frame is played, rolled back and played alike, and then with another input. Each is checksummed.
const TICKS: [&[Ask]; 4] = [
    &[(kind::SAVE, 0, 0, &[]), (kind::ADVANCE, 0, 0, &[0, 7]), (kind::SAVE, 1, 1, &[]), (kind::CHECKSUM, 1, 0, &[])],
    &[(kind::LOAD, 0, 0, &[]), (kind::ADVANCE, 0, 1, &[0, 7]), (kind::SAVE, 2, 1, &[]), (kind::CHECKSUM, 2, 0, &[])],
    &[(kind::LOAD, 0, 0, &[]), (kind::ADVANCE, 0, 3, &[7, 7]), (kind::SAVE, 1, 1, &[]), (kind::CHECKSUM, 1, 0, &[])],
    &[(kind::ADVANCE, 1, 0, &[7, 0])],
];

/// Runs a request handler that asserts on frames, and returns the statuses of the inputs.
fn play(session: crate::Session, compare: Compare<State>, save: Save) -> Result<Vec<InputStatus>, String> {
    let mut session = SyncTestSession::<Config>::new(session, Arc::new(|bytes| bytes[0] != 0), compare);
    let (mut state, mut statuses) = (State::default(), Vec::new());
    assert!(session.add_local_input(1, true).is_ok() && session.add_local_input(2, true).is_err());
    while let Some(request) = session.next()? {
        assert_eq!(session.pass().is_some(), matches!(request, GgrsRequest::AdvanceFrame { .. }));
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                assert_eq!(state.frame, frame);
                save(cell, &state);
            }
            GgrsRequest::LoadGameState { cell, frame } => {
                state = cell.load().unwrap_or_default();
                assert_eq!(state.frame, frame);
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                state.frame += 1;
                statuses.push(inputs[0].1);
                for (player, (pressed, _)) in inputs.into_iter().enumerate() {
                    *state.presses.entry(player).or_default() += u32::from(pressed);
                }
            }
        }
        assert_eq!(session.current_frame(), state.frame);
    }
    Ok(statuses)
}

#[test]
fn only_a_state_that_differs_has_another_checksum() {
    let by_address: Save = |cell, state| cell.save(state.frame, Some(state.clone()), Some(Box::into_raw(Box::new(0)) as u128));
    let in_the_high_bits: Save = |cell, state| {
        cell.save(state.frame, None, Some(u128::from(state.presses.values().sum::<u32>()) << 100));
    };
    for (compare, save) in [
        (Compare::fields(), WITH_NO_CHECKSUM),
        (Compare::fields(), by_address),
        (Compare::fields_of(|state: &State| state.presses.clone()), WITH_NO_CHECKSUM),
        (Compare::cell_checksum(), in_the_high_bits),
    ] {
        let (host, session) = Host::start(&TICKS);
        let statuses = play(session, compare, save).unwrap();
        assert_eq!(statuses[1..3], [InputStatus::Predicted, InputStatus::Confirmed]);
        let done = host.said(kind::DONE);
        let [first, again, other] = [3, 7, 11].map(|i| done[i].numbers[2]);
        assert!(first == again && first != other, "{first}, {again}, {other}");
    }
}

#[test]
fn a_dump_is_of_the_live_state() {
    let (host, session) = Host::start(&[TICKS[0], TICKS[3], &[(kind::DUMP, 0, 0, &[])]]);
    play(session, Compare::fields(), WITH_NO_CHECKSUM).unwrap();
    assert_eq!(host.said(kind::BYTES)[0].text, "frame = 2\npresses.len = 2\npresses[0] = 1\npresses[1] = 1\n");
}

#[test]
fn having_nothing_to_compare_is_an_error() {
    let cases: [(Compare<State>, Save, &str); 4] = [
        (Compare::cell_checksum(), WITH_NO_CHECKSUM, "frame 1 was saved with no checksum"),
        (Compare::fields(), |cell, state| cell.save(state.frame, None, Some(1)), "frame 1 was saved with no state"),
        (Compare::fields_of(|_| ()), WITH_NO_CHECKSUM, "serialises no fields"),
        (Compare::fields(), |_, _| {}, "call cell.save"),
    ];
    for (compare, save, words) in cases {
        let (_host, session) = Host::start(&TICKS);
        let error = play(session, compare, save).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}
