//! What happened to one key.

/// The net effect on one key between two time points.
///
/// Values are never compared, so a key that was written counts as updated even if its value ends
/// up the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Delta<K, V> {
    /// The key was absent, and is now present.
    Inserted {
        /// The key.
        key: K,
        /// Its value now.
        new: V,
    },
    /// The key was present, and still is.
    Updated {
        /// The key.
        key: K,
        /// Its value before.
        old: V,
        /// Its value now.
        new: V,
    },
    /// The key was present, and is now absent.
    Removed {
        /// The key.
        key: K,
        /// Its value before.
        old: V,
    },
}

impl<K, V> Delta<K, V> {
    /// The delta that leads from `old` to `new`, unless the key is absent on both sides.
    pub(crate) fn between(key: K, old: Option<V>, new: Option<V>) -> Option<Self> {
        match (old, new) {
            (None, None) => None,
            (None, Some(new)) => Some(Self::Inserted { key, new }),
            (Some(old), Some(new)) => Some(Self::Updated { key, old, new }),
            (Some(old), None) => Some(Self::Removed { key, old }),
        }
    }

    /// The key that changed.
    pub fn key(&self) -> &K {
        let (Self::Inserted { key, .. } | Self::Updated { key, .. } | Self::Removed { key, .. }) =
            self;
        key
    }

    /// Its value before, if it was present.
    pub fn old_value(&self) -> Option<&V> {
        match self {
            Self::Inserted { .. } => None,
            Self::Updated { old, .. } | Self::Removed { old, .. } => Some(old),
        }
    }

    /// Its value now, if it is present.
    pub fn new_value(&self) -> Option<&V> {
        match self {
            Self::Inserted { new, .. } | Self::Updated { new, .. } => Some(new),
            Self::Removed { .. } => None,
        }
    }
}
