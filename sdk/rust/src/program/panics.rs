//! Notes each panic's message and stack, which are gone by the time that it has unwound.

use std::backtrace::Backtrace;
use std::panic;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use super::system;

pub(super) struct Panic {
    pub message: String,
    stack: Backtrace,
    thread: i64,
}

fn noted() -> MutexGuard<'static, Option<Panic>> {
    static NOTED: Mutex<Option<Panic>> = Mutex::new(None);
    NOTED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Adds a panic hook in front of the one that is there.
pub(super) fn watch() {
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let payload = info.payload();
            let text = payload.downcast_ref::<&str>().copied().or_else(|| payload.downcast_ref::<String>().map(String::as_str));
            let place = info.location().map(|place| format!(" (at {place})")).unwrap_or_default();
            let message = format!("{}{place}", text.unwrap_or("a panic with no message"));
            note(Panic { message, stack: Backtrace::force_capture(), thread: system::thread() });
            previous(info);
        }));
    });
}

/// A thread that panics again has caught its earlier panic. One that panics after another thread
/// is most likely passing on a job's, and the job's says more.
fn note(panic: Panic) {
    let mut noted = noted();
    if noted.as_ref().is_none_or(|earlier| earlier.thread == panic.thread) {
        *noted = Some(panic);
    }
}

impl Panic {
    /// The calls from the one that panicked outwards, each with its place below it. Those of the hook
    /// and of the runtime are left out, or they would fill all that the report shows.
    pub fn calls(&self) -> String {
        let whole = self.stack.to_string();
        let mut calls: Vec<String> = Vec::new();
        for line in whole.lines().map(str::trim) {
            match (line.strip_prefix("at "), calls.last_mut()) {
                (Some(place), Some(call)) => *call += &format!("\n    {place}"),
                _ => calls
                    .push(line.split_once(": ").filter(|(n, _)| n.parse::<u32>().is_ok()).map_or(line, |(_, name)| name).into()),
            }
        }
        // The standard library marks both ends of the part that is the program's.
        let first = calls.iter().position(|call| call.contains("__rust_end_short_backtrace")).map_or(0, |mark| mark + 1);
        let raises = |call: &&String| ["rust_begin_unwind", "core::panicking::"].iter().any(|name| call.contains(name));
        let own = calls[first..].iter().skip_while(raises).take_while(|call| !call.contains("__rust_begin_short_backtrace"));
        own.cloned().collect::<Vec<_>>().join("\n")
    }
}

/// Returns the panic that best explains a failure since the last call.
pub(super) fn take() -> Option<Panic> {
    noted().take()
}
