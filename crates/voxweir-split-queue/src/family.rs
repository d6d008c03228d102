//! The two queue families that the application sees.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Graphics = 0,
    Transfer = 1,
}

impl Family {
    pub(crate) const ALL: [Self; 2] = [Self::Graphics, Self::Transfer];

    /// The driver's one family, on which everything really runs.
    pub(crate) const REAL_INDEX: u32 = 0;

    /// `None` for the special indices, such as `VK_QUEUE_FAMILY_IGNORED`.
    pub(crate) fn from_index(index: u32) -> Option<Self> {
        Self::ALL.get(index as usize).copied()
    }
}
