//! A minimap shows the yard. Each frame draws only one of its rows anew, by asking
//! the engine what lies under each pixel. The picture is not saved, so the step
//! after a load draws all of it: a cost after each restore, in a function that
//! every frame calls.
use rapier2d::prelude::*;
use scenes::rbbench::{Frame, Table};
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};
use std::ops::Range;

const COLUMNS: usize = 960;
const ROWS: usize = 540;
const METRES_IN_A_PIXEL: f32 = 0.0625;
const BOTTOM_LEFT: Vector = Vector::new(-30.0, -1.0);

#[derive(Clone, Copy)]
enum Pixel {
    Sky,
    Wall,
    Mover,
}

#[derive(Serialize, Deserialize)]
struct Minimap {
    yard: Yard,
    /// Only for show: play does not depend on it. It is empty after a load.
    #[serde(skip)]
    picture: Vec<Pixel>,
}

impl Minimap {
    /// Says which rows this frame must draw, and makes room for them.
    fn stale_rows(&mut self, frame: i64) -> Range<usize> {
        if self.picture.is_empty() {
            self.picture.resize(ROWS * COLUMNS, Pixel::Sky);
            return 0..ROWS;
        }
        let row = frame as usize % ROWS;
        row..row + 1
    }

    fn draw_minimap(&mut self, frame: i64) {
        let rows = self.stale_rows(frame);
        let queries = self.yard.world.query_pipeline();
        for i in rows.start * COLUMNS..rows.end * COLUMNS {
            let at = BOTTOM_LEFT + Vector::new((i % COLUMNS) as f32, (i / COLUMNS) as f32) * METRES_IN_A_PIXEL;
            self.picture[i] = match queries.intersect_point(at).next() {
                None => Pixel::Sky,
                Some((_, collider)) if collider.parent().is_none() => Pixel::Wall,
                Some(_) => Pixel::Mover,
            };
        }
    }

    fn move_crates(&mut self) {
        self.yard.world.step();
    }
}

impl Scene for Minimap {
    fn start() -> Minimap {
        let mut scene = Minimap { yard: Yard::with_crates(24), picture: Vec::new() };
        scene.draw_minimap(0);
        scene
    }

    fn update(&mut self, frame: &Frame) {
        self.yard.steer_players(frame);
        frame.zone(c"move_crates", || self.move_crates());
        frame.zone(c"draw_minimap", || self.draw_minimap(frame.number));
    }
}

#[no_mangle]
pub extern "C" fn rbbench_entry() -> &'static Table {
    scenes::table::<Minimap>(c"rapier-minimap")
}
