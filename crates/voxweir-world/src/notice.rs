//! Things that a world has finished.

use crate::AreaId;

/// Something that was asked for has happened. See [`World::pop_notice`](crate::World::pop_notice).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// The area is loaded, with every edit that was accepted before it was asked for.
    AreaReady(AreaId),
    /// The storage from [`World::move_storage`](crate::World::move_storage) holds every chunk that
    /// the old one did, and is now in use.
    StorageMoved,
}
