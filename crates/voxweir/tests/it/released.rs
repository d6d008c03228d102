//! Saves of every kind that release 0.1.0 made, against what that release exports from them.
//!
//! Each had `set 1 0 1 #010203` and `set 0 0 0 air` applied. Today's readers make other ground of
//! three of their files: `vox` has voxels past its model's size, `grey` has a transparent level and
//! an outlier, and `terrain-rgb` has transparent columns.

use std::fs;
use std::path::Path;

use voxweir_runtime::{Access, Opened};
use voxweir_voxel::Block;

use crate::sandbox::Sandbox;

/// The number of rows, and the CRC-32 of the sorted rows as little-endian 32-bit numbers.
type Digest = (usize, u32);

const LATER_EDITS: &str = "set 35 1 3 stone\nset -1 33 0 #040506\n";

/// A save, the options of its export, and that export before and after the later edits.
const SAVES: [(&str, &str, [Digest; 2]); 5] = [
    ("empty", "", [(1, 0x47b9_da6a), (3, 0xb5f8_3fcf)]),
    (
        "terrain",
        "--box=-8,-40,-8,40,200,8",
        [(53_846, 0x28ea_c604), (53_847, 0x8c10_0320)],
    ),
    ("vox", "", [(75, 0x6435_2d46), (77, 0x9fb4_7a52)]),
    ("grey", "", [(2173, 0x0ed0_810c), (2174, 0xdd98_10d8)]),
    (
        "terrain-rgb",
        "",
        [(17_601, 0x6d7f_ea23), (17_602, 0xe442_916e)],
    ),
];

#[test]
fn every_kind_keeps_its_ground_when_it_is_read_copied_and_edited() {
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/released");
    for (kind, options, [before, after]) in SAVES {
        let sandbox = Sandbox::new();
        let save = released.join(format!("{kind}.voxweir"));
        fs::write(sandbox.path("w.voxweir"), fs::read(save).unwrap()).unwrap();
        let digest = |name: &str| -> Digest {
            let rows = sandbox.blocks(&format!("{name} {options}"));
            let numbers = rows.as_flattened().iter();
            let bytes: Vec<_> = numbers.flat_map(|number| number.to_le_bytes()).collect();
            (rows.len(), crc32fast::hash(&bytes))
        };
        assert_eq!(digest("w.voxweir"), before, "{kind}");
        sandbox.output("new copy.voxweir --from w.voxweir");
        assert_eq!(digest("copy.voxweir"), before, "a copy of {kind}");
        assert_eq!(sandbox.edit(LATER_EDITS), (0, "saved 2\n".to_owned()));
        assert_eq!(digest("w.voxweir"), after, "{kind}, edited");
    }
}

/// Their blocks are numbered as the release numbered them.
#[test]
fn every_kind_of_base_registers_the_same_blocks_in_the_same_order() {
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/released");
    let sandbox = Sandbox::new();
    for (kind, ..) in SAVES {
        let name = format!("{kind}.voxweir");
        fs::copy(released.join(&name), sandbox.path(&name)).unwrap();
        let saved = Opened::from_save(sandbox.path(&name), Access::Read).unwrap();
        let fresh = Opened::new(saved.base().clone()).unwrap();
        let stored = saved.save().unwrap().blocks().as_slice();
        let (_edited, registered) = stored.split_last().unwrap();
        // A block's shape is the program's, and the water's surface is lower than the release's.
        let look = |block: &Block| (block.name().to_owned(), block.colour(), block.opacity());
        let [fresh, registered] =
            [fresh.blocks().as_slice(), registered].map(|it| Vec::from_iter(it.iter().map(look)));
        assert_eq!(fresh, registered, "{kind}");
    }
}
