//! The rules of light, applied a voxel at a time to a whole box of blocks.

use std::collections::VecDeque;

use voxweir_light::Light;
use voxweir_light::voxel::{Block, BlockBox, BlockId, BlockPos, BlockRegistry, Face};

pub(crate) struct PlainFlood {
    min: [i32; 3],
    size: [usize; 3],
    /// Red, green, blue and sky.
    levels: Vec<[u8; 4]>,
}

pub(crate) fn is_closed(block: &Block) -> bool {
    let stops = |face| block.light_stopping_sides().contains(face);
    block.light_opacity() == 15 || Face::ALL.into_iter().all(stops)
}

impl PlainFlood {
    /// Nothing may lie above the box. The light is right from 14 blocks inside its other sides.
    pub(crate) fn new(
        bounds: BlockBox,
        registry: &BlockRegistry,
        block_at: impl Fn(BlockPos) -> BlockId,
    ) -> Self {
        let size = bounds.size().map(|length| length as usize);
        let [width, height, depth] = size;
        let kinds: Vec<_> = (registry.as_slice().iter())
            .map(|it| {
                let sides = it.light_stopping_sides();
                (it.light_opacity(), sides, is_closed(it), it.emission())
            })
            .collect();
        let strides = [height, 1, width * height];
        let (mut blocks, mut levels) = (Vec::new(), vec![[0; 4]; width * height * depth]);
        for (z, x) in (0..depth).flat_map(|z| (0..width).map(move |x| (z, x))) {
            let column = blocks.len();
            let at = |y| bounds.min().offset([x as i32, y as i32, z as i32]);
            blocks.extend((0..height).map(|y| kinds[usize::from(block_at(at(y)).get())]));
            let mut is_sunlit = true;
            for voxel in (column..column + height).rev() {
                let (opacity, sides, _, [red, green, blue]) = blocks[voxel];
                is_sunlit &= opacity == 0 && !sides.contains(Face::PosY);
                levels[voxel] = [red, green, blue, if is_sunlit { 15 } else { 0 }];
                is_sunlit &= !sides.contains(Face::NegY);
            }
        }

        let lit = (0..levels.len()).filter(|&voxel| levels[voxel] != [0; 4]);
        let mut queue: VecDeque<usize> = lit.collect();
        while let Some(from) = queue.pop_front() {
            let place = [from / height % width, from % height, from / strides[2]];
            let (_, own_sides, is_closed, _) = blocks[from];
            for face in Face::ALL {
                let axis = face.axis();
                let to = match face.is_positive() {
                    true if place[axis] + 1 < size[axis] => from + strides[axis],
                    false if place[axis] > 0 => from - strides[axis],
                    _ => continue,
                };
                let (opacity, sides, _, _) = blocks[to];
                if own_sides.contains(face) && !is_closed || sides.contains(face.opposite()) {
                    continue;
                }
                let before = levels[to];
                for channel in 0..4 {
                    let level = levels[from][channel].saturating_sub(opacity.max(1));
                    levels[to][channel] = before[channel].max(level);
                }
                if levels[to] != before {
                    queue.push_back(to);
                }
            }
        }
        let min = bounds.min().to_array();
        Self { min, size, levels }
    }

    pub(crate) fn get(&self, position: BlockPos) -> Light {
        let [x, y, z] = [0, 1, 2].map(|axis| (position.to_array()[axis] - self.min[axis]) as usize);
        let [red, green, blue, sky] = self.levels[y + self.size[1] * (x + self.size[0] * z)];
        Light::new(sky, [red, green, blue])
    }
}
