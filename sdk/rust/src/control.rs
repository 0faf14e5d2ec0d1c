//! What a player's input holds, and a bot's turn to fill it in.

use crate::about::list;

/// One thing that a player works: where it lies in the input, and what it may hold. rbbench makes up
/// play that fits, and shows inputs by these names. Bytes that no control covers stay zero.
///
/// ```
/// use rbbench::{About, Control, Number};
///
/// let about = About::new("archers").input_size(6).controls([
///     Control::range("aim", 0, Number::F32).bounds(0.0, 1920.0),
///     Control::axis("run", 4, Number::I8),
///     Control::button("jump", 5, 0),
///     Control::button("start", 5, 1).menu(),
///     Control::choice("weapon", 5, &["fist", "bow", "net"]).bits(2, 2),
/// ]);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Control {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) number: Option<Number>,
    pub(crate) byte: usize,
    pub(crate) bit: u32,
    pub(crate) bits: u32,
    pub(crate) min: f64,
    pub(crate) max: f64,
    /// With commas between them.
    pub(crate) choices: String,
    pub(crate) menu: bool,
}

/// The numbers are rbbench.h's.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Button = 1,
    Axis,
    Range,
    Choice,
}

/// How a [`Control`]'s value is stored. All are little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // each is the type of that name, and the numbers are rbbench.h's
pub enum Number {
    U8 = 1,
    I8,
    U16,
    I16,
    U32,
    I32,
    F32,
    F64,
}

impl Control {
    fn new(name: &str, kind: Kind, byte: usize, number: Option<Number>) -> Control {
        Control {
            name: name.into(),
            kind,
            number,
            byte,
            bit: 0,
            bits: 0,
            min: 0.0,
            max: 0.0,
            choices: String::new(),
            menu: false,
        }
    }

    /// A bit that is 1 while it is held. It counts from the byte's lowest, and on into those that follow.
    pub fn button(name: &str, byte: usize, bit: u32) -> Control {
        Control { bit, ..Control::new(name, Kind::Button, byte, None) }
    }

    /// A number that springs back to rest, as a stick or a trigger does. It rests at 0, or at the bound
    /// nearest to 0.
    pub fn axis(name: &str, byte: usize, number: Number) -> Control {
        Control::new(name, Kind::Axis, byte, Some(number))
    }

    /// A number that stays where it was left, as a cursor or an angle does.
    pub fn range(name: &str, byte: usize, number: Number) -> Control {
        Control::new(name, Kind::Range, byte, Some(number))
    }

    /// A byte that holds one of some named values, from 0 or its lower bound upwards.
    ///
    /// # Panics
    /// If a name has a comma.
    pub fn choice(name: &str, byte: usize, choices: &[&str]) -> Control {
        Control { choices: list(choices), ..Control::new(name, Kind::Choice, byte, None) }
    }

    /// Sets the least and greatest values. Without it, a whole number takes every value that fits, a
    /// float axis −1 to 1, and a float range 0 to 1.
    pub fn bounds(self, min: impl Into<f64>, max: impl Into<f64>) -> Control {
        Control { min: min.into(), max: max.into(), ..self }
    }

    /// Packs a whole number into `count` bits, from the bit `lowest` on.
    pub fn bits(self, lowest: u32, count: u32) -> Control {
        Control { bit: lowest, bits: count, ..self }
    }

    /// Gives a button or a choice a whole number of its own, in place of a bit or a byte.
    pub fn stored_as(self, number: Number) -> Control {
        Control { number: Some(number), ..self }
    }

    /// Keeps it to the lead-in, as suits a Start button that also pauses.
    pub fn menu(self) -> Control {
        Control { menu: true, ..self }
    }
}

/// Asks a bot for one player's input in one frame.
#[derive(Debug)]
#[non_exhaustive]
pub struct Turn<'a> {
    /// The game's live state is that before this frame.
    pub frame: i64,
    /// Counted from 0.
    pub player: usize,
    /// It is fresh in every turn, and follows from the seed.
    pub random: u64,
    /// For the bot to change. It holds the play that rbbench made up from the controls or for the
    /// built-in pad, or else zeros.
    pub input: &'a mut [u8],
}
