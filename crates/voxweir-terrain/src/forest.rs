//! Where trees stand, and the voxels that they fill in a region.

use std::ops::Range;

use voxweir_voxel::CHUNK_SIZE;

use crate::caves::CaveMap;
use crate::field::Dice;
use crate::lattice::Area;
use crate::material::Material;
use crate::region::Footprint;
use crate::survey::Survey;
use crate::tree::{MAX_RADIUS, Part, Tree};

/// The ground is divided into square plots of this side, in blocks, with at most one tree each.
/// A plot's dice decide its tree, so every region that the tree reaches finds the same one.
const PLOT: i64 = 9;

/// Past this level a tree is no bigger than a voxel, and forests become a canopy.
pub(crate) const LAST_LEVEL_WITH_TREES: u8 = 2;

/// The height of a forest seen from far away, in blocks.
pub(crate) const CANOPY_HEIGHT: i32 = 8;

/// A box of one material, in a region's voxels.
#[derive(Clone, Debug)]
pub(crate) struct Growth {
    pub(crate) material: Material,
    pub(crate) x: Range<usize>,
    pub(crate) y: Range<i32>,
    pub(crate) z: Range<usize>,
}

/// The parts of every tree that reaches into the footprint. `survey` and `caves` must cover
/// [`MAX_RADIUS`] around it.
pub(crate) fn plant(
    dice: Dice,
    footprint: Footprint,
    survey: &Survey,
    caves: Option<&CaveMap>,
) -> Vec<Growth> {
    let reach: Area = footprint.area().grown(MAX_RADIUS);
    let plots = |axis: usize| reach.min[axis].div_euclid(PLOT)..=reach.max[axis].div_euclid(PLOT);
    let (mut trunks, mut crowns) = (Vec::new(), Vec::new());
    for plot in plots(1).flat_map(|z| plots(0).map(move |x| [x, z])) {
        let [east, south, luck, quirk, size, ..] = dice.roll(plot).to_le_bytes();
        let inset = |byte: u8| (i64::from(byte) * (PLOT - 2)) >> 8;
        let site = [plot[0] * PLOT + inset(east), plot[1] * PLOT + inset(south)];
        if !reach.contains(site) {
            continue;
        }
        let ground = survey.ground(site);
        let foot = ground.top(0);
        if (f32::from(luck) + 0.5) / 256.0 >= ground.tree_cover()
            || caves.is_some_and(|caves| caves.lowered_top(site, foot) != foot)
        {
            continue;
        }
        let tree = Tree::new(ground.foliage(f32::from(quirk) / 128.0 - 1.0), size);
        let place = |part| voxels(&part, site, foot, footprint);
        if footprint.level() == LAST_LEVEL_WITH_TREES {
            crowns.extend(place(tree.silhouette()));
        } else {
            trunks.extend(place(tree.trunk()));
            crowns.extend(tree.crown().filter_map(place));
        }
    }
    // The first growth to reach a voxel keeps it, and no crown should cut a neighbour's trunk.
    trunks.append(&mut crowns);
    trunks
}

/// The voxels of the footprint whose centres lie in the part, and always the trunk's own column.
fn voxels(part: &Part, site: [i64; 2], foot: i32, footprint: Footprint) -> Option<Growth> {
    let level = footprint.level();
    let half_voxel = (1 << level) / 2;
    let first_centre_from = |block: i64| (block + (1 << level) - 1 - half_voxel) >> level;
    let [x, z] = [0, 1].map(|axis| {
        let trunk = site[axis] - footprint.area().min[axis];
        let start = first_centre_from(trunk - part.reach[axis]).min(trunk >> level);
        let end = first_centre_from(trunk + part.reach[axis] + 1).max((trunk >> level) + 1);
        let clip = |voxel: i64| voxel.clamp(0, CHUNK_SIZE as i64) as usize;
        clip(start)..clip(end)
    });
    let [bottom, top] = [part.bottom, part.bottom + part.thickness]
        .map(|height| first_centre_from(i64::from(foot + height)) as i32);
    let is_empty = x.is_empty() || z.is_empty() || bottom == top;
    (!is_empty).then_some(Growth {
        material: part.material,
        x,
        y: bottom..top,
        z,
    })
}
