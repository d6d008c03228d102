//! Edits against a world that takes one at a time.

use std::time::Duration;

use voxweir_runtime::voxel::{Block, BlockBox, BlockId, BlockPos, BlockRegistry, EmptyGenerator};
use voxweir_runtime::world::{Edit, EditError, NoMesher, World};
use voxweir_runtime::{EditQueue, EditQueueOptions, RejectedEditError};

const HERE: BlockPos = BlockPos::new(0, 0, 0);

type CrampedWorld = World<EmptyGenerator, NoMesher>;

fn cramped_world() -> (CrampedWorld, [BlockId; 3]) {
    let mut options = crate::stepped();
    options.max_pending_edit_bytes = 1;
    let mut world = World::new(EmptyGenerator, NoMesher, BlockRegistry::new(), options).unwrap();
    let blocks = [1, 2, 3].map(|c| world.register_block(Block::of_colour([c; 3])).unwrap());
    world.load_area(BlockBox::new(HERE, HERE)).unwrap();
    (world, blocks)
}

fn set(block: BlockId) -> Edit {
    let position = HERE;
    Edit::Set { position, block }
}

fn drain(queue: &mut EditQueue, world: &mut CrampedWorld) -> Result<(), RejectedEditError> {
    while !queue.is_empty() {
        queue.flush(world, Duration::from_secs(60))?;
        world.flush().unwrap();
    }
    Ok(())
}

#[test]
fn edits_that_are_handed_back_keep_their_order_and_a_rejection_ends_the_flush() {
    let (mut world, [red, green, blue]) = cramped_world();
    let mut queue = EditQueue::default();
    // It is too large to apply at once, so it waits, and fills the world's room for edits.
    let blocks = BlockBox::new(BlockPos::new(100, 0, 0), BlockPos::new(1000, 0, 0));
    let far = Edit::Box { blocks, block: red };
    for (tag, edit) in (1..).zip([far, set(green), Edit::Redo, set(blue)]) {
        queue.push(tag, edit).unwrap();
    }
    assert_eq!(queue.flush(&mut world, Duration::from_secs(60)), Ok(()));
    assert_eq!((queue.accepted(), queue.len()), (1, 3));

    let rejection = drain(&mut queue, &mut world).unwrap_err();
    assert_eq!(
        (rejection.tag, rejection.reason),
        (3, EditError::NothingToRedo)
    );
    world.flush().unwrap();
    assert_eq!((world.block(HERE), queue.len()), (Some(green), 1));

    queue.push(5, Edit::Undo).unwrap();
    drain(&mut queue, &mut world).unwrap();
    assert_eq!((world.block(HERE), queue.accepted()), (Some(green), 4));
}

#[test]
fn edits_from_threads_can_be_sorted_by_tag_and_kept_out_of_the_history() {
    let (mut world, [red, green, blue]) = cramped_world();
    let mut options = EditQueueOptions::default();
    (options.is_undoable, options.is_sorted_by_tag) = (false, true);
    let mut queue = EditQueue::new(options);
    for (tag, block) in [(2, red), (3, green), (1, blue)] {
        let mut sender = queue.sender();
        let send = move || sender.send(tag, set(block)).unwrap();
        std::thread::spawn(send).join().unwrap();
    }
    for expected in [blue, red, green] {
        queue.flush_at_most(&mut world, 1).unwrap();
        world.flush().unwrap();
        assert_eq!(world.block(HERE), Some(expected));
    }
    let undone = world.edit(Edit::Undo).map_err(|refused| refused.reason);
    assert_eq!(undone, Err(EditError::NothingToUndo));
}

#[test]
fn a_full_or_dropped_queue_hands_the_edit_back() {
    let (mut queue, edit) = (EditQueue::default(), set(BlockId::AIR));
    let mut sender = queue.sender();
    for _ in 0..4096 {
        queue.push(0, Edit::Undo).unwrap();
        sender.send(0, Edit::Undo).unwrap();
    }
    assert_eq!(queue.push(0, edit.clone()).unwrap_err().edit, edit);
    assert_eq!(sender.send(0, edit.clone()).unwrap_err().edit, edit);

    queue.clear();
    assert!(queue.is_empty() && sender.send(0, Edit::Undo).is_ok());
    drop(queue);
    assert_eq!(sender.send(0, edit.clone()).unwrap_err().edit, edit);
}
