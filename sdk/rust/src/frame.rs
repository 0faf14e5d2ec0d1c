//! One pass, and what a game may report during it.

use crate::{Pad, library, program};

/// One pass: one simulation of one frame. Any thread may report through it, several at once, until
/// the pass ends. Gameplay state must not depend on `resimulating`, `confirmed` or `verifying`.
pub struct Frame {
    /// Counted from 0, or as a recording that starts from a saved state has it.
    pub number: i64,
    /// The number of players.
    pub players: usize,
    /// It was simulated before, so cosmetic work may be skipped.
    pub resimulating: bool,
    /// Its inputs are final, so it will not be rolled back.
    pub confirmed: bool,
    /// Fenceposts are being compared. It is false in timed runs.
    pub verifying: bool,
    pub(crate) input_size: usize,
    pub(crate) inputs: Vec<u8>,
    pub(crate) sink: Sink,
}

/// Where a frame's reports go.
pub(crate) enum Sink {
    Library(library::Log),
    Program(program::Reporter),
}

/// What a frame reports about an instant.
pub(crate) enum Report<'a> {
    Fencepost(u64),
    Observe(f64),
    StartEffect(&'a Effect<'a>),
    StopEffect(u64),
}

/// Something that a rollback cannot take back, such as a sound. Ask for it on every pass of the frame
/// that causes it, and rbbench reconciles the timelines.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effect<'a> {
    /// With `id`, its key. Starting a key again in a later frame stops the effect that has it.
    pub name: &'a str,
    /// Tells apart effects of one name.
    pub id: u64,
    /// How long it lasts; 0 is until it is stopped.
    pub frames: i32,
    /// Its place.
    pub at: [f32; 3],
    /// It is held back until its frame is confirmed.
    pub confirmed_only: bool,
}

impl Frame {
    pub(crate) fn new(players: usize, input_size: usize, sink: Sink) -> Frame {
        let inputs = Vec::with_capacity(players * input_size);
        Frame { number: 0, players, resimulating: false, confirmed: false, verifying: false, input_size, inputs, sink }
    }

    /// A player's bytes. There are none when confirming, or for a player that the game does not have.
    #[inline]
    pub fn input(&self, player: usize) -> &[u8] {
        self.inputs.chunks_exact(self.input_size.max(1)).nth(player).unwrap_or_default()
    }

    /// A player's input, read as the built-in pad.
    #[inline]
    pub fn pad(&self, player: usize) -> Pad {
        Pad::from_bytes(self.input(player))
    }

    /// Times work under a name. Zones nest.
    #[inline]
    pub fn zone<T>(&self, name: &str, work: impl FnOnce() -> T) -> T {
        // work is called in one place, so that a program and a library run the same code.
        let began = match &self.sink {
            Sink::Library(log) => {
                log.begin_zone(name);
                0
            }
            Sink::Program(_) => program::now(),
        };
        let result = work();
        match &self.sink {
            Sink::Library(log) => log.end_zone(),
            Sink::Program(reporter) => reporter.end_zone(name, began),
        }
        result
    }

    /// Runs a declared [`Task`](crate::Task), or one chunk of it, and reports when and on which
    /// thread. In a library it is a zone.
    ///
    /// # Panics
    /// In a program that declared no such task.
    #[track_caller]
    pub fn task<T>(&self, name: &str, work: impl FnOnce() -> T) -> T {
        match &self.sink {
            Sink::Library(_) => self.zone(name, work),
            Sink::Program(reporter) => reporter.task(name, work),
        }
    }

    /// Notes a checksum at a named place. A desync is reported at the first that differs. `sum` is
    /// called only when verifying.
    pub fn fencepost(&self, name: &str, sum: impl FnOnce() -> u64) {
        if self.verifying {
            self.report(name, Report::Fencepost(sum()));
        }
    }

    /// Reports a number. The result has each name's count, total, mean, least and greatest value.
    pub fn observe(&self, name: &str, value: f64) {
        self.report(name, Report::Observe(value));
    }

    /// Asks for an effect.
    pub fn start_effect(&self, effect: &Effect) {
        self.report(effect.name, Report::StartEffect(effect));
    }

    /// Ends the effect that has this key.
    pub fn stop_effect(&self, name: &str, id: u64) {
        self.report(name, Report::StopEffect(id));
    }

    fn report(&self, name: &str, report: Report) {
        match &self.sink {
            Sink::Library(log) => log.report(name, report),
            Sink::Program(reporter) => reporter.report(name, report),
        }
    }
}
