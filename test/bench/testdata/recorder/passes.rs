//! Prints the nanoseconds that all of a recorder's calls take for each pass, at the depth in its argument.

use std::time::{Duration, Instant};

use rbbench::{About, Error, Recorder, RecorderOptions};

fn main() -> Result<(), Error> {
    const TICKS: i64 = 600_000;
    let depth: i64 = std::env::args().nth(1).unwrap_or_default().parse()?;
    let mut recorder = Recorder::new(RecorderOptions::new(&About::new("empty"), "clips").threshold(Duration::MAX))?;
    let began = Instant::now();
    for first in 0..TICKS {
        recorder.begin_tick();
        for frame in first..=first + depth {
            recorder.pass(frame, &[0; 16]);
            recorder.checksum(frame as u64);
        }
        if recorder.confirm(first + 1) {
            recorder.snapshot(&[0; 64]);
        }
        recorder.end_tick();
    }
    println!("{}", began.elapsed().as_nanos() as f64 / (TICKS * (depth + 1)) as f64);
    Ok(recorder.close()?)
}
