//! The clock, and the system's ids of threads.

use std::sync::LazyLock;
use std::time::Instant;

/// Nanoseconds since the first call.
pub(crate) fn now() -> i64 {
    static FIRST: LazyLock<Instant> = LazyLock::new(Instant::now);
    FIRST.elapsed().as_nanos() as i64
}

/// The system's id of this thread.
pub(super) fn thread() -> i64 {
    thread_local!(static ID: i64 = ask_thread());
    ID.with(|id| *id)
}

#[cfg(any(target_os = "linux", target_os = "android"))]
fn ask_thread() -> i64 {
    unsafe extern "C" {
        safe fn gettid() -> i32;
    }
    gettid().into()
}

#[cfg(windows)]
fn ask_thread() -> i64 {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn GetCurrentThreadId() -> u32;
    }
    GetCurrentThreadId().into()
}

/// rbbench samples no threads on other systems, so an id need only tell them apart.
#[cfg(not(any(target_os = "linux", target_os = "android", windows)))]
fn ask_thread() -> i64 {
    use std::sync::atomic::{AtomicI64, Ordering};
    static NEXT: AtomicI64 = AtomicI64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
