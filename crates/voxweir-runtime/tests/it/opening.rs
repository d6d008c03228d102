//! Names, and the worlds that they give.

use voxweir_runtime::voxel::Extent;
use voxweir_runtime::{Base, OpenError, OpenOptions, WorldKind, open};

#[test]
fn a_name_gives_its_kind_in_any_case() {
    use WorldKind::*;
    let names = [
        "Empty",
        "TERRAIN",
        "a.Vox",
        "a.tiff",
        "terrain.hgt",
        "a/b.VOXWEIR",
    ];
    let kinds = [Empty, Terrain, Vox, Heightmap, Heightmap, Save];
    assert_eq!(names.map(WorldKind::of), kinds.map(Some));
    for name in ["", "mountains", "a/terrain", "a.vox.gz", ".vox"] {
        let opened = open(name, &OpenOptions::default());
        assert!(matches!(opened, Err(OpenError::UnknownName)), "{name}");
    }
}

#[test]
fn the_built_in_worlds_need_no_feature() {
    let mut options = OpenOptions::default();
    options.seed = 9;
    let mut terrain = open("terrain", &options).unwrap();
    assert!(matches!(terrain.base(), Base::Terrain { seed: 9 }));
    assert_eq!(terrain.extent(), Extent::Unbounded);
    assert_eq!(open("empty", &options).unwrap().extent(), Extent::Empty);
}

#[test]
fn a_file_of_nonsense_is_refused_by_its_reader_or_for_its_feature() {
    let folder = tempfile::tempdir().unwrap();
    for (extension, feature, is_on, complaint) in [
        ("png", "png", cfg!(feature = "png"), "not a PNG"),
        ("tif", "tiff", cfg!(feature = "tiff"), "not a TIFF"),
        ("hgt", "hgt", cfg!(feature = "hgt"), "not a whole SRTM tile"),
        ("vox", "vox", cfg!(feature = "vox"), "MagicaVoxel"),
        (
            "voxweir",
            "save",
            cfg!(feature = "save"),
            "not a Voxweir save",
        ),
    ] {
        let path = folder.path().join("nonsense").with_extension(extension);
        std::fs::write(&path, "nonsense ".repeat(99)).unwrap();
        match open(&path, &OpenOptions::default()).unwrap_err() {
            OpenError::FeatureOff(off) => assert_eq!((off, is_on), (feature, false)),
            error => assert!(is_on && error.to_string().contains(complaint), "{error}"),
        }
    }
}

#[cfg(feature = "hgt")]
#[test]
fn a_heightmap_takes_its_options_and_keeps_them_in_its_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slope.hgt");
    let heights = Vec::from_iter((0..16_i16).flat_map(i16::to_be_bytes));
    std::fs::write(&path, heights).unwrap();
    let mut options = OpenOptions::default();
    options.heightmap.height = 45;

    let mut opened = open(&path, &options).unwrap();
    assert!(matches!(opened.extent(), Extent::Bounded(bounds) if bounds.max().y == 45));
    let recorded = Base::decode(opened.base().encode()).unwrap();
    let mut again = voxweir_runtime::Opened::new(recorded).unwrap();
    assert_eq!(again.extent(), opened.extent());
}
