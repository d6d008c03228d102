//! How an edit is made, and the name that it then has.

use super::Serial;

/// How [`World::edit_with`](crate::World::edit_with) treats an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EditOptions {
    /// Whether it enters the undo history, as it does by default. See
    /// [`World::edit_unrecorded`](crate::World::edit_unrecorded).
    pub is_undoable: bool,
    /// A number of your choice, such as a player's, that the edit's [events](crate::Event) carry. It is 0 by default.
    pub tag: u64,
    /// Whose history it enters, or an undo or a redo works on. Each author has their own, within the one cap on memory.
    /// It is 0 by default.
    pub author: u64,
    /// Whether no later edit may be saved without it, as when world data counts it. If its chunk cannot be loaded, a
    /// [shutdown](crate::World::shutdown) then leaves the storage at its last commit, as it does for a transaction. By default it is false.
    pub is_essential: bool,
}

impl EditOptions {
    /// An edit that can be undone.
    pub const UNDOABLE: Self = Self {
        is_undoable: true,
        tag: 0,
        author: 0,
        is_essential: false,
    };
    /// An edit that the undo history passes over.
    pub const UNRECORDED: Self = Self {
        is_undoable: false,
        tag: 0,
        author: 0,
        is_essential: false,
    };

    /// The same, with this tag.
    #[must_use]
    pub const fn with_tag(self, tag: u64) -> Self {
        Self { tag, ..self }
    }

    /// The same, by this author.
    #[must_use]
    pub const fn with_author(self, author: u64) -> Self {
        Self { author, ..self }
    }
}

impl Default for EditOptions {
    fn default() -> Self {
        Self::UNDOABLE
    }
}

/// Names an edit that a world has accepted. A later edit's is greater. An undo and a redo have their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EditId {
    pub(crate) serial: Serial,
    pub(crate) tag: u64,
}

impl EditId {
    /// How many edits the world had accepted before this one, since it was opened.
    pub fn number(self) -> u64 {
        self.serial
    }

    /// The [tag](EditOptions::tag) that it was given.
    pub fn tag(self) -> u64 {
        self.tag
    }
}
