//! A byte for each voxel's palette index, and the ways between that and packed indices.

use fearless_simd::{prelude::*, u8x32};

use super::lanes::{self, TABLE, Table, look_up, merge};
use super::{CHUNK_SIZE, Chunk, Indexed, MAX_PALETTE, ROWS, Repr};
use crate::BlockId;

pub(super) type IndexRows = [[u8; CHUNK_SIZE]; ROWS];

/// No row crosses a cache line.
#[repr(align(64))]
pub(super) struct AlignedRows(pub(super) IndexRows);

impl Indexed {
    #[inline(always)]
    pub(super) fn unpack_to<S: Simd>(&self, simd: S, rows: &mut IndexRows) {
        match self.bits {
            1 => unpack_rows::<S, 4>(simd, &self.indices, rows),
            2 => unpack_rows::<S, 8>(simd, &self.indices, rows),
            4 => unpack_rows::<S, 16>(simd, &self.indices, rows),
            _ => rows.as_flattened_mut().copy_from_slice(&self.indices),
        }
    }
}

#[inline(always)]
fn unpack_rows<S: Simd, const BYTES: usize>(simd: S, packed: &[u8], rows: &mut IndexRows) {
    for (row, packed) in rows.iter_mut().zip(packed.as_chunks::<BYTES>().0) {
        lanes::unpack(simd, packed).store_array(row);
    }
}

/// Packs indices into a palette of distinct blocks, all of which they use.
#[inline(always)]
pub(super) fn pack<S: Simd>(simd: S, palette: Vec<BlockId>, rows: &IndexRows) -> Chunk {
    pack_renumbered(simd, palette, rows, None)
}

/// Packs indices into any palette, and drops its unused and repeated entries.
#[inline(always)]
pub(super) fn pack_used<S: Simd>(simd: S, palette: &[BlockId], rows: &IndexRows) -> Chunk {
    let used = used_indices(simd, rows);
    let (mut kept, mut renumbered) = (Vec::new(), [0; MAX_PALETTE]);
    let (mut is_moved, mut highest) = (false, 0);
    for old in (0..MAX_PALETTE).filter(|&old| used[old]) {
        let known = kept.iter().position(|&entry| entry == palette[old]);
        let new = known.unwrap_or(kept.len());
        kept.extend(known.is_none().then_some(palette[old]));
        (renumbered[old], is_moved, highest) = (new as u8, is_moved || new != old, old);
    }
    if is_moved && highest >= TABLE {
        return pack(simd, kept, &renumbered_singly(rows, &renumbered).0);
    }
    pack_renumbered(
        simd,
        kept,
        rows,
        renumbered.first_chunk().filter(|_| is_moved),
    )
}

#[inline(always)]
fn used_indices<S: Simd>(simd: S, rows: &IndexRows) -> [bool; MAX_PALETTE] {
    const FIRST_EIGHT: Table = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
    const NEXT_EIGHT: Table = [0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128];
    // In each lane, all its indices together, and a bit for each of the first sixteen.
    let [mut together, mut first, mut next] = [u8x32::splat(simd, 0); 3];
    for row in rows {
        let row = u8x32::from_slice(simd, row);
        together |= row;
        first |= look_up(&FIRST_EIGHT, row & 15);
        next |= look_up(&NEXT_EIGHT, row & 15);
    }
    let mut used = [false; MAX_PALETTE];
    if usize::from(together.reduce_max()) < TABLE {
        let lanes = first.to_array().into_iter().zip(next.to_array());
        let bits = lanes.fold(0, |bits, it| bits | u16::from_le_bytes(it.into()));
        (0..TABLE).for_each(|index| used[index] = bits >> index & 1 == 1);
        return used;
    }
    for row in rows {
        // Most rows of most chunks hold one block.
        let distinct = if *row == [row[0]; _] { &row[..1] } else { row };
        (distinct.iter()).for_each(|&index| used[usize::from(index)] = true);
    }
    used
}

/// The rows stay off the heap, where glibc cannot reuse an aligned block for the next of its size.
#[inline(never)]
fn renumbered_singly(rows: &IndexRows, table: &[u8; MAX_PALETTE]) -> AlignedRows {
    let mut renumbered = AlignedRows([[0; _]; _]);
    for (new, row) in renumbered.0.iter_mut().zip(rows) {
        *new = match *row == [row[0]; _] {
            true => [table[usize::from(row[0])]; _],
            false => row.map(|index| table[usize::from(index)]),
        };
    }
    renumbered
}

#[inline(always)]
fn pack_renumbered<S: Simd>(
    simd: S,
    palette: Vec<BlockId>,
    rows: &IndexRows,
    table: Option<&Table>,
) -> Chunk {
    let (bits, indices) = match palette.len() {
        1 => return Chunk::uniform(palette[0]),
        2 => (1, pack_rows::<S, 8>(simd, rows, table)),
        3..=4 => (2, pack_rows::<S, 4>(simd, rows, table)),
        5..=16 => (4, pack_rows::<S, 2>(simd, rows, table)),
        _ => (8, rows.as_flattened().into()),
    };
    Chunk(Repr::Indexed(Box::new(Indexed {
        palette,
        bits,
        indices,
        extras: None,
    })))
}

/// `GROUP` rows fill one vector.
#[inline(always)]
fn pack_rows<S: Simd, const GROUP: usize>(
    simd: S,
    rows: &IndexRows,
    table: Option<&Table>,
) -> Box<[u8]> {
    let mut packed = vec![[0; CHUNK_SIZE]; ROWS / GROUP];
    for (bytes, group) in packed.iter_mut().zip(rows.as_chunks::<GROUP>().0) {
        let mut it = [u8x32::splat(simd, 0); 8];
        for (vector, row) in it.iter_mut().zip(group) {
            *vector = u8x32::from_slice(simd, row);
            if let Some(table) = table {
                *vector = look_up(table, *vector);
            }
        }
        if GROUP == 8 {
            (it[0], it[1]) = (merge::<S, 1>(it[0], it[1]), merge::<S, 1>(it[2], it[3]));
            (it[2], it[3]) = (merge::<S, 1>(it[4], it[5]), merge::<S, 1>(it[6], it[7]));
        }
        if GROUP >= 4 {
            (it[0], it[1]) = (merge::<S, 2>(it[0], it[1]), merge::<S, 2>(it[2], it[3]));
        }
        merge::<S, 4>(it[0], it[1]).store_array(bytes);
    }
    packed.into_flattened().into()
}
