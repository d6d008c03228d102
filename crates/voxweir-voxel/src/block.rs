//! Kinds of block.

/// A block's number in a [`BlockRegistry`](crate::BlockRegistry).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct BlockId(u16);

impl BlockId {
    /// Empty space, which is number 0 in every registry.
    pub const AIR: Self = Self(0);

    /// The block with this number.
    #[inline]
    pub const fn new(number: u16) -> Self {
        Self(number)
    }

    /// The number.
    #[inline]
    pub const fn get(self) -> u16 {
        self.0
    }

    /// Whether this is [`AIR`](Self::AIR).
    #[inline]
    pub const fn is_air(self) -> bool {
        self.0 == 0
    }
}

/// How much of what lies behind a block it hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opacity {
    /// It has no faces and hides nothing, like air.
    Invisible,
    /// It has faces and is blended over what lies behind, like water.
    Translucent,
    /// It hides every face that touches it.
    Opaque,
}

/// What a kind of block is called, and how it looks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    name: Box<str>,
    colour: [u8; 4],
    opacity: Opacity,
}

impl Block {
    /// An opaque block of an sRGB colour. Names are kept in ASCII lower case.
    pub fn opaque(name: &str, [r, g, b]: [u8; 3]) -> Self {
        Self::new(name, [r, g, b, u8::MAX], Opacity::Opaque)
    }

    /// A translucent block of an sRGB colour and an alpha.
    pub fn translucent(name: &str, colour: [u8; 4]) -> Self {
        Self::new(name, colour, Opacity::Translucent)
    }

    /// A block that is not drawn.
    pub fn invisible(name: &str) -> Self {
        Self::new(name, [0; 4], Opacity::Invisible)
    }

    /// The opaque block that is named after its colour, as `#rrggbb`.
    pub fn of_colour([r, g, b]: [u8; 3]) -> Self {
        Self::opaque(&format!("#{r:02x}{g:02x}{b:02x}"), [r, g, b])
    }

    fn new(name: &str, colour: [u8; 4], opacity: Opacity) -> Self {
        Self {
            name: name.to_ascii_lowercase().into(),
            colour,
            opacity,
        }
    }

    /// The name, which identifies the block from one run to the next.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Red, green and blue in sRGB, then alpha.
    pub fn colour(&self) -> [u8; 4] {
        self.colour
    }

    /// How much it hides.
    pub fn opacity(&self) -> Opacity {
        self.opacity
    }
}
