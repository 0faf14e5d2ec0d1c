//! The form in which the crate keeps the loop and the snapshots.

use crate::game::Started;
use crate::snapshots::Kind;
use crate::{Abilities, About, Error, Game, Request, Session, Writer};

/// Plays a game for rbbench until that has finished, and returns true. If rbbench did not start this
/// process, it returns false at once, so it can stay in a shipped build.
///
/// A panic is reported to rbbench with its stack, and goes on unwinding.
pub fn serve<G: Game>() -> bool {
    let Some(mut session) = Session::connect(&About { has_bot: G::bot().is_some(), ..G::about() }) else { return false };
    if let Err(error) = play::<G>(&mut session) {
        session.fail(error);
    }
    true
}

pub(super) fn play<G: Game>(session: &mut Session) -> Result<(), Error> {
    let mut started = Started::<G>::new(session.setup())?;
    let mut abilities = Abilities::default().tasks(started.game.tasks());
    if started.snapshots.are_bytes() {
        abilities = abilities.bytes();
    }
    if started.has_checksum {
        abilities = abilities.live_checksum();
    }
    if started.has_dump {
        abilities = abilities.dump();
    }
    let mut buffers = Buffers { slots: vec![Buffer::default(); session.slots()], room: 0 };
    session.ready(abilities);
    while session.next_tick() {
        buffers.grow();
        while let Some(request) = session.next_request() {
            carry_out(request, &mut started, &mut buffers.slots)?;
        }
    }
    Ok(())
}

fn carry_out<G: Game>(request: Request, started: &mut Started<G>, buffers: &mut [Buffer]) -> Result<(), Error> {
    let game = &mut started.game;
    match request {
        Request::Load { slot, .. } => match &started.snapshots.0 {
            Kind::Bytes { load, .. } => load(game, buffers[slot].bytes())?,
            Kind::Slots(slots) => slots.load(game, slot)?,
        },
        Request::Save { slot, size, .. } => match &mut started.snapshots.0 {
            Kind::Bytes { save, .. } => size.give(buffers[slot].fill(|out| save(game, out))?),
            Kind::Slots(slots) => slots.save(game, slot),
        },
        Request::Advance(frame) => game.step(frame),
        Request::Confirm(frame) => game.confirm(frame),
        Request::Checksum { answer, .. } => answer.give(started.checksum()),
        Request::Dump(answer) => answer.give(&started.dump()),
        Request::Export { slot, answer } => answer.give(buffers[slot].bytes()),
        Request::Import { slot, bytes } => buffers[slot] = Buffer { room: bytes.to_vec(), size: bytes.len() },
        Request::Bot(turn) => G::bot().ok_or("the game has no bot")?(game, turn),
    }
    Ok(())
}

/// A slot of bytes.
#[derive(Clone, Default)]
struct Buffer {
    room: Vec<u8>,
    size: usize,
}

impl Buffer {
    fn bytes(&self) -> &[u8] {
        &self.room[..self.size]
    }

    /// Returns the snapshot's size.
    fn fill(&mut self, save: impl Fn(&mut Writer)) -> Result<usize, Error> {
        let mut size = Writer::fill(&mut self.room, &save);
        if size > self.room.len() {
            self.room.resize(size, 0);
            size = Writer::fill(&mut self.room, &save);
        }
        if size > self.room.len() {
            return Err(format!("save wrote {} bytes and then {size}: it must not change the state", self.room.len()).into());
        }
        self.size = size;
        Ok(size)
    }
}

struct Buffers {
    slots: Vec<Buffer>,
    /// What each has at least.
    room: usize,
}

impl Buffers {
    /// Keeps a quarter and a page of room beyond the largest snapshot, as rbbench does for a library.
    /// It is called between ticks, so that a state that grows is not charged for the buffers.
    fn grow(&mut self) {
        const PAGE: usize = 4096;
        let largest = self.slots.iter().map(|buffer| buffer.size).max().unwrap_or(0);
        let spare = largest / 4 + PAGE;
        if largest > 0 && largest + spare / 2 >= self.room {
            self.room = largest + spare;
        }
        for buffer in self.slots.iter_mut().filter(|buffer| buffer.room.len() < self.room) {
            buffer.room.resize(self.room, 1); // not zeros, whose pages would fault inside a save
        }
    }
}
