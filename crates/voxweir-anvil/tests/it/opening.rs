//! Every way in which people keep a world, and what is no world.

use std::fs;
use std::path::Path;

use voxweir_anvil::{AnvilWorld, Dimension, Fault, OpenError, OpenOptions};
use zip::CompressionMethod::{Deflated, Stored};

use crate::nbt::{Tag, compound};
use crate::saving::{
    self, Tree, chunk, filled, level, region, regions, saved, slab_of, stored, under, zipped,
};
use crate::{corner_of, open_file, opened};

const BLOCKS: [([i32; 2], &str); 3] = [
    ([-33, 64], "minecraft:stone"),
    ([-34, 65], "minecraft:dirt"),
    ([-64, 95], "minecraft:sand"),
];

/// The second is external.
fn chunks() -> Vec<saving::Stored> {
    let mut chunks = BLOCKS.map(|(at, name)| slab_of(name, at));
    chunks[1].1 += 128;
    chunks.into()
}

#[track_caller]
fn assert_is_whole(world: &AnvilWorld) {
    assert_eq!(
        BLOCKS.map(|(at, _)| corner_of(world, at)),
        BLOCKS.map(|it| it.1)
    );
    assert_eq!(Vec::from_iter(world.regions()), [[-2, 2]]);
    assert_eq!(world.chunks_in([-2, 2]).unwrap(), BLOCKS.map(|it| it.0));
    assert_eq!(world.damage(), []);
}

fn open_dimension(path: &Path, name: &str) -> Result<AnvilWorld, OpenError> {
    let mut options = OpenOptions::default();
    options.dimension = Some(name.parse().unwrap());
    AnvilWorld::open_with(path, &options)
}

fn snapshot(path: &Path) -> Vec<String> {
    let metadata = fs::metadata(path).unwrap();
    let mut lines = vec![format!(
        "{path:?} {} {:?}",
        metadata.len(),
        metadata.modified()
    )];
    let inner = fs::read_dir(path).into_iter().flatten();
    lines.extend(inner.flat_map(|entry| snapshot(&entry.unwrap().path())));
    lines
}

#[test]
fn a_folder_its_level_dat_and_its_region_agree_and_are_left_alone() {
    let litter = [
        "r.0.0.mca.bak",
        "._r.1.1.mca",
        "r.01.0.mca",
        "r.9999999.0.mca",
        ".DS_Store",
    ];
    let mut tree = saving::world(&chunks());
    tree.extend(litter.map(|name| (format!("region/{name}"), vec![1; 9000])));
    tree.extend([
        ("region/r.5.5.mca".into(), Vec::new()),
        ("region/r.6.5.mca".into(), vec![0; 8192]),
    ]);
    tree.extend(regions("entities", &[slab_of("stone", [0, 0])]));
    let folder = saved(&tree);
    let before = snapshot(folder.path());
    for path in ["", "level.dat", "region/r.-2.2.mca"].map(|name| folder.path().join(name)) {
        assert_is_whole(&AnvilWorld::open(path).unwrap());
    }
    assert_eq!(snapshot(folder.path()), before);
}

#[test]
fn a_zip_is_read_however_it_was_made() {
    let tree = saving::world(&chunks());
    let from_macos = [
        under("My World", &tree),
        under(
            "__MACOSX",
            &vec![
                ("level.dat".into(), vec![0]),
                ("My World/._level.dat".into(), vec![0]),
            ],
        ),
    ];
    let from_windows = under("saves/World", &tree)
        .into_iter()
        .map(|(path, it)| (path.replace('/', "\\"), it));
    let with_backup = [under("./w", &tree), under("w/backup", &saving::world(&[]))];
    for (name, tree, method) in [
        ("plain.zip", tree.clone(), Deflated),
        ("STORED.ZIP", tree.clone(), Stored),
        ("macos.zip", from_macos.concat(), Deflated),
        ("windows.zip", from_windows.collect(), Stored),
        ("download", with_backup.concat(), Stored),
    ] {
        assert_is_whole(&open_file(name, zipped(&tree, method)).unwrap().0);
    }
}

#[test]
fn a_zip_is_read_with_no_room_to_keep_its_regions() {
    let places = [[0, 0], [32, 0], [0, -1]];
    let tree = saving::world(&places.map(|at| slab_of(&format!("mod:at_{}_{}", at[0], at[1]), at)));
    let folder = saved(&vec![("w.zip".into(), zipped(&tree, Stored))]);
    let mut options = OpenOptions::default();
    options.zip_cache_bytes = 0;
    let world = AnvilWorld::open_with(folder.path().join("w.zip"), &options).unwrap();
    for [x, z] in places.repeat(2) {
        assert_eq!(corner_of(&world, [x, z]), format!("mod:at_{x}_{z}"));
    }
}

#[test]
fn the_chunks_of_a_lone_region_say_where_they_are() {
    for name in ["r.0.0.mca", "copy (1).MCA", "region"] {
        let mut tree = regions(".", &chunks());
        tree[0].0 = name.into();
        let folder = saved(&tree);
        assert_is_whole(&AnvilWorld::open(folder.path().join(name)).unwrap());
    }
    let mut tree = regions(".", &chunks()[1..2]);
    tree[0].0 = "only external.mca".into();
    let folder = saved(&tree);
    let world = AnvilWorld::open(folder.path().join(&tree[0].0)).unwrap();
    assert_eq!(corner_of(&world, BLOCKS[1].0), BLOCKS[1].1);

    let astray = |slot, at, name| stored(slot, 2, &chunk(at, vec![filled(0, name)]));
    let file = region(&[
        astray([0, 0], [1, 0], "dirt"),
        slab_of("stone", [1, 0]),
        astray([2, 0], [900, -7], "sand"),
    ]);
    let (world, _folder) = open_file("r.0.0.mca", file).unwrap();
    assert_eq!(
        [[0, 0], [1, 0], [900, -7]].map(|at| corner_of(&world, at)),
        ["air", "minecraft:stone", "minecraft:sand"]
    );
    assert_eq!(
        Vec::from_iter(world.damage().iter().map(|it| it.fault)),
        [Fault::SamePlace]
    );
}

#[test]
fn in_a_folder_a_copied_region_is_where_its_name_says() {
    let mut tree = saving::world(&[slab_of("stone", [1, 2])]);
    tree.push(("region/r.-1.3.mca".into(), tree[0].1.clone()));
    let (world, _folder) = opened(&tree);
    assert_eq!(corner_of(&world, [-31, 98]), "minecraft:stone");
}

#[test]
fn every_dimension_is_found_in_each_layout() {
    let holding = |folder: &str| {
        regions(
            &format!("{folder}/region"),
            &[slab_of(&format!("in:{folder}"), [0, 0])],
        )
    };
    let old = [
        ("overworld", "w"),
        ("nether", "w/DIM-1"),
        ("end", "w/DIM1"),
        ("legacy:dim7", "w/DIM7"),
    ];
    let server = [
        ("overworld", "w"),
        ("nether", "w_nether/DIM-1"),
        ("end", "w_the_end/DIM1"),
        ("a:b", "w/dimensions/a/b"),
    ];
    let new = [
        ("overworld", "w/dimensions/minecraft/overworld"),
        ("nether", "w/dimensions/minecraft/the_nether"),
        ("end", "w/dimensions/minecraft/the_end"),
        ("pack:sky/high", "w/dimensions/pack/sky/high"),
    ];
    for (layout, leftovers) in [(old, &[][..]), (server, &[]), (new, &old[..3])] {
        let mut tree: Tree = layout
            .iter()
            .chain(leftovers)
            .flat_map(|it| holding(it.1))
            .collect();
        tree.extend(
            ["w", "w_nether"]
                .into_iter()
                .flat_map(|root| under(root, &vec![level(compound([]))])),
        );
        tree.push(("all.zip".into(), zipped(&tree, Stored)));
        let folder = saved(&tree);
        for path in ["w", "all.zip"].map(|name| folder.path().join(name)) {
            for (name, place) in layout {
                let world = open_dimension(&path, name).unwrap();
                assert_eq!(
                    corner_of(&world, [0, 0]),
                    format!("in:{place}").to_lowercase()
                );
                assert_eq!(world.dimensions(), layout.map(|it| it.0.parse().unwrap()));
            }
            let error = open_dimension(&path, "no:such").unwrap_err().to_string();
            assert!(
                error.starts_with(
                    "the world has no dimension `no:such`; it has `overworld`, `nether`"
                ),
                "{error}"
            );
        }
    }
}

#[test]
fn a_world_with_no_overworld_opens_in_what_it_has() {
    let (world, _folder) =
        opened(&[regions("DIM1/region", &chunks()), saving::world(&[])].concat());
    assert_eq!((world.dimension(), world.spawn()), (&Dimension::End, None));
    let (world, _folder) = opened(&saving::world(&[]));
    assert_eq!(
        (world.bounds(), world.region_count(), world.start()),
        (None, 0, None)
    );
    assert_eq!(open_file("r.0.0.mca", Vec::new()).unwrap().0.bounds(), None);
}

#[test]
fn the_old_level_dat_stands_in_for_a_damaged_or_missing_one() {
    let mut tree = saving::world(&chunks());
    tree.last_mut().unwrap().0 = "level.dat_old".into();
    assert_is_whole(&opened(&tree).0);
    tree.push(("level.dat".into(), vec![0; 100]));
    assert_is_whole(&opened(&tree).0);
}

#[test]
fn what_is_no_java_world_is_told_apart() {
    let file = |name: &str, bytes: &[u8]| (name.to_owned(), bytes.to_vec());
    let in_folder = |tree: Tree| AnvilWorld::open(saved(&tree).path()).unwrap_err();
    let as_file = |name, bytes| open_file(name, bytes).unwrap_err();
    let bedrock = vec![file("level.dat", &[10, 0, 0, 0, 4, 0, 0, 0, 10, 0, 0, 0])];
    for error in [
        in_folder(bedrock.clone()),
        in_folder(vec![file("db/CURRENT", b"")]),
        as_file("a.mcworld", zipped(&bedrock, Stored)),
        as_file("level.dat", bedrock[0].1.clone()),
    ] {
        assert!(
            error.to_string().contains("Bedrock Edition world"),
            "{error}"
        );
    }
    for error in [
        in_folder(Vec::new()),
        as_file("notes.txt", b"hello".into()),
        as_file("noise", vec![7; 20_000]),
        as_file(
            "pack.zip",
            zipped(&vec![file("pack.mcmeta", b"{}")], Stored),
        ),
    ] {
        assert!(matches!(error, OpenError::NotAWorld), "{error}");
    }
    let beta = vec![level(compound([])), file("region/r.0.0.mcr", b"")];
    assert!(matches!(in_folder(beta), OpenError::McRegion));
    assert!(matches!(
        in_folder(vec![file("level.dat", b"")]),
        OpenError::Level(Fault::BadCompression)
    ));
    assert!(matches!(
        as_file("cut.zip", b"PK\x03\x04 and no more".into()),
        OpenError::Zip(_)
    ));
    assert!(matches!(
        as_file("cut.mca", vec![0; 5000]),
        OpenError::Region(Fault::HeaderCutShort)
    ));
    let entities = region(&[stored(
        [0, 0],
        2,
        &compound([("Position", Tag::Ints(vec![0, 0]))]),
    )]);
    assert!(matches!(
        as_file("r.0.0.mca", entities),
        OpenError::Region(Fault::NotBlocks)
    ));
    let two = [
        under("a", &saving::world(&[])),
        under("b", &saving::world(&[])),
    ]
    .concat();
    assert!(matches!(
        as_file("two.zip", zipped(&two, Stored)),
        OpenError::SeveralWorlds(..)
    ));
    assert!(matches!(
        AnvilWorld::open(saved(&Vec::new()).path().join("gone")),
        Err(OpenError::Io { .. })
    ));
}
