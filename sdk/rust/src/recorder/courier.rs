//! The thread that writes clips, as the game's thread sees it.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;
use std::{io, thread};

use super::file::Clip;

/// Takes the clip to the thread, and brings it back.
pub(super) struct Courier {
    /// None while the thread has it.
    clip: Option<Clip>,
    there: SyncSender<Clip>,
    /// The mutex is never locked. It lets an engine keep a recorder where only what is Sync may go.
    back: Mutex<Receiver<(Clip, io::Result<()>)>>,
    /// The first, of a write or of a call that was ignored as wrong.
    pub failure: Option<io::Error>,
}

impl Courier {
    /// The thread ends once the courier has been dropped.
    pub fn start(clip: Clip, store: impl Fn(&Clip) -> io::Result<()> + Send + 'static) -> io::Result<Courier> {
        let ((there, clips), (returns, back)) = (sync_channel::<Clip>(1), sync_channel(1));
        thread::Builder::new().name("rbbench recorder".into()).spawn(move || {
            for clip in clips {
                let stored = store(&clip).map_err(|error| {
                    io::Error::new(error.kind(), format!("a clip was not written to {}: {error}", clip.folder.display()))
                });
                let _ = returns.send((clip, stored)); // the game may have stopped waiting
            }
        })?;
        Ok(Courier { clip: Some(clip), there, back: Mutex::new(back), failure: None })
    }

    /// The clip, unless it is being written.
    pub fn clip(&mut self) -> Option<&mut Clip> {
        self.fetch(|back| back.try_recv().ok());
        self.clip.as_mut()
    }

    /// Returns false if the clip is still being written at the deadline.
    pub fn wait_until(&mut self, deadline: Instant) -> bool {
        self.fetch(|back| back.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok());
        self.clip.is_some()
    }

    fn fetch(&mut self, receive: impl FnOnce(&Receiver<(Clip, io::Result<()>)>) -> Option<(Clip, io::Result<()>)>) {
        if self.clip.is_none()
            && let Some((clip, stored)) = receive(self.back.get_mut().unwrap_or_else(PoisonError::into_inner))
        {
            self.clip = Some(clip);
            self.failure = self.failure.take().or(stored.err());
        }
    }

    pub fn send(&mut self) {
        if let Some(clip) = self.clip.take() {
            let _ = self.there.try_send(clip); // there is room, since there is only one
        }
    }
}
