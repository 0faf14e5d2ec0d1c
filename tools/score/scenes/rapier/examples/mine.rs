//! The players drill into the rock under the yard. A snapshot lists the blocks that
//! are gone and leaves out the rock's large shape, so the step after a load puts
//! that together again: a cost after each restore.
use rapier2d::prelude::*;
use rbbench::Frame;
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const COLUMNS: usize = 240;
const ROWS: usize = 180;
const BLOCK: f32 = 0.25;
const TOP_LEFT: Vector = Vector::new(-30.0, -2.0);
const DRILL_REACH: f32 = 6.0;

#[derive(Serialize, Deserialize)]
struct Mine {
    yard: Yard,
    mined: BTreeSet<usize>,
    /// The whole seam, with its mined blocks: the drill passes over those.
    #[serde(skip)]
    rock: Option<Compound>,
}

fn assemble_rock() -> Compound {
    let block = SharedShape::cuboid(BLOCK / 2.0, BLOCK / 2.0);
    let place = |i: usize| Pose::from_translation(TOP_LEFT + BLOCK * Vector::new((i % COLUMNS) as f32, -((i / COLUMNS) as f32)));
    Compound::new((0..COLUMNS * ROWS).map(|i| (place(i), block.clone())).collect())
}

impl Mine {
    /// Each player takes the topmost block that is left below them.
    fn drill(&mut self) {
        let Some(rock) = &self.rock else { return };
        for player in self.yard.players {
            let from = self.yard.world.bodies[player].translation();
            let shaft = Aabb::new(from - Vector::new(BLOCK, DRILL_REACH), from + Vector::new(BLOCK, 0.0));
            let left = rock.bvh().intersect_aabb(&shaft).map(|block| block as usize).filter(|block| !self.mined.contains(block));
            self.mined.extend(left.min());
        }
    }
}

impl Scene for Mine {
    const NAME: &str = "rapier-mine";

    fn start() -> Mine {
        Mine { yard: Yard::with_crates(24), mined: BTreeSet::new(), rock: Some(assemble_rock()) }
    }

    fn update(&mut self, frame: &Frame) {
        if self.rock.is_none() {
            self.rock = Some(frame.zone("assemble_rock", assemble_rock));
        }
        self.yard.steer_players(frame);
        frame.zone("step", || self.yard.world.step());
        frame.zone("drill", || self.drill());
    }
}

rbbench::export!(scenes::Saved<Mine>);
