//! include/rbbench.h in Rust, to copy into a game. The header explains each field.
#![allow(dead_code)]

use std::ffi::{c_char, c_void, CStr, CString};
use std::mem::{size_of, size_of_val, zeroed};
use std::sync::atomic::{AtomicU64, Ordering};
use std::{hint, ptr, slice};

/// A deterministic simulation that can be saved and restored.
pub trait Game: Sized {
    fn new(setup: &Setup) -> Result<Self, String>;
    fn step(&mut self, frame: &Frame);
    /// Writes the mutable state.
    fn save(&self, out: &mut Writer);
    fn load(&mut self, src: &[u8]) -> Result<(), String>;
}

/// Writes straight into rbbench's buffer. What does not fit is only counted,
/// and rbbench then asks again with enough room.
pub struct Writer<'a> {
    dst: &'a mut [u8],
    size: usize,
}

impl Writer<'_> {
    pub fn put(&mut self, bytes: &[u8]) {
        if let Some(room) = self.dst.get_mut(self.size..self.size + bytes.len()) {
            room.copy_from_slice(bytes);
        }
        self.size += bytes.len();
    }
}

impl std::io::Write for Writer<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.put(bytes);
        Ok(bytes.len())
    }
    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Table {
    /// A table with G's callbacks, and every other field 0.
    pub fn of<G: Game>() -> Table {
        // A message ends the run, so it may leak.
        fn message(text: String) -> Text {
            CString::new(text.replace('\0', " ")).unwrap_or_default().into_raw()
        }
        unsafe extern "C" fn create<G: Game>(setup: &Setup, context: *mut Context) -> Text {
            G::new(setup).map_or_else(message, |game| {
                *context = Box::into_raw(Box::new(game)).cast();
                ptr::null()
            })
        }
        unsafe extern "C" fn step<G: Game>(game: Context, frame: &Frame) {
            (*game.cast::<G>()).step(frame)
        }
        unsafe extern "C" fn save<G: Game>(game: Context, dst: *mut u8, capacity: usize) -> usize {
            let mut out = Writer { dst: slice::from_raw_parts_mut(dst, capacity), size: 0 };
            (*game.cast::<G>()).save(&mut out);
            out.size
        }
        unsafe extern "C" fn load<G: Game>(game: Context, src: *const u8, size: usize) -> Text {
            (*game.cast::<G>()).load(slice::from_raw_parts(src, size)).map_or_else(message, |()| ptr::null())
        }
        Table {
            version: VERSION,
            create: Some(create::<G>),
            step: Some(step::<G>),
            save: Some(save::<G>),
            load: Some(load::<G>),
            ..unsafe { zeroed() }
        }
    }

    /// Makes the table last, as rbbench_entry must.
    pub fn leak(self) -> &'static Table {
        Box::leak(Box::new(self))
    }
}

impl Setup {
    /// The value of a declared parameter.
    pub fn get(&self, name: &CStr) -> Option<&str> {
        let settings = unsafe { slice::from_raw_parts(self.settings, self.setting_count) };
        let setting = settings.iter().find(|s| unsafe { CStr::from_ptr(s.name) } == name)?;
        unsafe { CStr::from_ptr(setting.value) }.to_str().ok()
    }
}

impl Frame {
    /// A player's bytes. There are none in a task that runs on confirm.
    pub fn input(&self, player: usize) -> &[u8] {
        if self.inputs.is_null() || player >= self.players as usize {
            return &[];
        }
        let size = self.input_size as usize;
        unsafe { slice::from_raw_parts(self.inputs.add(player * size), size) }
    }

    pub fn pad(&self, player: usize) -> Pad {
        let input = self.input(player);
        let byte = |i: usize| input.get(i).copied().unwrap_or(0);
        Pad {
            buttons: u16::from_le_bytes([byte(0), byte(1)]),
            stick: [byte(2) as i8, byte(3) as i8],
            c_stick: [byte(4) as i8, byte(5) as i8],
            trigger: byte(6),
        }
    }

    /// Times work under a name.
    pub fn zone<T>(&self, name: &CStr, work: impl FnOnce() -> T) -> T {
        self.send(BEGIN_ZONE, name, 0, None);
        let result = work();
        self.send(END_ZONE, c"", 0, None);
        result
    }

    /// Calls sum only when fenceposts are being compared.
    pub fn fencepost(&self, name: &CStr, sum: impl FnOnce() -> u64) {
        if self.verifying {
            self.send(FENCEPOST, name, sum(), None);
        }
    }

    /// Reports a number: a count is the total of a name's values, and a hit rate their mean.
    pub fn observe(&self, name: &CStr, value: f64) {
        self.send(OBSERVE, name, value.to_bits(), None);
    }

    pub fn start_effect(&self, effect: &Effect) {
        let name = if effect.name.is_null() { c"" } else { unsafe { CStr::from_ptr(effect.name) } };
        self.send(START_EFFECT, name, size_of_val(effect) as u64, Some(effect));
    }

    pub fn stop_effect(&self, name: &CStr, id: u64) {
        self.send(STOP_EFFECT, name, id, None);
    }

    fn send(&self, kind: u32, name: &CStr, value: u64, effect: Option<&Effect>) {
        if self.size as usize >= size_of::<Frame>() && !self.log.is_null() {
            return unsafe { self.append(kind, name.to_bytes_with_nul(), value, effect) };
        }
        // An older rbbench allows only the thread and stack that got the frame.
        let event = Event { size: size_of::<Event>() as u32, kind, host: self.host, name: name.as_ptr(), value, effect };
        unsafe { (self.report)(&event) }
    }

    /// rbbench_append.
    unsafe fn append(&self, kind: u32, name: &[u8], value: u64, effect: Option<&Effect>) {
        let value = if kind == END_ZONE { self.clock() } else { value };
        let name_offset = size_of::<Record>() + effect.map_or(0, size_of_val);
        let size = (name_offset + name.len()).next_multiple_of(8);
        let Some(record) = self.claim(size as u64) else { return };
        if let Some(effect) = effect {
            record.add(1).cast::<Effect>().copy_from_nonoverlapping(effect, 1);
        }
        record.cast::<u8>().add(name_offset).copy_from_nonoverlapping(name.as_ptr(), name.len());
        let (thread, stack) = (self.thread_id.unwrap_unchecked()(), ptr::addr_of!(record) as u64);
        let value = if kind == BEGIN_ZONE { self.clock() } else { value };
        record.write(Record { size: size as u32, kind, thread, zone: 0, value, stack, previous: 0 });
    }

    unsafe fn clock(&self) -> u64 {
        self.read_clock.unwrap_unchecked()()
    }

    /// rbbench_claim.
    unsafe fn claim(&self, size: u64) -> Option<*mut Record> {
        let mut address = self.log;
        loop {
            let block = &*address;
            let at = block.claimed.fetch_add(size, Ordering::AcqRel);
            if at + size <= block.capacity {
                return Some(address.add(1).byte_add(at as usize).cast());
            }
            if at <= block.capacity {
                block.end.store(at, Ordering::Relaxed);
                block.next.store(self.new_block(block.capacity * LOG_GROWTH), Ordering::Release);
            }
            address = loop {
                match block.next.load(Ordering::Acquire) {
                    0 => hint::spin_loop(),
                    NO_BLOCK => return None,
                    next => break next as *mut Log,
                }
            };
        }
    }

    unsafe fn new_block(&self, capacity: u64) -> u64 {
        if capacity > self.log_limit {
            return NO_BLOCK;
        }
        let block = self.allocate.unwrap_unchecked()(1, size_of::<Log>() + capacity as usize);
        if block.is_null() {
            return NO_BLOCK;
        }
        (*block).capacity = capacity;
        block as u64
    }
}

// Several threads may report through one frame.
unsafe impl Sync for Frame {}

#[derive(Clone, Copy)]
pub struct Pad {
    pub buttons: u16,
    pub stick: [i8; 2],
    pub c_stick: [i8; 2],
    pub trigger: u8,
}

impl Pad {
    pub const LEFT: u16 = 0x1;
    pub const RIGHT: u16 = 0x2;
    pub const DOWN: u16 = 0x4;
    pub const UP: u16 = 0x8;
    pub const Z: u16 = 0x10;
    pub const R: u16 = 0x20;
    pub const L: u16 = 0x40;
    pub const A: u16 = 0x100;
    pub const B: u16 = 0x200;
    pub const X: u16 = 0x400;
    pub const Y: u16 = 0x800;
    pub const START: u16 = 0x1000;
}

pub type Text = *const c_char;
pub type Context = *mut c_void;
pub type SaveFn = unsafe extern "C" fn(Context, *mut u8, usize) -> usize;
pub type LoadFn = unsafe extern "C" fn(Context, *const u8, usize) -> Text;

pub const FAILED: usize = usize::MAX;
pub const EVERY_PASS: u32 = 0;
pub const RENDER_ONLY: u32 = 1;
pub const ON_CONFIRM: u32 = 2;
const BEGIN_ZONE: u32 = 1;
const END_ZONE: u32 = 2;
const FENCEPOST: u32 = 3;
const START_EFFECT: u32 = 4;
const STOP_EFFECT: u32 = 5;
const OBSERVE: u32 = 6;
const NO_BLOCK: u64 = 1;
const LOG_GROWTH: u64 = 4;

pub const VERSION: Version = Version {
    abi: 1,
    game_size: size_of::<Table>() as u32,
    param_size: size_of::<Param>() as u32,
    task_size: size_of::<Task>() as u32,
    part_size: size_of::<Part>() as u32,
    reserved: 0,
};

#[repr(C)]
pub struct Setting {
    pub name: Text,
    pub value: Text,
}

#[repr(C)]
pub struct Setup {
    pub size: u32,
    pub players: u32,
    pub seed: u64,
    pub content: Text,
    settings: *const Setting,
    setting_count: usize,
}

#[repr(C)]
pub struct Frame {
    pub size: u32,
    pub players: u32,
    pub number: i64,
    inputs: *const u8,
    pub input_size: u32,
    pub resimulating: bool,
    pub confirmed: bool,
    pub verifying: bool,
    reserved: u8,
    host: Context,
    report: unsafe extern "C" fn(&Event),
    // An older rbbench's frame ends here.
    log: *mut Log,
    log_limit: u64,
    allocate: Option<unsafe extern "C" fn(usize, usize) -> *mut Log>,
    read_clock: Option<unsafe extern "C" fn() -> u64>,
    thread_id: Option<unsafe extern "C" fn() -> u32>,
}

#[repr(C)]
pub struct Param {
    pub name: Text,
    pub description: Text,
    pub default_value: Text,
    pub choices: Text,
    pub min: i64,
    pub max: i64,
}

#[repr(C)]
pub struct Task {
    pub name: Text,
    pub run: Option<unsafe extern "C" fn(Context, &Frame)>,
    pub after: Text,
    pub exclusive: Text,
    pub priority: i32,
    pub when: u32,
    pub count: Option<unsafe extern "C" fn(Context) -> usize>,
    pub run_range: Option<unsafe extern "C" fn(Context, &Frame, usize, usize)>,
    pub chunks: usize,
    pub context: Context,
}

#[repr(C)]
pub struct Part {
    pub name: Text,
    pub save: Option<SaveFn>,
    pub load: Option<LoadFn>,
    pub context: Context,
    pub cosmetic: u64,
}

#[repr(C)]
pub struct Version {
    abi: u32,
    game_size: u32,
    param_size: u32,
    task_size: u32,
    part_size: u32,
    reserved: u32,
}

/// rbbench_game.
#[repr(C)]
pub struct Table {
    pub version: Version,
    pub name: Text,
    pub description: Text,
    pub players: u32,
    pub input_size: u32,
    pub params: *const Param,
    pub param_count: usize,
    pub create: Option<unsafe extern "C" fn(&Setup, *mut Context) -> Text>,
    pub step: Option<unsafe extern "C" fn(Context, &Frame)>,
    pub save: Option<SaveFn>,
    pub load: Option<LoadFn>,
    pub tasks: *const Task,
    pub task_count: usize,
    pub parts: *const Part,
    pub part_count: usize,
    pub fix_up: Option<unsafe extern "C" fn(Context)>,
    pub save_slot: Option<unsafe extern "C" fn(Context, usize)>,
    pub load_slot: Option<unsafe extern "C" fn(Context, usize) -> Text>,
    pub checksum: Option<unsafe extern "C" fn(Context) -> u64>,
    pub dump: Option<SaveFn>,
    pub rate: f64,
    pub players_param: Text,
    pub no_rollback: u64,
}

#[repr(C)]
pub struct Effect {
    pub name: Text,
    pub id: u64,
    pub frames: i32,
    pub at: [f32; 3],
    pub confirmed_only: u64,
}

#[repr(C)]
struct Event<'a> {
    size: u32,
    kind: u32,
    host: Context,
    name: Text,
    value: u64,
    effect: Option<&'a Effect>,
}

#[repr(C)]
struct Log {
    capacity: u64,
    claimed: AtomicU64,
    end: AtomicU64,
    next: AtomicU64,
}

#[repr(C)]
struct Record {
    size: u32,
    kind: u32,
    thread: u32,
    zone: u32,
    value: u64,
    stack: u64,
    previous: u64,
}
