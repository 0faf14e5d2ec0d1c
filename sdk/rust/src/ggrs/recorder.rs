//! A recorder that follows GGRS's requests.

use std::io;

use ggrs::{Config, GameStateCell, GgrsRequest};

use super::compare::saved_in;
use crate::{RecorderOptions, Writer, hash};

/// A [`Recorder`](crate::Recorder) for a game that is played through GGRS. It takes passes, checksums
/// and confirmed states from the requests, so the game's handler stays as it is.
///
/// A session in lockstep saves no states, and so gives no clips. The default recorder does nothing.
///
/// ```
/// # use ggrs::{GgrsEvent, GgrsRequest};
/// # struct Config;
/// # impl ggrs::Config for Config {
/// #     type Input = u8; type State = u32; type Address = u8; type InputPredictor = ggrs::PredictRepeatLast;
/// # }
/// # fn handle(_: GgrsRequest<Config>) {}
/// # fn play(mut session: ggrs::P2PSession<Config>) -> Result<(), ggrs::GgrsError> {
/// use rbbench::{About, RecorderOptions};
///
/// let mut recorder = rbbench::ggrs::Recorder::<Config>::new(
///     RecorderOptions::new(&About::new("hop").input_size(1), "clips"),
///     |input, bytes| bytes[0] = *input,
///     |state, out| out.put(&state.to_le_bytes()),
/// )
/// .unwrap_or_default();
///
/// let requests = session.advance_frame()?;
/// recorder.tick(requests, session.confirmed_frame(), handle);
/// for event in session.events() {
///     if let GgrsEvent::DesyncDetected { frame, .. } = event {
///         recorder.desync(frame);
///     }
/// }
/// # Ok(()) }
/// ```
pub struct Recorder<T: Config> {
    recorder: crate::Recorder,
    write_input: fn(&T::Input, &mut [u8]),
    save: fn(&T::State, &mut Writer),
    input_size: usize,
    inputs: Vec<u8>,
    /// The frame that the game's live state is before, once a request has said.
    frame: Option<ggrs::Frame>,
    /// The live state is that after the last pass, and not a loaded one.
    has_advanced: bool,
    /// The states of the present timeline that GGRS's cells still hold, oldest first.
    saved: Vec<Saved<T::State>>,
}

struct Saved<S> {
    frame: ggrs::Frame,
    cell: GameStateCell<S>,
    /// Of the state. It tells when GGRS uses the cell again.
    address: usize,
}

impl<T: Config> Default for Recorder<T> {
    fn default() -> Recorder<T> {
        Recorder {
            recorder: crate::Recorder::default(),
            write_input: |_, _| {},
            save: |_, _| {},
            input_size: 1,
            inputs: Vec::new(),
            frame: None,
            has_advanced: false,
            saved: Vec::new(),
        }
    }
}

impl<T: Config> Recorder<T> {
    /// `write_input` fills a player's zeroed bytes, and is the reverse of the function that
    /// [`SyncTestSession::connect`](super::SyncTestSession::connect) takes. `save` is the one that
    /// [`SyncTestSession::bytes`](super::SyncTestSession::bytes) takes, and runs about once a second.
    pub fn new(
        options: RecorderOptions,
        write_input: fn(&T::Input, &mut [u8]),
        save: fn(&T::State, &mut Writer),
    ) -> io::Result<Recorder<T>> {
        let input_size = options.input_size as usize;
        Ok(Recorder { recorder: crate::Recorder::new(options)?, write_input, save, input_size, ..Recorder::default() })
    }

    /// Has `handle` carry out the requests of one `advance_frame`, as one tick. `confirmed_frame` is the
    /// last frame whose inputs are all final: ask the session right after `advance_frame`.
    pub fn tick(
        &mut self,
        requests: impl IntoIterator<Item = GgrsRequest<T>>,
        confirmed_frame: ggrs::Frame,
        mut handle: impl FnMut(GgrsRequest<T>),
    ) {
        self.recorder.begin_tick();
        for request in requests {
            match &request {
                GgrsRequest::LoadGameState { frame, .. } => {
                    (self.frame, self.has_advanced) = (Some(*frame), false);
                    self.saved.retain(|saved| saved.frame <= *frame);
                    handle(request);
                }
                GgrsRequest::SaveGameState { cell, frame } => {
                    let (cell, frame) = (cell.clone(), *frame);
                    handle(request);
                    self.note_save(cell, frame);
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    self.inputs.clear();
                    self.inputs.resize(inputs.len() * self.input_size, 0);
                    for ((input, _), bytes) in inputs.iter().zip(self.inputs.chunks_mut(self.input_size)) {
                        (self.write_input)(input, bytes);
                    }
                    handle(request);
                    self.note_pass();
                }
            }
        }
        self.confirm(confirmed_frame);
        self.recorder.end_tick();
    }

    /// Reports the frame of a `GgrsEvent::DesyncDetected`.
    pub fn desync(&mut self, frame: ggrs::Frame) {
        self.recorder.desync(i64::from(frame) - 1); // GGRS numbers a state by the frame that it is before
    }

    /// Is [`Recorder::close`](crate::Recorder::close).
    pub fn close(self) -> io::Result<()> {
        self.recorder.close()
    }

    fn note_pass(&mut self) {
        if let Some(frame) = &mut self.frame {
            self.recorder.pass((*frame).into(), &self.inputs);
            (*frame, self.has_advanced) = (frame.wrapping_add(1), true);
        }
    }

    fn note_save(&mut self, cell: GameStateCell<T::State>, frame: ggrs::Frame) {
        let follows_pass = self.has_advanced && self.frame == Some(frame);
        if let (true, Some((_, Some(sum)))) = (follows_pass, saved_in(&cell)) {
            self.recorder.checksum(hash(&sum));
        }
        (self.frame, self.has_advanced) = (Some(frame), follows_pass);
        let address = cell.data().map(|state| std::ptr::from_ref(&*state).addr());
        self.saved.retain(|saved| saved.frame < frame && Some(saved.address) != address);
        self.saved.extend(address.map(|address| Saved { frame, cell, address }));
    }

    fn confirm(&mut self, confirmed_frame: ggrs::Frame) {
        let Some(saved) = self.saved.iter().rfind(|saved| saved.frame <= confirmed_frame.saturating_add(1)) else { return };
        if self.recorder.confirm(saved.frame.into())
            && let Some(state) = saved.cell.data()
        {
            self.recorder.snapshot_with(|out| (self.save)(&state, out));
        }
    }
}
