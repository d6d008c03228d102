//! The light in one block.

use std::fmt;

use bytemuck::{Pod, Zeroable};

/// The brightest that sky light, or a colour of block light, can be.
pub const MAX_LIGHT: u8 = 15;

/// The light in one block. From the lowest bits up it is red, green, blue and sky, at four bits each.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Light(u16);

impl Light {
    /// No light of any kind.
    pub const DARK: Self = Self(0);

    /// Full sky light, and no block light.
    pub const OPEN_SKY: Self = Self(0xf000);

    /// Sky light, and the red, green and blue of block light. More than [`MAX_LIGHT`] counts as that.
    pub fn new(sky: u8, [red, green, blue]: [u8; 3]) -> Self {
        let levels = [sky, blue, green, red].map(|level| u16::from(level.min(MAX_LIGHT)));
        Self(levels.into_iter().fold(0, |bits, level| bits << 4 | level))
    }

    /// The sky light, whatever the time of day.
    #[inline]
    pub const fn sky(self) -> u8 {
        (self.0 >> 12) as u8
    }

    /// The red, green and blue of the light that blocks emit.
    #[inline]
    pub fn block(self) -> [u8; 3] {
        [0, 4, 8].map(|shift| (self.0 >> shift) as u8 & MAX_LIGHT)
    }

    /// The brightest colour of [`block`](Self::block).
    #[inline]
    pub fn brightest_block(self) -> u8 {
        let [red, green, blue] = self.block();
        red.max(green).max(blue)
    }
}

impl fmt::Debug for Light {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sky, block) = (self.sky(), self.block());
        write!(formatter, "Light(sky {sky}, block {block:?})")
    }
}
