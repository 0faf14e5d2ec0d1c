use std::sync::atomic::{AtomicU32, Ordering};

#[repr(C)]
pub struct World {
    alive: bool,
    pos: (f32, f32),
    pet: Option<Box<u32>>,
    score: Option<u32>,
}

static mut WORLD: World = World { alive: true, pos: (0.0, 0.0), pet: None, score: None };

#[no_mangle]
pub extern "C" fn step() -> *mut World {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    CALLS.fetch_add(1, Ordering::Relaxed);
    &raw mut WORLD
}
