//! A game as a shared library: the table and callbacks of include/rbbench.h.

mod abi;
mod log;

use std::ffi::{CStr, CString, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{process, ptr, slice};

pub(crate) use log::Log;

use crate::about::When;
use crate::frame::Sink;
use crate::game::Started;
use crate::snapshots::Kind;
use crate::{About, Error, Frame, Game, Setup, Turn, Writer};

/// Makes a [`Game`] the one that a `cdylib` offers, by exporting `rbbench_entry`. The crate that
/// calls it may still `#![forbid(unsafe_code)]`.
///
/// A panic in a library aborts the game's process, which rbbench reports with its tick.
#[macro_export]
macro_rules! export {
    ($game:ty) => {
        /// The symbol that rbbench looks for in a library.
        #[unsafe(no_mangle)]
        pub extern "C" fn rbbench_entry() -> *const ::core::ffi::c_void {
            $crate::__entry::<$game>()
        }
    };
}

/// Ends the process before a panic reaches rbbench. Rust would do so too, but with a second panic,
/// whose long stack buries the game's message.
#[inline]
fn or_abort<T>(callback: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(callback)).unwrap_or_else(|_| process::abort())
}

/// The table that rbbench_entry returns, which create completes.
static TABLE: AtomicPtr<abi::Table> = AtomicPtr::new(ptr::null_mut());

/// The body of rbbench_entry.
pub fn entry<G: Game>() -> *const c_void {
    or_abort(|| {
        if TABLE.load(Ordering::Acquire).is_null() {
            TABLE.store(Box::into_raw(Box::new(table::<G>(&G::about()))), Ordering::Release);
        }
        TABLE.load(Ordering::Acquire).cast()
    })
}

fn table<G: Game>(about: &About) -> abi::Table {
    let params = about.params.iter().map(|param| abi::Param {
        name: leak(&param.name),
        description: leak(&param.description),
        default_value: leak(&param.default),
        choices: leak(&param.choices),
        min: *param.range.start(),
        max: *param.range.end(),
    });
    let params = params.collect::<Vec<_>>().leak();
    let controls = about.controls.iter().map(|control| abi::Control {
        name: leak(&control.name),
        kind: control.kind as u32,
        byte: control.byte.try_into().unwrap_or(u32::MAX),
        r#type: control.number.map_or(0, |number| number as u32),
        bit: control.bit,
        bits: control.bits,
        menu: control.menu.into(),
        min: control.min,
        max: control.max,
        choices: leak(&control.choices),
    });
    let controls = controls.collect::<Vec<_>>().leak();
    abi::Table {
        version: abi::VERSION,
        name: leak(&about.name),
        description: leak(&about.description),
        players: about.players,
        input_size: about.input_size,
        params: if params.is_empty() { ptr::null() } else { params.as_ptr() },
        param_count: params.len(),
        create: Some(create::<G>),
        step: Some(step::<G>),
        rate: about.rate,
        players_param: about.players_param.as_deref().map_or(ptr::null(), leak),
        no_rollback: about.no_rollback.into(),
        controls: if controls.is_empty() { ptr::null() } else { controls.as_ptr() },
        control_count: controls.len(),
        bot: G::bot().is_some().then_some(bot::<G>),
        // SAFETY: every field is a number, a raw pointer or an optional function.
        ..unsafe { std::mem::zeroed() }
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// The table's texts last as long as the process, and a failure's ends it.
fn leak(text: &str) -> abi::Text {
    c_string(text).into_raw()
}

fn outcome(result: Result<(), Error>) -> abi::Text {
    result.map_or_else(|error| leak(&error.to_string()), |()| ptr::null())
}

/// The context of every callback.
struct Instance<G> {
    started: Started<G>,
    frame: Frame,
}

/// The context must be one that `create::<G>` made. rbbench makes one call at a time with it.
unsafe fn instance<'a, G>(context: abi::Context) -> &'a mut Instance<G> {
    // SAFETY: by the contract above.
    unsafe { &mut *context.cast() }
}

/// Reads what rbbench lends, which may be NULL if it is empty.
unsafe fn lent<'a, T>(data: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller has both from rbbench.
    if data.is_null() { &[] } else { unsafe { slice::from_raw_parts(data, count) } }
}

/// Fills a buffer that rbbench lends, as an rbbench_save_fn does.
unsafe fn fill(room: *mut u8, capacity: usize, save: impl FnOnce(&mut Writer)) -> usize {
    // SAFETY: the caller has both from rbbench.
    Writer::fill(if room.is_null() { &mut [] } else { unsafe { slice::from_raw_parts_mut(room, capacity) } }, save)
}

unsafe fn read_setup(setup: &abi::Setup) -> Setup {
    // SAFETY: rbbench's texts end in NUL, and only content may be NULL.
    let text = |text: abi::Text| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned();
    // SAFETY: rbbench lends the settings for the call.
    let settings = unsafe { lent(setup.settings, setup.setting_count) };
    Setup {
        seed: setup.seed,
        players: setup.players as usize,
        content: (!setup.content.is_null()).then(|| text(setup.content).into()),
        workers: 1,
        settings: settings.iter().map(|setting| (text(setting.name), text(setting.value))).collect(),
    }
}

fn start<G: Game>(setup: &Setup, table: &mut abi::Table) -> Result<Instance<G>, Error> {
    let started = Started::<G>::new(setup)?;
    if let Some(task) = started.game.tasks().iter().find(|task| task.when == When::OnConfirm) {
        return Err(format!("task {:?} is on_confirm, which a library cannot be: use rbbench::serve", task.name).into());
    }
    if started.snapshots.are_bytes() {
        table.save = Some(save::<G>);
        table.load = Some(load::<G>);
    } else {
        table.save_slot = Some(save_slot::<G>);
        table.load_slot = Some(load_slot::<G>);
    }
    table.checksum = started.has_checksum.then_some(checksum::<G>);
    table.dump = started.has_dump.then_some(dump::<G>);
    // SAFETY: only step lends the frame out, and it replaces this log first.
    let sink = Sink::Library(unsafe { Log::new(ptr::null()) });
    Ok(Instance { started, frame: Frame::new(setup.players, table.input_size as usize, sink) })
}

unsafe extern "C" fn create<G: Game>(setup: &abi::Setup, context: *mut abi::Context) -> abi::Text {
    or_abort(|| {
        // SAFETY: entry has made the table, which rbbench does not read during this call.
        unsafe {
            let started = start::<G>(&read_setup(setup), &mut *TABLE.load(Ordering::Acquire));
            outcome(started.map(|instance| *context = Box::into_raw(Box::new(instance)).cast()))
        }
    })
}

unsafe extern "C" fn step<G: Game>(context: abi::Context, pass: *const abi::Frame) {
    or_abort(|| {
        // SAFETY: every rbbench's frame has these fields. The game cannot keep the borrow of ours, so
        // the log is used only during this call.
        unsafe {
            let Instance { started, frame } = instance::<G>(context);
            (frame.number, frame.resimulating) = ((*pass).number, (*pass).resimulating);
            (frame.confirmed, frame.verifying) = ((*pass).confirmed, (*pass).verifying);
            frame.inputs.clear();
            frame.inputs.extend_from_slice(lent((*pass).inputs, (*pass).players as usize * (*pass).input_size as usize));
            frame.sink = Sink::Library(Log::new(pass));
            started.game.step(frame);
        }
    })
}

unsafe extern "C" fn save<G: Game>(context: abi::Context, room: *mut u8, capacity: usize) -> usize {
    or_abort(|| {
        // SAFETY: the arguments are rbbench's.
        unsafe {
            let Started { game, snapshots, .. } = &instance::<G>(context).started;
            let Kind::Bytes { save, .. } = snapshots.0 else { unreachable!("save is in the table only for bytes") };
            fill(room, capacity, |out| save(game, out))
        }
    })
}

unsafe extern "C" fn load<G: Game>(context: abi::Context, bytes: *const u8, size: usize) -> abi::Text {
    or_abort(|| {
        // SAFETY: the arguments are rbbench's.
        let (Started { game, snapshots, .. }, bytes) = unsafe { (&mut instance::<G>(context).started, lent(bytes, size)) };
        let Kind::Bytes { load, .. } = snapshots.0 else { unreachable!("load is in the table only for bytes") };
        outcome(load(game, bytes))
    })
}

unsafe extern "C" fn save_slot<G: Game>(context: abi::Context, slot: usize) {
    or_abort(|| {
        // SAFETY: the context is rbbench's.
        let Started { game, snapshots, .. } = unsafe { &mut instance::<G>(context).started };
        let Kind::Slots(slots) = &mut snapshots.0 else { unreachable!("save_slot is in the table only for slots") };
        slots.save(game, slot);
    })
}

unsafe extern "C" fn load_slot<G: Game>(context: abi::Context, slot: usize) -> abi::Text {
    or_abort(|| {
        // SAFETY: the context is rbbench's.
        let Started { game, snapshots, .. } = unsafe { &mut instance::<G>(context).started };
        let Kind::Slots(slots) = &snapshots.0 else { unreachable!("load_slot is in the table only for slots") };
        outcome(slots.load(game, slot))
    })
}

unsafe extern "C" fn checksum<G: Game>(context: abi::Context) -> u64 {
    or_abort(|| {
        // SAFETY: the context is rbbench's.
        unsafe { instance::<G>(context) }.started.checksum()
    })
}

unsafe extern "C" fn dump<G: Game>(context: abi::Context, room: *mut u8, capacity: usize) -> usize {
    or_abort(|| {
        // SAFETY: the arguments are rbbench's.
        unsafe { fill(room, capacity, |out| out.put(instance::<G>(context).started.dump().as_bytes())) }
    })
}

unsafe extern "C" fn bot<G: Game>(context: abi::Context, turn: &abi::Turn) {
    or_abort(|| {
        // SAFETY: the context is rbbench's, and it lends the input for the call.
        let (instance, input) = unsafe { (instance::<G>(context), slice::from_raw_parts_mut(turn.input, turn.input_size)) };
        let bot = G::bot().expect("Game::bot returned Some at the start and None now: return Some always or never");
        bot(&instance.started.game, Turn { frame: turn.frame, player: turn.player as usize, random: turn.random, input });
    })
}
