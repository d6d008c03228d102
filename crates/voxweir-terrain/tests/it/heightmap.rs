//! Heightmaps, against a plain model of their heights.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use voxweir_terrain::{HeightField, Heightmap, HeightmapError, HeightmapOptions, NoData};
use voxweir_voxel::{
    Block, BlockBox, BlockPos, BlockRegistry, Chunk, ChunkKey, Extent, Generator, MAX_LEVEL,
    VoxelPos,
};

use crate::determinism::digest;

/// Scattered values of 24 bits.
pub(crate) fn scattered(index: u32) -> u32 {
    let mixed = (index + 1).wrapping_mul(0x9e37_79b9);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 8
}

/// Marks a pixel of a [`Case`] as a void.
const VOID: u32 = u32::MAX;

fn options(height: u16, scale: u32) -> HeightmapOptions {
    let mut options = HeightmapOptions::default();
    (options.height, options.scale) = (height, scale);
    options
}

struct Case {
    size: [u32; 2],
    values: Vec<u32>,
    limits: [i128; 2],
    options: HeightmapOptions,
    blocks: BlockRegistry,
    world: Heightmap,
}

impl Case {
    fn new(size: [u32; 2], height: u16, scale: u32, value: impl Fn(u32) -> u32) -> Self {
        let values: Vec<_> = (0..size[0] * size[1]).map(value).collect();
        let pixels = values
            .iter()
            .map(|v| [16, 8, 0].map(|shift| (v >> shift) as u8));
        let field = if values.contains(&VOID) {
            let elevations = values.iter().copied().map(f64::from).collect();
            HeightField::from_elevations(size, elevations, NoData::Value(VOID.into())).unwrap()
        } else {
            HeightField::from_terrain_rgb(size, pixels.collect()).unwrap()
        };
        let ground = || values.iter().filter(|&&value| value != VOID);
        let (options, mut blocks) = (options(height, scale), BlockRegistry::new());
        Self {
            world: Heightmap::new(field, options, &mut blocks).unwrap(),
            limits: [ground().min(), ground().max()].map(|v| i128::from(*v.unwrap())),
            size,
            values,
            options,
            blocks,
        }
    }

    /// The top block, as a sum of a tent over each pixel in reach.
    fn expected(&self, x: i32, z: i32) -> Option<i32> {
        let scale = i128::from(self.options.scale);
        let tents = |block: i32, pixels: u32| {
            let block = i128::from(block);
            let near = (block / scale..block / scale + 2)
                .map(move |pixel| (pixel as usize, scale - (block - pixel * scale).abs()))
                .filter(|&(_, weight)| weight > 0);
            (0..=i128::from(pixels - 1) * scale)
                .contains(&block)
                .then_some(near)
        };
        let ([min, max], mut sum) = (self.limits, 0);
        for (row, down) in tents(z, self.size[1])? {
            for (column, across) in tents(x, self.size[0])? {
                let value = self.values[row * self.size[0] as usize + column];
                if value == VOID {
                    return None;
                }
                sum += (i128::from(value) - min) * across * down;
            }
        }
        let whole = ((max - min) * scale * scale).max(1);
        let raised = sum * i128::from(self.options.height);
        Some((raised / whole) as i32 + i32::from(2 * (raised % whole) >= whole))
    }

    fn chunk(&self, key: ChunkKey) -> Chunk {
        let region = self.world.generate_region(self.world.region_of(key));
        self.world.generate(key, &region)
    }

    /// The chunks in and around the world.
    fn keys(&self, level: u8) -> impl Iterator<Item = ChunkKey> + use<> {
        let beyond = self
            .world
            .bounds()
            .max()
            .to_array()
            .map(|c| c + (32 << level));
        ChunkKey::covering(
            BlockBox::new(BlockPos::new(-1, -1, -1), beyond.into()),
            level,
        )
    }

    /// The x and z of the first block of each column of voxels that has ground.
    fn footprint(&self, level: u8) -> BTreeSet<[i32; 2]> {
        let mut columns = BTreeSet::new();
        for key in self.keys(level).filter(|key| key.coords()[1] == 0) {
            let chunk = self.chunk(key);
            let floor = (0..1024).map(|column| VoxelPos::new(column % 32, 0, column / 32));
            let ground = floor.filter(|&voxel| !chunk.get(voxel).is_air());
            columns.extend(
                ground
                    .map(|voxel| key.block_at(voxel))
                    .map(|at| [at.x, at.z]),
            );
        }
        columns
    }

    fn colour(&self, x: i32, z: i32) -> [u8; 4] {
        let top = BlockPos::new(x, self.world.top_block(x, z).unwrap(), z);
        let block = self.chunk(ChunkKey::containing(top, 0)).get(top.in_chunk());
        self.blocks.get(block).unwrap().colour()
    }
}

fn cases() -> [Case; 11] {
    let or_void = |is_void: bool, i| if is_void { VOID } else { scattered(i) };
    [
        Case::new([100, 40], 70, 1, |i| {
            or_void(i % 100 < 70 || i % 7 == 0 || i > 3700, i)
        }),
        Case::new([12, 9], 64, 11, |i| {
            or_void(scattered(i).is_multiple_of(3), i)
        }),
        Case::new([3, 3], 40, 40, |i| or_void(i != 4 && i != 5, i)),
        Case::new([70, 70], 9, 1, |i| or_void(i != 2345, i)),
        Case::new([70, 33], 100, 1, |i| scattered(i) / (1 + i % 70)),
        Case::new([20, 11], 64, 7, scattered),
        Case::new([3, 2], 127, 50, scattered),
        Case::new([9, 9], 33, 4, |i| scattered(i) % 3),
        Case::new([1, 40], 31, 2, scattered),
        Case::new([5, 4], 256, 9, |_| 77),
        Case::new([1, 1], 256, 1024, scattered),
    ]
}

#[test]
fn every_block_is_where_the_model_puts_it() {
    for case in cases() {
        let mut filled: Option<BlockBox> = None;
        for key in case.keys(0) {
            let chunk = case.chunk(key);
            for voxel in VoxelPos::all().filter(|voxel| voxel.to_array()[1] == 0) {
                let ([x, _, z], base) = (voxel.to_array(), key.block_at(voxel));
                let top = case.expected(base.x, base.z);
                assert_eq!(case.world.top_block(base.x, base.z), top);
                for y in 0..32 {
                    let at = BlockPos::new(base.x, base.y + y as i32, base.z);
                    let is_solid = top.is_some_and(|top| (0..=top).contains(&at.y));
                    assert_eq!(
                        !chunk.get(VoxelPos::new(x, y, z)).is_air(),
                        is_solid,
                        "{at}"
                    );
                    if is_solid {
                        let block = BlockBox::new(at, at);
                        filled = Some(filled.map_or(block, |filled| filled.union(block)));
                    }
                }
            }
        }
        assert_eq!(case.world.extent(), Extent::Bounded(filled.unwrap()));
    }
}

#[test]
fn the_greatest_range_height_and_scale_do_not_overflow() {
    let extremes = |i| scattered(i) % 2 * 0xff_ffff;
    let case = Case::new([1025, 2], u16::MAX, Heightmap::MAX_SCALE, extremes);
    for i in 0..5000 {
        let (x, z) = ((scattered(i) % (1 << 20)) as i32, i as i32 % 1025);
        assert_eq!(case.world.top_block(x, z), case.expected(x, z));
    }
    let far_corner = BlockPos::new(1 << 20, 65_535, 1024);
    assert_eq!(case.world.bounds().max(), far_corner);
    for level in [0, MAX_LEVEL] {
        for coords in [
            [i32::MAX; 3],
            [i32::MIN; 3],
            [0, i32::MAX, 0],
            [0, i32::MIN, 0],
        ] {
            let key = ChunkKey::new(level, coords);
            assert!(case.world.is_air(key) && case.chunk(key) == Chunk::default());
        }
    }
}

#[test]
fn is_air_is_exact_at_every_level() {
    for case in cases() {
        let is_filled = |key: &ChunkKey| case.chunk(*key).non_air().next().is_some();
        let finest = case.keys(0).filter(is_filled);
        let filled: BTreeSet<_> = finest
            .flat_map(|key| key.ancestors().chain([key]))
            .collect();
        for key in (0..=MAX_LEVEL).flat_map(|level| case.keys(level)) {
            assert_eq!(case.world.is_air(key), !filled.contains(&key), "{key}");
            assert!(filled.contains(&key) || !is_filled(&key), "{key}");
        }
    }
}

#[test]
fn coarse_ground_is_within_half_a_voxel_of_the_true_ground_and_has_no_holes() {
    let case = Case::new([9, 6], 500, 25, scattered);
    let last = case.world.bounds().max();
    for level in 1..=MAX_LEVEL {
        let width = 1 << level;
        for key in case.keys(level).filter(|key| key.coords()[1] == 0) {
            let stack: Vec<_> = (0..=8 >> (level - 1))
                .map(|y| case.chunk(key.offset([0, y, 0])))
                .collect();
            for (x, z) in (0..1024).map(|column| (column % 32, column / 32)) {
                let voxels = stack
                    .iter()
                    .flat_map(|chunk| (0..32).map(move |y| chunk.get(VoxelPos::new(x, y, z))));
                let depth = voxels.filter(|block| !block.is_air()).count() as i32 * width;
                let first = key.block_at(VoxelPos::new(x, 0, z));
                let overhangs = |first: i32, last: i32| first > 0 && first + width - 1 > last;
                if case.expected(first.x, first.z).is_none()
                    || overhangs(first.x, last.x)
                    || overhangs(first.z, last.z)
                {
                    assert_eq!(depth, 0);
                    continue;
                }
                let middle = [
                    last.x.min(first.x + width / 2),
                    last.z.min(first.z + width / 2),
                ];
                let truth = case.expected(middle[0], middle[1]).unwrap() + 1;
                assert!((depth - truth.max(width)).abs() <= width / 2, "{key}");
            }
        }
    }
}

/// Finer levels are nearer the eye. So if each level lies within the finer ones, every step in a wall faces away.
#[test]
fn no_coarse_voxel_overhangs_a_wall() {
    for seed in 0..24 {
        let number = |index: u32, below: u32| scattered(seed * 16 + index) % below;
        let size = [0, 1].map(|axis| 90 + number(axis, 40));
        // Half of the maps have void margins, whose walls are not at the image's edge.
        let margin = |index| seed % 2 * number(index, 28);
        let [xs, zs] = [0, 1].map(|axis| margin(2 + axis)..size[axis as usize] - margin(4 + axis));
        let case = Case::new(size, 20, 1 + number(6, 3), |i| {
            let is_ground = xs.contains(&(i % size[0])) && zs.contains(&(i / size[0]));
            if is_ground { scattered(i) } else { VOID }
        });
        let (first, last) = (case.world.bounds().min(), case.world.bounds().max());
        for level in 0..=4 {
            let width = 1 << level;
            let inside = |first: i32, last: i32| {
                (first..=last + 1 - width).filter(move |block| block % width == 0)
            };
            let whole_voxels =
                inside(first.x, last.x).flat_map(|x| inside(first.z, last.z).map(move |z| [x, z]));
            assert!(
                case.footprint(level) == whole_voxels.collect(),
                "seed {seed}, level {level}"
            );
        }
    }
}

#[test]
fn the_walls_of_a_missing_tile_are_not_overhung_either() {
    let is_missing = |x: u32, z: u32| (37..91).contains(&x) && z >= 45;
    let case = Case::new([128, 128], 20, 1, |i| {
        if is_missing(i % 128, i / 128) {
            VOID
        } else {
            scattered(i)
        }
    });
    for level in 1..=4 {
        let footprint = case.footprint(level);
        let row: Vec<_> = (0..128).filter(|&x| footprint.contains(&[x, 96])).collect();
        let width = 1 << level;
        let beside = (0..128).step_by(width as usize);
        let beside: Vec<_> = beside.filter(|x| x + width <= 37 || *x >= 91).collect();
        assert_eq!(row, beside, "level {level}");
    }
}

#[test]
fn ground_that_is_narrower_than_a_voxel_stays_in_sight() {
    // The ridge lies across a border between voxels at every level that is tried.
    let case = Case::new([80, 70], 20, 1, |i| {
        if (63..=64).contains(&(i % 80)) {
            scattered(i)
        } else {
            VOID
        }
    });
    for level in 0..=MAX_LEVEL {
        assert!(!case.footprint(level).is_empty(), "level {level}");
    }
}

#[test]
fn a_line_of_voids_opens_no_coarse_trench() {
    let case = Case::new([64, 64], 20, 1, |i| {
        if i % 64 == 32 { VOID } else { scattered(i) }
    });
    for level in 1..=5 {
        assert_eq!(case.footprint(level).len(), 4096 >> (2 * level));
    }
}

#[test]
fn a_lone_void_opens_no_coarse_pit_and_makes_no_cliff() {
    let slope = |i: u32| i % 32 * 10 + i / 32;
    let whole = Case::new([32, 32], 30, 1, slope);
    let holed = Case::new([32, 32], 30, 1, |i| {
        if i == 12 * 32 + 12 { VOID } else { slope(i) }
    });
    for level in 1..=3 {
        let chunk = holed.chunk(ChunkKey::new(level, [0; 3]));
        assert!(
            !chunk
                .get(VoxelPos::new(12 >> level, 0, 12 >> level))
                .is_air()
        );
    }
    for (x, z) in [(11, 12), (13, 12), (12, 11), (12, 13)] {
        assert_eq!(holed.colour(x, z), whole.colour(x, z));
    }
}

#[test]
fn colour_follows_height_and_slope() {
    // A plain, a gentle rise, a cliff and a plateau. The rise and the cliff each pass through 40.
    let profile = [
        0, 0, 0, 10, 20, 30, 40, 50, 60, 50, 40, 30, 20, 10, 0, 40, 80, 100, 100, 100,
    ];
    let case = Case::new([20, 1], 256, 1, |i| profile[i as usize]);
    let [plain, rise, cliff, plateau] = [0, 6, 15, 19].map(|x| case.colour(x, 0));
    let greenness = |[r, g, b, _]: [u8; 4]| i32::from(g) - i32::from(r.max(b));
    assert!(greenness(plain) > 20 && greenness(rise) > 10 && greenness(cliff) < 0);
    assert!(plateau.iter().all(|&channel| channel > 240));
}

#[test]
fn bad_sizes_and_scales_are_refused_and_leave_the_registry_alone() {
    for (size, values) in [([2, 2], 3), ([0, 5], 0)] {
        let refusal = HeightField::from_grey(size, &vec![0; values]);
        let message = format!(
            "{values} values do not make an image of {}x{} pixels",
            size[0], size[1]
        );
        assert_eq!(refusal.unwrap_err().to_string(), message);
    }
    let mut blocks = BlockRegistry::new();
    for (pixels, scale, most) in [(2, 0, 1024), (2, 1025, 1024), (4097, 257, 256)] {
        let field = HeightField::from_grey([1, pixels], &vec![0; pixels as usize]).unwrap();
        let refusal = Heightmap::new(field, options(9, scale), &mut blocks).unwrap_err();
        assert!(
            matches!(refusal, HeightmapError::Scale { scale: given, max, .. } if (given, max) == (scale, most))
        );
    }
    assert_eq!(blocks.as_slice().len(), 1);
}

/// The digest of some levels of one map, and the checksum of its colours.
fn fingerprint(levels: RangeInclusive<u8>) -> (u64, u32) {
    let wave = |i: u32| (i % 41).abs_diff(17) * (i / 41).abs_diff(9) * 900 + scattered(i) % 20_000;
    let case = Case::new([41, 23], 150, 3, wave);
    let keys = levels.flat_map(|level| case.keys(level));
    let chunks: Vec<_> = keys
        .filter(|&key| !case.world.is_air(key))
        .map(|key| case.chunk(key))
        .collect();
    let colours: Vec<_> = case
        .blocks
        .as_slice()
        .iter()
        .flat_map(Block::colour)
        .collect();
    (digest(&chunks), crc32fast::hash(&colours))
}

/// Saves rest on this. If it must change, so must the version.
#[test]
fn version_one_is_pinned() {
    assert_eq!(
        (Heightmap::VERSION, fingerprint(0..=0)),
        (1, (0xf65d_19d5_6c8b_3d9f, 0x8cd2_fba2))
    );
}

#[test]
fn coarse_levels_are_the_same_on_every_platform() {
    assert_eq!(fingerprint(1..=MAX_LEVEL).0, 0x8f67_1466_1ad2_024c);
}
