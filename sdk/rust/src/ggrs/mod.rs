//! A stand-in for GGRS's `SyncTestSession`, and a [`Recorder`] for its other sessions. It needs the `ggrs` feature.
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
mod recorder;
#[cfg(test)]
mod tests;

use std::process;
use std::sync::Arc;

use ggrs::{Config, GameStateCell, GgrsError, GgrsRequest, InputStatus, PlayerHandle};

use crate::{Abilities, About, Error, Frame, Request, Session, Setup, Turn, Writer};
pub use compare::Compare;
use compare::{Reader, Slot};
pub use recorder::Recorder;

/// The limit of `--rollback`.
const MAX_DEPTH: usize = 600;

const NO_BYTES: &str = "the state has no form as bytes: call SyncTestSession::bytes";

/// Has the calls of [`ggrs::SyncTestSession`], and makes the requests that rbbench plans.
///
/// [`advance_frame`](Self::advance_frame) returns one request at a time, which is timed until the next
/// call. So call it in a loop that neither waits nor draws.
pub struct SyncTestSession<T: Config> {
    session: Session,
    input: Reader<[u8], T::Input>,
    compare: Compare<T::State>,
    /// rbbench's, and then one in which the live state is saved for a dump or the bot.
    slots: Vec<Slot<T::State>>,
    /// The frame that the game's live state is before.
    frame: ggrs::Frame,
    ready: bool,
    /// A state has been seen to have something to compare.
    checked: bool,
    bytes: Option<Bytes<T::State>>,
    bot: Option<fn(&T::State, Turn)>,
    /// What rbbench asked for, and the game is saving its state for.
    awaited: Option<Awaited>,
}

struct Bytes<S> {
    save: fn(&S, &mut Writer),
    load: fn(&[u8]) -> Result<S, Error>,
}

enum Awaited {
    Dump,
    Bot,
    Checksum(usize),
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
        let slots = (0..=session.slots())
            .map(|_| Slot { cell: GameStateCell::default(), frame: ggrs::NULL_FRAME, imported: false })
            .collect();
        SyncTestSession {
            session,
            input,
            compare,
            slots,
            frame: 0,
            ready: false,
            checked: false,
            bytes: None,
            bot: None,
            awaited: None,
        }
    }

    /// Gives the state a form as bytes, which clips and `--state` need, and which `verify` loads into
    /// fresh processes. Neither function is timed. Call it before the first `advance_frame`.
    #[must_use]
    pub fn bytes(self, save: fn(&T::State, &mut Writer), load: fn(&[u8]) -> Result<T::State, Error>) -> SyncTestSession<T> {
        SyncTestSession { bytes: Some(Bytes { save, load }), ..self }
    }

    /// Sets the function that plays in place of made-up inputs, for a game with [`About::bot`].
    #[must_use]
    pub fn bot(self, bot: fn(&T::State, Turn)) -> SyncTestSession<T> {
        SyncTestSession { bot: Some(bot), ..self }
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
        let spare = self.slots.len() - 1;
        if !self.ready {
            self.ready = true;
            let mut abilities = if self.compare.has_fields() { Abilities::default().dump() } else { Abilities::default() };
            abilities.checksums_slots = true;
            self.session.ready(if self.bytes.is_some() { abilities.bytes() } else { abilities });
        }
        match self.awaited.take() {
            Some(Awaited::Dump) => {
                let dump = self.compare.dump(&self.slots[spare])?;
                self.session.answer::<str>().expect("the dump is in progress").give(&dump.unwrap_or_default());
            }
            Some(Awaited::Bot) => {
                let bot = self.bot.ok_or("About::bot was called, and the session has no bot: call SyncTestSession::bot too")?;
                bot(&*self.slots[spare].state("the bot")?, self.session.turn().expect("the turn is in progress"));
            }
            Some(Awaited::Checksum(slot)) => self.give_checksum(slot)?,
            None => {}
        }
        loop {
            let Some(request) = self.session.next_request() else {
                if self.session.next_tick() { continue } else { return Ok(None) }
            };
            match request {
                Request::Load { slot, frame } => return self.load(slot, frame).map(Some),
                Request::Save { slot, .. } => return Ok(Some(self.save(slot))),
                Request::Advance(frame) => {
                    self.frame += 1;
                    let status = if frame.confirmed { InputStatus::Confirmed } else { InputStatus::Predicted };
                    let inputs = (0..frame.players).map(|player| ((self.input)(frame.input(player)), status)).collect();
                    return Ok(Some(GgrsRequest::AdvanceFrame { inputs }));
                }
                Request::Dump(_) => return Ok(Some(self.save_for(Awaited::Dump, spare))),
                Request::Bot(_) => return Ok(Some(self.save_for(Awaited::Bot, spare))),
                Request::Checksum { slot: Some(slot), .. } if self.slots[slot].imported => {
                    return Ok(Some(self.save_for(Awaited::Checksum(spare), spare)));
                }
                Request::Checksum { slot: Some(slot), .. } => self.give_checksum(slot)?,
                Request::Export { slot, answer } => {
                    let (Bytes { save, .. }, state) =
                        (self.bytes.as_ref().ok_or(NO_BYTES)?, self.slots[slot].state("its bytes")?);
                    let mut bytes = vec![0; Writer::fill(&mut [], |out| save(&state, out))];
                    Writer::fill(&mut bytes, |out| save(&state, out));
                    answer.give(&bytes);
                }
                Request::Import { slot, bytes } => {
                    let state = (self.bytes.as_ref().ok_or(NO_BYTES)?.load)(bytes).map_err(|error| error.to_string())?;
                    self.slots[slot].cell.save(0, Some(state), None); // a game cannot read a cell's frame
                    self.slots[slot].imported = true;
                }
                _ => {}
            }
        }
    }

    fn give_checksum(&mut self, slot: usize) -> Result<(), String> {
        if !std::mem::replace(&mut self.checked, true) {
            self.compare.dump(&self.slots[slot])?;
        }
        let sum = self.compare.checksum(&self.slots[slot])?;
        self.session.answer::<u64>().expect("the checksum is in progress").give(sum);
        Ok(())
    }

    fn load(&mut self, slot: usize, frame: i64) -> Result<GgrsRequest<T>, String> {
        let slot = &mut self.slots[slot];
        if slot.imported {
            slot.frame = frame.try_into().ok().filter(|&frame| frame >= 0).ok_or_else(|| {
                format!("the state is of frame {frame}, and GGRS counts from 0: give a recording whose frames are the game's")
            })?;
        }
        self.frame = slot.frame;
        Ok(GgrsRequest::LoadGameState { cell: slot.cell.clone(), frame: self.frame })
    }

    fn save_for(&mut self, awaited: Awaited, slot: usize) -> GgrsRequest<T> {
        self.awaited = Some(awaited);
        self.save(slot)
    }

    fn save(&mut self, slot: usize) -> GgrsRequest<T> {
        (self.slots[slot].frame, self.slots[slot].imported) = (self.frame, false);
        GgrsRequest::SaveGameState { cell: self.slots[slot].cell.clone(), frame: self.frame }
    }
}
