//! Where a world's blocks are, and which of them to look at first.

use voxweir_voxel::{BlockBox, Chunk, ChunkKey, Extent};

use super::Opened;

/// Blocks this near to each other always belong together.
const NEAR: u64 = 1024;

impl Opened {
    /// Where the blocks are, edits included. It reads the stored chunks that might widen it.
    pub fn extent(&mut self) -> Extent {
        let mut bounds = match self.source.extent() {
            Extent::Bounded(bounds) => Some(bounds),
            Extent::Empty => None,
            Extent::Unbounded => return Extent::Unbounded,
        };
        for key in self.stored_keys() {
            let whole = key.bounds();
            if bounds.is_none_or(|bounds| bounds.union(whole) != bounds) {
                let filled = (self.read(key)).map_or(Some(whole), |it| filled_part(key, &it));
                bounds = bounds.into_iter().chain(filled).reduce(BlockBox::union);
            }
        }
        bounds.map_or(Extent::Empty, Extent::Bounded)
    }

    /// All of `whole`, which is the world's [extent](Self::extent), but for outlying edits. Aim a
    /// first view at this, since one that took those in would be too wide to show anything.
    pub fn main_part(&mut self, whole: Extent) -> Extent {
        if !matches!(whole, Extent::Bounded(bounds) if width(bounds) > NEAR) {
            return whole;
        }
        let base = match self.source.extent() {
            Extent::Bounded(base) => Some(base),
            _ => None,
        };
        let mut keys = self.stored_keys();
        keys.retain(|key| base.is_none_or(|base| base.union(key.bounds()) != base));
        keys.sort_unstable();
        let filled = |key| filled_part(key, &self.read(key)?);
        let pieces: Vec<_> = keys.into_iter().filter_map(filled).collect();
        (base.or_else(|| most_central(&pieces)))
            .map_or(whole, |seed| Extent::Bounded(grow(seed, pieces)))
    }

    /// The edited chunks.
    fn stored_keys(&self) -> Vec<ChunkKey> {
        #[cfg(feature = "net")]
        if let Some(remote) = &self.remote {
            return remote.client.edited_chunks().into();
        }
        #[cfg(feature = "save")]
        if let Some(save) = self.save() {
            return save.chunk_keys().filter(|key| key.level() == 0).collect();
        }
        Vec::new()
    }

    /// One of those, unless its record is damaged. A world reports that when it streams the chunk.
    #[allow(unused_variables, reason = "only a save has chunks")]
    fn read(&mut self, key: ChunkKey) -> Option<Chunk> {
        #[cfg(feature = "save")]
        if let Some((save, _)) = &mut self.save {
            return save.read_chunk(key).ok()?;
        }
        None
    }
}

fn filled_part(key: ChunkKey, chunk: &Chunk) -> Option<BlockBox> {
    if let Some(block) = chunk.as_uniform() {
        return (!block.is_air()).then(|| key.bounds());
    }
    let positions = chunk.non_air().map(|(voxel, _)| key.block_at(voxel));
    positions
        .map(|at| BlockBox::new(at, at))
        .reduce(BlockBox::union)
}

/// The piece that is nearest to the median of them all. Of two medians, that nearer to zero counts.
fn most_central(pieces: &[BlockBox]) -> Option<BlockBox> {
    let last = pieces.len().checked_sub(1)?;
    let median = [0, 1, 2].map(|axis| {
        let mut values = Vec::from_iter(pieces.iter().map(|piece| piece.min().to_array()[axis]));
        values.sort_unstable();
        std::cmp::min_by_key(values[last / 2], values[last.div_ceil(2)], |c| c.abs())
    });
    let median = BlockBox::new(median.into(), median.into());
    (pieces.iter().copied()).min_by_key(|&piece| gap(median, piece))
}

/// Takes in, from the nearest on, each piece that is no further from the part than that is wide.
fn grow(seed: BlockBox, mut pieces: Vec<BlockBox>) -> BlockBox {
    pieces.sort_by_key(|&piece| gap(seed, piece));
    pieces.into_iter().fold(seed, |part, piece| {
        let belongs = gap(part, piece) <= width(part).max(NEAR);
        if belongs { part.union(piece) } else { part }
    })
}

fn width(blocks: BlockBox) -> u64 {
    blocks.size().into_iter().fold(0, u64::max)
}

/// The most blocks that lie between two boxes along any axis.
fn gap(a: BlockBox, b: BlockBox) -> u64 {
    let (both, a, b) = (a.union(b).size(), a.size(), b.size());
    (0..3).fold(0, |most, axis| {
        most.max(both[axis].saturating_sub(a[axis] + b[axis]))
    })
}

#[cfg(test)]
mod tests {
    use voxweir_voxel::BlockPos;

    use super::*;

    #[test]
    fn outliers_are_left_out_and_a_chain_of_neighbours_is_not() {
        let main_part = |xs: &[i32]| {
            let block = |&x| BlockBox::new(BlockPos::new(x, 0, 0), BlockPos::new(x, 0, 0));
            let pieces: Vec<_> = xs.iter().map(block).collect();
            let part = grow(most_central(&pieces).unwrap(), pieces);
            [part.min().x, part.max().x]
        };
        assert_eq!(main_part(&[0, 10_000_000]), [0, 0]);
        assert_eq!(main_part(&[-10_000_000, 0]), [0, 0]);
        assert_eq!(main_part(&[0, 90_000, 90_005, 90_900]), [90_000, 90_900]);
        assert_eq!(main_part(&[0, 1000, 2000, 4000, 50_000]), [0, 4000]);
    }
}
