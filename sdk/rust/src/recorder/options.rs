//! What a recorder is told, and the limits of that.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use crate::About;

const MAX_PLAYERS: u32 = 64;
const MAX_INPUT_SIZE: u32 = 1024;
const MAX_BUILD_NAME: usize = 256;
const MAX_RATE: f64 = 1000.0;
/// Reaches back past a desync that a peer takes a second to report, and gives a replay ordinary ticks
/// to compare a slow one with.
const DEFAULT_SECONDS: u32 = 2;
const MAX_SECONDS: u32 = 30;
const DEFAULT_CLIPS: usize = 10;

pub(super) type Clock = Box<dyn Fn() -> Duration + Send + Sync>;

/// Configures a [`Recorder`](crate::Recorder).
#[must_use]
pub struct RecorderOptions {
    pub(super) folder: PathBuf,
    pub(crate) players: u32,
    pub(crate) input_size: u32,
    pub(super) rate: f64,
    pub(super) build: String,
    pub(super) threshold: Option<Duration>,
    pub(super) seconds: u32,
    pub(super) max_clips: usize,
    pub(super) clock: Option<Clock>,
}

impl RecorderOptions {
    /// Takes the players, the input's size and the rate from `about`. Clips go to `folder`, which is
    /// made if need be.
    pub fn new(about: &About, folder: impl Into<PathBuf>) -> RecorderOptions {
        RecorderOptions {
            folder: folder.into(),
            players: about.players,
            input_size: about.input_size,
            rate: about.rate,
            build: String::new(),
            threshold: None,
            seconds: DEFAULT_SECONDS,
            max_clips: DEFAULT_CLIPS,
            clock: None,
        }
    }

    /// Names the game's build, in at most 256 bytes.
    pub fn build(self, name: &str) -> RecorderOptions {
        RecorderOptions { build: name.into(), ..self }
    }

    /// Sets the time over which a tick is slow, in place of one period.
    pub fn threshold(self, threshold: Duration) -> RecorderOptions {
        RecorderOptions { threshold: Some(threshold), ..self }
    }

    /// Sets how far back a clip reaches at least, from 1 to 30, in place of 2. The recorder holds one
    /// snapshot more than that.
    pub fn seconds(self, seconds: u32) -> RecorderOptions {
        RecorderOptions { seconds, ..self }
    }

    /// Sets the number of clips in the folder at which no more are written, in place of 10.
    pub fn max_clips(self, max_clips: usize) -> RecorderOptions {
        RecorderOptions { max_clips, ..self }
    }

    /// Sets the clock, in place of the system's.
    pub fn clock(self, now: impl Fn() -> Duration + Send + Sync + 'static) -> RecorderOptions {
        RecorderOptions { clock: Some(Box::new(now)), ..self }
    }

    pub(super) fn check(&self) -> io::Result<()> {
        let RecorderOptions { players, input_size, rate, seconds, .. } = self;
        let problem = if !(1..=MAX_PLAYERS).contains(players) || !(1..=MAX_INPUT_SIZE).contains(input_size) {
            format!("{players} players of {input_size} bytes: want 1 to {MAX_PLAYERS} players, of 1 to {MAX_INPUT_SIZE} bytes")
        } else if self.folder.as_os_str().is_empty() {
            "no folder: name one for its clips".into()
        } else if self.build.len() > MAX_BUILD_NAME {
            format!("a build's name of {} bytes: want at most {MAX_BUILD_NAME}", self.build.len())
        } else if !(1.0..=MAX_RATE).contains(rate) {
            format!("a rate of {rate}: want 1 to {MAX_RATE} ticks a second")
        } else if !(1..=MAX_SECONDS).contains(seconds) {
            format!("{seconds} seconds: want 1 to {MAX_SECONDS}")
        } else {
            return Ok(());
        };
        Err(io::Error::new(io::ErrorKind::InvalidInput, format!("the recorder has {problem}")))
    }
}
