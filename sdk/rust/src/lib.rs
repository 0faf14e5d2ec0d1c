//! Lets [rbbench](https://github.com/rbbench/rbbench) time, profile and verify a rollback game.
//!
//! | The game | Uses | Is run by |
//! |---|---|---|
//! | a program that hands over its loop | [`Game`] and [`serve`] | `rbbench run -- ./game` |
//! | a `cdylib` | [`Game`] and [`export!`] | `rbbench run ./libgame.so` |
//! | an engine with its own loop, threads and snapshots | [`Session`] | `rbbench run -- ./game` |
//! | a GGRS request handler | `ggrs::SyncTestSession`, with the `ggrs` feature | `rbbench run -- ./game` |
//!
//! A shipped game keeps a [`Recorder`], which writes a clip when a tick is slow or the game desyncs.
//!
//! ```
//! use rbbench::{About, Error, Frame, Game, Setup, Snapshots};
//!
//! #[derive(Clone, Hash)]
//! struct Tug {
//!     rope: i64,
//! }
//!
//! impl Game for Tug {
//!     fn about() -> About {
//!         About::new("tug")
//!     }
//!     fn new(_: &Setup) -> Result<Tug, Error> {
//!         Ok(Tug { rope: 0 })
//!     }
//!     fn step(&mut self, frame: &Frame) {
//!         self.rope += i64::from(frame.pad(0).stick[0]) - i64::from(frame.pad(1).stick[0]);
//!     }
//!     fn snapshots() -> Snapshots<Tug> {
//!         Snapshots::cloned()
//!     }
//!     fn checksum(&self) -> Option<u64> {
//!         Some(rbbench::hash(self))
//!     }
//! }
//!
//! if !rbbench::serve::<Tug>() {
//!     // rbbench did not start this process: play as usual.
//! }
//! ```

mod about;
mod control;
#[cfg(feature = "serde")]
pub mod fields;
mod frame;
mod game;
#[cfg(feature = "ggrs")]
pub mod ggrs;
mod hash;
mod library;
mod pad;
mod program;
mod recorder;
mod snapshots;

pub use about::{About, Param, Setup, Task};
pub use control::{Control, Number, Turn};
pub use frame::{Effect, Frame};
pub use game::{Error, Game};
pub use hash::hash;
#[doc(hidden)]
pub use library::entry as __entry;
pub use pad::Pad;
pub use program::{Abilities, Answer, Request, Session, serve};
pub use recorder::{Recorder, RecorderOptions};
pub use snapshots::{Snapshots, Writer};
