//! An immutable copy of the whole map, kept current at a cost that follows what changed.
//!
//! Every change is appended to a log of pages, so replaying the log gives the map. To keep the log
//! short, a cursor goes round the workspace and appends unchanged entries too. Once it has done a
//! full lap since some page was written, later pages hold every entry, and that page is dropped.
//!
//! The cursor copies twice what a commit made stale. So beyond one copy of the map, the log holds
//! about half as much again, in bytes.

use crate::shared_deque::SharedDeque;
use crate::{Delta, HistoryOptions};

/// Bytes that the cursor copies for each byte made stale.
const PACE: usize = 2;
/// Entries that the cursor copies at least, so that stale values go even when little changes.
const SHORTEST_SWEEP: usize = 16;
/// The cursor's pages hold this many entries at most, so that they are dropped a little at a time.
const LONGEST_PAGE: usize = 512;

pub(crate) struct Page<K, V> {
    pub(crate) removed: Vec<K>,
    pub(crate) entries: Vec<(K, V)>,
    /// Where the cursor was once this was written.
    written_at: Cursor,
}

/// How the workspace differs from what the log last recorded.
pub(crate) struct Changes<'a, K, V> {
    /// Every key that has gone. One that has come back since may be here too.
    pub(crate) removed: Vec<K>,
    /// Every position with another value or another entry. An entry that has only moved counts, as
    /// it may have crossed the cursor. Positions past the end are ignored.
    pub(crate) written: &'a [u32],
    /// The deltas of those positions, if all are updates. They are quicker to read than the map.
    pub(crate) updates: Option<&'a [Delta<K, V>]>,
    /// What the values that were replaced or removed own on the heap.
    pub(crate) stale_heap_bytes: usize,
}

/// Goes from the workspace's last position down to its first.
#[derive(Clone, Copy, Default)]
struct Cursor {
    lap: u64,
    /// Positions below this are still to be copied on this lap.
    position: usize,
}

impl Cursor {
    fn is_a_lap_past(self, earlier: Self) -> bool {
        self.lap > earlier.lap + 1 || (self.lap > earlier.lap && self.position <= earlier.position)
    }
}

pub(crate) struct SnapshotLog<K, V> {
    pages: SharedDeque<Page<K, V>>,
    cursor: Cursor,
    /// Where the cursor was at the last change, for as long as the log may hold stale values.
    last_change: Option<Cursor>,
}

impl<K, V> SnapshotLog<K, V> {
    pub(crate) fn new() -> Self {
        Self {
            pages: SharedDeque::new(),
            cursor: Cursor::default(),
            last_change: None,
        }
    }

    pub(crate) fn pages(&self) -> &SharedDeque<Page<K, V>> {
        &self.pages
    }
}

impl<K: Clone, V: Clone> SnapshotLog<K, V> {
    const ENTRY_SIZE: usize = if size_of::<(K, V)>() == 0 {
        1
    } else {
        size_of::<(K, V)>()
    };

    /// Brings the log up to date with the entries of a workspace that has just been settled.
    pub(crate) fn record(
        &mut self,
        workspace: &[(K, V)],
        changes: Changes<'_, K, V>,
        options: &HistoryOptions<K, V>,
    ) {
        self.cursor.position = self.cursor.position.min(workspace.len());
        let changed = changes.written.len() + changes.removed.len();
        if changed == 0 && self.last_change.is_none() {
            return;
        }
        if (PACE * changed).max(SHORTEST_SWEEP) >= workspace.len() {
            *self = Self::new();
            self.sweep(workspace, usize::MAX, options);
            return;
        }
        let stale = (changed * Self::ENTRY_SIZE).saturating_add(changes.stale_heap_bytes);
        if changed > 0 {
            self.append_changes(workspace, changes);
        }
        self.sweep(workspace, stale.saturating_mul(PACE), options);

        while self
            .pages
            .get(0)
            .is_some_and(|page| self.cursor.is_a_lap_past(page.written_at))
        {
            self.pages.drop_front();
        }
        self.last_change
            .take_if(|change| self.cursor.is_a_lap_past(*change));
    }

    fn append_changes(&mut self, workspace: &[(K, V)], changes: Changes<'_, K, V>) {
        let entries = if let Some(updates) = changes.updates {
            let entry = |delta: &Delta<K, V>| match delta {
                Delta::Updated { key, new, .. } => (key.clone(), new.clone()),
                _ => unreachable!("these are all updates"),
            };
            updates.iter().map(entry).collect()
        } else {
            let written = changes.written.iter();
            let mut entries = Vec::with_capacity(written.len());
            entries.extend(written.filter_map(|&at| workspace.get(at as usize).cloned()));
            entries
        };
        self.pages.push_back(Page {
            removed: changes.removed,
            entries,
            written_at: self.cursor,
        });
        self.last_change = Some(self.cursor);
    }

    /// Copies `bytes` worth of entries, and one lap at most.
    fn sweep(&mut self, workspace: &[(K, V)], mut bytes: usize, options: &HistoryOptions<K, V>) {
        let mut copied = 0;
        while copied < workspace.len() && (bytes > 0 || copied < SHORTEST_SWEEP) {
            if self.cursor.position == 0 {
                self.cursor = Cursor {
                    lap: self.cursor.lap + 1,
                    position: workspace.len(),
                };
            }
            let fewest = SHORTEST_SWEEP.saturating_sub(copied);
            let most = (bytes.div_ceil(Self::ENTRY_SIZE).max(fewest))
                .min(LONGEST_PAGE)
                .min(workspace.len() - copied)
                .min(self.cursor.position);
            let ahead = &workspace[self.cursor.position - most..self.cursor.position];
            let mut count = 0;
            if options.counts_heap() {
                for (key, value) in ahead.iter().rev() {
                    if bytes == 0 && count >= fewest {
                        break;
                    }
                    bytes = bytes
                        .saturating_sub(Self::ENTRY_SIZE)
                        .saturating_sub(options.heap_size_of(key, value));
                    count += 1;
                }
            } else {
                (count, bytes) = (most, bytes.saturating_sub(most * Self::ENTRY_SIZE));
            }
            let entries = ahead[most - count..].to_vec();
            copied += entries.len();
            self.cursor.position -= entries.len();
            self.pages.push_back(Page {
                removed: Vec::new(),
                entries,
                written_at: self.cursor,
            });
        }
    }
}
