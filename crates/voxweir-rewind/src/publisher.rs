//! The end of a map that writes.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash};

use crate::history::{Depth, History};
use crate::latest::LatestWriter;
use crate::publication::{Publication, Span};
use crate::shared_deque::SharedDeque;
use crate::snapshot_log::SnapshotLog;
use crate::sync::Arc;
use crate::workspace::Workspace;
use crate::{
    CommitError, DefaultHashBuilder, Delta, HistoryOptions, Subscriber, TimePoint, TimePointError,
};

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
            }),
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

    /// The oldest time point that can be pulled or checked out, once anything is committed.
    pub fn oldest(&self) -> Option<TimePoint> {
        self.latest().map(|_| self.history.oldest())
    }

    /// The newest time point that can be pulled or checked out.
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
    /// A checkout restores an earlier point's entries, but not their order.
    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.workspace.iter()
    }

    /// Removes the entries for which `keep` says no.
    pub fn retain(&mut self, keep: impl FnMut(&K, &V) -> bool) {
        self.workspace.retain(keep);
    }

    /// Removes every entry.
    pub fn clear(&mut self) {
        self.retain(|_, _| false);
    }
}

impl<K: Hash + Eq + Clone, V: Clone, S: BuildHasher> Publisher<K, V, S> {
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

    /// Inserts a key or updates it, and says whether it was present before.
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
            let deltas = publisher.settle();
            let changed = deltas.len();
            publisher.history.end_at(publisher.depth, time);
            if changed > 0 {
                publisher.history.push(time, deltas, &publisher.options);
            }
            publisher.depth = publisher.history.newest_depth();
            publisher.time = Some(time);
            publisher.publish();
            changed
        }))
    }

    /// Sets the workspace to the map as of `time`, discarding uncommitted changes.
    ///
    /// The history stays as it is until the next commit, so a later point can be checked out again,
    /// and subscribers notice nothing until then.
    ///
    /// # Errors
    ///
    /// If `time` is outside the history. The workspace then keeps its changes.
    ///
    /// # Panics
    ///
    /// As [`commit`](Self::commit) does.
    pub fn checkout(&mut self, time: TimePoint) -> Result<(), TimePointError> {
        Span::of(&self.history).check(time)?;
        self.guarded(|publisher| {
            let Self {
                workspace,
                history,
                depth,
                ..
            } = publisher;
            workspace.discard_changes();
            let target = history.depth_at(time);
            history.walk(*depth, target, |(key, _, value)| {
                match value {
                    Some(value) => workspace.insert(key.clone(), value.clone()),
                    None => workspace.remove(key),
                };
            });
            publisher.settle();
            publisher.depth = target;
            publisher.time = Some(time);
        });
        Ok(())
    }

    /// Checks out `time` and drops everything after it at once, so that subscribers go back too.
    ///
    /// # Errors
    ///
    /// As [`checkout`](Self::checkout).
    ///
    /// # Panics
    ///
    /// As [`commit`](Self::commit) does.
    pub fn rewind_to(&mut self, time: TimePoint) -> Result<(), TimePointError> {
        self.checkout(time)?;
        self.guarded(|publisher| {
            publisher.history.end_at(publisher.depth, time);
            publisher.publish();
        });
        Ok(())
    }

    fn settle(&mut self) -> Vec<Delta<K, V>> {
        let changes = self.workspace.settle();
        self.snapshot_log
            .record(&self.workspace, &changes, &self.options);
        changes.deltas
    }

    fn publish(&mut self) {
        self.published.store(Publication {
            history: Arc::new(self.history.clone()),
            pages: self.snapshot_log.pages().clone(),
            len: self.workspace.len(),
            closed: false,
        });
    }

    /// Runs a change that must finish, or else nothing more may be published.
    fn guarded<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        assert!(
            !self.interrupted,
            "this map cannot be used: an earlier commit or checkout panicked"
        );
        self.interrupted = true;
        let result = change(self);
        self.interrupted = false;
        result
    }
}

impl<K: Hash + Eq + Clone, V: Clone, S: BuildHasher> Extend<(K, V)> for Publisher<K, V, S> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        for (key, value) in entries {
            self.insert(key, value);
        }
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
            history: last.history.clone(),
            pages: last.pages.clone(),
            len: last.len,
            closed: true,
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
