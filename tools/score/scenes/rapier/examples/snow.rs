//! The yard lies under snow, which slows the players and which they plough away.
//! A snapshot holds only each column's depth. The shape that answers "am I in the
//! snow?" is left out, and is meshed again after a load: a cost after each restore.
use rapier2d::parry::query::PointQuery;
use rapier2d::prelude::*;
use scenes::rbbench::{Frame, Table};
use scenes::{Scene, Yard};
use serde::{Deserialize, Serialize};

const STRIPS: usize = 240; // each has a mesh of its own
const COLUMNS_IN_A_STRIP: usize = 8;
const LAYERS: usize = 24;
const CELL: f32 = 1.0 / 32.0; // metres;
const LEFT_EDGE: f32 = -30.0;

#[derive(Serialize, Deserialize)]
struct Snow {
    yard: Yard,
    depths: Vec<[u8; COLUMNS_IN_A_STRIP]>,
    /// Empty after a load.
    #[serde(skip)]
    meshes: Vec<TriMesh>,
}

/// Makes two triangles for each cell of snow in a strip.
fn mesh_strip(strip: usize, depths: &[u8]) -> TriMesh {
    let (mut corners, mut triangles) = (Vec::new(), Vec::new());
    for (column, &depth) in depths.iter().enumerate() {
        for layer in 0..depth {
            let at = Vector::new(LEFT_EDGE + (strip * COLUMNS_IN_A_STRIP + column) as f32 * CELL, f32::from(layer) * CELL);
            let first = corners.len() as u32;
            corners.extend([Vector::ZERO, Vector::X, Vector::ONE, Vector::Y].map(|corner| at + corner * CELL));
            triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        }
    }
    TriMesh::new(corners, triangles).expect("the lowest layer is never ploughed")
}

impl Snow {
    fn mesh_snowfield(&mut self) {
        self.meshes = self.depths.iter().enumerate().map(|(strip, depths)| mesh_strip(strip, depths)).collect();
    }

    /// Slows each player who is in snow, and takes a layer off the column there.
    fn plough(&mut self) {
        for player in self.yard.players {
            let body = &mut self.yard.world.bodies[player];
            let foot = body.translation() - Vector::new(0.0, 0.6);
            let column = (((foot.x - LEFT_EDGE) / CELL) as usize).min(STRIPS * COLUMNS_IN_A_STRIP - 1);
            let (strip, column) = (column / COLUMNS_IN_A_STRIP, column % COLUMNS_IN_A_STRIP);
            if self.depths[strip][column] > 1 && self.meshes[strip].contains_local_point(foot) {
                body.set_linvel(body.linvel() * 0.95, true);
                self.depths[strip][column] -= 1;
                self.meshes[strip] = mesh_strip(strip, &self.depths[strip]);
            }
        }
    }

    fn move_bodies(&mut self) {
        self.yard.world.step();
    }
}

impl Scene for Snow {
    fn start() -> Snow {
        let drift = |strip| std::array::from_fn(|column| (LAYERS - (strip + column / 4) % 3) as u8);
        Snow { yard: Yard::with_crates(30), depths: (0..STRIPS).map(drift).collect(), meshes: Vec::new() }
    }

    fn update(&mut self, frame: &Frame) {
        if self.meshes.is_empty() {
            frame.zone(c"mesh_snowfield", || self.mesh_snowfield());
        }
        self.yard.steer_players(frame);
        frame.zone(c"plough", || self.plough());
        frame.zone(c"move_bodies", || self.move_bodies());
    }
}

#[no_mangle]
pub extern "C" fn rbbench_entry() -> &'static Table {
    scenes::table::<Snow>(c"rapier-snow")
}
