//! A game whose threads share a frame.
use rbbench::{About, Effect, Error, Frame, Game, Setup, Snapshots};

struct Threads;

impl Game for Threads {
    fn about() -> About {
        About::new("threads")
    }

    fn new(_: &Setup) -> Result<Threads, Error> {
        Ok(Threads)
    }

    fn step(&mut self, frame: &Frame) {
        std::thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| (0..4000).for_each(|_| frame.zone("job", || frame.observe("seen", 1.0))));
            }
        });
        frame.start_effect(&Effect { name: "bang", frames: 1, ..Effect::default() });
    }

    fn snapshots() -> Snapshots<Threads> {
        Snapshots::bytes(|_, _| {}, |_, _| Ok(()))
    }
}

rbbench::export!(Threads);
