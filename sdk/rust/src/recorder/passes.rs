//! The ring of passes, each as docs/reference/clips.md has it.

use std::io;
use std::time::Duration;

use super::reserved;

// A pass is its frame, these fields, and then its inputs.
const AT_CONFIRMED: usize = 4;
const AT_FLAGS: usize = 8;
const AT_TIME: usize = 12;
const AT_TICK_TIME: usize = 20;
const AT_CHECKSUM: usize = 28;
const AT_INPUTS: usize = 36;

// The flags of a pass.
const BEGINS_TICK: u8 = 1;
const HAS_CHECKSUM: u8 = 2;

/// Keeps a clip within what rbbench reads.
const MAX_RING_BYTES: usize = 64 << 20;

pub(super) struct Passes {
    bytes: Vec<u8>,
    stride: usize,
    /// Where the next goes.
    at: usize,
    /// The bytes in use.
    used: usize,
}

pub(super) fn nanoseconds(time: Duration) -> [u8; 8] {
    i64::try_from(time.as_nanos()).unwrap_or(i64::MAX).to_le_bytes()
}

fn put<const N: usize>(pass: &mut [u8], at: usize, bytes: [u8; N]) {
    pass[at..at + N].copy_from_slice(&bytes);
}

impl Passes {
    pub fn new(count: usize, input_bytes: usize) -> io::Result<Passes> {
        let stride = AT_INPUTS + input_bytes;
        Ok(Passes { bytes: reserved(count.min(MAX_RING_BYTES / stride) * stride)?, stride, at: 0, used: 0 })
    }

    pub fn input_bytes(&self) -> usize {
        self.stride - AT_INPUTS
    }

    /// The bytes of the ring when it is full.
    pub fn room(&self) -> usize {
        self.bytes.len()
    }

    pub fn count(&self) -> usize {
        self.used / self.stride
    }

    pub fn forget(&mut self) {
        (self.at, self.used) = (0, 0);
    }

    pub fn add(&mut self, frame: i32, confirmed: i32, begins_tick: bool, time: Duration, inputs: &[u8]) {
        self.at = if self.at == self.room() { self.stride } else { self.at + self.stride };
        self.used = self.used.max(self.at);
        let pass = &mut self.bytes[self.at - self.stride..self.at];
        pass[..AT_INPUTS].fill(0);
        put(pass, 0, frame.to_le_bytes());
        put(pass, AT_CONFIRMED, confirmed.to_le_bytes());
        pass[AT_FLAGS] = if begins_tick { BEGINS_TICK } else { 0 };
        put(pass, AT_TIME, nanoseconds(time));
        pass[AT_INPUTS..].copy_from_slice(inputs);
    }

    fn last(&mut self) -> Option<&mut [u8]> {
        Some(&mut self.bytes[self.at.checked_sub(self.stride)?..self.at])
    }

    pub fn set_checksum(&mut self, sum: u64) {
        if let Some(pass) = self.last() {
            pass[AT_FLAGS] |= HAS_CHECKSUM;
            put(pass, AT_CHECKSUM, sum.to_le_bytes());
        }
    }

    pub fn set_tick_time(&mut self, time: Duration) {
        if let Some(pass) = self.last() {
            put(pass, AT_TICK_TIME, nanoseconds(time));
        }
    }

    /// The passes that it holds, oldest first, in two runs.
    pub fn held(&self) -> [&[u8]; 2] {
        [&self.bytes[self.at..self.used], &self.bytes[..self.at]]
    }

    pub fn oldest_frame(&self) -> Option<i32> {
        self.held().iter().find_map(|run| run.first_chunk()).map(|frame| i32::from_le_bytes(*frame))
    }
}
