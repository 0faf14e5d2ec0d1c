//! A headless bevy_ggrs game, played by rbbench.
//!
//! ```sh
//! cargo build --release
//! rbbench verify -- target/release/swarm
//! ```
#![forbid(unsafe_code)]

mod bench;
mod game;

use bevy::prelude::*;
use rbbench::{About, Pad, Param, Session};

use game::{Bug, Config, Rules};

fn main() {
    let about = About::new("swarm").param(Param::choice("bug", &["none", "spike", "desync"]));
    let Some(session) = Session::connect(&about) else {
        return println!("Here the game would open its window. Try: rbbench run -- target/release/swarm");
    };
    let setup = session.setup();
    let bug = match setup.get("bug") {
        "spike" => Some(Bug::Spike),
        "desync" => Some(Bug::Desync),
        _ => None,
    };
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, game::plugin)).insert_resource(Rules { seed: setup.seed, players: setup.players, bug });
    bench::serve::<Config>(session, app, |bytes| Pad::from_bytes(bytes).stick, game::dump);
}
