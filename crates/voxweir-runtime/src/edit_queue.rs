//! Edits that wait, in order, until a world has room for them.

use std::fmt;
use std::time::Duration;

use voxweir_defer::{Appender, Budget, ContextId, ContextOptions, HandBack, Stage};
use voxweir_mesh::Mesher;
use voxweir_voxel::BaseWorld;
use voxweir_world::{Edit, EditOptions, World};

use crate::{QueueFullError, RejectedEditError};

const CONTEXT: ContextId = ContextId::DEFAULT;

/// The most edits that wait from the queue's owner, and from each sender.
const CAPACITY: usize = 4096;

struct Tagged {
    tag: u64,
    edit: Edit,
}

/// How an [`EditQueue`] treats its edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EditQueueOptions {
    /// Whether the edits enter the world's undo history, as they do by default. A world has one
    /// history, so turn this off for a simulation's edits, or those of several players.
    pub is_undoable: bool,
    /// Whether the edits that a flush finds new are put in the order of their tags, so that the
    /// result does not depend on which thread sent first. By default each sender's keep their order.
    pub is_sorted_by_tag: bool,
}

impl Default for EditQueueOptions {
    fn default() -> Self {
        Self {
            is_undoable: true,
            is_sorted_by_tag: false,
        }
    }
}

/// Offers edits to a world, and offers again those that it has no room for yet.
///
/// [`World::edit`] refuses an edit while too many wait to be applied or saved. Here that edit stays
/// first in line for the next flush, and nothing overtakes it. Each edit has a *tag*: a number of
/// your choice, such as a player or a script's line, that comes back if the edit is rejected, and that
/// its [events](voxweir_world::EditId::tag) carry if it is not.
///
/// Up to 4,096 edits can be pushed between flushes, and as many sent by each [`EditSender`].
pub struct EditQueue {
    stage: Stage<Tagged>,
    is_undoable: bool,
    accepted: u64,
}

impl EditQueue {
    /// An empty queue.
    #[allow(
        clippy::missing_panics_doc,
        reason = "the stage's options are constant"
    )]
    pub fn new(options: EditQueueOptions) -> Self {
        let mut context = ContextOptions::manual()
            .with_worker_capacity(CAPACITY)
            .with_appender_capacity(CAPACITY);
        if options.is_sorted_by_tag {
            context = context.with_order_key(|tagged: &Tagged| tagged.tag);
        }
        Self {
            stage: Stage::new(1, context).expect("the options are in range"),
            is_undoable: options.is_undoable,
            accepted: 0,
        }
    }

    /// Queues an edit.
    ///
    /// # Errors
    /// Hands the edit back if the queue is full.
    pub fn push(&mut self, tag: u64, edit: Edit) -> Result<(), QueueFullError> {
        let pushed = self.stage.workers()[0].push(Tagged { tag, edit });
        pushed.map_err(|full| QueueFullError {
            edit: full.into_inner().edit,
        })
    }

    /// A handle with which another thread queues edits.
    pub fn sender(&self) -> EditSender {
        EditSender(self.stage.appender(CONTEXT))
    }

    /// Offers the edits to the world in order, until it has no room or the time is up. Call it once
    /// a frame, before the update.
    ///
    /// # Errors
    /// If the world will never accept an edit. That one is dropped, and the rest wait for the next flush.
    pub fn flush<G: BaseWorld, M: Mesher>(
        &mut self,
        world: &mut World<G, M>,
        time: Duration,
    ) -> Result<(), RejectedEditError> {
        self.offer(world, Budget::from_now(time))
    }

    /// As [`flush`](Self::flush), up to a number of edits, so that no clock affects the result.
    ///
    /// # Errors
    /// As [`flush`](Self::flush).
    pub fn flush_at_most<G: BaseWorld, M: Mesher>(
        &mut self,
        world: &mut World<G, M>,
        edits: usize,
    ) -> Result<(), RejectedEditError> {
        self.offer(world, Budget::commands(edits))
    }

    fn offer<G: BaseWorld, M: Mesher>(
        &mut self,
        world: &mut World<G, M>,
        budget: Budget,
    ) -> Result<(), RejectedEditError> {
        let mut rejection = None;
        self.stage.flush(CONTEXT, budget, |tagged, _| {
            if rejection.is_some() {
                return Err(HandBack(tagged));
            }
            let Tagged { tag, edit } = tagged;
            let mut options = EditOptions::default().with_tag(tag);
            options.is_undoable = self.is_undoable;
            let offered = world.edit_with(edit, options);
            match offered.map_err(|refused| (refused.reason, refused.edit)) {
                Ok(_) => self.accepted += 1,
                Err((reason, edit)) if reason.is_temporary() => {
                    return Err(HandBack(Tagged { tag, edit }));
                }
                Err((reason, _)) => rejection = Some(RejectedEditError { tag, reason }),
            }
            Ok(())
        });
        rejection.map_or(Ok(()), Err)
    }

    /// Drops every edit that waits.
    pub fn clear(&mut self) {
        self.stage.take_pending(CONTEXT);
    }

    /// How many edits a world has accepted from this queue, in total. When it grows,
    /// [`World::save`] gives a ticket that covers them.
    pub fn accepted(&self) -> u64 {
        self.accepted
    }

    /// How many edits wait.
    pub fn len(&self) -> usize {
        self.stage.pending(CONTEXT)
    }

    /// Whether every edit so far has been accepted or dropped.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl Default for EditQueue {
    fn default() -> Self {
        Self::new(EditQueueOptions::default())
    }
}

impl fmt::Debug for EditQueue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (out.debug_struct("EditQueue"))
            .field("len", &self.len())
            .field("accepted", &self.accepted)
            .finish_non_exhaustive()
    }
}

/// Sends edits to an [`EditQueue`] from another thread, with no lock and no waiting.
pub struct EditSender(Appender<Tagged>);

impl EditSender {
    /// Queues an edit.
    ///
    /// # Errors
    /// Hands the edit back if this sender is full until the next flush, or the queue has been dropped.
    pub fn send(&mut self, tag: u64, edit: Edit) -> Result<(), QueueFullError> {
        let sent = self.0.try_append(Tagged { tag, edit });
        sent.map_err(|refused| QueueFullError {
            edit: refused.into_inner().edit,
        })
    }
}

impl fmt::Debug for EditSender {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("EditSender").finish_non_exhaustive()
    }
}
