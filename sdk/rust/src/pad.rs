//! The built-in input layout.

/// The built-in input layout, which seeded inputs and recordings use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pad {
    /// A sum of [`Pad::A`] and the like.
    pub buttons: u16,
    /// Right and up are positive.
    pub stick: [i8; 2],
    /// The second stick.
    pub c_stick: [i8; 2],
    /// 0 when released.
    pub trigger: u8,
}

#[allow(missing_docs)] // each is the button of that name
impl Pad {
    pub const LEFT: u16 = 0x1;
    pub const RIGHT: u16 = 0x2;
    pub const DOWN: u16 = 0x4;
    pub const UP: u16 = 0x8;
    pub const Z: u16 = 0x10;
    pub const R: u16 = 0x20;
    pub const L: u16 = 0x40;
    pub const A: u16 = 0x100;
    pub const B: u16 = 0x200;
    pub const X: u16 = 0x400;
    pub const Y: u16 = 0x800;
    pub const START: u16 = 0x1000;
}

impl Pad {
    pub(crate) const SIZE: u32 = 8;

    /// Reads one player's input. Missing bytes read as zero.
    #[inline]
    pub fn from_bytes(input: &[u8]) -> Pad {
        let byte = |i: usize| input.get(i).copied().unwrap_or(0);
        Pad {
            buttons: u16::from_le_bytes([byte(0), byte(1)]),
            stick: [byte(2) as i8, byte(3) as i8],
            c_stick: [byte(4) as i8, byte(5) as i8],
            trigger: byte(6),
        }
    }

    /// Whether any of these buttons is down.
    #[inline]
    pub fn holds(self, buttons: u16) -> bool {
        self.buttons & buttons != 0
    }
}
