//! A stand-in for GGRS's `SyncTestSession`. It needs the `ggrs` feature.
//!
//! The game's request handler runs unchanged, and keeps its own state in GGRS's own cells.
//!
//! ```
//! # #[derive(Clone, serde::Serialize)] struct State(u32);
//! # struct Config;
//! # impl ggrs::Config for Config {
//! #     type Input = bool; type State = State; type Address = u8; type InputPredictor = ggrs::PredictRepeatLast;
//! # }
//! # fn handle_requests(_: Vec<ggrs::GgrsRequest<Config>>) {}
//! use rbbench::ggrs::{Compare, SyncTestSession};
//! use rbbench::{About, Pad};
//!
//! let jumps = |input: &[u8]| Pad::from_bytes(input).holds(Pad::A);
//! if let Some(mut session) = SyncTestSession::<Config>::connect(&About::new("hop"), jumps, Compare::fields()) {
//!     loop {
//!         handle_requests(session.advance_frame()?);
//!     }
//! }
//! # Ok::<(), ggrs::GgrsError>(())
//! ```

mod compare;
#[cfg(test)]
mod tests;

use std::process;
use std::sync::Arc;

use ggrs::{Config, GameStateCell, GgrsError, GgrsRequest, InputStatus, PlayerHandle};

use crate::{Abilities, About, Frame, Request, Session, Setup};
pub use compare::Compare;
use compare::{Reader, Slot};

/// The limit of `--rollback`.
const MAX_DEPTH: usize = 600;

/// Has the calls of [`ggrs::SyncTestSession`], and makes the requests that rbbench plans.
///
/// [`advance_frame`](Self::advance_frame) returns one request at a time, which is timed until the next
/// call. So call it in a loop that neither waits nor draws.
pub struct SyncTestSession<T: Config> {
    session: Session,
    input: Reader<[u8], T::Input>,
    compare: Compare<T::State>,
    /// rbbench's, and then one in which the live state is saved to be dumped.
    slots: Vec<Slot<T::State>>,
    /// The frame that the game's live state is before.
    frame: ggrs::Frame,
    ready: bool,
    /// A state has been seen to have something to compare.
    checked: bool,
    /// The game is saving its state for a dump.
    dumping: bool,
}

impl<T: Config> SyncTestSession<T> {
    /// Is [`Session::connect`], and so returns None if rbbench did not start this process. `input` makes
    /// a player's input from its bytes, which are a [`Pad`](crate::Pad)'s unless `about` says otherwise.
    pub fn connect(
        about: &About,
        input: impl Fn(&[u8]) -> T::Input + Send + Sync + 'static,
        compare: Compare<T::State>,
    ) -> Option<SyncTestSession<T>> {
        Session::connect(about).map(|session| SyncTestSession::new(session, Arc::new(input), compare))
    }

    fn new(session: Session, input: Reader<[u8], T::Input>, compare: Compare<T::State>) -> SyncTestSession<T> {
        let slots = (0..=session.slots()).map(|_| Slot { cell: GameStateCell::default(), frame: ggrs::NULL_FRAME }).collect();
        SyncTestSession { session, input, compare, slots, frame: 0, ready: false, checked: false, dumping: false }
    }

    /// What to start the game with.
    pub fn setup(&self) -> &Setup {
        self.session.setup()
    }

    /// Checks the handle, and drops the input: rbbench supplies all inputs, so that it can mispredict
    /// and replay them. The call may be left out.
    pub fn add_local_input(&mut self, player_handle: PlayerHandle, _input: T::Input) -> Result<(), GgrsError> {
        if player_handle >= self.num_players() {
            let info = format!("there is no player {player_handle}: the session has {}", self.num_players());
            return Err(GgrsError::InvalidRequest { info });
        }
        Ok(())
    }

    /// Ends the request before, and returns the next. When rbbench has finished, the process exits here.
    ///
    /// It returns no error, since it is rbbench that reports a desync or a misuse.
    pub fn advance_frame(&mut self) -> Result<Vec<GgrsRequest<T>>, GgrsError> {
        match self.next() {
            Ok(Some(request)) => Ok(vec![request]),
            Ok(None) => process::exit(0),
            Err(misuse) => {
                self.session.fail(misuse);
                process::exit(1)
            }
        }
    }

    /// The pass that the latest request asks for, if it is an `AdvanceFrame`: for zones, effects,
    /// fenceposts and observations.
    pub fn pass(&self) -> Option<&Arc<Frame>> {
        self.session.pass()
    }

    /// The frame that the game is at once it has carried out the latest request.
    pub fn current_frame(&self) -> ggrs::Frame {
        self.frame
    }

    /// The number of players.
    pub fn num_players(&self) -> usize {
        self.setup().players
    }

    /// One more than [`check_distance`](Self::check_distance), as GGRS requires.
    pub fn max_prediction(&self) -> usize {
        self.check_distance() + 1
    }

    /// The greatest depth that rbbench allows. It does not say how deep this run goes.
    pub fn check_distance(&self) -> usize {
        MAX_DEPTH
    }

    /// Answers rbbench until it needs something of the game, or has finished.
    fn next(&mut self) -> Result<Option<GgrsRequest<T>>, String> {
        let for_dump = self.slots.len() - 1;
        if !self.ready {
            self.ready = true;
            self.session.ready(if self.compare.has_fields() { Abilities::default().dump() } else { Abilities::default() });
        }
        if std::mem::take(&mut self.dumping) {
            let dump = self.compare.dump(&self.slots[for_dump])?;
            self.session.answer::<str>().expect("the dump is in progress").give(&dump.unwrap_or_default());
        }
        loop {
            let Some(request) = self.session.next_request() else {
                if self.session.next_tick() { continue } else { return Ok(None) }
            };
            match request {
                Request::Load { slot, .. } => {
                    self.frame = self.slots[slot].frame;
                    return Ok(Some(GgrsRequest::LoadGameState { cell: self.slots[slot].cell.clone(), frame: self.frame }));
                }
                Request::Save { slot, .. } => return Ok(Some(self.save(slot))),
                Request::Advance(frame) => {
                    self.frame += 1;
                    let status = if frame.confirmed { InputStatus::Confirmed } else { InputStatus::Predicted };
                    let inputs = (0..frame.players).map(|player| ((self.input)(frame.input(player)), status)).collect();
                    return Ok(Some(GgrsRequest::AdvanceFrame { inputs }));
                }
                Request::Dump(_) => {
                    self.dumping = true;
                    return Ok(Some(self.save(for_dump)));
                }
                Request::Checksum { slot: Some(slot), answer } => {
                    if !std::mem::replace(&mut self.checked, true) {
                        self.compare.dump(&self.slots[slot])?;
                    }
                    answer.give(self.compare.checksum(&self.slots[slot])?);
                }
                _ => {}
            }
        }
    }

    fn save(&mut self, slot: usize) -> GgrsRequest<T> {
        self.slots[slot].frame = self.frame;
        GgrsRequest::SaveGameState { cell: self.slots[slot].cell.clone(), frame: self.frame }
    }
}
