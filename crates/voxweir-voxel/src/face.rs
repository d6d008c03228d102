//! The six sides of a cube.

/// A side of a block or a chunk, named by its outward normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Face {
    /// Towards −x.
    NegX,
    /// Towards +x.
    PosX,
    /// Down.
    NegY,
    /// Up.
    PosY,
    /// Towards −z.
    NegZ,
    /// Towards +z.
    PosZ,
}

impl Face {
    /// Every face, in [`index`](Self::index) order.
    pub const ALL: [Self; 6] = [
        Self::NegX,
        Self::PosX,
        Self::NegY,
        Self::PosY,
        Self::NegZ,
        Self::PosZ,
    ];

    /// The face whose normal points along an axis (0, 1 or 2), or against it.
    #[inline]
    pub(crate) const fn along(axis: usize, is_positive: bool) -> Self {
        Self::ALL[2 * axis + is_positive as usize]
    }

    /// Twice the axis, plus one on the positive side.
    #[inline]
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The axis of the normal: 0, 1 or 2 for x, y or z.
    #[inline]
    pub const fn axis(self) -> usize {
        self.index() / 2
    }

    /// Whether the normal points along its axis rather than against it.
    #[inline]
    pub const fn is_positive(self) -> bool {
        self.index() % 2 == 1
    }

    /// The outward unit normal.
    #[inline]
    pub const fn normal(self) -> [i32; 3] {
        let mut normal = [0; 3];
        normal[self.axis()] = if self.is_positive() { 1 } else { -1 };
        normal
    }

    /// The face on the other side.
    #[inline]
    #[must_use]
    pub const fn opposite(self) -> Self {
        Self::ALL[self.index() ^ 1]
    }
}

/// A set of faces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FaceSet(u8);

impl FaceSet {
    /// No face.
    pub const EMPTY: Self = Self(0);

    /// All six faces.
    pub const ALL: Self = Self(0b11_1111);

    /// This set and one more face.
    #[inline]
    #[must_use]
    pub const fn with(self, face: Face) -> Self {
        Self(self.0 | 1 << face.index())
    }

    /// A bit for each face, at its [`Face::index`].
    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Whether the face is in the set.
    #[inline]
    pub const fn contains(self, face: Face) -> bool {
        self.0 >> face.index() & 1 == 1
    }

    /// Whether the set holds no face.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The faces that are in either set.
    #[inline]
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The faces in the set, in [`Face::ALL`] order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Face> {
        Face::ALL
            .into_iter()
            .filter(move |&face| self.contains(face))
    }

    /// Whether every face of `other` is in this set.
    #[inline]
    pub const fn is_superset(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

impl FromIterator<Face> for FaceSet {
    fn from_iter<I: IntoIterator<Item = Face>>(faces: I) -> Self {
        faces.into_iter().fold(Self::EMPTY, Self::with)
    }
}
