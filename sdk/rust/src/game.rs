//! The trait that makes a game both a program and a library.

use crate::{About, Frame, Setup, Snapshots, Task, Turn};

/// Why a game cannot start or load. Any error converts to it with `?`, and text with `into`.
pub type Error = Box<dyn std::error::Error>;

/// A deterministic simulation that can be saved and restored. [`serve`](crate::serve) runs it as a
/// program, and [`export!`](crate::export) as a library.
pub trait Game: Sized + 'static {
    /// Describes the game. It should be quick: rbbench starts a process just to ask.
    fn about() -> About;

    /// Starts a game, at frame 0.
    fn new(setup: &Setup) -> Result<Self, Error>;

    /// Simulates one frame.
    fn step(&mut self, frame: &Frame);

    /// Says how the state is saved and loaded.
    fn snapshots() -> Snapshots<Self>;

    /// Hashes the gameplay state, alike in every process: see [`hash`](crate::hash). Slots need it.
    /// Without it, the saved bytes are hashed. Return `Some` always or never.
    fn checksum(&self) -> Option<u64> {
        None
    }

    /// Writes the gameplay state as `name = value` lines, to explain a desync. Return `Some` always
    /// or never.
    fn dump(&self) -> Option<String> {
        None
    }

    /// Returns a function that plays in place of made-up inputs. It plays once, untimed, in a process of
    /// its own.
    fn bot() -> Option<fn(&Self, Turn)> {
        None
    }

    /// Declares the tasks that `step` and `confirm` report with [`Frame::task`].
    fn tasks(&self) -> Vec<Task> {
        Vec::new()
    }

    /// Runs the tasks that are [`on_confirm`](Task::on_confirm), if there are any. The frame has no
    /// inputs. Only a program can have such tasks.
    fn confirm(&mut self, frame: &Frame) {
        let _ = frame;
    }
}

/// A game that has started, and the optional methods that it has.
pub(crate) struct Started<G> {
    pub game: G,
    pub snapshots: Snapshots<G>,
    pub has_checksum: bool,
    pub has_dump: bool,
}

impl<G: Game> Started<G> {
    pub fn new(setup: &Setup) -> Result<Started<G>, Error> {
        let (game, snapshots) = (G::new(setup)?, G::snapshots());
        let (has_checksum, has_dump) = (game.checksum().is_some(), game.dump().is_some());
        if !has_checksum && !snapshots.are_bytes() {
            return Err("a game of slots has no bytes to compare: implement Game::checksum, as with rbbench::hash(self)".into());
        }
        Ok(Started { game, snapshots, has_checksum, has_dump })
    }

    pub fn checksum(&self) -> u64 {
        self.game.checksum().expect("Game::checksum returned Some at the start and None now: return Some always or never")
    }

    pub fn dump(&self) -> String {
        self.game.dump().expect("Game::dump returned Some at the start and None now: return Some always or never")
    }
}
