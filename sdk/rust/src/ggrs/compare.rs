//! How the states in GGRS's cells are compared.

use std::io::{Cursor, Write};
use std::sync::Arc;

use ggrs::{GameStateAccessor, GameStateCell};
use serde::Serialize;

use crate::{fields, hash};

/// How saved states are compared to find a desync. The comparing is not timed.
pub struct Compare<S>(Option<ByFields<S>>);

pub(super) type Reader<S, T> = Arc<dyn Fn(&S) -> T + Send + Sync>;

struct ByFields<S> {
    checksum: Reader<S, u64>,
    dump: Reader<S, String>,
}

impl<S: 'static> Compare<S> {
    /// By the [`fields`] of the state in the cell, so that a desync names them. The checksum in the
    /// cell is not used, so it may be None, or depend on padding or on the order of a map.
    pub fn fields() -> Compare<S>
    where
        S: Serialize,
    {
        Compare(Some(ByFields { checksum: Arc::new(fields::checksum::<S>), dump: Arc::new(fields::dump::<S>) }))
    }

    /// By the [`fields`] of what `view` makes of the state: its gameplay part, say, or what its bytes
    /// deserialise to.
    pub fn fields_of<V: Serialize + 'static>(view: fn(&S) -> V) -> Compare<S> {
        let checksum = Arc::new(move |state: &S| fields::checksum(&view(state)));
        Compare(Some(ByFields { checksum, dump: Arc::new(move |state| fields::dump(&view(state))) }))
    }

    /// By the checksum that the game saves in the cell, as GGRS does. A save with none is an error.
    pub fn cell_checksum() -> Compare<S> {
        Compare(None)
    }

    pub(super) fn has_fields(&self) -> bool {
        self.0.is_some()
    }

    pub(super) fn checksum(&self, slot: &Slot<S>) -> Result<u64, String> {
        let given = slot.checksum()?;
        match &self.0 {
            Some(by) => slot.read(&by.checksum),
            None => given.map(|sum| hash(&sum)).ok_or_else(|| {
                format!(
                    "frame {} was saved with no checksum, so nothing is compared: save one, or use Compare::fields",
                    slot.frame
                )
            }),
        }
    }

    /// Returns None if it has no fields to go by.
    pub(super) fn dump(&self, slot: &Slot<S>) -> Result<Option<String>, String> {
        let Some(by) = &self.0 else { return Ok(None) };
        slot.checksum()?;
        match slot.read(&by.dump)? {
            dump if dump.is_empty() => {
                Err("the state serialises no fields, so nothing is compared: see Compare::fields_of".into())
            }
            dump => Ok(Some(dump)),
        }
    }
}

/// A cell, and the frame that the game was last asked to save in it.
pub(super) struct Slot<S> {
    pub(super) cell: GameStateCell<S>,
    pub(super) frame: ggrs::Frame,
    /// Its state is from bytes, and not from a save, so it has no checksum.
    pub(super) imported: bool,
}

/// A cell's frame and checksum, which GGRS shows only through Debug. It does not allocate.
pub(super) fn saved_in<S>(cell: &GameStateCell<S>) -> Option<(ggrs::Frame, Option<u128>)> {
    const ROOM: usize = 128; // the longest has 98 bytes
    let mut shown = Cursor::new([0; ROOM]);
    write!(shown, "{cell:?}").ok()?;
    let shown = str::from_utf8(&shown.get_ref()[..shown.position() as usize]).ok()?;
    let mut numbers = shown.split(|c: char| !c.is_ascii_digit() && c != '-').filter(|number| !number.is_empty());
    Some((numbers.next()?.parse().ok()?, numbers.next().and_then(|sum| sum.parse().ok())))
}

impl<S> Slot<S> {
    /// The game's own checksum, once it is plain that the game made the save.
    fn checksum(&self) -> Result<Option<u128>, String> {
        match saved_in(&self.cell) {
            Some((frame, checksum)) if frame == self.frame => Ok(checksum),
            _ => Err(format!(
                "SaveGameState for frame {} left a {:?}: call cell.save with the request's frame",
                self.frame, self.cell
            )),
        }
    }

    pub(super) fn state(&self, user: &str) -> Result<GameStateAccessor<'_, S>, String> {
        self.cell
            .data()
            .ok_or_else(|| format!("frame {} was saved with no state, which is needed for {user}: save it", self.frame))
    }

    fn read<T>(&self, reader: &Reader<S, T>) -> Result<T, String> {
        self.cell.data().map(|state| reader(&state)).ok_or_else(|| {
            format!(
                "frame {} was saved with no state, so nothing is compared: save it, or use Compare::cell_checksum",
                self.frame
            )
        })
    }
}
