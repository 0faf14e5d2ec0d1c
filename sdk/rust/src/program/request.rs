//! What rbbench may ask of an engine, and how the engine answers.

use std::marker::PhantomData;
use std::sync::Arc;

use super::link::kind;
use super::reporter::Shared;
use crate::{Frame, Task, Turn, hash};

// The abilities of a ready.
pub(super) const BYTES: i64 = 1;
pub(super) const LIVE_CHECKSUM: i64 = 2;
const DUMP: i64 = 4;
const LOAD_USES_SLOT: i64 = 8;

/// What an engine can do besides loading, saving, advancing and checksumming a slot.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Abilities {
    pub(super) flags: i64,
    pub(super) tasks: Vec<Task>,
    /// It wants [`Request::Checksum`] even if its snapshots are bytes.
    pub(crate) checksums_slots: bool,
}

impl Abilities {
    /// Its snapshots are bytes: it answers [`Request::Export`] and [`Request::Import`]. Unless it has a
    /// [`live_checksum`](Self::live_checksum), what it exports is hashed, and it gets no
    /// [`Request::Checksum`].
    pub fn bytes(self) -> Abilities {
        self.with(BYTES)
    }

    /// It can checksum the live state, with no save.
    pub fn live_checksum(self) -> Abilities {
        self.with(LIVE_CHECKSUM)
    }

    /// It answers [`Request::Dump`].
    pub fn dump(self) -> Abilities {
        self.with(DUMP)
    }

    /// A load may use its slot up, so rbbench saves a slot again before it loads it again.
    pub fn load_uses_slot(self) -> Abilities {
        self.with(LOAD_USES_SLOT)
    }

    /// Declares the tasks that it reports with [`Frame::task`].
    pub fn tasks(self, tasks: impl IntoIterator<Item = Task>) -> Abilities {
        Abilities { tasks: tasks.into_iter().collect(), ..self }
    }

    fn with(self, flag: i64) -> Abilities {
        Abilities { flags: self.flags | flag, ..self }
    }
}

/// One thing for the engine to do. An engine gets only those that its [`Abilities`] allow.
#[non_exhaustive]
pub enum Request<'a> {
    /// Restore a slot.
    Load {
        /// Below [`Session::slots`](crate::Session::slots).
        slot: usize,
        /// The slot holds the state before this frame.
        frame: i64,
    },
    /// Keep the state in a slot.
    Save {
        /// Below [`Session::slots`](crate::Session::slots).
        slot: usize,
        /// The state is that before this frame.
        frame: i64,
        /// Takes the snapshot's bytes, if the engine knows how many it has.
        size: Answer<'a, usize>,
    },
    /// Simulate a frame. Jobs may take clones of it, and must end before the next request.
    Advance(&'a Arc<Frame>),
    /// Run the tasks that are [`on_confirm`](Task::on_confirm), for a frame whose inputs are final.
    Confirm(&'a Arc<Frame>),
    /// Hash the gameplay state, alike in every process.
    Checksum {
        /// Holds the same state as the live one. Only an engine with a
        /// [`live_checksum`](Abilities::live_checksum) gets None.
        slot: Option<usize>,
        /// Must be given.
        answer: Answer<'a, u64>,
    },
    /// Write the live gameplay state as `name = value` lines. The answer must be given.
    Dump(Answer<'a, str>),
    /// Hand over a slot's bytes.
    Export {
        /// One that was saved or imported.
        slot: usize,
        /// Must be given.
        answer: Answer<'a, [u8]>,
    },
    /// Make some bytes the content of a slot.
    Import {
        /// Below [`Session::slots`](crate::Session::slots).
        slot: usize,
        /// What another process exported, or what a clip or `--state` holds. Those may be another
        /// build's, so check them.
        bytes: &'a [u8],
    },
    /// Change a player's input, given the live state. Only an engine with [`About::bot`](crate::About::bot)
    /// is asked.
    Bot(Turn<'a>),
}

/// The request that is being carried out.
pub(super) struct Open {
    pub kind: u32,
    pub began: i64,
    /// The c of its done, once it has been answered.
    pub value: Option<i64>,
}

/// Takes the result of a [`Request`].
pub struct Answer<'a, T: ?Sized> {
    open: &'a mut Open,
    shared: &'a Shared,
    of: PhantomData<fn(&T)>,
}

impl<'a, T: ?Sized> Answer<'a, T> {
    pub(super) fn new(open: &'a mut Open, shared: &'a Shared) -> Answer<'a, T> {
        Answer { open, shared, of: PhantomData }
    }

    fn give_bytes(self, bytes: &[u8]) {
        if self.open.kind == kind::CHECKSUM {
            self.open.value = Some(hash(bytes) as i64);
        } else {
            self.open.value = Some(0);
            self.shared.reply().message.add(kind::BYTES, [0; 4], &[bytes]);
        }
    }
}

impl Answer<'_, usize> {
    /// Gives a size.
    pub fn give(self, bytes: usize) {
        self.open.value = Some(bytes as i64);
    }
}

impl Answer<'_, u64> {
    /// Gives a checksum.
    pub fn give(self, checksum: u64) {
        self.open.value = Some(checksum as i64);
    }
}

impl Answer<'_, str> {
    /// Gives a dump.
    pub fn give(self, dump: &str) {
        self.give_bytes(dump.as_bytes());
    }
}

impl Answer<'_, [u8]> {
    /// Gives a snapshot.
    pub fn give(self, snapshot: &[u8]) {
        self.give_bytes(snapshot);
    }
}
