//! A map with a history, which other threads read as of an exact time point, without waiting.
//!
//! One thread owns the [`Publisher`]: it edits a workspace, and commits it at a [`TimePoint`]. Each
//! [`Subscriber`] pulls at a time point of its own, and gets the [`Delta`]s since its last pull and a
//! [`View`] as of exactly that point, however far ahead the publisher is. Use it to share game state
//! between systems that run at different rates, to feed replicas over a network, and for rollback.
//!
//! ```
//! use voxweir_rewind::{Delta, Publisher, TimePoint, Update};
//!
//! let mut health = Publisher::new();
//! let mut subscriber = health.subscribe(); // Send this to any thread.
//!
//! health.insert("troll", 100);
//! health.commit(TimePoint::new(1))?;
//! health.insert("troll", 60);
//! health.commit(TimePoint::new(2))?;
//!
//! // The publisher is at 2, and the subscriber still sees 1.
//! let pull = subscriber.pull(TimePoint::new(1))?;
//! assert_eq!(pull.view().get("troll"), Some(&100));
//! let pull = subscriber.pull(TimePoint::new(2))?;
//! assert_eq!(pull.update(), Update::Deltas(&[Delta::Updated { key: "troll", old: 100, new: 60 }]));
//! assert!(subscriber.pull(TimePoint::new(3)).is_err());
//!
//! // A late packet says that the troll dodged: roll back, and play the frame again.
//! health.resimulate_from(TimePoint::new(1))?;
//! health.insert("troll", 95);
//! health.commit(TimePoint::new(2))?;
//! let pull = subscriber.pull(TimePoint::new(2))?;
//! assert!(matches!(pull.update(), Update::Rewritten { .. }));
//! assert_eq!(pull.view().get("troll"), Some(&95));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`FrameClock`] hands out time points, and reads several maps at the same one. [`AtomicQueue`]
//! and [`AtomicMap`] carry data that belongs to no frame, such as input.
//!
//! # Rollback
//!
//! Going back restores the order of [`Publisher::iter`] along with the entries, so a peer that
//! mispredicted and played frames again ends exactly as one that never did.
//! [`Publisher::resimulate_from`] shows subscribers those frames all at once, and
//! [`Publisher::checksum`] tells whether two peers agree on a frame. The `rollback_netcode` example
//! puts these together.
//!
//! # Trade-offs
//!
//! - Neither side ever waits for the other. `evmap` and `left-right` make the writer wait for the
//!   slowest reader, and show readers only the newest state.
//! - A commit and a pull cost what changed, and a lookup is one probe of a plain hash table. A ring
//!   of persistent maps, such as `imbl`'s, copies a path for each change, walks a tree for each
//!   lookup, and has no list of what changed.
//! - The price is copies. Each subscriber has its own table, and the publisher keeps about one and
//!   a half more for snapshots. Keys and values are cloned several times on the way, so put large
//!   values in an `Arc`. With many readers of one huge map, a shared table is the better choice.
//! - History is bounded by [`HistoryOptions`]. A subscriber that falls behind it is told so, and
//!   rebuilds its table on its own thread.
//!
//! # Mechanism
//!
//! A commit is an immutable list of net effects, with old values as well as new, so it can be played
//! in either direction. Each effect has its entry's position, which is enough to restore the order.
//! The publisher shares the list of commits by swapping one pointer. A pull takes that pointer,
//! undoes whatever it had seen that is no longer there, and plays forward.
//!
//! Snapshots need no help from the publisher's thread. Each commit also copies a few unchanged
//! entries, in proportion to what it changed, into a log of immutable pages. The copying goes round
//! the map, so the last lap of that log always adds up to the whole of it.
//!
//! # Features
//!
//! - `serde`: `Serialize` and `Deserialize` for [`Delta`] and [`TimePoint`], and `Serialize` for
//!   [`View`].
//! - `loom`: with `--cfg loom`, runs on loom's primitives, for model-checking code that uses this.

#![deny(unsafe_code)]

mod atomic_map;
mod atomic_queue;
mod checksum;
mod clock;
mod commit;
mod delta;
mod dense_table;
mod error;
mod group;
mod hasher;
mod history;
#[allow(unsafe_code)]
mod intrinsics;
mod latest;
mod options;
mod position_index;
mod position_set;
mod prefetch;
mod publication;
mod publisher;
mod pull;
mod shared_deque;
mod snapshot_log;
mod subscriber;
mod sync;
mod time_point;
mod view;
mod workspace;

pub use atomic_map::AtomicMap;
pub use atomic_queue::AtomicQueue;
pub use clock::{ClockReader, FrameClock, Resimulation};
pub use delta::Delta;
pub use error::{CommitError, FullError, TimePointError};
pub use group::{SubscriberGroup, pull_together};
pub use hasher::{DefaultHashBuilder, DefaultHasher};
pub use options::HistoryOptions;
pub use publisher::Publisher;
pub use pull::{Pull, SnapshotReason, Update};
pub use subscriber::Subscriber;
pub use time_point::TimePoint;
pub use view::View;
