//! Right-angle rotations and mirrors, with a translation.

/// Axis `i` of the result is `signs[i]` times axis `axes[i]` of the input, plus `translation[i]`.
///
/// A path through the scene adds at most `MAX_DEPTH` 32-bit translations, so nothing overflows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transform {
    axes: [u8; 3],
    signs: [i8; 3],
    translation: [i64; 3],
}

impl Transform {
    pub(crate) const IDENTITY: Self = Self::translation([0; 3]);

    /// From the file's z-up axes to the world's y-up ones.
    pub(crate) const Z_UP_TO_Y_UP: Self = Self {
        axes: [0, 2, 1],
        signs: [1, 1, -1],
        translation: [0; 3],
    };

    pub(crate) const fn translation(translation: [i64; 3]) -> Self {
        Self {
            axes: [0, 1, 2],
            signs: [1; 3],
            translation,
        }
    }

    /// Decodes a rotation byte: two bits each for the source of x and of y, then a sign bit for
    /// each axis. `None` unless the sources are two different axes.
    pub(crate) fn rotation(bits: u8) -> Option<Self> {
        let (first, second) = (bits & 3, bits >> 2 & 3);
        (first != second && first < 3 && second < 3).then(|| Self {
            axes: [first, second, 3 - first - second],
            signs: [4, 5, 6].map(|bit| if bits >> bit & 1 == 0 { 1 } else { -1 }),
            translation: [0; 3],
        })
    }

    /// This transform, and then `outer`.
    pub(crate) fn then(self, outer: Self) -> Self {
        let source = outer.axes.map(usize::from);
        Self {
            axes: source.map(|axis| self.axes[axis]),
            signs: std::array::from_fn(|axis| outer.signs[axis] * self.signs[source[axis]]),
            translation: outer.point(self.translation),
        }
    }

    #[inline]
    fn point(&self, point: [i64; 3]) -> [i64; 3] {
        std::array::from_fn(|axis| {
            let source = point[usize::from(self.axes[axis])];
            i64::from(self.signs[axis]) * source + self.translation[axis]
        })
    }

    /// Where the unit cube with this lowest corner goes. Along a mirrored axis that corner becomes
    /// the highest.
    #[inline]
    pub(crate) fn cell(&self, cell: [i64; 3]) -> [i64; 3] {
        let corner = self.point(cell);
        std::array::from_fn(|axis| corner[axis] - i64::from(self.signs[axis] < 0))
    }
}
