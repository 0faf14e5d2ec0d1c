use std::collections::HashMap;
use std::sync::Arc;

use ggrs::{GameStateCell, GgrsRequest, InputStatus};
use serde::Serialize;

use super::{Compare, Recorder, SyncTestSession};
use crate::program::tests::{Ask, Host, kind};
use crate::recorder::tests::{Folder, SLOW, allocations_in, spend};
use crate::{Error, Turn, Writer};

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
    play_through(stand_in(session, compare), save)
}

fn stand_in(session: crate::Session, compare: Compare<State>) -> SyncTestSession<Config> {
    SyncTestSession::new(session, Arc::new(|bytes| bytes[0] != 0), compare)
}

fn play_through(mut session: SyncTestSession<Config>, save: Save) -> Result<Vec<InputStatus>, String> {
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

fn to_bytes(state: &State, out: &mut Writer) {
    out.put(state.frame.to_string().as_bytes());
}

fn from_bytes(bytes: &[u8]) -> Result<State, Error> {
    Ok(State { frame: str::from_utf8(bytes)?.parse()?, ..State::default() })
}

#[test]
fn a_match_starts_from_imported_bytes() {
    let start = |state: &[u8], frame| {
        let load: &[Ask] = &[(kind::IMPORT, 2, 0, state), (kind::LOAD, 2, frame, &[]), (kind::CHECKSUM, 2, 0, &[])];
        let on: &[Ask] = &[(kind::ADVANCE, frame, 0, &[0, 7]), (kind::SAVE, 0, frame + 1, &[]), (kind::EXPORT, 0, 0, &[])];
        let (host, session) = Host::start(&[load, on]);
        let with_frame: Save = |cell, state| cell.save(state.frame, Some(state.clone()), Some(state.frame as u128));
        let played = play_through(stand_in(session, Compare::cell_checksum()).bytes(to_bytes, from_bytes), with_frame);
        played.map(|_| (host.said(kind::DONE)[2].numbers[2] as u64, host.said(kind::BYTES).remove(0).text))
    };
    assert_eq!(start(b"500", 500), Ok((crate::hash(&500u128), "501".into())));
    assert!(start(b"five", 500).unwrap_err().contains("invalid digit"));
    assert!(start(b"-1", -1).unwrap_err().contains("GGRS counts from 0"));
}

#[test]
fn a_bot_sees_the_live_state() {
    let (host, session) = Host::start(&[TICKS[0], TICKS[3], &[(kind::BOT, 2, 1, b"a")]]);
    let bot = |state: &State, turn: Turn| turn.input[0] += (state.frame + 10 * turn.player as i32) as u8;
    play_through(stand_in(session, Compare::fields()).bot(bot), WITH_NO_CHECKSUM).unwrap();
    assert_eq!(host.said(kind::BYTES)[0].text, "m");
}

/// The requests are those of GGRS's own sync test, which rolls back in every tick.
#[test]
fn a_recorder_follows_the_requests_and_allocates_nothing() {
    const DEPTH: usize = 4;
    const SLOW_FRAME: i32 = 1000;
    let folder = Folder::new("ggrs");
    let save: fn(&State, &mut Writer) = |state, out| out.put(&state.frame.to_le_bytes());
    let mut recorder = Recorder::<Config>::new(folder.options(), |input, bytes| bytes[1] = (*input).into(), save).unwrap();
    let mut session = ggrs::SessionBuilder::<Config>::new().with_check_distance(DEPTH).start_synctest_session().unwrap();
    let mut state = State::default();
    for tick in 0..=SLOW_FRAME {
        (0..2).for_each(|player| session.add_local_input(player, player == 1).unwrap());
        let (requests, confirmed) = (session.advance_frame().unwrap(), session.current_frame() - DEPTH as i32 - 1);
        let handle = |request| match request {
            GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, Some(state.clone()), Some(u128::MAX - frame as u128)),
            GgrsRequest::LoadGameState { cell, .. } => state = cell.load().unwrap(),
            GgrsRequest::AdvanceFrame { .. } if state.frame == SLOW_FRAME => spend(SLOW),
            GgrsRequest::AdvanceFrame { .. } => state.frame += 1,
        };
        let allocations = allocations_in(|| recorder.tick(requests, confirmed, handle));
        assert!(tick < 200 || allocations == 0, "{allocations} allocations in tick {tick}");
    }
    recorder.close().unwrap();
    assert_eq!(folder.clips(), ["slow-1000"]);

    let clip = folder.first_clip();
    let holds = |bytes: &[u8]| clip.windows(bytes.len()).any(|window| window == bytes);
    for frame in [840, 900, 960] {
        assert!(holds([frame, 1, 4, frame].map(i32::to_le_bytes).as_flattened()), "no snapshot of frame {frame}");
    }
    let after_999 = crate::hash(&(u128::MAX - 1000)).to_le_bytes();
    assert!(holds(&[&after_999[..], &[0, 0, 0, 1]].concat()), "no pass with frame 999's checksum and inputs");
}
