//! include/rbbench.h in Rust. The header explains each field, and a test of rbbench's checks the layouts.

use std::ffi::{c_char, c_void};
use std::sync::atomic::AtomicU64;

pub type Text = *const c_char;
pub type Context = *mut c_void;
pub type SaveFn = unsafe extern "C" fn(Context, *mut u8, usize) -> usize;
pub type LoadFn = unsafe extern "C" fn(Context, *const u8, usize) -> Text;

pub const BEGIN_ZONE: u32 = 1;
pub const END_ZONE: u32 = 2;
pub const FENCEPOST: u32 = 3;
pub const START_EFFECT: u32 = 4;
pub const STOP_EFFECT: u32 = 5;
pub const OBSERVE: u32 = 6;
pub const NO_BLOCK: u64 = 1;
pub const LOG_GROWTH: u64 = 4;

/// The crate gives rbbench no tasks or parts, so theirs have no size.
pub const VERSION: Version = Version {
    abi: 1,
    game_size: size_of::<Table>() as u32,
    param_size: size_of::<Param>() as u32,
    task_size: 0,
    part_size: 0,
    reserved: size_of::<Control>() as u32,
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
    pub settings: *const Setting,
    pub setting_count: usize,
}

#[repr(C)]
pub struct Frame {
    pub size: u32,
    pub players: u32,
    pub number: i64,
    pub inputs: *const u8,
    pub input_size: u32,
    pub resimulating: bool,
    pub confirmed: bool,
    pub verifying: bool,
    pub reserved: u8,
    pub host: Context,
    pub report: unsafe extern "C" fn(&Event),
    // An older rbbench's frame ends here.
    pub log: *mut Log,
    pub log_limit: u64,
    pub allocate: Option<unsafe extern "C" fn(usize, usize) -> *mut Log>,
    pub read_clock: Option<unsafe extern "C" fn() -> u64>,
    pub thread_id: Option<unsafe extern "C" fn() -> u32>,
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
pub struct Version {
    pub abi: u32,
    pub game_size: u32,
    pub param_size: u32,
    pub task_size: u32,
    pub part_size: u32,
    /// The size of a control, under the header's name for it.
    pub reserved: u32,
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
    pub step: Option<unsafe extern "C" fn(Context, *const Frame)>,
    pub save: Option<SaveFn>,
    pub load: Option<LoadFn>,
    pub tasks: *const c_void,
    pub task_count: usize,
    pub parts: *const c_void,
    pub part_count: usize,
    pub fix_up: Option<unsafe extern "C" fn(Context)>,
    pub save_slot: Option<unsafe extern "C" fn(Context, usize)>,
    pub load_slot: Option<unsafe extern "C" fn(Context, usize) -> Text>,
    pub checksum: Option<unsafe extern "C" fn(Context) -> u64>,
    pub dump: Option<SaveFn>,
    pub rate: f64,
    pub players_param: Text,
    pub no_rollback: u64,
    pub controls: *const Control,
    pub control_count: usize,
    pub bot: Option<unsafe extern "C" fn(Context, &Turn)>,
}

#[repr(C)]
pub struct Control {
    pub name: Text,
    pub kind: u32,
    pub byte: u32,
    pub r#type: u32,
    pub bit: u32,
    pub bits: u32,
    pub menu: u32,
    pub min: f64,
    pub max: f64,
    pub choices: Text,
}

#[repr(C)]
pub struct Turn {
    pub size: u32,
    pub player: u32,
    pub frame: i64,
    pub random: u64,
    pub input: *mut u8,
    pub input_size: usize,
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
pub struct Event<'a> {
    pub size: u32,
    pub kind: u32,
    pub host: Context,
    pub name: Text,
    pub value: u64,
    pub effect: Option<&'a Effect>,
}

#[repr(C)]
pub struct Log {
    pub capacity: u64,
    pub claimed: AtomicU64,
    pub end: AtomicU64,
    pub next: AtomicU64,
}

#[repr(C)]
pub struct Record {
    pub size: u32,
    pub kind: u32,
    pub thread: u32,
    pub zone: u32,
    pub value: u64,
    pub stack: u64,
    pub previous: u64,
}
