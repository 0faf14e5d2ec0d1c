//! The two pipes, and the messages and records that cross them.

use std::env;
use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::ops::Range;

pub(super) const VERSION: i64 = 1;
pub(super) const MAX_MESSAGE: usize = 1 << 30;
const LENGTH_BYTES: usize = 4;
const HEADER_BYTES: usize = 40;
/// A pipe's usual capacity, so that a tick takes one read, and its reply needs no more room.
const USUAL_MESSAGE: usize = 64 << 10;

/// The kinds of record.
pub(crate) mod kind {
    pub const HELLO: u32 = 1;
    pub const ABOUT: u32 = 2;
    pub const PARAM: u32 = 3;
    pub const READY: u32 = 4;
    pub const TASK: u32 = 5;
    pub const CONTROL: u32 = 7;
    pub const SETTING: u32 = 10;
    pub const START: u32 = 11;
    pub const LOAD: u32 = 20;
    pub const SAVE: u32 = 21;
    pub const ADVANCE: u32 = 22;
    pub const CONFIRM: u32 = 23;
    pub const CHECKSUM: u32 = 24;
    pub const DUMP: u32 = 25;
    pub const EXPORT: u32 = 26;
    pub const IMPORT: u32 = 27;
    pub const BOT: u32 = 28;
    pub const DONE: u32 = 30;
    pub const ZONE: u32 = 31;
    pub const SPAN: u32 = 32;
    pub const FENCEPOST: u32 = 33;
    pub const OBSERVE: u32 = 34;
    pub const START_EFFECT: u32 = 35;
    pub const STOP_EFFECT: u32 = 36;
    pub const BYTES: u32 = 37;
    pub const FAULT: u32 = 40;
}

/// A record that was received.
#[derive(Clone)]
pub(super) struct Record {
    pub kind: u32,
    pub numbers: [i64; 4],
    /// Its place in [`Received::bytes`].
    pub data: Range<usize>,
}

/// A message that was received.
#[derive(Default)]
pub(super) struct Received {
    pub bytes: Vec<u8>,
    pub records: Vec<Record>,
}

impl Received {
    /// Reads the next message. It returns false if there are no more.
    pub fn read(&mut self, from: &mut impl Read) -> io::Result<bool> {
        self.records.clear();
        let mut length = [0; LENGTH_BYTES];
        match from.read_exact(&mut length) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(false),
            other => other?,
        }
        let length = u32::from_le_bytes(length) as usize;
        if length > MAX_MESSAGE {
            return Err(io::Error::other(format!("a message has {length} bytes, which is over the limit of 1 GiB")));
        }
        self.bytes.resize(length, 0);
        from.read_exact(&mut self.bytes)?;
        let mut at = 0;
        while at < length {
            let record = parse(&self.bytes, at).ok_or_else(|| io::Error::other("a message ends inside a record"))?;
            at = record.data.end;
            self.records.push(record);
        }
        Ok(true)
    }

    pub fn text(&self, record: &Record) -> String {
        String::from_utf8_lossy(&self.bytes[record.data.clone()]).into_owned()
    }
}

fn parse(message: &[u8], at: usize) -> Option<Record> {
    let (kind, rest) = message[at..].split_first_chunk()?;
    let (size, rest) = rest.split_first_chunk()?;
    let (numbers, _) = rest.as_chunks();
    let numbers = numbers.first_chunk()?.map(i64::from_le_bytes);
    let data = at + HEADER_BYTES..(at + HEADER_BYTES).checked_add(u32::from_le_bytes(*size) as usize)?;
    (data.end <= message.len()).then(|| Record { kind: u32::from_le_bytes(*kind), numbers, data })
}

/// A message that is being written.
pub(super) struct Message(Vec<u8>);

impl Message {
    pub fn new() -> Message {
        let mut bytes = vec![1; USUAL_MESSAGE]; // not zeros, whose pages would fault inside a request
        bytes.truncate(LENGTH_BYTES);
        Message(bytes)
    }

    /// Adds a record, whose data is the pieces end to end.
    pub fn add(&mut self, kind: u32, numbers: [i64; 4], pieces: &[&[u8]]) {
        let size: usize = pieces.iter().map(|piece| piece.len()).sum();
        self.0.extend_from_slice(&kind.to_le_bytes());
        self.0.extend_from_slice(&(size as u32).to_le_bytes());
        self.0.extend_from_slice(numbers.map(i64::to_le_bytes).as_flattened());
        pieces.iter().for_each(|piece| self.0.extend_from_slice(piece));
    }

    /// Adds a record whose data is texts.
    pub fn add_texts(&mut self, kind: u32, numbers: [i64; 4], texts: &[&str]) {
        let texts: Vec<String> = texts.iter().map(|text| text.replace('\0', " ")).collect();
        self.add(kind, numbers, &[texts.join("\0").as_bytes()]);
    }

    pub fn size(&self) -> usize {
        self.0.len() - LENGTH_BYTES
    }

    pub fn clear(&mut self) {
        self.0.truncate(LENGTH_BYTES);
    }

    /// Writes the message, and starts the next.
    pub fn send(&mut self, to: &mut impl Write) -> io::Result<()> {
        let length = self.size() as u32;
        self.0[..LENGTH_BYTES].copy_from_slice(&length.to_le_bytes());
        let sent = to.write_all(&self.0);
        self.clear();
        sent
    }
}

/// The game's ends of the pipes.
pub(super) struct Link {
    pub requests: BufReader<Box<dyn Read + Send + Sync>>,
    pub replies: Box<dyn Write + Send + Sync>,
}

impl Link {
    pub fn new(requests: impl Read + Send + Sync + 'static, replies: impl Write + Send + Sync + 'static) -> Link {
        Link { requests: BufReader::with_capacity(USUAL_MESSAGE, Box::new(requests)), replies: Box::new(replies) }
    }

    /// Returns None if rbbench is not there.
    pub fn open() -> Option<Link> {
        let (requests, replies) = (env::var_os("RBBENCH_REQUESTS")?, env::var_os("RBBENCH_REPLIES")?);
        Some(Link::new(File::open(requests).ok()?, File::options().write(true).open(replies).ok()?))
    }
}
