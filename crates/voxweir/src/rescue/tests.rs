use voxweir_mesh::GreedyMesher;
use voxweir_runtime::OpenOptions;
use voxweir_voxel::{Block, BlockBox, BlockPos};
use voxweir_world::{Edit, Threads, WorldOptions};

use super::*;

fn open(name: &Path) -> (AppWorld, Origin) {
    open_with(name, WorldOptions::default())
}

fn open_with(name: &Path, options: WorldOptions) -> (AppWorld, Origin) {
    let opened = voxweir_runtime::open(name, &OpenOptions::default()).unwrap();
    let base = opened.base().clone();
    let (world, save) = (opened.into_world_and_save(GreedyMesher::new(), options)).unwrap();
    (world, Origin::new(base, save))
}

fn place(world: &mut AppWorld, x: i32) {
    let block = world.register_block(Block::of_colour([9; 3])).unwrap();
    world.set_block(BlockPos::new(x, 0, 0), block).unwrap();
}

/// The x of each block in a save.
fn placed(path: &Path) -> Vec<i32> {
    let mut save = Save::open_read_only(path).unwrap();
    let keys = Vec::from_iter(save.chunk_keys().filter(|key| key.level() == 0));
    let mut xs = Vec::new();
    for key in keys {
        let chunk = save.read_chunk(key).unwrap().unwrap();
        xs.extend(chunk.non_air().map(|(voxel, _)| key.block_at(voxel).x));
    }
    xs.sort_unstable();
    xs
}

/// Makes `old.voxweir`, with a block at each x.
fn old_save(folder: &Path, xs: &[i32]) -> PathBuf {
    let path = folder.join("old.voxweir");
    drop((Base::Empty.create_save(&path, &BlockRegistry::new())).unwrap());
    let (mut world, _) = open(&path);
    xs.iter().for_each(|&x| place(&mut world, x));
    world.shutdown().unwrap();
    path
}

#[test]
fn edits_with_no_save_go_to_the_first_folder_that_takes_them_under_a_free_name() {
    let folder = tempfile::tempdir().unwrap();
    let folders = [folder.path().join("missing"), folder.path().to_owned()];
    fs::write(folder.path().join("world.voxweir"), "taken").unwrap();
    let (mut world, mut origin) = open(Path::new("empty"));
    place(&mut world, 1);
    world.flush().unwrap();
    place(&mut world, 100);

    let refusal = origin.rescue_into(&mut world, &folders[..1]).err().unwrap();
    assert!(refusal.to_string().starts_with("cannot make a new save: "));
    assert!(!origin.has_save() && !origin.is_moving());
    let new = origin.rescue_into(&mut world, &folders).unwrap();
    assert_eq!(new.path, folder.path().join("world-2.voxweir"));
    assert_eq!(placed(&new.path), [1, 100]);
}

#[cfg(unix)]
#[test]
fn a_save_that_was_replaced_is_copied_through_the_open_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = old_save(folder.path(), &[1, 500]);
    let (mut world, mut origin) = open(&path);
    fs::remove_file(&path).unwrap();
    fs::write(&path, "another file").unwrap();
    place(&mut world, 2);

    let new = (origin.rescue_into(&mut world, &[folder.path().to_owned()])).unwrap();
    assert_eq!(new.path, folder.path().join("rescued.voxweir"));
    assert_eq!((placed(&new.path), new.left_out), (vec![1, 2, 500], 0));
    assert_eq!(fs::read(path).unwrap(), b"another file");
}

#[test]
fn an_edit_to_a_damaged_record_is_kept_with_all_that_can_be_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = old_save(folder.path(), &[1, 500]);
    let database = rusqlite::Connection::open(&path).unwrap();
    let damage = "UPDATE chunks SET data = x'00' WHERE level = 0 AND x = 0";
    assert_eq!(database.execute(damage, []), Ok(1));
    drop(database);
    let (mut world, mut origin) = open(&path);
    place(&mut world, 2);
    assert!(world.flush().is_err());

    let new = (origin.rescue_into(&mut world, &[folder.path().to_owned()])).unwrap();
    assert_eq!(placed(&new.path), [2, 500]);
    assert!(
        new.to_string()
            .ends_with("less 1 of the old save's records that cannot be read")
    );
}

/// Moves a world whose save has been deleted, while half of an edit is staged. Returns the new save's path.
#[cfg(unix)]
fn move_in_a_staged_edit(folder: &Path) -> (AppWorld, Origin, PathBuf) {
    let mut options = WorldOptions::default();
    (options.threads, options.max_unsaved_chunks) = (Threads::Stepped, 8);
    let old = old_save(folder, &[-500, -1]);
    let (mut world, mut origin) = open_with(&old, options);
    let block = world.register_block(Block::of_colour([9; 3])).unwrap();
    let blocks = BlockBox::new(BlockPos::default(), BlockPos::new(LONG_EDIT - 1, 0, 0));
    world.edit(Edit::Box { blocks, block }).unwrap();
    let turn = |world: &mut AppWorld| {
        drop(world.update(&[], Budget::UNLIMITED));
        world.step();
    };
    while world.stats().pending > LONG_EDIT as usize / 32 * 3 / 4 {
        turn(&mut world);
    }

    let new = folder.join("rescued.voxweir");
    origin.start_move_into(&mut world, folder).unwrap();
    while !new.exists() {
        turn(&mut world);
    }
    fs::remove_file(old).unwrap();
    (world, origin, new)
}

#[cfg(unix)]
const LONG_EDIT: i32 = 128 * 32;

#[cfg(unix)]
#[test]
fn a_new_save_that_cannot_commit_a_staged_edit_is_kept_with_the_earlier_ones() {
    let folder = tempfile::tempdir().unwrap();
    let (mut world, mut origin, new) = move_in_a_staged_edit(folder.path());
    // A save refuses to write once its file has been replaced, here by a copy.
    let aside = folder.path().join("aside");
    fs::copy(&new, &aside).unwrap();
    fs::rename(&aside, &new).unwrap();

    let missing = [folder.path().join("missing")];
    let refusal = origin.rescue_into(&mut world, &missing).err().unwrap();
    let lack = format!("so {} lacks some edits", new.display());
    assert!(refusal.to_string().ends_with(&lack), "{refusal}");
    assert_eq!(placed(&new), [-500, -1]);

    let whole = (origin.rescue_into(&mut world, &[folder.path().to_owned()])).unwrap();
    assert!(
        placed(&whole.path)
            .into_iter()
            .eq([-500, -1].into_iter().chain(0..LONG_EDIT))
    );
}

#[cfg(unix)]
#[test]
fn a_move_that_is_under_way_is_the_rescue_if_it_succeeds() {
    let folder = tempfile::tempdir().unwrap();
    let (mut world, mut origin, new) = move_in_a_staged_edit(folder.path());
    let whole = (origin.rescue_into(&mut world, &[folder.path().to_owned()])).unwrap();
    assert_eq!(
        (&whole.path, placed(&new).len()),
        (&new, LONG_EDIT as usize + 2)
    );
}

#[cfg(unix)]
#[test]
fn a_games_data_is_rescued_whether_or_not_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = old_save(folder.path(), &[]);
    let (mut world, mut origin) = open(&path);
    for key in ["kept", "removed"] {
        world.edit(Edit::world_data(key, "1")).unwrap();
    }
    world.flush().unwrap();
    fs::remove_file(&path).unwrap();
    for (key, data) in [("removed", ""), ("unsaved", "2")] {
        world.edit(Edit::world_data(key, data)).unwrap();
    }
    let new = (origin.rescue_into(&mut world, &[folder.path().to_owned()])).unwrap();
    let rescued = Save::open_read_only(new.path).unwrap().world_data();
    assert_eq!(
        Vec::from_iter(rescued.unwrap().into_keys()),
        ["kept", "unsaved"]
    );
}
