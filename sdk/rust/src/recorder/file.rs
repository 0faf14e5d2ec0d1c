//! A clip's file: the format of docs/reference/clips.md, and its place in the folder.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::Duration;

use super::passes::nanoseconds;

const MAGIC: &[u8] = b"rbclip\r\n";
const VERSION: u32 = 1;
const EXTENSION: &str = ".rbclip";
/// Ends the name of a clip that is being written.
const UNFINISHED: &str = ".part";

/// The numbers are the format's.
#[derive(Clone, Copy)]
pub(super) enum Reason {
    Slow = 1,
    Desync = 2,
}

/// The confirmed state before a frame.
#[derive(Default)]
pub(super) struct Snapshot {
    /// None while it holds nothing.
    pub frame: Option<i32>,
    pub room: Vec<u8>,
    pub size: usize,
}

/// A recorder has one, which it lends to its writer's thread. So the two share no memory.
pub(super) struct Clip {
    pub folder: PathBuf,
    pub max_clips: usize,
    pub build: String,
    pub players: u32,
    pub input_size: u32,
    pub threshold: Duration,

    pub reason: Reason,
    pub frame: i32,
    pub snapshots: Vec<Snapshot>,
    pub pass_count: usize,
    pub passes: Vec<u8>,
}

impl Clip {
    /// Gives the file its name only when it is whole.
    pub fn store(&self) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        if self.neighbours()? >= self.max_clips {
            return Ok(());
        }
        let mut crc = Crc(0);
        self.encode(&mut crc)?;
        let reason = match self.reason {
            Reason::Slow => "slow",
            Reason::Desync => "desync",
        };
        let name = format!("{reason}-{}-{:08x}{EXTENSION}", self.frame, crc.0);
        let unfinished = self.folder.join(format!("{name}{UNFINISHED}"));
        let mut file = BufWriter::new(File::create(&unfinished)?);
        let written = self.encode(&mut file).and_then(|()| file.write_all(&crc.0.to_le_bytes())).and_then(|()| file.flush());
        drop(file);
        written.and_then(|()| fs::rename(&unfinished, self.folder.join(name))).inspect_err(|_| {
            let _ = fs::remove_file(&unfinished); // the first failure is the one to report
        })
    }

    /// Counts the folder's clips. What a crash left unfinished counts too, or it could fill the disk.
    fn neighbours(&self) -> io::Result<usize> {
        let is_clip = |name: &str| name.strip_suffix(UNFINISHED).unwrap_or(name).ends_with(EXTENSION);
        Ok(fs::read_dir(&self.folder)?
            .map_while(Result::ok)
            .filter(|entry| is_clip(&entry.file_name().to_string_lossy()))
            .count())
    }

    /// Writes all but the CRC.
    fn encode(&self, out: &mut impl Write) -> io::Result<()> {
        let held = self.snapshots.iter().filter_map(|snapshot| Some((snapshot.frame?, &snapshot.room[..snapshot.size])));
        let counts = [self.build.len(), held.clone().count(), self.pass_count].map(|count| count as u32);
        out.write_all(MAGIC)?;
        for word in [VERSION, self.reason as u32, self.players, self.input_size, self.frame as u32].into_iter().chain(counts) {
            out.write_all(&word.to_le_bytes())?;
        }
        out.write_all(&nanoseconds(self.threshold))?;
        out.write_all(self.build.as_bytes())?;
        for (frame, state) in held {
            const PARTS: u32 = 1;
            out.write_all([frame as u32, PARTS, state.len() as u32].map(u32::to_le_bytes).as_flattened())?;
            out.write_all(state)?;
        }
        out.write_all(&self.passes)
    }
}

/// The CRC-32 of gzip.
struct Crc(u32);

impl Write for Crc {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        static TABLE: [u32; 256] = {
            let (mut table, mut step) = ([0; 256], 0);
            while step < 8 * table.len() {
                let sum = if step % 8 == 0 { step as u32 / 8 } else { table[step / 8] };
                table[step / 8] = sum >> 1 ^ if sum & 1 == 1 { 0xedb8_8320 } else { 0 };
                step += 1;
            }
            table
        };
        self.0 = !bytes.iter().fold(!self.0, |sum, byte| sum >> 8 ^ TABLE[usize::from(sum as u8 ^ byte)]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
