//! The one way by which edits reach the world: a deferred queue, flushed once a frame.

use std::time::Duration;

use voxweir_defer::{Appender, Budget, ContextId, ContextOptions, HandBack, Stage};
use voxweir_mesh::Mesher;
use voxweir_voxel::{BlockId, BlockPos, Generator};
use voxweir_world::{Edit, EditError, World};

/// The most edits that wait for the world to take them.
const CAPACITY: usize = 4096;

/// An edit, and a number by which its sender knows it, such as a script's line.
struct Command {
    tag: u64,
    edit: Edit,
}

/// An edit that the world will never accept.
#[derive(Debug, PartialEq)]
pub(crate) struct Rejection {
    pub(crate) tag: u64,
    pub(crate) reason: EditError,
}

pub(crate) struct Editor {
    stage: Stage<Command>,
    /// The simulation's edits, whose tags are their steps and bodies.
    impacts: ContextId,
    /// While this is set, bodies break nothing.
    pub(crate) drops_impacts: bool,
    has_edits: bool,
}

/// Sends a simulation's edits from its thread.
pub(crate) struct ImpactSender(Appender<Command>);

impl ImpactSender {
    /// Queues the removal of a block, unless the queue is full.
    pub(crate) fn remove(&mut self, step: u64, body: u32, position: BlockPos) -> bool {
        let (tag, block) = (step << u32::BITS | u64::from(body), BlockId::AIR);
        let edit = Edit::Set { position, block };
        self.0.try_append(Command { tag, edit }).is_ok()
    }
}

impl Editor {
    pub(crate) fn new() -> Self {
        let options = ContextOptions::manual().with_worker_capacity(CAPACITY);
        let mut stage = Stage::new(1, options).expect("the options are in range");
        let options = ContextOptions::manual()
            .with_appender_capacity(CAPACITY)
            .with_order_key(|command: &Command| command.tag);
        let impacts = stage
            .add_context(options)
            .expect("the options are in range");
        Self {
            stage,
            impacts,
            drops_impacts: false,
            has_edits: false,
        }
    }

    pub(crate) fn impact_sender(&self) -> ImpactSender {
        ImpactSender(self.stage.appender(self.impacts))
    }

    /// Offers the world up to `most` impacts, which stay out of the undo history, and returns
    /// whether none is left. One in a chunk that cannot be loaded is dropped.
    pub(crate) fn flush_impacts<G: Generator, M: Mesher>(
        &mut self,
        world: &mut World<G, M>,
        most: usize,
    ) -> bool {
        if self.drops_impacts {
            let all = Budget::commands(usize::MAX);
            self.stage.flush(self.impacts, all, |_, _| Ok(()));
            return true;
        }
        self.stage.flush(
            self.impacts,
            Budget::commands(most),
            |Command { tag, edit }, _| match world.edit_unrecorded(edit) {
                Err(refused) if refused.reason.is_temporary() => Err(HandBack(Command {
                    tag,
                    edit: refused.edit,
                })),
                Ok(()) | Err(_) => Ok(()),
            },
        );
        self.stage.pending(self.impacts) == 0
    }

    /// Queues an edit, or hands it back if the queue is full.
    pub(crate) fn push(&mut self, tag: u64, edit: Edit) -> Result<(), Edit> {
        self.stage.workers()[0]
            .push(Command { tag, edit })
            .map_err(|full| full.into_inner().edit)
    }

    /// Offers the queued edits to the world, in order, for up to `time`. One that the world has no
    /// room for stays first in line. One that it rejects is dropped, and ends this flush.
    pub(crate) fn flush<G: Generator, M: Mesher>(
        &mut self,
        world: &mut World<G, M>,
        time: Duration,
    ) -> Result<(), Rejection> {
        let mut rejection = None;
        self.stage
            .flush(ContextId::DEFAULT, Budget::from_now(time), |command, _| {
                if rejection.is_some() {
                    return Err(HandBack(command));
                }
                let Command { tag, edit } = command;
                match world.edit(edit) {
                    Err(refused) if refused.reason.is_temporary() => {
                        return Err(HandBack(Command {
                            tag,
                            edit: refused.edit,
                        }));
                    }
                    Err(refused) => {
                        rejection = Some(Rejection {
                            tag,
                            reason: refused.reason,
                        })
                    }
                    Ok(()) => self.has_edits = true,
                }
                Ok(())
            });
        rejection.map_or(Ok(()), Err)
    }

    /// Whether the world has ever accepted an edit. Impacts do not count.
    pub(crate) fn has_edits(&self) -> bool {
        self.has_edits
    }

    /// Whether the world has taken every edit that was pushed.
    pub(crate) fn is_empty(&self) -> bool {
        self.stage.pending(ContextId::DEFAULT) == 0
    }
}

#[cfg(test)]
mod tests {
    use voxweir_mesh::GreedyMesher;
    use voxweir_voxel::{Block, BlockPos, BlockRegistry, EmptyGenerator};
    use voxweir_world::{Threads, WorldOptions};

    use super::*;

    #[test]
    fn edits_that_are_handed_back_keep_their_order_and_a_rejection_ends_the_flush() {
        let mut options = WorldOptions::default();
        (options.threads, options.max_pending_edit_bytes) = (Threads::Stepped, 1);
        let mut world = World::new(
            EmptyGenerator,
            GreedyMesher::new(),
            BlockRegistry::new(),
            options,
        )
        .unwrap();
        let [red, green, blue] =
            [1, 2, 3].map(|c| world.register_block(Block::of_colour([c; 3])).unwrap());
        let position = BlockPos::default();
        let set = |block| Edit::Set { position, block };
        world
            .load_area(voxweir_voxel::BlockBox::new(position, position))
            .unwrap();

        let mut editor = Editor::new();
        for (tag, edit) in (1..).zip([set(red), set(green), Edit::Redo, set(blue)]) {
            editor.push(tag, edit).unwrap();
        }
        assert_eq!(editor.flush(&mut world, Duration::from_secs(60)), Ok(()));
        let rejection = loop {
            world.flush().unwrap();
            if let Err(rejection) = editor.flush(&mut world, Duration::from_secs(60)) {
                break rejection;
            }
        };
        assert_eq!(
            rejection,
            Rejection {
                tag: 3,
                reason: EditError::NothingToRedo
            }
        );
        assert_eq!(
            (world.block(position), editor.is_empty()),
            (Some(green), false)
        );
    }
}
