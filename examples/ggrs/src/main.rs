//! A GGRS game on rapier2d. Started by rbbench, it serves that; otherwise it runs GGRS's own sync test.
//!
//! ```sh
//! cargo build --release
//! rbbench verify -- target/release/yard
//! ```
#![forbid(unsafe_code)]

mod bench;
mod game;

use ggrs::{GgrsError, SessionBuilder};

use game::{Config, Game, Input};

fn main() -> Result<(), GgrsError> {
    const FRAMES: i32 = 120;
    bench::serve()?;

    let mut session = SessionBuilder::<Config>::new().start_synctest_session()?;
    let mut game = Game::new(session.num_players());
    for _ in 0..FRAMES {
        for player in 0..session.num_players() {
            session.add_local_input(player, Input { run: 100, jump: false })?;
        }
        game.handle_requests(session.advance_frame()?);
    }
    println!("played {FRAMES} frames under GGRS's SyncTestSession");
    Ok(())
}
