//! The search of one octant around the eye.

use std::hint::select_unpredictable;

use voxweir_voxel::Face;

use super::{Brick, CaveCuller, Columns, REACH, SPAN, locate};
use crate::Passages;
use crate::passages::Sight;

/// How many bricks a search can meet along each axis.
const BRICKS: usize = REACH.div_ceil(4) + 1;

/// The chunks in reach on one side of the eye along each axis.
pub(super) struct Octant<'a> {
    eye: [i64; 3],
    signs: [i64; 3],
    /// By distance from the eye's brick.
    bricks: [[[Option<&'a Brick>; BRICKS]; BRICKS]; BRICKS],
    /// The chunks that have passages.
    present: Columns,
}

/// The lines of sight that leave a column of chunks by one side.
#[derive(Clone, Copy, Default)]
struct Side {
    /// A bit for each chunk that any line leaves.
    lit: u32,
    /// A bit for each of those that has no passages, so that lines may leave it anywhere.
    open: u32,
    /// For the others.
    sights: [Sight; SPAN],
}

impl Side {
    fn sight(&self, y: usize) -> Sight {
        let sight = select_unpredictable(self.lit >> y & 1 == 1, self.sights[y], Sight::default());
        select_unpredictable(self.open >> y & 1 == 1, Sight::ANYWHERE, sight)
    }
}

impl<'a> Octant<'a> {
    #[inline(never)]
    pub(super) fn gather(culler: &'a CaveCuller, number: usize) -> Self {
        let signs = [0, 1, 2].map(|axis| if number >> axis & 1 == 1 { -1 } else { 1 });
        let mut octant = Self {
            eye: culler.eye,
            signs,
            bricks: Default::default(),
            present: Columns::default(),
        };
        for index in 0..BRICKS.pow(3) {
            let steps = [
                index / BRICKS / BRICKS,
                index % BRICKS,
                index / BRICKS % BRICKS,
            ];
            let name =
                [0, 1, 2].map(|axis| (culler.eye[axis] >> 2) + signs[axis] * steps[axis] as i64);
            if let Some(brick) = culler.bricks.get(&name) {
                octant.bricks[steps[0]][steps[2]][steps[1]] = Some(brick);
                octant.add(name, brick);
            }
        }
        octant
    }

    /// It reads each chunk's passages too. Their cache misses overlap here, and could not in the sweep.
    fn add(&mut self, name: [i64; 3], brick: &Brick) {
        let mut hollows = 0;
        for place in bits(brick.present) {
            let within = [place >> 4, place % 4, place / 4 % 4];
            let [x, y, z] = [0, 1, 2].map(|axis| {
                ((name[axis] * 4 + within[axis] as i64 - self.eye[axis]) * self.signs[axis]) as u64
            });
            if x.max(y).max(z) <= REACH as u64 {
                self.present[x as usize][z as usize] |= 1 << y;
                hollows ^= brick.chunks[place]
                    .as_ref()
                    .map_or(0, |it| it.0.hollow_count);
            }
        }
        std::hint::black_box(hollows);
    }

    /// Of a chunk that is present, by its distances from the eye's.
    fn passages(&self, distances: [usize; 3]) -> &'a Passages {
        let chunk =
            [0, 1, 2].map(|axis| self.eye[axis] + self.signs[axis] * distances[axis] as i64);
        let (name, place) = locate(chunk);
        let [x, y, z] = [0, 1, 2].map(|axis| name[axis].abs_diff(self.eye[axis] >> 2) as usize);
        (self.bricks[x][z][y].and_then(|brick| brick.chunks[place].as_ref()))
            .expect("it is present")
    }

    /// Finds the hidden chunks. A line of sight only ever moves away from the eye along each axis,
    /// so one pass outwards meets every chunk after all those that a line can enter it from.
    #[inline(never)]
    pub(super) fn sweep(&self) -> Columns {
        let mut hidden = Columns::default();
        if self.present == hidden {
            return hidden;
        }
        // Nothing enters the eye's own planes sideways.
        let mut along_x = [Side::default(); SPAN];
        for (x, hidden) in hidden.iter_mut().enumerate() {
            let mut along_z = Side::default();
            for z in 0..SPAN {
                hidden[z] = !self.cross_column([x, z], &mut along_x[z], &mut along_z);
            }
        }
        hidden
    }

    /// Carries lines of sight from two sides of a column to the other two. Returns the chunks that they enter.
    fn cross_column(&self, [x, z]: [usize; 2], along_x: &mut Side, along_z: &mut Side) -> u32 {
        let onward = [0, 1, 2].map(|axis| Face::ALL[2 * axis + usize::from(self.signs[axis] > 0)]);
        let sideways = along_x.lit | along_z.lit | u32::from(x + z == 0);
        let (mut entered, mut open, mut lit) = (0, 0, [0; 2]);
        let (mut along_y, mut next) = (Sight::default(), 0);
        for y in bits(u64::from(self.present[x][z]) | 1 << SPAN) {
            // In a run of chunks with no passages, a line that enters one reaches all that follow.
            let run = (1_u32 << y) - (1 << next);
            let first = (sideways | u32::from(!along_y.is_none()) << next) & run;
            open |= (first | first.wrapping_neg()) & run;
            along_y = select_unpredictable(first == 0, along_y, Sight::ANYWHERE);
            next = y + 1;
            if y == SPAN || sideways >> y & 1 == 0 && along_y.is_none() {
                continue;
            }
            entered |= 1 << y;
            let passages = self.passages([x, y, z]);
            [along_x.sights[y], along_y, along_z.sights[y]] = match x + y + z {
                0 => passages.leaving(onward, |_| true),
                _ => passages.carry([along_x.sight(y), along_y, along_z.sight(y)], onward),
            };
            lit[0] |= u32::from(!along_x.sights[y].is_none()) << y;
            lit[1] |= u32::from(!along_z.sights[y].is_none()) << y;
        }
        (along_x.lit, along_x.open) = (lit[0] | open, open);
        (along_z.lit, along_z.open) = (lit[1] | open, open);
        entered | open
    }
}

/// The numbers of the set bits, in rising order.
pub(super) fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}
