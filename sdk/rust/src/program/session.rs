//! The form in which an engine keeps its own loop, threads and snapshots.

use std::fmt::Display;
use std::sync::Arc;
use std::{io, process, thread};

use super::hello::greet;
use super::link::{Link, MAX_MESSAGE, Received, Record, kind};
use super::reporter::{Reporter, Shared};
use super::request::{BYTES, LIVE_CHECKSUM, Open};
use super::{panics, system};
use crate::frame::Sink;
use crate::{Abilities, About, Answer, Frame, Request, Setup, Turn};

// The flags of an advance.
const RESIMULATING: i64 = 1;
const CONFIRMED: i64 = 2;
const VERIFYING: i64 = 4;

/// The link to rbbench, for an engine that keeps its own loop, threads and snapshots.
///
/// A request is timed from the call of [`next_request`](Self::next_request) that returns it to the
/// next call. What the engine does between ticks is not timed. A panic that drops the session is
/// reported with its stack.
///
/// ```
/// use rbbench::{Abilities, About, Request, Session};
///
/// let Some(mut session) = Session::connect(&About::new("tug")) else { return };
/// let (mut rope, mut slots) = (0, vec![0; session.slots()]);
/// session.ready(Abilities::default().live_checksum());
/// while session.next_tick() {
///     while let Some(request) = session.next_request() {
///         match request {
///             Request::Load { slot, .. } => rope = slots[slot],
///             Request::Save { slot, .. } => slots[slot] = rope,
///             Request::Advance(frame) => rope += i64::from(frame.pad(0).stick[0]),
///             Request::Checksum { answer, .. } => answer.give(rbbench::hash(&rope)),
///             _ => {}
///         }
///     }
/// }
/// ```
pub struct Session {
    link: Link,
    state: State,
    setup: Setup,
    slots: usize,
    /// A checksum is the hash of what the engine exports.
    hashes_exports: bool,
    shared: Arc<Shared>,
    frame: Arc<Frame>,
    tick: Received,
    /// The first of the tick's records that has not been handed out.
    next: usize,
    open: Option<Open>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Starting,
    BetweenTicks,
    InTick,
    Ended,
}

impl Session {
    /// Says hello to rbbench, and waits to be started. It returns None if rbbench did not start this
    /// process, which should then run as usual.
    ///
    /// Call it before any slow loading. If rbbench wanted only the hello, the process exits here.
    pub fn connect(about: &About) -> Option<Session> {
        let link = Link::open()?;
        panics::watch();
        // Returning None would start the game as if a player had.
        Some(Session::start(link, about).unwrap_or_else(|| process::exit(0)))
    }

    pub(super) fn start(mut link: Link, about: &About) -> Option<Session> {
        let (shared, mut tick) = (Shared::new(), Received::default());
        let started = greet(&mut link, &shared, about).and_then(|()| tick.read(&mut link.requests));
        started.unwrap_or_else(broken).then_some(())?;
        let start = tick.records.iter().find(|record| record.kind == kind::START)?;
        let [seed, players, slots, workers] = start.numbers;
        let settings = tick.records.iter().filter(|record| record.kind == kind::SETTING).map(|record| tick.text(record));
        let setup = Setup {
            seed: seed as u64,
            players: players as usize,
            content: (!start.data.is_empty()).then(|| tick.text(start).into()),
            workers: workers.max(1) as usize,
            settings: settings
                .filter_map(|text| text.split_once('\0').map(|(name, value)| (name.into(), value.into())))
                .collect(),
        };
        let frame = new_frame(&shared, setup.players, about.input_size as usize);
        let (state, slots) = (State::Starting, slots as usize);
        Some(Session { link, state, setup, slots, hashes_exports: false, shared, frame, tick, next: 0, open: None })
    }

    /// What to start the game with.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// How many snapshots the engine must be able to keep.
    pub fn slots(&self) -> usize {
        self.slots
    }

    /// Says that the game has started, at frame 0. Call it once, on the thread that will carry out
    /// the requests.
    pub fn ready(&mut self, abilities: Abilities) {
        if self.state != State::Starting {
            return self.fail("Session::ready was called twice: call it once, before the first tick");
        }
        let mut reply = self.shared.reply();
        reply.message.add(kind::READY, [abilities.flags, system::thread(), 0, 0], &[]);
        for task in &abilities.tasks {
            reply.message.add_texts(kind::TASK, [task.when as i64, 0, 0, 0], &[&task.name, &task.after]);
        }
        drop(reply);
        self.hashes_exports = abilities.flags & (BYTES | LIVE_CHECKSUM) == BYTES && !abilities.checksums_slots;
        self.shared.tasks.get_or_init(|| abilities.tasks);
        self.reply();
    }

    /// Waits for a tick, or for untimed work between ticks. When it returns false, exit.
    pub fn next_tick(&mut self) -> bool {
        match self.state {
            State::Starting => self.fail("Session::next_tick was called before Session::ready: call ready first"),
            State::InTick => self.fail("Session::next_tick was called inside a tick: call next_request until it returns None"),
            State::BetweenTicks => {
                let more = self.tick.read(&mut self.link.requests).unwrap_or_else(broken);
                self.tick.records.retain(|record| (kind::LOAD..=kind::BOT).contains(&record.kind));
                (self.state, self.next) = (if more { State::InTick } else { State::Ended }, 0);
                panics::take(); // the game has caught any so far
            }
            State::Ended => {}
        }
        self.state == State::InTick
    }

    /// Ends the request before, and begins the tick's next. After the last, it replies to rbbench and
    /// returns None.
    pub fn next_request(&mut self) -> Option<Request<'_>> {
        if self.state != State::InTick {
            return None;
        }
        let now = system::now();
        let serial = self.end_request(now).map_err(|misuse| self.fail(misuse)).ok()?;
        let Some(record) = self.tick.records.get(self.next).cloned() else {
            self.reply();
            return None;
        };
        self.next += 1;
        let ([a, b, ..], hashes_exports) = (record.numbers, self.hashes_exports);
        let (slot, data) = (a as usize, &mut self.tick.bytes[record.data.clone()]);
        let (open, shared) = (self.open.insert(Open { kind: record.kind, began: now, value: None }), &self.shared);
        Some(match record.kind {
            kind::LOAD => Request::Load { slot, frame: b },
            kind::SAVE => Request::Save { slot, frame: b, size: Answer::new(open, shared) },
            kind::ADVANCE => Request::Advance(begin_pass(&mut self.frame, shared, serial, a, b, data)),
            kind::CONFIRM => Request::Confirm(begin_pass(&mut self.frame, shared, serial, a, CONFIRMED, &[])),
            kind::CHECKSUM if !hashes_exports => Request::Checksum { slot: a.try_into().ok(), answer: Answer::new(open, shared) },
            kind::CHECKSUM | kind::EXPORT => Request::Export { slot, answer: Answer::new(open, shared) },
            kind::DUMP => Request::Dump(Answer::new(open, shared)),
            kind::BOT => Request::Bot(turn(&record, data)),
            kind::IMPORT => Request::Import { slot, bytes: data },
            _ => unreachable!("next_tick keeps only the requests"),
        })
    }

    /// Tells rbbench that the game cannot start, or cannot carry out the request. That ends the session.
    pub fn fail(&mut self, error: impl Display) {
        self.fault(false, &error.to_string(), "");
    }

    /// The answer to the request in progress, for one that takes several calls.
    #[cfg(feature = "ggrs")]
    pub(crate) fn answer<T: ?Sized>(&mut self) -> Option<Answer<'_, T>> {
        self.open.as_mut().map(|open| Answer::new(open, &self.shared))
    }

    /// The pass in progress.
    #[cfg(feature = "ggrs")]
    pub(crate) fn pass(&self) -> Option<&Arc<Frame>> {
        self.open.as_ref().filter(|open| open.kind == kind::ADVANCE).map(|_| &self.frame)
    }

    /// The bot's turn in progress.
    #[cfg(feature = "ggrs")]
    pub(crate) fn turn(&mut self) -> Option<Turn<'_>> {
        let record = self.tick.records[..self.next].last().filter(|record| record.kind == kind::BOT)?;
        Some(turn(record, &mut self.tick.bytes[record.data.clone()]))
    }

    /// Returns the number of the next request, or else what the engine did wrong.
    fn end_request(&mut self, now: i64) -> Result<u64, String> {
        let mut reply = self.shared.reply();
        if let Some(name) = &reply.late {
            return Err(format!(
                "{name:?} was reported after its pass had ended: wait for a frame's jobs before the next request"
            ));
        }
        let Some(Open { kind, began, value }) = self.open.take() else { return Ok(reply.request) };
        let needed = match kind {
            kind::CHECKSUM if !self.hashes_exports => Some("Checksum"),
            kind::CHECKSUM | kind::EXPORT => Some("Export"),
            kind::DUMP => Some("Dump"),
            _ => None,
        };
        if let (Some(request), None) = (needed, value) {
            return Err(format!("Request::{request} was not answered: call give on its answer"));
        }
        if kind == kind::BOT {
            reply.message.add(kind::BYTES, [0; 4], &[&self.tick.bytes[self.tick.records[self.next - 1].data.clone()]]);
        }
        reply.message.add(kind::DONE, [began, now, value.unwrap_or(0), 0], &[]);
        reply.request += 1;
        Ok(reply.request)
    }

    fn reply(&mut self) {
        let mut reply = self.shared.reply();
        let size = reply.message.size();
        if size > MAX_MESSAGE {
            reply.message.clear();
            drop(reply);
            return self.fail(format!("a reply has {size} bytes, over the limit of 1 GiB: save less, or report fewer zones"));
        }
        let sent = reply.message.send(&mut self.link.replies).map_or_else(broken, |()| true);
        self.state = if sent { State::BetweenTicks } else { State::Ended };
    }

    fn fault(&mut self, panicked: bool, message: &str, stack: &str) {
        // A fault is a reply, so between ticks it waits for the next.
        if self.state == State::Ended || self.state == State::BetweenTicks && !self.next_tick() {
            return;
        }
        self.shared.reply().message.add_texts(kind::FAULT, [panicked.into(), 0, 0, 0], &[message, stack]);
        self.reply();
        self.state = State::Ended;
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        match panics::take().filter(|_| thread::panicking()) {
            Some(panic) => self.fault(true, &panic.message, &panic.calls()),
            None if thread::panicking() => self.fault(true, "a panic, whose message went to a later panic hook", ""),
            None => self.fail("the Session was dropped before rbbench had finished: loop until next_tick returns false"),
        }
    }
}

fn turn<'a>(record: &Record, input: &'a mut [u8]) -> Turn<'a> {
    let [frame, player, random, _] = record.numbers;
    Turn { frame, player: player as usize, random: random as u64, input }
}

/// Reports a failure of the link itself, and returns false.
fn broken(error: io::Error) -> bool {
    if error.kind() != io::ErrorKind::BrokenPipe {
        eprintln!("the link to rbbench failed: {error}");
    }
    false
}

fn new_frame(shared: &Arc<Shared>, players: usize, input_size: usize) -> Arc<Frame> {
    Arc::new(Frame::new(players, input_size, Sink::Program(Reporter { shared: shared.clone(), request: 0 })))
}

/// Fills in the frame for a request. It allocates only if the engine has kept a clone of the last.
fn begin_pass<'a>(
    kept: &'a mut Arc<Frame>,
    shared: &Arc<Shared>,
    request: u64,
    number: i64,
    flags: i64,
    inputs: &[u8],
) -> &'a Arc<Frame> {
    if Arc::get_mut(kept).is_none() {
        *kept = new_frame(shared, kept.players, kept.input_size);
    }
    let frame = Arc::get_mut(kept).expect("it has no clones");
    (frame.number, frame.resimulating) = (number, flags & RESIMULATING != 0);
    (frame.confirmed, frame.verifying) = (flags & CONFIRMED != 0, flags & VERIFYING != 0);
    inputs.clone_into(&mut frame.inputs);
    if let Sink::Program(reporter) = &mut frame.sink {
        reporter.request = request;
    }
    kept
}
