//! Two players run from a pack of chasers. To build and run it here:
//!
//!     cargo build --release
//!     rbbench run target/release/libtag.so
mod rbbench;

use rbbench::{Frame, Game, Pad, Setup, Table, Writer};

const PLAYERS: usize = 2;
const SIDE: i32 = 1 << 14;

/// The players' places, then the chasers'.
struct World {
    places: Vec<[i32; 2]>,
}

impl World {
    fn run(&mut self, player: usize, pad: Pad) {
        let dash = if pad.buttons & Pad::A != 0 { 3 } else { 1 };
        for (place, stick) in self.places[player].iter_mut().zip(pad.stick) {
            *place = (*place + i32::from(stick) * dash).clamp(0, SIDE);
        }
    }

    /// Each chaser makes for the nearest player, and keeps clear of the pack.
    fn chase(&mut self) {
        for i in PLAYERS..self.places.len() {
            let [x, y] = self.places[i];
            let distance = |p: &&[i32; 2]| (p[0] - x).abs() + (p[1] - y).abs();
            let prey = self.places[..PLAYERS].iter().min_by_key(distance).unwrap();
            let mut to = [x + (prey[0] - x).clamp(-40, 40), y + (prey[1] - y).clamp(-40, 40)];
            for other in self.places[PLAYERS..].iter().filter(|p| distance(p) < 300) {
                to = [to[0] + (x - other[0]) / 8, to[1] + (y - other[1]) / 8];
            }
            self.places[i] = to;
        }
    }
}

impl Game for World {
    fn new(setup: &Setup) -> Result<World, String> {
        let mut random = setup.seed;
        let mut next = || {
            random = random.wrapping_mul(6364136223846793005).wrapping_add(1);
            (random >> 40) as i32 % SIDE
        };
        Ok(World { places: (0..PLAYERS + 200).map(|_| [next(), next()]).collect() })
    }

    fn step(&mut self, frame: &Frame) {
        for player in 0..PLAYERS {
            self.run(player, frame.pad(player));
        }
        frame.zone(c"chase", || self.chase());
    }

    fn save(&self, out: &mut Writer) {
        for n in self.places.iter().flatten() {
            out.put(&n.to_le_bytes());
        }
    }

    fn load(&mut self, src: &[u8]) -> Result<(), String> {
        if src.len() != self.places.len() * 8 {
            return Err(format!("a snapshot of {} bytes does not fit", src.len()));
        }
        for (n, b) in self.places.iter_mut().flatten().zip(src.chunks_exact(4)) {
            *n = i32::from_le_bytes([b[0], b[1], b[2], b[3]]);
        }
        Ok(())
    }
}

#[no_mangle]
pub extern "C" fn rbbench_entry() -> &'static Table {
    Table { name: c"tag".as_ptr(), players: PLAYERS as u32, ..Table::of::<World>() }.leak()
}
