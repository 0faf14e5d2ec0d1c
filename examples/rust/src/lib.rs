//! Two players run from a pack of chasers. It builds as a program and as a library:
//!
//! ```sh
//! cargo build --release
//! rbbench run -- target/release/tag
//! rbbench run target/release/libtag.so
//! ```
#![forbid(unsafe_code)]

use rbbench::{About, Error, Frame, Game, Pad, Param, Setup, Snapshots};

const SIDE: i32 = 1 << 14;
/// How often the pack is pushed apart in a frame.
const SOLVER_PASSES: u32 = 10;
/// The frame in which `--set bug=…` strikes.
const BUG_FRAME: i64 = 90;

type Place = [i32; 2];

#[derive(Clone, Hash)]
struct State {
    players: Vec<Place>,
    chasers: Vec<Place>,
    dice: u64,
    tags: u32,
}

pub struct World {
    state: State,
    bug: String,
    /// It is outside the state, so a rollback does not restore it.
    bonuses: u32,
}

impl Game for World {
    fn about() -> About {
        About::new("tag").param(Param::number("chasers", 24, 1..=1000)).param(Param::choice("bug", &["none", "spike", "desync"]))
    }

    fn new(setup: &Setup) -> Result<World, Error> {
        let state = State::new(setup.seed, setup.players, setup.number("chasers") as usize);
        Ok(World { state, bug: setup.get("bug").into(), bonuses: 0 })
    }

    fn step(&mut self, frame: &Frame) {
        for player in 0..frame.players {
            self.state.run(player, frame.pad(player));
        }
        frame.zone("chase", || self.state.chase());
        frame.zone("separate", || self.state.separate());
        if frame.number == BUG_FRAME {
            self.misbehave();
        }
    }

    fn snapshots() -> Snapshots<World> {
        Snapshots::slots(|world| world.state.clone(), |world, saved| world.state.clone_from(saved))
    }

    fn checksum(&self) -> Option<u64> {
        Some(rbbench::hash(&self.state))
    }

    fn dump(&self) -> Option<String> {
        let State { players, chasers, dice, tags } = &self.state;
        Some(format!("players = {players:?}\nchasers = {chasers:?}\ndice = {dice}\ntags = {tags}\n"))
    }
}

rbbench::export!(World);

impl World {
    fn misbehave(&mut self) {
        if self.bug == "spike" {
            self.state.find_hideout();
        } else if self.bug == "desync" {
            self.bonuses += 1;
            self.state.tags += self.bonuses;
        }
    }
}

impl State {
    fn new(mut dice: u64, players: usize, chasers: usize) -> State {
        let mut places = |count| (0..count).map(|_| [roll(&mut dice, SIDE), roll(&mut dice, SIDE)]).collect();
        State { players: places(players), chasers: places(chasers), dice, tags: 0 }
    }

    fn run(&mut self, player: usize, pad: Pad) {
        let dash = if pad.holds(Pad::A) { 3 } else { 1 };
        for (place, stick) in self.players[player].iter_mut().zip(pad.stick) {
            *place = (*place + i32::from(stick) * dash).clamp(0, SIDE);
        }
    }

    /// Each chaser tries some random walks, and takes the one that ends nearest to its prey.
    #[inline(never)]
    fn chase(&mut self) {
        const ROUTES: u32 = 20;
        const STRIDES: u32 = 75;
        const REACH: i32 = 100;
        for (chaser, prey) in self.chasers.iter_mut().zip(self.players.iter().cycle()) {
            let start = *chaser;
            for _ in 0..ROUTES {
                let mut end = start;
                for _ in 0..STRIDES {
                    end = end.map(|along| along + roll(&mut self.dice, 9) - 4);
                }
                if distance(end, *prey) < distance(*chaser, *prey) {
                    *chaser = end;
                }
            }
            self.tags += u32::from(distance(*chaser, *prey) < REACH);
        }
    }

    /// Pushes each chaser away from the others, the harder the nearer they are.
    #[inline(never)]
    fn separate(&mut self) {
        const SUBSTEPS: u32 = 5;
        const PUSH: i32 = 40;
        for _ in 0..SOLVER_PASSES * SUBSTEPS {
            for i in 0..self.chasers.len() {
                let [mut x, mut y] = self.chasers[i];
                for other in &self.chasers {
                    let (dx, dy) = (x - other[0], y - other[1]);
                    let gap = dx * dx + dy * dy + 1;
                    (x, y) = (x + PUSH * dx / gap, y + PUSH * dy / gap);
                }
                self.chasers[i] = [x, y];
            }
        }
    }

    /// Moves the first player to the best of a great many random places.
    #[inline(never)]
    fn find_hideout(&mut self) {
        const TRIES: u32 = 12_000_000;
        for _ in 0..TRIES {
            let place = [roll(&mut self.dice, SIDE), roll(&mut self.dice, SIDE)];
            if distance(place, self.chasers[0]) > distance(self.players[0], self.chasers[0]) {
                self.players[0] = place;
            }
        }
    }
}

/// Returns a number from 0 up to `sides`.
fn roll(dice: &mut u64, sides: i32) -> i32 {
    *dice = (*dice ^ (*dice >> 29)).wrapping_mul(6364136223846793005).wrapping_add(1);
    (*dice >> 40) as i32 % sides
}

fn distance(a: Place, b: Place) -> i32 {
    (a[0] - b[0]).abs() + (a[1] - b[1]).abs()
}
