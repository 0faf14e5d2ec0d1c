//! The two kinds of snapshot: bytes and slots.

use std::io;

use crate::Error;

/// How a game is saved and loaded.
pub struct Snapshots<G>(pub(crate) Kind<G>);

pub(crate) enum Kind<G> {
    Bytes { save: fn(&G, &mut Writer), load: fn(&mut G, &[u8]) -> Result<(), Error> },
    Slots(Box<dyn Slots<G>>),
}

impl<G: 'static> Snapshots<G> {
    /// Snapshots are bytes, so rbbench can measure them, compare them and move them between processes.
    /// `save` runs twice when its buffer has to grow.
    pub fn bytes(save: fn(&G, &mut Writer), load: fn(&mut G, &[u8]) -> Result<(), Error>) -> Snapshots<G> {
        Snapshots(Kind::Bytes { save, load })
    }

    /// Snapshots are clones of the whole game, made with `clone_from`. It needs
    /// [`Game::checksum`](crate::Game::checksum).
    pub fn cloned() -> Snapshots<G>
    where
        G: Clone,
    {
        let save = |game: &G, slot: &mut Option<G>| match slot {
            Some(old) => old.clone_from(game),
            None => *slot = Some(game.clone()),
        };
        Snapshots(Kind::Slots(Box::new(Copies { slots: Vec::new(), save, load: G::clone_from })))
    }

    /// Snapshots are any value, such as a clone of the part of the game that changes. It needs
    /// [`Game::checksum`](crate::Game::checksum).
    pub fn slots<S: 'static>(save: fn(&G) -> S, load: fn(&mut G, &S)) -> Snapshots<G> {
        let save = move |game: &G, slot: &mut Option<S>| *slot = Some(save(game));
        Snapshots(Kind::Slots(Box::new(Copies { slots: Vec::new(), save, load })))
    }

    pub(crate) fn are_bytes(&self) -> bool {
        matches!(self.0, Kind::Bytes { .. })
    }
}

/// Numbered snapshots, whatever their type.
pub(crate) trait Slots<G> {
    fn save(&mut self, game: &G, slot: usize);
    fn load(&self, game: &mut G, slot: usize) -> Result<(), Error>;
}

struct Copies<G, S, Save> {
    slots: Vec<Option<S>>,
    save: Save,
    load: fn(&mut G, &S),
}

impl<G, S, Save: Fn(&G, &mut Option<S>)> Slots<G> for Copies<G, S, Save> {
    fn save(&mut self, game: &G, slot: usize) {
        if slot >= self.slots.len() {
            self.slots.resize_with(slot + 1, || None);
        }
        (self.save)(game, &mut self.slots[slot]);
    }

    fn load(&self, game: &mut G, slot: usize) -> Result<(), Error> {
        let Some(Some(saved)) = self.slots.get(slot) else { return Err(format!("slot {slot} was never saved").into()) };
        (self.load)(game, saved);
        Ok(())
    }
}

/// Takes a snapshot's bytes. It is an [`io::Write`] that never fails, so a serialiser can write to it.
pub struct Writer<'a> {
    room: &'a mut [u8],
    size: usize,
}

impl Writer<'_> {
    /// Returns how many bytes `save` puts. If that is more than fit, the rest were only counted.
    pub(crate) fn fill(room: &mut [u8], save: impl FnOnce(&mut Writer)) -> usize {
        let mut writer = Writer { room, size: 0 };
        save(&mut writer);
        writer.size
    }

    /// Appends bytes.
    #[inline]
    pub fn put(&mut self, bytes: &[u8]) {
        if let Some(room) = self.room.get_mut(self.size..self.size + bytes.len()) {
            room.copy_from_slice(bytes);
        }
        self.size += bytes.len();
    }
}

impl io::Write for Writer<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.put(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
