//! How a recorder copes with failures and wrong calls. test/sdk checks its clips against the Go recorder's.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::mpsc::channel;
use std::time::Duration;
use std::{env, fs, process, ptr};

use super::recording::Recording;
use super::{Recorder, RecorderOptions};
use crate::About;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static LARGEST_BLOCK: Cell<usize> = const { Cell::new(usize::MAX) };
    static TIME: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Counts a thread's allocations, and refuses those that are too large.
struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: it passes every call on to the system's allocator, or fails it.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the contract is the caller's.
        if layout.size() > LARGEST_BLOCK.get() { ptr::null_mut() } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the contract is the caller's.
        unsafe { System.dealloc(memory, layout) }
    }
}

pub(crate) fn allocations_in(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

const FAST: Duration = Duration::from_millis(1);
pub(crate) const SLOW: Duration = Duration::from_millis(100);

pub(crate) fn spend(time: Duration) {
    TIME.set(TIME.get() + time);
}

/// A path with nothing there yet, which is removed afterwards.
pub(crate) struct Folder(PathBuf);

impl Folder {
    pub fn new(name: &str) -> Folder {
        Folder(env::temp_dir().join(format!("rbbench-{}-{name}", process::id())))
    }

    pub fn options(&self) -> RecorderOptions {
        options_for(&self.0)
    }

    #[cfg(feature = "ggrs")]
    pub fn first_clip(&self) -> Vec<u8> {
        fs::read(fs::read_dir(&self.0).unwrap().next().unwrap().unwrap().path()).unwrap()
    }

    /// Each file's name up to its CRC.
    pub fn clips(&self) -> Vec<String> {
        let names = fs::read_dir(&self.0).into_iter().flatten().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut clips: Vec<String> = names.map(|name| name.rsplit_once('-').map_or(&*name, |(head, _)| head).into()).collect();
        clips.sort();
        clips
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0).or_else(|_| fs::remove_file(&self.0));
    }
}

fn options_for(folder: &Path) -> RecorderOptions {
    RecorderOptions::new(&About::new("test").input_size(2), folder).clock(|| TIME.get())
}

/// Plays ticks that each roll back, and take so long.
fn play(recorder: &mut Recorder, frames: impl IntoIterator<Item = i64>, time: Duration) {
    for newest in frames {
        let from = (newest - 3).max(0);
        recorder.begin_tick();
        spend(time);
        for frame in from..=newest {
            recorder.pass(frame, &[0; 4]);
            recorder.checksum(1);
        }
        if recorder.confirm(from) {
            spend(SLOW); // serialising makes no slow tick
            recorder.snapshot(&[7; 5000]);
        }
        recorder.end_tick();
    }
}

#[track_caller]
fn want_failure<T>(result: std::io::Result<T>, words: &str) {
    let failure = result.err().map(|error| error.to_string()).unwrap_or_default();
    assert!(failure.contains(words), "want a failure with {words:?}, got {failure:?}");
}

#[test]
fn play_allocates_nothing_once_the_snapshots_are_held() {
    let folder = Folder::new("größe");
    let mut recorder = Recorder::new(folder.options()).unwrap();
    assert!(allocations_in(|| play(&mut recorder, 0..200, FAST)) > 0 && !folder.0.exists());
    let allocations = allocations_in(|| {
        play(&mut recorder, 200..5000, FAST);
        play(&mut recorder, [5000], SLOW);
        play(&mut recorder, 5001..6000, FAST);
    });
    recorder.close().unwrap();
    assert_eq!((allocations, folder.clips()), (0, vec!["slow-5000".into()]));
}

/// The frames that it confirms at first are from before the recorder was made.
#[test]
fn a_recorder_may_start_in_mid_match() {
    let folder = Folder::new("joined");
    let mut recorder = Recorder::new(folder.options()).unwrap();
    let mut asked = Vec::new();
    for frame in 500..=520 {
        recorder.begin_tick();
        spend(if frame == 520 { SLOW } else { FAST });
        recorder.pass(frame, &[0; 4]);
        asked.extend(recorder.confirm(frame - 5).then_some(frame - 5));
        recorder.snapshot(&[7]);
        recorder.end_tick();
    }
    recorder.close().unwrap();
    assert_eq!((asked, folder.clips()), (vec![500], vec!["slow-520".into()]));
}

#[test]
fn the_limit_counts_what_is_in_the_folder() {
    let folder = Folder::new("limited");
    for other in ["crashed.rbclip.part", "notes.txt"] {
        fs::create_dir_all(folder.0.join(other)).unwrap();
    }
    for slow in [10, 20, 30] {
        let mut recorder = Recorder::new(folder.options().max_clips(3)).unwrap();
        play(&mut recorder, 0..slow, FAST);
        play(&mut recorder, [slow], SLOW);
    }
    assert_eq!(folder.clips(), ["crashed.rbclip.part", "notes.txt", "slow-10", "slow-20"]);
}

#[test]
fn a_failed_write_is_reported_and_leaves_no_file() {
    let folder = Folder::new("blocked");
    let record = |path: &Path| {
        let mut recorder = Recorder::new(options_for(path)).unwrap();
        play(&mut recorder, [0], SLOW);
        recorder.close()
    };
    record(&folder.0).unwrap();
    let clip = fs::read_dir(&folder.0).unwrap().next().unwrap().unwrap().path();
    want_failure(record(&clip.join("inside")), "a clip was not written to");
    fs::remove_file(&clip).and_then(|()| fs::create_dir(&clip)).unwrap(); // the same clip cannot take its name
    want_failure(record(&folder.0), "a clip was not written to");
    assert_eq!(folder.clips(), ["slow-0"]);
}

#[test]
fn a_hung_disk_holds_up_neither_play_nor_closing() {
    let (release, released) = channel::<()>();
    let hang = move |_: &_| released.recv().map_err(std::io::Error::other);
    let mut recorder = Recorder(Some(Recording::new(Folder::new("hung").options(), hang).unwrap()));
    play(&mut recorder, 0..1000, SLOW);
    recorder.desync(990);
    want_failure(recorder.close_within(Duration::ZERO), "has hung");
    drop(release);
}

#[test]
fn with_no_memory_the_game_goes_on() {
    let folder = Folder::new("scarce");
    let mut recorder = Recorder::new(folder.options()).unwrap();
    play(&mut recorder, 0..10, FAST);
    LARGEST_BLOCK.set(4000);
    let another = Recorder::new(folder.options());
    play(&mut recorder, 10..100, FAST);
    play(&mut recorder, [100], SLOW);
    LARGEST_BLOCK.set(usize::MAX);
    want_failure(another, "memory");
    want_failure(recorder.close(), "the snapshot of frame 60 found no memory");
    assert_eq!(folder.clips(), ["slow-100"], "the first snapshot still serves");
}

#[test]
fn wrong_options_are_refused() {
    let about = || About::new("test");
    for (options, words) in [
        (RecorderOptions::new(&about().players(0), "x"), "0 players"),
        (RecorderOptions::new(&about().input_size(1025), "x"), "1025 bytes"),
        (RecorderOptions::new(&about().rate(f64::NAN), "x"), "a rate of NaN"),
        (RecorderOptions::new(&about(), ""), "no folder"),
        (RecorderOptions::new(&about(), "x").build(&"é".repeat(129)), "258 bytes"),
        (RecorderOptions::new(&about(), "x").seconds(31), "31 seconds"),
    ] {
        want_failure(Recorder::new(options), words);
    }
    fn fits_any_engine(recorder: impl Send + Sync + 'static) {
        drop(recorder);
    }
    let mut off = Recorder::default();
    play(&mut off, 0..10, SLOW);
    assert!(!off.confirm(0));
    fits_any_engine(off);
}

#[test]
fn wrong_calls_are_ignored_and_reported() {
    type Mistake = fn(&mut Recorder);
    let cases: [(Mistake, &str); 6] = [
        (|recorder| recorder.pass(0, &[0; 3]), "frame 0 has 3 bytes of inputs: want 4"),
        (|recorder| recorder.pass(i64::MAX, &[0; 4]), "does not fit in 32 bits"),
        (|recorder| recorder.snapshot_with(|out| (0..40_000).for_each(|_| out.put(&[0; 4096]))), "is too large"),
        (|recorder| recorder.pass(0, &[0; 4]), "has no snapshot to start from"),
        (
            |recorder| {
                recorder.end_tick();
                recorder.pass(0, &[0; 4]);
            },
            "outside a tick",
        ),
        (
            |recorder| {
                recorder.pass(0, &[0; 4]);
                assert!(!recorder.confirm(2));
            },
            "frame 2 is confirmed ahead of the simulation: give at most 1",
        ),
    ];
    let folder = Folder::new("wrong");
    for (mistake, words) in cases {
        let mut recorder = Recorder::new(folder.options()).unwrap();
        recorder.checksum(1);
        recorder.begin_tick();
        assert!(recorder.confirm(0));
        mistake(&mut recorder);
        spend(SLOW);
        recorder.end_tick();
        want_failure(recorder.close(), words);
    }
    assert!(!folder.0.exists());
}
