//! How a library's reports reach rbbench: the inline functions of rbbench.h.

use std::mem::offset_of;
use std::sync::atomic::Ordering;
use std::{hint, ptr};

use super::{abi, c_string};
use crate::frame::Report;

/// The frame that rbbench lent to the step in progress.
pub(crate) struct Log(*const abi::Frame);

// SAFETY: rbbench.h lets any thread use a frame, several at once.
unsafe impl Send for Log {}
// SAFETY: as for Send.
unsafe impl Sync for Log {}

impl Log {
    /// # Safety
    /// The frame must be rbbench's, and valid whenever one of the log's methods is called.
    pub(super) unsafe fn new(frame: *const abi::Frame) -> Log {
        Log(frame)
    }

    pub fn begin_zone(&self, name: &str) {
        self.send(abi::BEGIN_ZONE, name, 0, None);
    }

    pub fn end_zone(&self) {
        self.send(abi::END_ZONE, "", 0, None);
    }

    pub fn report(&self, name: &str, report: Report) {
        match report {
            Report::Fencepost(sum) => self.send(abi::FENCEPOST, name, sum, None),
            Report::Observe(value) => self.send(abi::OBSERVE, name, value.to_bits(), None),
            Report::StopEffect(id) => self.send(abi::STOP_EFFECT, name, id, None),
            Report::StartEffect(&crate::Effect { id, frames, at, confirmed_only, .. }) => {
                let effect = abi::Effect { name: ptr::null(), id, frames, at, confirmed_only: confirmed_only.into() };
                self.send(abi::START_EFFECT, name, size_of_val(&effect) as u64, Some(effect));
            }
        }
    }

    /// rbbench_report.
    fn send(&self, kind: u32, name: &str, value: u64, effect: Option<abi::Effect>) {
        const WITH_LOG: usize = offset_of!(abi::Frame, thread_id) + size_of::<usize>();
        // SAFETY: the frame is valid by the contract of new, and no field past its size is read.
        unsafe {
            if (*self.0).size as usize >= WITH_LOG && !(*self.0).log.is_null() {
                return append(&*self.0, kind, name.as_bytes(), value, effect);
            }
            let (name, size, host) = (c_string(name), size_of::<abi::Event>() as u32, (*self.0).host);
            let effect = effect.map(|effect| abi::Effect { name: name.as_ptr(), ..effect });
            ((*self.0).report)(&abi::Event { size, kind, host, name: name.as_ptr(), value, effect: effect.as_ref() });
        }
    }
}

/// rbbench_append. The frame must have a log.
unsafe fn append(frame: &abi::Frame, kind: u32, name: &[u8], value: u64, effect: Option<abi::Effect>) {
    // SAFETY: a frame with a log has all of its functions, and claim gives this thread size bytes.
    unsafe {
        let clock = frame.read_clock.unwrap_unchecked();
        // The clock is read first at a zone's end and last at its start, to leave this work out.
        let value = if kind == abi::END_ZONE { clock() } else { value };
        let name_offset = size_of::<abi::Record>() + effect.as_ref().map_or(0, size_of_val);
        let size = (name_offset + name.len() + 1).next_multiple_of(align_of::<abi::Record>());
        let Some(record) = claim(frame, size as u64) else { return }; // rbbench ends the run, and says why
        if let Some(effect) = effect {
            record.add(1).cast::<abi::Effect>().write(effect);
        }
        let text = record.cast::<u8>().add(name_offset);
        text.copy_from_nonoverlapping(name.as_ptr(), name.len());
        text.add(name.len()).write(0);
        let (thread, stack) = (frame.thread_id.unwrap_unchecked()(), &raw const record as u64);
        let value = if kind == abi::BEGIN_ZONE { clock() } else { value };
        record.write(abi::Record { size: size as u32, kind, thread, zone: 0, value, stack, previous: 0 });
    }
}

/// rbbench_claim. The frame must have a log.
unsafe fn claim(frame: &abi::Frame, size: u64) -> Option<*mut abi::Record> {
    let mut address = frame.log;
    // SAFETY: a block outlives the step, and is followed by capacity bytes.
    unsafe {
        loop {
            let block = &*address;
            let at = block.claimed.fetch_add(size, Ordering::AcqRel);
            if at + size <= block.capacity {
                return Some(address.add(1).byte_add(at as usize).cast());
            }
            if at <= block.capacity {
                block.end.store(at, Ordering::Relaxed);
                block.next.store(new_block(frame, block.capacity * abi::LOG_GROWTH), Ordering::Release);
            }
            address = loop {
                match block.next.load(Ordering::Acquire) {
                    0 => hint::spin_loop(),
                    abi::NO_BLOCK => return None,
                    next => break next as *mut abi::Log,
                }
            };
        }
    }
}

/// Returns a block's address, or NO_BLOCK. The frame must have a log.
unsafe fn new_block(frame: &abi::Frame, capacity: u64) -> u64 {
    if capacity > frame.log_limit {
        return abi::NO_BLOCK;
    }
    // SAFETY: allocate is calloc, and no other thread has the block yet.
    unsafe {
        let block = frame.allocate.unwrap_unchecked()(1, size_of::<abi::Log>() + capacity as usize);
        if block.is_null() {
            return abi::NO_BLOCK;
        }
        (*block).capacity = capacity;
        block as u64
    }
}
