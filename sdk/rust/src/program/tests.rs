//! What `rbbench conform` does not check: tasks, misuse, panics and broken messages.

use std::io::{self, Cursor, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

pub(crate) use super::link::kind;
use super::link::{Link, Message, Received};
use super::{panics, serve};
use crate::{Abilities, About, Effect, Error, Frame, Game, Request, Session, Setup, Snapshots, Task};

/// A request's kind, a, b and data.
pub(crate) type Ask<'a> = (u32, i64, i64, &'a [u8]);

pub(crate) struct Said {
    pub numbers: [i64; 4],
    pub text: String,
}

/// Stands for rbbench. Tests take turns, since a process notes one panic.
pub(crate) struct Host {
    replies: Replies,
    _turn: MutexGuard<'static, ()>,
}

#[derive(Clone, Default)]
struct Replies(Arc<Mutex<Vec<u8>>>);

impl Write for Replies {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Host {
    /// Starts a game of two players, with inputs of one byte and four slots, and then sends the ticks.
    pub fn start(ticks: &[&[Ask]]) -> (Host, Session) {
        static TURN: Mutex<()> = Mutex::new(());
        let host = Host { replies: Replies::default(), _turn: TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner()) };
        let (mut requests, mut message) = (Vec::new(), Message::new());
        message.add(kind::START, [1, 2, 4, 1], &[]);
        message.send(&mut requests).unwrap();
        for tick in ticks {
            tick.iter().for_each(|&(kind, a, b, data)| message.add(kind, [a, b, 0, 0], &[data]));
            message.send(&mut requests).unwrap();
        }
        panics::watch();
        let link = Link::new(Cursor::new(requests), host.replies.clone());
        (host, Session::start(link, &About::new("test").input_size(1)).unwrap())
    }

    /// The records of a kind that the game has sent.
    pub fn said(&self, kind: u32) -> Vec<Said> {
        let (mut bytes, mut message) = (Cursor::new(self.replies.0.lock().unwrap().clone()), Received::default());
        let mut said = Vec::new();
        while message.read(&mut bytes).unwrap() {
            let records = message.records.iter().filter(|record| record.kind == kind);
            said.extend(records.map(|record| Said { numbers: record.numbers, text: message.text(record) }));
        }
        said
    }

    #[track_caller]
    fn want_fault(&self, words: &str) {
        let faults: Vec<String> = self.said(kind::FAULT).into_iter().map(|fault| fault.text).collect();
        assert!(faults.len() == 1 && faults[0].contains(words), "want one fault with {words:?}, got {faults:?}");
    }
}

const ADVANCE: Ask = (kind::ADVANCE, 0, 0, &[1, 2]);

fn play(session: &mut Session, abilities: Abilities, mut carry_out: impl FnMut(Request)) {
    session.ready(abilities);
    while session.next_tick() {
        while let Some(request) = session.next_request() {
            carry_out(request);
        }
    }
}

#[test]
fn one_request_ends_as_the_next_begins() {
    let (host, mut session) =
        Host::start(&[&[(kind::LOAD, 0, 0, &[]), (99, 0, 0, b"unknown"), ADVANCE, (kind::SAVE, 1, 1, &[])]]);
    play(&mut session, Abilities::default(), |_| thread::yield_now());
    let done = host.said(kind::DONE);
    assert_eq!(done.len(), 3);
    assert!(done.windows(2).all(|pair| pair[0].numbers[1] == pair[1].numbers[0] && pair[0].numbers[0] < pair[0].numbers[1]));
}

#[test]
fn tasks_are_reported_from_their_threads() {
    let (host, mut session) = Host::start(&[&[ADVANCE, (kind::CONFIRM, 0, 0, &[])]]);
    let tasks = [Task::new("move"), Task::new("draw").after(&["move"]).render_only(), Task::new("send").on_confirm()];
    play(&mut session, Abilities::default().tasks(tasks), |request| match request {
        Request::Advance(frame) => {
            let (job, bang) = (frame.clone(), Effect { name: "bang", ..Effect::default() });
            thread::spawn(move || job.task("move", || ())).join().unwrap();
            frame.task("draw", || frame.start_effect(&bang));
            frame.start_effect(&bang);
        }
        Request::Confirm(frame) => frame.task("send", || assert!(frame.confirmed && frame.input(0).is_empty())),
        _ => unreachable!(),
    });
    let declared: Vec<_> = host.said(kind::TASK).into_iter().map(|task| (task.numbers[0], task.text)).collect();
    assert_eq!(declared, [(0, "move\0".into()), (1, "draw\0move".into()), (2, "send\0".into())]);
    let own = host.said(kind::READY)[0].numbers[1];
    let spans: Vec<_> = host.said(kind::SPAN).iter().map(|span| (span.numbers[3], span.numbers[2] == own)).collect();
    assert_eq!(spans, [(0, false), (1, true), (2, true)]);
    assert_eq!(host.said(kind::START_EFFECT).iter().map(|effect| effect.numbers[2]).collect::<Vec<_>>(), [2, 0]);
}

#[test]
fn a_request_that_is_not_answered_is_a_fault() {
    for (kind, abilities, words) in [
        (kind::CHECKSUM, Abilities::default(), "Request::Checksum was not answered"),
        (kind::CHECKSUM, Abilities::default().bytes(), "Request::Export was not answered"),
        (kind::EXPORT, Abilities::default().bytes(), "Request::Export was not answered"),
        (kind::DUMP, Abilities::default().dump(), "Request::Dump was not answered"),
    ] {
        let (host, mut session) = Host::start(&[&[(kind, 0, 0, &[])]]);
        play(&mut session, abilities, |_| {});
        host.want_fault(words);
    }
}

#[test]
fn calls_out_of_order_are_faults() {
    type Misuse = fn(&mut Session);
    let cases: [(Misuse, &str); 4] = [
        (|session| assert!(!session.next_tick()), "before Session::ready"),
        (|session| (0..2).for_each(|_| session.ready(Abilities::default())), "called twice"),
        (|session| session.ready(Abilities::default()), "dropped before rbbench had finished"),
        (
            |session| {
                session.ready(Abilities::default());
                assert!(session.next_tick() && !session.next_tick());
            },
            "inside a tick",
        ),
    ];
    for (misuse, words) in cases {
        let (host, mut session) = Host::start(&[&[ADVANCE]]);
        misuse(&mut session);
        drop(session);
        host.want_fault(words);
    }
}

#[test]
fn a_report_after_its_pass_is_a_fault() {
    let (host, mut session) = Host::start(&[&[ADVANCE, ADVANCE]]);
    let mut kept = None;
    play(&mut session, Abilities::default(), |request| {
        let Request::Advance(frame) = request else { unreachable!() };
        kept.get_or_insert_with(|| frame.clone()).observe("speed", 1.0);
    });
    assert_eq!(host.said(kind::OBSERVE).len(), 1);
    host.want_fault("\"speed\" was reported after its pass");
}

#[test]
fn a_panic_is_reported_with_its_stack() {
    fn broken_job() {
        panic!("the job broke");
    }
    let steps: [fn(); 2] = [
        || thread::scope(|scope| drop(scope.spawn(broken_job))),
        || {
            catch_unwind(|| panic!("this one is caught")).unwrap_err();
            broken_job();
        },
    ];
    for step in steps {
        let (host, mut session) = Host::start(&[&[ADVANCE]]);
        catch_unwind(AssertUnwindSafe(move || play(&mut session, Abilities::default(), |_| step()))).unwrap_err();
        host.want_fault("the job broke (at src");
        host.want_fault("\0rbbench::program::tests::a_panic_is_reported_with_its_stack::broken_job\n    ./src/program/tests.rs:");
        assert_eq!(host.said(kind::FAULT)[0].numbers[0], 1);
    }
}

#[test]
fn a_message_that_is_cut_short_is_an_error() {
    let (mut whole, mut message) = (Vec::new(), Message::new());
    message.add(kind::IMPORT, [0; 4], &[b"bytes"]);
    message.send(&mut whole).unwrap();
    for length in 1..whole.len() - 4 {
        let cut = [&(length as u32).to_le_bytes(), &whole[4..4 + length]].concat();
        assert!(Received::default().read(&mut &cut[..]).is_err(), "{length} bytes");
    }
    assert!(Received::default().read(&mut &u32::MAX.to_le_bytes()[..]).is_err());
}

/// Its state grows by a thousand bytes a frame.
#[derive(Clone)]
struct Trail<const BYTES: bool, const CHECKSUM: bool>(Vec<u8>);

impl<const BYTES: bool, const CHECKSUM: bool> Game for Trail<BYTES, CHECKSUM> {
    fn about() -> About {
        About::new("trail")
    }

    fn new(_: &Setup) -> Result<Self, Error> {
        Ok(Trail(Vec::new()))
    }

    fn step(&mut self, frame: &Frame) {
        self.0.extend(frame.input(1).repeat(1000));
    }

    fn snapshots() -> Snapshots<Self> {
        let load = |trail: &mut Self, bytes: &[u8]| {
            bytes.clone_into(&mut trail.0);
            Ok(())
        };
        if BYTES { Snapshots::bytes(|trail, out| out.put(&trail.0), load) } else { Snapshots::cloned() }
    }

    fn checksum(&self) -> Option<u64> {
        CHECKSUM.then(|| crate::hash(&self.0))
    }
}

#[test]
fn every_kind_of_snapshot_gives_a_growing_state_back() {
    let games = [serve::play::<Trail<true, false>>, serve::play::<Trail<true, true>>, serve::play::<Trail<false, true>>];
    for game in games {
        let (save, checksum) = (|slot| (kind::SAVE, slot, 0, &[][..]), |slot| (kind::CHECKSUM, slot, 0, &[][..]));
        let (host, mut session) = Host::start(&[
            &[save(0), ADVANCE, save(0)],
            &[ADVANCE; 9],
            &[save(1), checksum(1), (kind::LOAD, 0, 0, &[]), save(1), checksum(1)],
        ]);
        game(&mut session).unwrap();
        let done = host.said(kind::DONE);
        assert_eq!([13, 16].map(|i| done[i].numbers[2] as u64), [10_000, 1000].map(|size| crate::hash(&vec![2u8; size])));
    }
}

#[test]
fn slots_need_a_checksum() {
    let (_host, mut session) = Host::start(&[]);
    assert!(serve::play::<Trail<false, false>>(&mut session).unwrap_err().to_string().contains("implement Game::checksum"));
}
