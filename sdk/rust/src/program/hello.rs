//! The first message, which describes the game.

use std::{io, process};

use super::link::{Link, Message, VERSION, kind};
use super::reporter::Shared;
use crate::control::Kind;
use crate::{About, Control, Number};

// The flags of an about.
const NO_ROLLBACK: i64 = 1;
const HAS_BOT: i64 = 4;

pub(super) fn greet(link: &mut Link, shared: &Shared, about: &About) -> io::Result<()> {
    /// The protocol gives the rate as ticks in this many seconds.
    const RATE_SECONDS: f64 = 1000.0;
    let message = &mut shared.reply().message;
    let hello = [VERSION, process::id().into(), about.players.into(), about.input_size.into()];
    message.add_texts(kind::HELLO, hello, &[&about.name]);
    let rate = (about.rate * RATE_SECONDS).round() as i64;
    let flags = if about.no_rollback { NO_ROLLBACK } else { 0 } | if about.has_bot { HAS_BOT } else { 0 };
    message.add_texts(kind::ABOUT, [rate, flags, 0, 0], &[&about.description]);
    for param in &about.params {
        let sets_players = about.players_param.as_ref() == Some(&param.name);
        let numbers = [*param.range.start(), *param.range.end(), sets_players.into(), 0];
        message.add_texts(kind::PARAM, numbers, &[&param.name, &param.default, &param.description, &param.choices]);
    }
    about.controls.iter().for_each(|control| describe(control, message));
    message.send(&mut link.replies)
}

fn describe(control: &Control, message: &mut Message) {
    let kind = match control.kind {
        Kind::Button => "button",
        Kind::Axis => "axis",
        Kind::Range => "range",
        Kind::Choice => "choice",
    };
    let number = control.number.map_or("", |number| match number {
        Number::U8 => "u8",
        Number::I8 => "i8",
        Number::U16 => "u16",
        Number::I16 => "i16",
        Number::U32 => "u32",
        Number::I32 => "i32",
        Number::F32 => "f32",
        Number::F64 => "f64",
    });
    let place = 8 * i64::from(u32::try_from(control.byte).unwrap_or(u32::MAX)) + i64::from(control.bit);
    let numbers = [place, control.bits.into(), control.min.to_bits() as i64, control.max.to_bits() as i64];
    let menu = if control.menu { "menu" } else { "" };
    message.add_texts(kind::CONTROL, numbers, &[&control.name, kind, number, &control.choices, menu]);
}
