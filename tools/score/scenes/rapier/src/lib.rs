//! What the rapier scenes share. A scene is saved whole with serde, as rapier's
//! guide advises for snapshots.
use rapier2d::prelude::*;
use rbbench::{About, Error, Frame, Game, Setup, Snapshots, Writer};
use serde::{de::DeserializeOwned, Deserialize, Serialize};

pub const PLAYERS: usize = 2;

pub trait Scene: Serialize + DeserializeOwned + 'static {
    const NAME: &str;
    fn start() -> Self;
    fn update(&mut self, frame: &Frame);
}

/// The game that a scene exports.
pub struct Saved<S>(S);

impl<S: Scene> Saved<S> {
    /// Each field is a call to write, as with a file. Inlined, the saves would be too quick for
    /// horde, whose rise is in them.
    fn save(&self, out: &mut Writer) {
        let out = std::hint::black_box(out as &mut dyn std::io::Write);
        bincode::serialize_into(out, &self.0).expect("a Writer takes anything");
    }

    fn load(&mut self, src: &[u8]) -> Result<(), Error> {
        self.0 = bincode::deserialize(src)?;
        Ok(())
    }
}

impl<S: Scene> Game for Saved<S> {
    fn about() -> About {
        About::new(S::NAME).players(PLAYERS as u32)
    }

    fn new(_: &Setup) -> Result<Self, Error> {
        Ok(Saved(S::start()))
    }

    fn step(&mut self, frame: &Frame) {
        self.0.update(frame);
    }

    fn snapshots() -> Snapshots<Self> {
        Snapshots::bytes(Self::save, Self::load)
    }
}

/// A walled yard, 60 m wide with its floor at 0, and the players' balls in it.
#[derive(Serialize, Deserialize)]
pub struct Yard {
    pub world: PhysicsWorld,
    pub players: [RigidBodyHandle; PLAYERS],
}

impl Yard {
    /// Makes a yard with a row of crates, and lets them settle.
    pub fn with_crates(crates: usize) -> Yard {
        let mut world = PhysicsWorld::new();
        for (x, y, half_width, half_height) in [(0.0, -1.0, 32.0, 1.0), (-31.0, 30.0, 1.0, 30.0), (31.0, 30.0, 1.0, 30.0)] {
            world.insert_collider(ColliderBuilder::cuboid(half_width, half_height).translation(Vector::new(x, y)), None);
        }
        let awake = |x, y| RigidBodyBuilder::dynamic().translation(Vector::new(x, y)).can_sleep(false);
        let players = [-28.0, -25.0].map(|x| world.insert(awake(x, 1.0), ColliderBuilder::ball(1.0)).0);
        for i in 0..crates {
            world.insert(awake(-20.0 + (i / 3) as f32 * 1.2, 0.5 + (i % 3) as f32), ColliderBuilder::cuboid(0.5, 0.5));
        }
        for _ in 0..30 {
            world.step();
        }
        Yard { world, players }
    }

    pub fn steer_players(&mut self, frame: &Frame) {
        for (player, handle) in self.players.into_iter().enumerate() {
            let [x, y] = frame.pad(player).stick.map(f32::from);
            self.world.bodies[handle].apply_impulse(Vector::new(x / 200.0, y / 400.0), true);
        }
    }
}
