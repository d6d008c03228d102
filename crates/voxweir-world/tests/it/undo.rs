//! The history's memory, and the file that takes what does not fit.

use std::sync::Arc;

use voxweir_voxel::{BlockBox, BlockId, BlockPos, ChunkKey};
use voxweir_world::{Budget, Edit, EditError, EditOptions, MAX_EDIT_CHUNKS};

use crate::fixture::*;

fn with_undo_bytes(bytes: usize) -> Scene {
    let mut options = stepped();
    options.max_undo_bytes = bytes;
    Scene::new(options)
}

#[test]
fn the_history_keeps_the_newest_edits_that_fit() {
    let mut scene = with_undo_bytes(2000);
    scene.complete(&[viewer(0.0, 0.0, 40.0)]);
    let at = |x| BlockPos::new(x, -1, 0);
    (0..32).for_each(|x| scene.world.set_block(at(x), BRICK).unwrap());
    assert!(scene.world.stats().undo_bytes <= 2000);
    let undone = (0..).take_while(|_| scene.world.edit(Edit::Undo).is_ok());
    let undone = undone.count() as i32;
    assert!((5..32).contains(&undone));
    let expected = |x| if x < 32 - undone { BRICK } else { STONE };
    assert!((0..32).all(|x| scene.world.block(at(x)) == Some(expected(x))));
}

#[test]
fn with_no_memory_there_is_no_history() {
    let mut scene = with_undo_bytes(0);
    scene.world.set_block(BlockPos::default(), BRICK).unwrap();
    assert_eq!(scene.edit(&[], Edit::Undo), Err(EditError::NothingToUndo));
}

#[test]
fn edits_far_larger_than_the_memory_are_undone_and_redone_within_it() {
    const MOST_BYTES: usize = 64 << 10;
    let area = BlockBox::new([0, -32, 0].into(), [159, 31, 159].into());
    let speckles = (0..40_000).map(|i| (BlockPos::new(i % 157, i % 61 - 30, i % 149), BRICK));
    let fill = |min: [i32; 3], max: [i32; 3], block| Edit::Box {
        blocks: BlockBox::new(min.into(), max.into()),
        block,
    };
    // Their reverses are lists of voxels, masked chunks and whole chunks.
    let edits = [
        Edit::Stamp {
            model: Arc::new(speckles.collect()),
            offset: [0; 3],
        },
        fill([3, -20, 3], [150, 20, 150], BlockId::AIR),
        fill([0, -32, 0], [159, 31, 159], BRICK),
    ];
    let mut scene = with_undo_bytes(MOST_BYTES);
    scene.world.load_area(area).unwrap();
    let mut after = |edit: Option<Edit>| {
        edit.into_iter().for_each(|it| scene.edit(&[], it).unwrap());
        loop {
            scene.frame(&[], Budget::UNLIMITED, 3);
            let stats = scene.world.stats();
            assert!(stats.undo_bytes <= MOST_BYTES, "{stats:?}");
            if stats.is_complete {
                let chunk = |key| scene.world.chunk(key).unwrap().clone();
                return Vec::from_iter(ChunkKey::covering(area, 0).map(chunk));
            }
        }
    };
    let mut states = vec![after(None)];
    states.extend(edits.map(|edit| after(Some(edit))));
    assert!(states.windows(2).all(|pair| pair[0] != pair[1]));
    for state in states[..3].iter().rev() {
        assert!(after(Some(Edit::Undo)) == *state);
    }
    for state in &states[1..] {
        assert!(after(Some(Edit::Redo)) == *state);
    }
}

#[test]
fn the_limit_takes_a_cube_of_1280_wherever_it_lies() {
    let cube = |from: i32, side: i32| Edit::Box {
        blocks: BlockBox::new([from; 3].into(), [from + side - 1; 3].into()),
        block: BRICK,
    };
    let spanned = cube(31, 1280).chunks().unwrap().len();
    assert_eq!(spanned as u64, MAX_EDIT_CHUNKS);
    assert_eq!(cube(31, 1282).chunks(), Err(EditError::TooLarge));
}

#[test]
fn each_author_has_a_history_of_their_own() {
    let mut scene = Scene::new(stepped());
    scene.complete(&[viewer(0.0, 0.0, 40.0)]);
    let at = |x| BlockPos::new(x, -1, 0);
    let set = |x| Edit::Set {
        position: at(x),
        block: BRICK,
    };
    let steps = [
        (1, set(0), Ok([BRICK, STONE, STONE])),
        (2, set(1), Ok([BRICK, BRICK, STONE])),
        (0, Edit::Undo, Err(EditError::NothingToUndo)),
        (1, Edit::Undo, Ok([STONE, BRICK, STONE])),
        // Another's edit leaves the redo alone.
        (2, set(2), Ok([STONE, BRICK, BRICK])),
        (2, Edit::Redo, Err(EditError::NothingToRedo)),
        (1, Edit::Redo, Ok([BRICK, BRICK, BRICK])),
        (2, Edit::Undo, Ok([BRICK, BRICK, STONE])),
    ];
    for (author, edit, expected) in steps {
        let outcome = scene
            .world
            .edit_with(edit, EditOptions::UNDOABLE.with_author(author));
        let blocks = [0, 1, 2].map(|x| scene.world.block(at(x)).unwrap());
        assert_eq!(outcome.map(|_| blocks).map_err(|it| it.reason), expected);
    }
}
