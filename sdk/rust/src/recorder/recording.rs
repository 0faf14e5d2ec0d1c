//! A recorder that is on: when it wants a snapshot, and when it writes a clip.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};
use std::{fmt, iter, mem};

use super::courier::Courier;
use super::file::{Clip, Reason, Snapshot};
use super::options::{Clock, RecorderOptions};
use super::passes::Passes;
use super::reserved;
use crate::Writer;

/// What the ring allows for on average: twice the usual deepest tick.
const PASSES_PER_TICK: usize = 16;
/// Of all a clip's snapshots. It keeps a clip within what rbbench reads.
const MAX_STATE_BYTES: usize = 440 << 20;

/// How far a match's one desync clip has come, and its frame.
#[derive(Clone, Copy, Default, PartialEq)]
enum Desync {
    #[default]
    InSync,
    /// Lasts until there is a snapshot from after the desync, to show its fields.
    AwaitingState(i32),
    AwaitingWriter(i32),
    Written,
}

/// What starts afresh when the frames jump.
#[derive(Default)]
struct Match {
    /// The frame that follows the last pass.
    next: i64,
    confirmed: i32,
    /// The first frame that may make another slow clip.
    quiet_until: i64,
    snapshots_taken: usize,
    newest_snapshot: Option<i32>,
    desync: Desync,
    tick_has_passes: bool,
}

pub(super) struct Recording {
    clock: Clock,
    threshold: Duration,
    /// The frames between snapshots, and between slow clips.
    interval: i32,
    quiet_frames: i64,
    passes: Passes,
    courier: Courier,
    now: Match,
    /// A snapshot has been asked for.
    due: bool,
    in_tick: bool,
    began: Duration,
    /// When the last pass ended, or else the tick began.
    mark: Duration,
    /// When a snapshot was last asked for.
    asked: Duration,
}

impl Recording {
    pub fn new(options: RecorderOptions, store: impl Fn(&Clip) -> io::Result<()> + Send + 'static) -> io::Result<Recording> {
        options.check()?;
        let RecorderOptions { folder, players, input_size, rate, build, threshold, seconds, max_clips, clock } = options;
        let threshold = threshold.unwrap_or(Duration::from_nanos((1e9 / rate) as u64));
        let (interval, seconds) = (rate.ceil() as usize, seconds as usize);
        // The oldest snapshot may be seconds + 1 old, and its frame was first simulated before that.
        let passes = Passes::new((seconds + 2) * interval * PASSES_PER_TICK, (players * input_size) as usize)?;
        let clip = Clip {
            folder,
            max_clips,
            build,
            players,
            input_size,
            threshold,
            reason: Reason::Slow,
            frame: 0,
            snapshots: iter::repeat_with(Snapshot::default).take(seconds + 1).collect(),
            pass_count: 0,
            passes: reserved(passes.room())?,
        };
        Ok(Recording {
            courier: Courier::start(clip, store)?,
            clock: clock.unwrap_or_else(|| {
                let first = Instant::now();
                Box::new(move || first.elapsed())
            }),
            threshold,
            interval: interval as i32,
            quiet_frames: (seconds * interval) as i64,
            passes,
            now: Match::default(),
            due: false,
            in_tick: false,
            began: Duration::ZERO,
            mark: Duration::ZERO,
            asked: Duration::ZERO,
        })
    }

    pub fn begin_tick(&mut self) {
        self.began = (self.clock)();
        (self.mark, self.in_tick, self.now.tick_has_passes) = (self.began, true, false);
    }

    pub fn pass(&mut self, frame: i64, inputs: &[u8]) {
        let (Some(frame), wanted) = (self.narrow(frame), self.passes.input_bytes()) else { return };
        if inputs.len() != wanted {
            return self.complain(format_args!("frame {frame} has {} bytes of inputs: want {wanted}", inputs.len()));
        }
        if !self.in_tick {
            return self.complain(format_args!("frame {frame} is outside a tick: call begin_tick first"));
        }
        self.follow(frame);
        let time = (self.clock)();
        self.passes.add(frame, self.now.confirmed, !self.now.tick_has_passes, time.saturating_sub(self.mark), inputs);
        (self.mark, self.now.next, self.now.tick_has_passes) = (time, i64::from(frame) + 1, true);
    }

    pub fn checksum(&mut self, sum: u64) {
        self.passes.set_checksum(sum);
    }

    pub fn confirm(&mut self, frame: i64) -> bool {
        let Some(frame) = self.narrow(frame) else { return false };
        // Only a pass shows a jump. What is confirmed may lag behind the first one that was recorded.
        let (next, is_ahead) = (self.now.next, i64::from(frame) > self.now.next);
        if self.passes.count() > 0 && (frame < self.now.confirmed || is_ahead) {
            if is_ahead && self.in_tick && self.now.tick_has_passes {
                self.complain(format_args!(
                    "frame {frame} is confirmed ahead of the simulation: give at most {next}, the frame after the last pass"
                ));
            }
            self.due = false;
            return false;
        }
        self.follow(frame);
        self.now.confirmed = frame;
        // Peers save the same frames, since the seconds count from frame 0.
        let second = |frame: i32| frame.div_euclid(self.interval);
        let wanted = self.now.newest_snapshot.is_none_or(|newest| second(frame) > second(newest))
            || matches!(self.now.desync, Desync::AwaitingState(at) if frame > at);
        self.due = wanted && self.courier.clip().is_some();
        if self.due {
            self.asked = (self.clock)();
        }
        self.due
    }

    pub fn snapshot(&mut self, save: impl Fn(&mut Writer)) {
        let (true, Some(clip)) = (mem::take(&mut self.due), self.courier.clip()) else { return };
        let (start, frame, count) = (self.asked.max(self.mark), self.now.confirmed, clip.snapshots.len());
        if self.now.snapshots_taken == 0 {
            clip.snapshots.iter_mut().for_each(|of_another_match| of_another_match.frame = None);
        }
        match fill(&mut clip.snapshots[self.now.snapshots_taken % count], frame, MAX_STATE_BYTES / count, save) {
            Ok(()) => self.now.snapshots_taken += 1,
            Err(problem) => self.complain(format_args!("the snapshot of frame {frame} {problem}")),
        }
        // One that failed is not asked for again until the next second, since serialising may be slow.
        self.now.newest_snapshot = Some(frame);
        if let Desync::AwaitingState(at) = self.now.desync
            && frame > at
        {
            self.now.desync = Desync::AwaitingWriter(at);
        }
        let copying = (self.clock)().saturating_sub(start); // must not make a tick slow
        (self.began, self.mark) = (self.began.saturating_add(copying), self.mark.saturating_add(copying));
    }

    pub fn end_tick(&mut self) {
        if !mem::take(&mut self.in_tick) {
            return;
        }
        let took = (self.clock)().saturating_sub(self.began);
        if self.now.tick_has_passes {
            self.passes.set_tick_time(took);
        }
        let is_slow = self.now.tick_has_passes && took > self.threshold;
        if let Desync::AwaitingWriter(frame) = self.now.desync
            && self.send(Reason::Desync, frame)
        {
            self.now.desync = Desync::Written;
        } else if is_slow && self.now.next > self.now.quiet_until && self.send(Reason::Slow, (self.now.next - 1) as i32) {
            self.now.quiet_until = self.now.next + self.quiet_frames;
        }
    }

    pub fn desync(&mut self, frame: i64) {
        if let (Desync::InSync, Some(frame)) = (self.now.desync, self.narrow(frame)) {
            self.now.desync = Desync::AwaitingState(frame);
        }
    }

    pub fn close(mut self, wait: Duration) -> io::Result<()> {
        let deadline = Instant::now() + wait;
        self.courier.wait_until(deadline);
        self.send_owed_desync();
        let finished = self.courier.wait_until(deadline);
        match self.courier.failure {
            Some(failure) => Err(failure),
            None if finished => Ok(()),
            None => Err(io::Error::new(ErrorKind::TimedOut, "a clip was still being written: the disk is slow or has hung")),
        }
    }

    /// Starts afresh at a frame that cannot follow those before it.
    fn follow(&mut self, frame: i32) {
        let next = i64::from(frame);
        if frame < self.now.confirmed || next > self.now.next {
            self.send_owed_desync();
            self.passes.forget();
            self.now = Match { next, confirmed: frame, quiet_until: next, ..Match::default() };
        }
    }

    fn send_owed_desync(&mut self) {
        if let Desync::AwaitingState(frame) | Desync::AwaitingWriter(frame) = self.now.desync {
            self.send(Reason::Desync, frame);
        }
    }

    /// Hands a clip to the writer, if that is free and the passes go on from a snapshot.
    fn send(&mut self, reason: Reason, frame: i32) -> bool {
        let Some(clip) = self.courier.clip() else { return false };
        let covered = self.passes.oldest_frame().map_or(0..0, |oldest| i64::from(oldest)..self.now.next);
        let is_start = |snapshot: &Snapshot| snapshot.frame.is_some_and(|frame| covered.contains(&frame.into()));
        if self.now.snapshots_taken == 0 || !clip.snapshots.iter().any(is_start) {
            self.complain(format_args!(
                "the clip of frame {frame} has no snapshot to start from: call confirm and snapshot after a tick's passes, \
                 with a frame that no later pass goes behind"
            ));
            return false;
        }
        (clip.reason, clip.frame, clip.pass_count) = (reason, frame, self.passes.count());
        clip.passes.clear();
        self.passes.held().into_iter().for_each(|run| clip.passes.extend_from_slice(run));
        self.due = false;
        self.courier.send();
        true
    }

    fn narrow(&mut self, frame: i64) -> Option<i32> {
        let narrowed = frame.try_into().ok();
        if narrowed.is_none() {
            self.complain(format_args!("frame {frame} does not fit in 32 bits: count from the start of the match"));
        }
        narrowed
    }

    /// Keeps the first complaint, and allocates nothing for those after it.
    fn complain(&mut self, problem: fmt::Arguments) {
        self.courier.failure.get_or_insert_with(|| io::Error::other(problem.to_string()));
    }
}

/// A failure leaves the snapshot empty.
fn fill(snapshot: &mut Snapshot, frame: i32, most: usize, save: impl Fn(&mut Writer)) -> Result<(), &'static str> {
    snapshot.frame = None;
    snapshot.size = Writer::fill(&mut snapshot.room, &save);
    if snapshot.size > snapshot.room.len() && snapshot.size <= most {
        // A quarter to spare lets a state grow.
        snapshot.room = reserved(most.min(snapshot.size + snapshot.size / 4)).map_err(|_| "found no memory")?;
        snapshot.size = Writer::fill(&mut snapshot.room, &save);
    }
    if snapshot.size > snapshot.room.len() {
        return Err("is too large: want at most 440 MiB / (seconds + 1), and the same bytes from each save");
    }
    snapshot.frame = Some(frame);
    Ok(())
}
