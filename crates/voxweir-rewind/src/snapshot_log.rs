//! An immutable copy of the whole map, kept current at a cost that follows what changed.
//!
//! Every change is appended to a log of pages, so replaying the log gives the map. To keep the log
//! short, a cursor goes round the workspace and appends unchanged entries too. Once it has done a
//! full lap since some page was written, later pages hold every entry, and that page is dropped.
//!
//! The cursor copies twice what a commit made stale. So beyond one copy of the map, the log holds
//! about half as much again, in bytes.

use crate::HistoryOptions;
use crate::shared_deque::SharedDeque;
use crate::workspace::{Changes, Workspace};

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

    /// Brings the log up to date with a workspace that has just been settled.
    pub(crate) fn record<S>(
        &mut self,
        workspace: &Workspace<K, V, S>,
        changes: &Changes<K, V>,
        options: &HistoryOptions<K, V>,
    ) {
        self.cursor.position = self.cursor.position.min(workspace.len());
        let changed = changes.deltas.len() + changes.refilled.len();
        if changed == 0 && self.last_change.is_none() {
            return;
        }
        if (PACE * changed).max(SHORTEST_SWEEP) >= workspace.len() {
            *self = Self::new();
            self.sweep(workspace, usize::MAX, options);
            return;
        }
        if changed > 0 {
            self.append_changes(workspace, changes);
        }
        let replaced = changes
            .deltas
            .iter()
            .filter_map(|delta| Some((delta.key(), delta.old_value()?)));
        let stale = options
            .total_heap_size(replaced)
            .saturating_add(changed * Self::ENTRY_SIZE);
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

    fn append_changes<S>(&mut self, workspace: &Workspace<K, V, S>, changes: &Changes<K, V>) {
        let mut removed = Vec::new();
        let mut entries = Vec::with_capacity(changes.deltas.len() + changes.refilled.len());
        for delta in &changes.deltas {
            match delta.new_value() {
                Some(value) => entries.push((delta.key().clone(), value.clone())),
                None => removed.push(delta.key().clone()),
            }
        }
        // An entry that moved may have crossed the cursor, and would then go over a lap uncopied.
        let moved = changes
            .refilled
            .iter()
            .filter_map(|&position| workspace.entry_at(position));
        entries.extend(moved.map(|(key, value)| (key.clone(), value.clone())));
        self.pages.push_back(Page {
            removed,
            entries,
            written_at: self.cursor,
        });
        self.last_change = Some(self.cursor);
    }

    /// Copies `bytes` worth of entries, and one lap at most.
    fn sweep<S>(
        &mut self,
        workspace: &Workspace<K, V, S>,
        mut bytes: usize,
        options: &HistoryOptions<K, V>,
    ) {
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
            let mut entries = Vec::with_capacity(most);
            let positions = self.cursor.position - most..self.cursor.position;
            for (key, value) in positions
                .rev()
                .filter_map(|position| workspace.entry_at(position))
            {
                if bytes == 0 && entries.len() >= fewest {
                    break;
                }
                bytes = bytes
                    .saturating_sub(Self::ENTRY_SIZE)
                    .saturating_sub(options.heap_size_of(key, value));
                entries.push((key.clone(), value.clone()));
            }
            entries.shrink_to_fit();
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
