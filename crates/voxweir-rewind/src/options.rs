//! How much history a map keeps.

use std::fmt;

/// The bounds on a map's history. After each commit, the oldest commits go until both hold.
///
/// A subscriber keeps alive the history that it saw at its last pull, so one that stalls holds at
/// most this much more, however long it stalls.
///
/// ```
/// use std::sync::Arc;
/// use voxweir_rewind::{HistoryOptions, Publisher};
///
/// let options = HistoryOptions::new()
///     .with_max_commits(600)
///     .with_max_bytes(32 << 20)
///     .with_heap_size(|_, tile: &Arc<[u8]>| tile.len());
/// let tiles = Publisher::<[i32; 2], _>::with_options(options);
/// ```
#[non_exhaustive]
pub struct HistoryOptions<K, V> {
    pub(crate) max_commits: usize,
    pub(crate) max_bytes: usize,
    heap_size: Option<fn(&K, &V) -> usize>,
}

impl<K, V> HistoryOptions<K, V> {
    /// 128 commits and 64 MiB, counting nothing that keys and values own on the heap.
    pub const fn new() -> Self {
        Self {
            max_commits: 128,
            max_bytes: 64 << 20,
            heap_size: None,
        }
    }

    /// Keeps this many commits at most. Those that changed nothing take no room, and do not count.
    ///
    /// The state just before the oldest of them can be read too. So with zero, only the newest
    /// state can, and every change reaches subscribers as a snapshot.
    #[must_use]
    pub const fn with_max_commits(self, max_commits: usize) -> Self {
        Self {
            max_commits,
            ..self
        }
    }

    /// Keeps this many bytes of deltas at most, old and new values both counted.
    ///
    /// A commit that is larger by itself still succeeds, and reaches subscribers as a snapshot.
    #[must_use]
    pub const fn with_max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// Says how many bytes an entry owns beyond its own `size_of`, to count towards `max_bytes`.
    #[must_use]
    pub const fn with_heap_size(self, heap_size: fn(&K, &V) -> usize) -> Self {
        Self {
            heap_size: Some(heap_size),
            ..self
        }
    }

    pub(crate) fn counts_heap(&self) -> bool {
        self.heap_size.is_some()
    }

    pub(crate) fn heap_size_of(&self, key: &K, value: &V) -> usize {
        self.heap_size.map_or(0, |heap_size| heap_size(key, value))
    }

    pub(crate) fn total_heap_size<'a>(&self, entries: impl Iterator<Item = (&'a K, &'a V)>) -> usize
    where
        K: 'a,
        V: 'a,
    {
        self.heap_size.map_or(0, |heap_size| {
            entries.fold(0, |total, (key, value)| {
                total.saturating_add(heap_size(key, value))
            })
        })
    }
}

impl<K, V> Default for HistoryOptions<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, V> Clone for HistoryOptions<K, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, V> Copy for HistoryOptions<K, V> {}

impl<K, V> fmt::Debug for HistoryOptions<K, V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("HistoryOptions")
            .field("max_commits", &self.max_commits)
            .field("max_bytes", &self.max_bytes)
            .finish_non_exhaustive()
    }
}
