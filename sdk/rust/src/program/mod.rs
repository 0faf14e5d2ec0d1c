//! A game as a program: the protocol of docs/reference/protocol.md.

mod hello;
mod link;
mod panics;
mod reporter;
mod request;
mod serve;
mod session;
mod system;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use reporter::Reporter;
pub use request::{Abilities, Answer, Request};
pub use serve::serve;
pub use session::Session;
pub(crate) use system::now;
