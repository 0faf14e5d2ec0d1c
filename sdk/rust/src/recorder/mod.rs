//! Clips from live play, for a shipped game.

mod courier;
mod file;
mod options;
mod passes;
mod recording;
#[cfg(test)]
pub(crate) mod tests;

use std::io;
use std::time::Duration;

use crate::Writer;
pub use options::RecorderOptions;
use recording::Recording;

/// Long enough for a slow disk, and short enough that a hung one lets the player quit.
const CLOSE_WAIT: Duration = Duration::from_secs(5);

/// Runs in a shipped game, with no rbbench, and keeps the last seconds of a match. When a tick is slow
/// or the game desyncs, it writes them to one file on a thread of its own, and `rbbench run --inputs
/// CLIP` replays that. A clip holds state, inputs, times and the build's name, and nothing else.
///
/// It starts afresh when the frames jump, as they do for a new match. Only [`close`](Self::close)
/// fails or waits for the disk, as dropping it does too. The default recorder does nothing.
///
/// ```
/// use rbbench::{About, Recorder, RecorderOptions};
///
/// let options = RecorderOptions::new(&About::new("tug").input_size(1), "clips").build("1.4.2");
/// let mut recorder = Recorder::new(options).unwrap_or_default();
/// # let (frame, inputs, confirmed, saved) = (0, [0, 0], 0, [[0]]);
///
/// recorder.begin_tick();
/// // Restore, if need be, and then after each frame that is simulated:
/// recorder.pass(frame, &inputs);
/// // The frames before `confirmed` will not be rolled back.
/// if recorder.confirm(confirmed) {
///     recorder.snapshot(&saved[confirmed as usize % saved.len()]);
/// }
/// recorder.end_tick();
/// ```
#[derive(Default)]
pub struct Recorder(Option<Recording>);

impl Recorder {
    /// Fails for options that are out of range, or with no memory or thread to be had. It touches no
    /// file until there is a clip to write.
    pub fn new(options: RecorderOptions) -> io::Result<Recorder> {
        Ok(Recorder(Some(Recording::new(options, file::Clip::store)?)))
    }

    /// Starts a tick's time. Call it before the restore.
    pub fn begin_tick(&mut self) {
        self.with(Recording::begin_tick);
    }

    /// Notes that a frame has just been simulated, a resimulated one too. `inputs` has each player's in
    /// turn, as they were known or predicted.
    pub fn pass(&mut self, frame: i64, inputs: &[u8]) {
        self.with(|recording| recording.pass(frame, inputs));
    }

    /// Adds the game's own hash of the state after the last pass. With those, two peers' clips show the
    /// very frame on which they parted.
    pub fn checksum(&mut self, sum: u64) {
        self.with(|recording| recording.checksum(sum));
    }

    /// Says that no rollback will go behind a frame, and that the game holds the true state before it.
    /// Call it in every tick. About once a second it returns true, and wants a snapshot of that state.
    #[must_use]
    pub fn confirm(&mut self, frame: i64) -> bool {
        self.0.as_mut().is_some_and(|recording| recording.confirm(frame))
    }

    /// Copies the state that [`confirm`](Self::confirm) asked for: bytes that the game's
    /// [`Snapshots::bytes`](crate::Snapshots::bytes) can load, or that its session can import. The time
    /// since `confirm` is left out of the tick's.
    pub fn snapshot(&mut self, state: &[u8]) {
        self.snapshot_with(|out| out.put(state));
    }

    /// Is [`snapshot`](Self::snapshot) for a state that has yet to be serialised. `save` runs twice when
    /// its buffer has to grow.
    pub fn snapshot_with(&mut self, save: impl Fn(&mut Writer)) {
        self.with(|recording| recording.snapshot(save));
    }

    /// Ends a tick's time, and has a clip written if it was slow. The next slow clip is at least
    /// [`seconds`](RecorderOptions::seconds) later.
    pub fn end_tick(&mut self) {
        self.with(Recording::end_tick);
    }

    /// Reports that the state after a frame differs from a peer's. The clip is written once a later
    /// frame is confirmed, or on closing. A match gives one.
    pub fn desync(&mut self, frame: i64) {
        self.with(|recording| recording.desync(frame));
    }

    /// Waits up to 5 s for any clip to be written. It returns the first failure, whether of a write or
    /// of a call that was ignored as wrong.
    pub fn close(mut self) -> io::Result<()> {
        self.close_within(CLOSE_WAIT)
    }

    fn close_within(&mut self, wait: Duration) -> io::Result<()> {
        self.0.take().map_or(Ok(()), |recording| recording.close(wait))
    }

    fn with(&mut self, call: impl FnOnce(&mut Recording)) {
        if let Some(recording) = &mut self.0 {
            call(recording);
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.close_within(CLOSE_WAIT); // a game that wants to know calls close
    }
}

/// Allocates without ending the game when there is no memory.
fn reserved(size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size)?;
    bytes.resize(size, 1); // not zeros, whose pages would fault inside a tick
    Ok(bytes)
}
