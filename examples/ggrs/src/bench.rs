use ggrs::GgrsError;
use rbbench::ggrs::{Compare, SyncTestSession};
use rbbench::{About, Pad};

use crate::game::{Config, Game, Input};

fn input(bytes: &[u8]) -> Input {
    let pad = Pad::from_bytes(bytes);
    Input { run: pad.stick[0], jump: pad.holds(Pad::A) }
}

/// Returns only if rbbench did not start this process.
pub fn serve() -> Result<(), GgrsError> {
    let Some(mut session) = SyncTestSession::<Config>::connect(&About::new("yard"), input, Compare::fields()) else {
        return Ok(());
    };
    let mut game = Game::new(session.num_players());
    loop {
        game.handle_requests(session.advance_frame()?);
    }
}
