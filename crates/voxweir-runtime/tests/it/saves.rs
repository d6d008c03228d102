//! Making, writing and reading saves.

use std::path::Path;

use voxweir_runtime::save::SaveError;
use voxweir_runtime::voxel::{Block, BlockBox, BlockPos, Extent, Storage};
use voxweir_runtime::world::{Edit, NoMesher};
use voxweir_runtime::{Access, Base, OpenError, Opened};

fn at(x: i32) -> BlockPos {
    BlockPos::new(x, 0, 0)
}

fn between(from: i32, to: i32) -> Extent {
    Extent::Bounded(BlockBox::new(at(from), at(to)))
}

fn build(mut opened: Opened, xs: &[i32]) {
    let brick = opened.blocks_mut().register(Block::opaque("brick", [9; 3]));
    let mut world = opened.into_world(NoMesher, crate::stepped()).unwrap();
    for &x in xs {
        world.set_block(at(x), brick.clone().unwrap()).unwrap();
    }
    world.shutdown().unwrap();
}

fn read(path: &Path) -> Opened {
    Opened::from_save(path, Access::Read).unwrap()
}

#[test]
fn a_save_is_made_once_and_keeps_its_base_and_the_edits_of_writers_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.voxweir");
    let missing = Opened::from_save(&path, Access::Write);
    assert!(matches!(missing, Err(OpenError::NoSuchSave)));

    build(Opened::from_save_or_new(&path, Base::Empty).unwrap(), &[3]);
    let writer = Opened::from_save_or_new(&path, Base::Terrain { seed: 1 }).unwrap();
    let second = Opened::from_save(&path, Access::Write);
    assert!(matches!(second, Err(OpenError::Save(SaveError::InUse))));
    build(writer, &[70, 5_000_000]);
    build(read(&path), &[-9]);

    let mut opened = read(&path);
    let whole = opened.extent();
    assert_eq!(whole, between(3, 5_000_000));
    assert_eq!(opened.main_part(whole), between(3, 70));
}

#[test]
fn a_save_that_a_world_writes_can_be_copied_meanwhile() {
    let folder = tempfile::tempdir().unwrap();
    let [path, copy] = ["w.voxweir", "copy.voxweir"].map(|name| folder.path().join(name));
    build(
        Opened::from_save_or_new(&path, Base::Empty).unwrap(),
        &[1, 100],
    );
    let start = |access| {
        let opened = Opened::from_save(&path, access).unwrap();
        (opened.into_world_and_save(NoMesher, crate::stepped())).unwrap()
    };
    assert!(start(Access::Read).1.is_none());

    let (world, save) = start(Access::Write);
    let mut save = save.unwrap();
    drop(save.with(|save| save.copy_to(&copy)).unwrap());
    assert_eq!(read(&copy).extent(), between(1, 100));

    let keys = save.keys().unwrap();
    save.unlist([keys[0]].into());
    assert_eq!(save.keys().unwrap(), [keys[1]]);
    assert!(save.is_shared());
    world.shutdown().unwrap();
    assert!(!save.is_shared());
}

#[test]
fn the_worlds_data_is_read_by_all_and_kept_for_writers_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.voxweir");
    drop(Opened::from_save_or_new(&path, Base::Empty).unwrap());
    for (access, found, left) in [
        (Access::Write, None, "noon"),
        (Access::Read, Some("noon"), "dusk"),
        (Access::Write, Some("noon"), ""),
        (Access::Read, None, "dawn"),
    ] {
        let opened = Opened::from_save(&path, access).unwrap();
        let (mut world, _) = (opened.into_world_and_save(NoMesher, crate::stepped())).unwrap();
        assert_eq!(world.world_data("time"), found.map(str::as_bytes));
        world.edit(Edit::world_data("time", left)).unwrap();
        world.shutdown().unwrap();
    }
}
