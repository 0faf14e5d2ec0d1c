//! Makes the calls that its input lists, so that test/sdk can compare its clips with the Go recorder's.
//! test/sdk/native_recorder_test.go explains the script.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use rbbench::{About, Error, Recorder, RecorderOptions};

static NOW: AtomicU64 = AtomicU64::new(0);

fn main() -> Result<(), Error> {
    let script = io::read_to_string(io::stdin())?;
    let (folder, words) = script.split_once('\n').ok_or("the script has no folder")?;
    let words: Vec<&str> = words.split_whitespace().collect();
    let ([rate, seconds], calls) = words.split_first_chunk().ok_or("the script has no rate and seconds")?;
    let options = RecorderOptions::new(&About::new("scripted").input_size(4).rate(rate.parse()?), folder);
    let clock = || Duration::from_nanos(NOW.load(Ordering::Relaxed));
    let mut recorder = Recorder::new(options.build("büild").seconds(seconds.parse()?).max_clips(1000).clock(clock))?;
    for [call, number, now] in calls.as_chunks().0 {
        let (number, now): (i64, u64) = (number.parse()?, now.parse()?);
        NOW.store(now, Ordering::Relaxed);
        match *call {
            "b" => recorder.begin_tick(),
            "p" => recorder.pass(number, &now.to_le_bytes()),
            "k" => recorder.checksum(number as u64),
            "c" => assert!(!recorder.confirm(number), "at {now} ns, it asked for a snapshot that is not due"),
            "s" => {
                // None is asked for while a clip is being written.
                let began = Instant::now();
                while !recorder.confirm(number) {
                    assert!(began.elapsed().as_secs() < 60, "at {now} ns, it did not ask for a snapshot that is due");
                }
                recorder.snapshot(&number.to_le_bytes());
            }
            "d" => recorder.desync(number),
            _ => recorder.end_tick(),
        }
    }
    Ok(recorder.close()?)
}
