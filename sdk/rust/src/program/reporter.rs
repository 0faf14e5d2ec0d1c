//! How a program's reports get into its reply, from any thread.

use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::link::{Message, kind};
use super::system::{now, thread};
use crate::Task;
use crate::about::When;
use crate::frame::Report;

// The flags of an effect.
const CONFIRMED_ONLY: i64 = 1;
const FROM_RENDER_ONLY: i64 = 2;

thread_local!(static IN_RENDER_ONLY: Cell<bool> = const { Cell::new(false) });

/// What a session shares with its frames.
pub(super) struct Shared {
    reply: Mutex<Reply>,
    pub tasks: OnceLock<Vec<Task>>,
}

pub(super) struct Reply {
    pub message: Message,
    /// How many requests have ended, and so the number of the one in progress.
    pub request: u64,
    /// The name in a report that came after its request had ended.
    pub late: Option<String>,
}

impl Shared {
    pub fn new() -> Arc<Shared> {
        Arc::new(Shared { reply: Mutex::new(Reply { message: Message::new(), request: 0, late: None }), tasks: OnceLock::new() })
    }

    pub fn reply(&self) -> MutexGuard<'_, Reply> {
        self.reply.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Adds the records that one request causes.
pub(crate) struct Reporter {
    pub(super) shared: Arc<Shared>,
    pub(super) request: u64,
}

impl Reporter {
    pub fn end_zone(&self, name: &str, began: i64) {
        self.add(name, kind::ZONE, [began, now(), thread(), 0], &[name.as_bytes()]);
    }

    #[track_caller]
    pub fn task<T>(&self, name: &str, work: impl FnOnce() -> T) -> T {
        let tasks = self.shared.tasks.get().map_or(&[][..], Vec::as_slice);
        let Some(number) = tasks.iter().position(|task| task.name == name) else {
            panic!("there is no task {name:?}: declare it in Game::tasks or Abilities::tasks")
        };
        // A job system may run one task while another waits on the same thread.
        let outer = IN_RENDER_ONLY.replace(tasks[number].when == When::RenderOnly);
        let began = now();
        let result = work();
        self.add(name, kind::SPAN, [began, now(), thread(), number as i64], &[]);
        IN_RENDER_ONLY.set(outer);
        result
    }

    pub fn report(&self, name: &str, report: Report) {
        let (text, origin) = (name.as_bytes(), if IN_RENDER_ONLY.get() { FROM_RENDER_ONLY } else { 0 });
        match report {
            Report::Fencepost(sum) => self.add(name, kind::FENCEPOST, [sum as i64, 0, 0, 0], &[text]),
            Report::Observe(value) => self.add(name, kind::OBSERVE, [value.to_bits() as i64, 0, 0, 0], &[text]),
            Report::StopEffect(id) => self.add(name, kind::STOP_EFFECT, [id as i64, 0, origin, 0], &[text]),
            Report::StartEffect(effect) => {
                let flags = origin | if effect.confirmed_only { CONFIRMED_ONLY } else { 0 };
                let numbers = [effect.id as i64, effect.frames.into(), flags, 0];
                self.add(name, kind::START_EFFECT, numbers, &[effect.at.map(f32::to_le_bytes).as_flattened(), text]);
            }
        }
    }

    fn add(&self, name: &str, kind: u32, numbers: [i64; 4], pieces: &[&[u8]]) {
        let mut reply = self.shared.reply();
        if reply.request == self.request {
            reply.message.add(kind, numbers, pieces);
        } else {
            reply.late.get_or_insert_with(|| name.into());
        }
    }
}
