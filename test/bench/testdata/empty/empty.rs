//! A game that does nothing, to measure the link.
use rbbench::{About, Error, Frame, Game, Setup, Snapshots};

struct Empty;

impl Game for Empty {
    fn about() -> About {
        About::new("empty")
    }

    fn new(_: &Setup) -> Result<Empty, Error> {
        Ok(Empty)
    }

    fn step(&mut self, _: &Frame) {}

    fn snapshots() -> Snapshots<Empty> {
        Snapshots::bytes(|_, _| {}, |_, _| Ok(()))
    }
}

fn main() {
    rbbench::serve::<Empty>();
}
