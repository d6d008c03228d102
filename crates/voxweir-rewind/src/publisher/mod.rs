//! The end of a map that writes.

mod past;
mod rollback;

use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash};

use crate::commit::Commit;
use crate::history::{Depth, History};
use crate::latest::LatestWriter;
use crate::publication::{Publication, Replaced};
use crate::shared_deque::SharedDeque;
use crate::snapshot_log::{Changes, SnapshotLog};
use crate::sync::Arc;
use crate::workspace::Workspace;
use crate::{CommitError, DefaultHashBuilder, HistoryOptions, Subscriber, TimePoint};

/// The owner of a rewindable map: a workspace to edit, and the history of its commits.
///
/// Subscribers see nothing of the workspace until it is committed. Nothing that they do, or fail to
/// do, delays the publisher or changes what it keeps.
pub struct Publisher<K, V, S = DefaultHashBuilder> {
    workspace: Workspace<K, V, S>,
    /// The state that the workspace's changes start from.
    depth: Depth,
    time: Option<TimePoint>,
    history: History<K, V>,
    /// Describes the state at `depth`, and so is published only when that is the newest.
    snapshot_log: SnapshotLog<K, V>,
    options: HistoryOptions<K, V>,
    published: LatestWriter<Publication<K, V>>,
    /// During a resimulation, the time point that commits must reach before they are published.
    withheld_until: Option<TimePoint>,
    /// Goes into each publication, during a clock's resimulation.
    replaces: Option<Replaced<K, V>>,
    /// Set while the fields above disagree, and so left set if the user's code panics then.
    interrupted: bool,
}

impl<K, V> Publisher<K, V> {
    /// An empty map with the default [`HistoryOptions`].
    pub fn new() -> Self {
        Self::with_options(HistoryOptions::new())
    }

    /// An empty map that keeps this much history.
    pub fn with_options(options: HistoryOptions<K, V>) -> Self {
        Self::with_options_and_hasher(options, DefaultHashBuilder::default())
    }
}

impl<K, V, S> Publisher<K, V, S> {
    /// An empty map that keeps this much history. Subscribers get a clone of the hasher.
    pub fn with_options_and_hasher(options: HistoryOptions<K, V>, hasher: S) -> Self {
        Self {
            workspace: Workspace::new(hasher),
            depth: 0,
            time: None,
            history: History::new(),
            snapshot_log: SnapshotLog::new(),
            options,
            published: LatestWriter::new(Publication {
                history: Arc::new(History::new()),
                pages: SharedDeque::new(),
                len: 0,
                closed: false,
                replaces: None,
            }),
            withheld_until: None,
            replaces: None,
            interrupted: false,
        }
    }

    /// A new subscriber. If anything is committed already, its first pull is a snapshot.
    pub fn subscribe(&self) -> Subscriber<K, V, S>
    where
        S: Clone,
    {
        Subscriber::new(
            self.published.reader().clone(),
            self.workspace.hasher().clone(),
        )
    }

    /// The time point last committed or checked out. The next commit must be later.
    pub fn time(&self) -> Option<TimePoint> {
        self.time
    }

    /// The oldest time point that can be checked out, once anything is committed.
    pub fn oldest(&self) -> Option<TimePoint> {
        self.latest().map(|_| self.history.oldest())
    }

    /// The newest time point that can be checked out. Outside a resimulation, it can be pulled too.
    pub fn latest(&self) -> Option<TimePoint> {
        self.history.latest()
    }

    /// How many commits the history holds, as [`HistoryOptions::with_max_commits`] counts them.
    pub fn history_commits(&self) -> usize {
        self.history.len()
    }

    /// How many bytes the history holds, as [`HistoryOptions::with_max_bytes`] counts them.
    pub fn history_bytes(&self) -> usize {
        self.history.bytes()
    }

    /// The number of entries in the workspace.
    pub fn len(&self) -> usize {
        self.workspace.len()
    }

    /// Whether the workspace has no entries.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The workspace's entries, in an order that depends on the calls made and not on the hasher.
    ///
    /// A checkout restores the order too, so code that iterates does the same when it is run again.
    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.workspace.iter()
    }

    fn assert_not_interrupted(&self) {
        assert!(
            !self.interrupted,
            "this map cannot be used: an earlier commit or checkout panicked"
        );
    }
}

impl<K: Hash + Eq + Clone, V: Clone, S: BuildHasher> Publisher<K, V, S> {
    /// The workspace's entries, to update in place, in the order of [`iter`](Self::iter).
    ///
    /// The next commit holds each entry that this yields, whether or not it is written. To change a
    /// few of many, find them with `iter` and use [`get_mut`](Self::get_mut).
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
        self.workspace.iter_mut()
    }

    /// Removes the entries for which `keep` says no.
    pub fn retain(&mut self, keep: impl FnMut(&K, &V) -> bool) {
        self.workspace.retain(keep);
    }

    /// Removes every entry.
    pub fn clear(&mut self) {
        self.retain(|_, _| false);
    }

    /// A key's value in the workspace.
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.workspace.get(key)
    }

    /// Whether a key is in the workspace.
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.get(key).is_some()
    }

    /// A key's value, to update in place. The next commit holds it, whether or not it is written.
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.workspace.get_mut(key)
    }

    /// Inserts a key or updates it, and says whether it was present before. For many keys of a
    /// large map, [`extend`](Extend::extend) is quicker.
    ///
    /// # Panics
    ///
    /// Past 2^32 keys.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> bool {
        self.workspace.insert(key, value)
    }

    /// Removes a key, and says whether it was present before.
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.workspace.remove(key)
    }

    /// Makes room for this many more keys, so that no later insertion has to grow the table.
    pub fn reserve(&mut self, additional: usize) {
        self.workspace.reserve(additional);
    }

    /// Takes the workspace back to its last commit or checkout.
    pub fn discard_changes(&mut self) {
        self.workspace.discard_changes();
    }

    /// Publishes each key's net effect as of `time`, and returns how many keys changed.
    ///
    /// Commit even when nothing has changed: that is what lets subscribers pull at `time`, and it
    /// takes no room in the history. After a [`checkout`](Self::checkout), this replaces everything
    /// that followed the point checked out.
    ///
    /// The cost follows the changes that this makes and those that it evicts, not the map's size.
    ///
    /// # Errors
    ///
    /// If `time` is not after [`time()`](Self::time).
    ///
    /// # Panics
    ///
    /// If a key, a value or the `heap_size` function panicked in an earlier commit or checkout.
    /// Subscribers keep what was published before that.
    pub fn commit(&mut self, time: TimePoint) -> Result<usize, CommitError> {
        if let Some(current) = self.time.filter(|&current| time <= current) {
            return Err(CommitError::NotLater {
                requested: time,
                current,
            });
        }
        Ok(self.guarded(|publisher| {
            let commit = publisher.settle();
            let changed = commit.deltas.len();
            publisher.history.end_at(publisher.depth, time);
            if changed > 0 {
                publisher.history.push(time, commit, &publisher.options);
            }
            publisher.depth = publisher.history.newest_depth();
            publisher.time = Some(time);
            publisher.publish();
            changed
        }))
    }

    /// Shares the history as it is now, unless a resimulation has yet to catch up.
    fn publish(&mut self) {
        let latest = self.history.latest();
        if latest < self.withheld_until {
            return;
        }
        self.withheld_until = None;
        // The clock has moved past the resimulation, so its readers have too.
        self.replaces.take_if(|old| latest > Some(old.by.until));
        self.published.store(Publication {
            history: Arc::new(self.history.clone()),
            pages: self.snapshot_log.pages().clone(),
            len: self.workspace.len(),
            closed: false,
            replaces: self.replaces.clone(),
        });
    }

    fn settle(&mut self) -> Commit<K, V> {
        // Most commits only update, and then need no search for removed keys.
        let only_updates = self.workspace.has_only_updates();
        let commit = self.workspace.settle();
        let entries = self.workspace.entries();
        let removed = commit.deltas.iter().filter(|it| it.new_value().is_none());
        let replaced = commit.deltas.iter();
        let replaced = replaced.filter_map(|delta| Some((delta.key(), delta.old_value()?)));
        let changes = Changes {
            removed: if only_updates {
                Vec::new()
            } else {
                removed.map(|delta| delta.key().clone()).collect()
            },
            written: &commit.positions,
            updates: only_updates.then_some(&commit.deltas),
            stale_heap_bytes: self.options.total_heap_size(replaced),
        };
        self.snapshot_log.record(entries, changes, &self.options);
        commit
    }

    /// Runs a change that must finish, or else nothing more may be published.
    fn guarded<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        self.assert_not_interrupted();
        self.interrupted = true;
        let result = change(self);
        self.interrupted = false;
        result
    }
}

impl<K: Hash + Eq + Clone, V: Clone, S: BuildHasher> Extend<(K, V)> for Publisher<K, V, S> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        self.workspace.extend(entries.into_iter());
    }
}

impl<K, V, S: Default> Default for Publisher<K, V, S> {
    fn default() -> Self {
        Self::with_options_and_hasher(HistoryOptions::new(), S::default())
    }
}

impl<K, V, S> Drop for Publisher<K, V, S> {
    fn drop(&mut self) {
        let last = self.published.reader().load();
        self.published.store(Publication {
            closed: true,
            replaces: last.replaces.clone(),
            ..last.alone()
        });
    }
}

impl<K, V, S> fmt::Debug for Publisher<K, V, S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Publisher")
            .field("len", &self.len())
            .field("time", &self.time)
            .field("oldest", &self.oldest())
            .field("latest", &self.latest())
            .finish_non_exhaustive()
    }
}
