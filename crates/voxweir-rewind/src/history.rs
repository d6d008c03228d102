//! The commits that a map still has, and the ways between its states.

use crate::commit::{Commit, Sequence};
use crate::shared_deque::SharedDeque;
use crate::{HistoryOptions, TimePoint};

/// Names a state by how many commits lead to it, evicted ones included.
pub(crate) type Depth = u64;

/// One line of commits. A rewrite cuts off its end, and eviction its start.
pub(crate) struct History<K, V> {
    /// The state that the oldest commit starts from.
    base: Mark,
    base_depth: Depth,
    commits: SharedDeque<Record<K, V>>,
    /// The newest time point. It is past the last commit's when nothing has changed since.
    latest: Option<TimePoint>,
    /// Wide enough that no sum of the user's sizes overflows it.
    bytes: u128,
    last_serial: u64,
}

/// What identifies a state.
#[derive(Clone, Copy)]
struct Mark {
    /// Never reused, so two histories that agree on one agree on everything before it.
    serial: u64,
    /// The first time point at which the map is in this state.
    time: TimePoint,
}

struct Record<K, V> {
    mark: Mark,
    commit: Commit<K, V>,
    bytes: usize,
}

/// One key's change along a route: its value before, and after.
pub(crate) type Step<'a, K, V> = (&'a K, Option<&'a V>, Option<&'a V>);

impl<K, V> History<K, V> {
    pub(crate) fn new() -> Self {
        Self {
            base: Mark {
                serial: 0,
                time: TimePoint::ZERO,
            },
            base_depth: 0,
            commits: SharedDeque::new(),
            latest: None,
            bytes: 0,
            last_serial: 0,
        }
    }

    pub(crate) fn oldest(&self) -> TimePoint {
        self.base.time
    }

    pub(crate) fn latest(&self) -> Option<TimePoint> {
        self.latest
    }

    pub(crate) fn len(&self) -> usize {
        self.commits.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        usize::try_from(self.bytes).unwrap_or(usize::MAX)
    }

    pub(crate) fn newest_depth(&self) -> Depth {
        self.base_depth + self.commits.len() as Depth
    }

    /// The record of the commit that leads to `depth`.
    fn record(&self, depth: Depth) -> Option<&Record<K, V>> {
        self.commits
            .get(usize::try_from(depth.checked_sub(self.base_depth + 1)?).ok()?)
    }

    fn mark(&self, depth: Depth) -> Option<Mark> {
        if depth == self.base_depth {
            Some(self.base)
        } else {
            Some(self.record(depth)?.mark)
        }
    }

    /// The time point of the commit that leads to `depth`.
    pub(crate) fn time_of(&self, depth: Depth) -> Option<TimePoint> {
        Some(self.mark(depth)?.time)
    }

    /// The commit that leads to `depth`.
    pub(crate) fn commit(&self, depth: Depth) -> &Commit<K, V> {
        let record = self.record(depth);
        &record.expect("routes stay within the history").commit
    }

    /// The state as of `time`, which must not have been evicted.
    pub(crate) fn depth_at(&self, time: TimePoint) -> Depth {
        let (mut low, mut high) = (self.base_depth, self.newest_depth());
        // Most pulls are for the newest state, so that is tried first.
        let mut probe = high;
        while low < high {
            if self
                .time_of(probe)
                .is_some_and(|committed| committed <= time)
            {
                low = probe;
            } else {
                high = probe - 1;
            }
            probe = high - (high - low) / 2;
        }
        low
    }

    /// The deepest state, at `depth` or before, that this and an `earlier` history both have.
    pub(crate) fn last_shared_state(&self, earlier: &Self, depth: Depth) -> Option<Depth> {
        let serial = |history: &Self, depth| history.mark(depth).map(|mark| mark.serial);
        (self.base_depth..=depth.min(self.newest_depth()))
            .rev()
            .find(|&depth| serial(self, depth) == serial(earlier, depth))
    }

    /// Visits every change on the way from one state to another, forwards or backwards.
    pub(crate) fn walk<'a>(
        &'a self,
        from: Depth,
        to: Depth,
        mut visit: impl FnMut(Step<'a, K, V>),
    ) {
        let deltas = |depth| &self.commit(depth).deltas;
        for delta in (to + 1..=from).rev().flat_map(deltas) {
            visit((delta.key(), delta.new_value(), delta.old_value()));
        }
        for delta in (from + 1..=to).flat_map(deltas) {
            visit((delta.key(), delta.old_value(), delta.new_value()));
        }
    }

    /// Takes `entries` from one state to another, order included.
    pub(crate) fn play<'a>(
        &'a self,
        from: Depth,
        to: Depth,
        entries: &mut impl Sequence<'a, K, V>,
    ) {
        for depth in (to + 1..=from).rev() {
            self.commit(depth).undo(entries);
        }
        for depth in from + 1..=to {
            self.commit(depth).redo(entries);
        }
    }

    /// Makes `depth` the newest state, and `time` the newest time point.
    pub(crate) fn end_at(&mut self, depth: Depth, time: TimePoint) {
        while let Some(record) = self
            .record(self.newest_depth())
            .filter(|_| self.newest_depth() > depth)
        {
            self.bytes -= record.bytes as u128;
            self.commits.drop_back();
        }
        self.latest = Some(time);
    }

    /// Adds a commit, and then evicts until the limits hold.
    pub(crate) fn push(
        &mut self,
        time: TimePoint,
        commit: Commit<K, V>,
        options: &HistoryOptions<K, V>,
    ) {
        let values = commit.deltas.iter().flat_map(|delta| {
            let both = delta.old_value().into_iter().chain(delta.new_value());
            both.map(|value| (delta.key(), value))
        });
        let inline = size_of::<Record<K, V>>() + commit.list_bytes();
        let bytes = inline.saturating_add(options.total_heap_size(values));
        self.last_serial += 1;
        let mark = Mark {
            serial: self.last_serial,
            time,
        };
        self.commits.push_back(Record {
            mark,
            commit,
            bytes,
        });
        self.bytes += bytes as u128;

        while self.len() > options.max_commits || self.bytes() > options.max_bytes {
            let oldest = self
                .commits
                .get(0)
                .expect("an empty history is within any limit");
            self.base = oldest.mark;
            self.base_depth += 1;
            self.bytes -= oldest.bytes as u128;
            self.commits.drop_front();
        }
    }
}

impl<K, V> Clone for History<K, V> {
    fn clone(&self) -> Self {
        Self {
            commits: self.commits.clone(),
            ..*self
        }
    }
}
