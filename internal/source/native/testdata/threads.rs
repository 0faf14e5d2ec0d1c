//! A game whose threads share a frame.
#[path = "../../../../examples/rust/src/rbbench.rs"]
mod rbbench;

use rbbench::{Effect, Frame, Game, Setup, Table, Writer};

struct Threads;

impl Game for Threads {
    fn new(_: &Setup) -> Result<Threads, String> {
        Ok(Threads)
    }

    fn step(&mut self, frame: &Frame) {
        std::thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| (0..4000).for_each(|_| frame.zone(c"job", || frame.observe(c"seen", 1.0))));
            }
        });
        frame.start_effect(&Effect { name: c"bang".as_ptr(), id: 0, frames: 1, at: [0.0; 3], confirmed_only: 0 });
    }

    fn save(&self, _: &mut Writer) {}

    fn load(&mut self, _: &[u8]) -> Result<(), String> {
        Ok(())
    }
}

#[no_mangle]
pub extern "C" fn rbbench_entry() -> &'static Table {
    Table::of::<Threads>().leak()
}
