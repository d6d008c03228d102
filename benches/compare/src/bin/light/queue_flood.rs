//! The peer: a breadth-first flood over flat arrays, as voxel games have.
//!
//! It floods a whole scene at once, so it visits no voxel for two chunks, and its blocks are unpacked
//! already. Columns are contiguous, and air far above the land is never touched. Sky light runs down each column
//! with no queue, through water too, and is flooded only where it comes from the side. The three colours go in one pass, in one word. It has no bounds to
//! test, since a wall encloses the scene, and it leaves out the rule for full sides, which terrain lacks.

use voxweir_light::Light;
use voxweir_voxel::{BlockPos, ChunkKey};

use crate::scene::{COLUMNS, LOWEST, Scene};

/// The blocks beyond the lit ones: the border, all that can light it, and the wall.
const MARGIN: i32 = 16;
const WIDTH: usize = (32 * COLUMNS + 2 * MARGIN) as usize;

/// Nothing beneath the lit chunks has any light, so the wall can be their border.
const FLOOR: i32 = 32 * LOWEST - 2;

const WALL: u8 = 1;

pub(crate) struct QueueFlood {
    height: usize,
    /// y runs fastest, then x, then z. Air is 0, then come the other blocks, and lamps are last.
    blocks: Vec<u8>,
    first_lamp: u8,
    costs: [u8; 256],
    emissions: [u16; 256],
    /// For each column, where its chunks end, and where all light is the open sky's.
    limits: Vec<[u16; 2]>,
    /// For each column, the lowest voxel that the sky lights from above, and the lowest that it lights fully.
    fading: Vec<[u16; 2]>,
    /// Red, green, blue and sky, at four bits each.
    light: Vec<u16>,
    queue: Vec<u32>,
    lamps: Vec<u32>,
}

impl QueueFlood {
    pub(crate) fn new(scene: &Scene) -> Self {
        let (mut costs, mut emissions) = ([15; 256], [0; 256]);
        for (number, block) in scene.blocks.as_slice().iter().enumerate() {
            let number = if number == 0 { 0 } else { number + 1 };
            let [red, green, blue] = block.emission().map(u16::from);
            costs[number] = block.light_opacity();
            emissions[number] = red | green << 4 | blue << 8;
        }
        let end = |place| (32 * scene.top(place) - FLOOR) as usize;
        let height = Scene::places(1).map(end).max().unwrap_or(0) + MARGIN as usize + 1;
        let (mut blocks, mut limits) = (vec![WALL; WIDTH * WIDTH * height], Vec::new());
        for (index, column) in blocks.chunks_mut(height).enumerate() {
            let [x, z] = [index % WIDTH, index / WIDTH];
            if [x, z].iter().any(|&c| c == 0 || c == WIDTH - 1) {
                limits.push([0; 2]);
                continue;
            }
            let [x, z] = [x, z].map(|c| c as i32 - MARGIN);
            for (y, block) in (FLOOR..).zip(&mut column[..height - 1]).skip(1) {
                let at = BlockPos::new(x, y, z);
                let number = scene
                    .chunk(ChunkKey::containing(at, 0))
                    .get(at.in_chunk())
                    .get();
                *block = if number == 0 { 0 } else { number as u8 + 1 };
            }
            let near = [[-15, -15], [-15, 15], [15, -15], [15, 15]];
            let near = near.map(|[dx, dz]| end([(x + dx) >> 5, (z + dz) >> 5]));
            let sky = near.into_iter().max().unwrap_or(0) + MARGIN as usize;
            limits.push([end([x >> 5, z >> 5]), sky].map(|y| y as u16));
        }
        Self {
            height,
            light: (blocks
                .iter()
                .map(|&block| if block == WALL { 0 } else { 0xf000 }))
            .collect(),
            blocks,
            first_lamp: emissions.iter().position(|&it| it != 0).unwrap_or(255) as u8,
            costs,
            emissions,
            limits,
            fading: vec![[u16::MAX; 2]; WIDTH * WIDTH],
            queue: Vec::new(),
            lamps: Vec::new(),
        }
    }

    pub(crate) fn get(&self, at: BlockPos) -> Light {
        let column = (at.x + MARGIN) as usize + WIDTH * (at.z + MARGIN) as usize;
        let bits = self.light[(at.y - FLOOR) as usize + self.height * column];
        let [red, green, blue, sky] = [0, 4, 8, 12].map(|shift| (bits >> shift) as u8 & 15);
        Light::new(sky, [red, green, blue])
    }

    pub(crate) fn light_scene(&mut self) {
        self.fill_columns();
        for z in 1..WIDTH - 1 {
            self.seed_sky(z);
            // Flooding in bands keeps the voxels in the cache.
            if z % 32 == 30 {
                self.flood(|from, to, cost| from.saturating_sub(cost << 12).max(to));
            }
        }
        for &lamp in &self.lamps {
            let lamp = lamp as usize;
            self.light[lamp] |= self.emissions[usize::from(self.blocks[lamp])];
        }
        self.queue.append(&mut self.lamps);
        self.flood(|from, to, cost| {
            let colour = |shift: u16| {
                let mask = 15 << shift;
                (from & mask).saturating_sub(cost << shift).max(to & mask)
            };
            to & 0xf000 | colour(0) | colour(4) | colour(8)
        });
    }

    /// Finds the lamps, and sets each voxel to the sky light that comes straight down.
    fn fill_columns(&mut self) {
        let columns = (self.blocks.chunks(self.height)).zip(self.light.chunks_mut(self.height));
        for (index, (blocks, light)) in columns.enumerate() {
            let [mut height, sky] = self.limits[index].map(usize::from);
            let blocks = &blocks[..height];
            while height > 8 && blocks[height - 8..height] == [0; 8] {
                height -= 8;
            }
            while height > 0 && self.costs[usize::from(blocks[height - 1])] == 0 {
                height -= 1;
            }
            light[..height].fill(0);
            light[height..sky].fill(0xf000);
            let (mut lowest, mut level) = (height, 15_u8);
            while lowest > 0 {
                level = level.saturating_sub(self.costs[usize::from(blocks[lowest - 1])].max(1));
                if level == 0 {
                    break;
                }
                lowest -= 1;
                light[lowest] = u16::from(level) << 12;
            }
            if sky > 0 {
                self.fading[index] = [lowest, height].map(|y| y as u16);
            }
            if blocks.iter().fold(0, |most, &block| block.max(most)) >= self.first_lamp {
                let lamps = (0..blocks.len()).filter(|&y| blocks[y] >= self.first_lamp);
                self.lamps
                    .extend(lamps.map(|y| (y + index * self.height) as u32));
            }
        }
    }

    /// Lights, and queues, only the voxels of a row of columns that get more sky light from the side.
    fn seed_sky(&mut self, z: usize) {
        let (east, south) = (self.height, self.height * WIDTH);
        for index in z * WIDTH + 1..(z + 1) * WIDTH - 1 {
            let [_, own] = self.fading[index];
            let beside = [index - 1, index + 1, index - WIDTH, index + WIDTH];
            let beside = beside.map(|it| self.fading[it]);
            // On level ground and in the open sea, the neighbours have nothing more to give.
            let [lowest, _] = beside.into_iter().min().unwrap_or_default();
            if lowest >= own || beside == [self.fading[index]; 4] {
                continue;
            }
            let column = index * self.height;
            for voxel in column + usize::from(lowest)..column + usize::from(own) {
                let cost = self.costs[usize::from(self.blocks[voxel])].max(1);
                let beside = [voxel - east, voxel + east, voxel - south, voxel + south];
                let brightest = beside
                    .map(|it| self.light[it])
                    .into_iter()
                    .fold(0, u16::max);
                let level = brightest.saturating_sub(u16::from(cost) << 12);
                if level > self.light[voxel] {
                    self.light[voxel] = level;
                    self.queue.push(voxel as u32);
                }
            }
        }
    }

    #[inline(always)]
    fn flood(&mut self, enter: impl Fn(u16, u16, u16) -> u16) {
        let (east, south) = (self.height, self.height * WIDTH);
        let (light, blocks) = (&mut self.light[..], &self.blocks[..]);
        let (blocks, mut next) = (&blocks[..light.len()], 0);
        while let Some(&from) = self.queue.get(next) {
            next += 1;
            let from = from as usize;
            let own = light[from];
            for to in [
                from - 1,
                from + 1,
                from - east,
                from + east,
                from - south,
                from + south,
            ] {
                let cost = self.costs[usize::from(blocks[to])].max(1);
                let level = enter(own, light[to], cost.into());
                if level != light[to] {
                    light[to] = level;
                    self.queue.push(to as u32);
                }
            }
        }
        self.queue.clear();
    }
}
