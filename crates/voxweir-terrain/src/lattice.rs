//! Samples on a square grid, and interpolation between them.

/// A rectangle of the ground plane, in blocks. Both corners are included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub(crate) min: [i64; 2],
    pub(crate) max: [i64; 2],
}

impl Area {
    pub(crate) fn point(point: [i64; 2]) -> Self {
        Self {
            min: point,
            max: point,
        }
    }

    pub(crate) fn grown(self, margin: i64) -> Self {
        Self {
            min: self.min.map(|c| c - margin),
            max: self.max.map(|c| c + margin),
        }
    }

    /// Out to the samples that a lattice of this spacing takes for it.
    pub(crate) fn snapped(self, spacing_log2: u32) -> Self {
        Self {
            min: self.min.map(|c| c >> spacing_log2 << spacing_log2),
            max: self.max.map(|c| ((c >> spacing_log2) + 1) << spacing_log2),
        }
    }

    pub(crate) fn contains(self, point: [i64; 2]) -> bool {
        (0..2).all(|axis| (self.min[axis]..=self.max[axis]).contains(&point[axis]))
    }
}

/// `N` values at every point whose coordinates are multiples of a power of two.
///
/// The grid is fixed to the world, so two lattices of one spacing agree to the last bit wherever
/// they overlap. That is what keeps region borders seamless.
pub(crate) struct Lattice<const N: usize> {
    spacing_log2: u32,
    inverse_spacing: f32,
    /// The first sample's position, in spacings.
    first: [i64; 2],
    row_length: usize,
    samples: Vec<[f32; N]>,
}

impl<const N: usize> Lattice<N> {
    /// Samples enough points to interpolate anywhere in `area`.
    pub(crate) fn new(
        area: Area,
        spacing_log2: u32,
        mut sample: impl FnMut([i64; 2]) -> [f32; N],
    ) -> Self {
        let first = area.min.map(|c| c >> spacing_log2);
        let last = area.max.map(|c| (c >> spacing_log2) + 1);
        let [row_length, rows] = [0, 1].map(|axis| (last[axis] - first[axis] + 1) as usize);
        let mut samples = Vec::with_capacity(row_length * rows);
        for z in first[1]..=last[1] {
            for x in first[0]..=last[0] {
                samples.push(sample([x << spacing_log2, z << spacing_log2]));
            }
        }
        Self {
            spacing_log2,
            inverse_spacing: 1.0 / (1 << spacing_log2) as f32,
            first,
            row_length,
            samples,
        }
    }

    #[inline]
    fn index(&self, point: [i64; 2]) -> usize {
        let step = |axis: usize| ((point[axis] >> self.spacing_log2) - self.first[axis]) as usize;
        step(0) + step(1) * self.row_length
    }

    /// The sample at one of the lattice's own points.
    #[inline]
    pub(crate) fn sample(&self, point: [i64; 2]) -> [f32; N] {
        self.samples[self.index(point)]
    }

    /// Bilinear interpolation.
    #[inline(always)]
    pub(crate) fn at(&self, point: [i64; 2]) -> [f32; N] {
        let spacing = 1 << self.spacing_log2;
        let share = |c: i64| (c as i32 & (spacing - 1)) as f32 * self.inverse_spacing;
        let near = &self.samples[self.index(point)..][..self.row_length + 2];
        let far = &near[self.row_length..];
        let (x, z) = (share(point[0]), share(point[1]));
        mix(mix(near[0], far[0], z), mix(near[1], far[1], z), x)
    }
}

#[inline(always)]
fn mix<const N: usize>(mut from: [f32; N], to: [f32; N], share: f32) -> [f32; N] {
    for (from, to) in from.iter_mut().zip(to) {
        *from += (to - *from) * share;
    }
    from
}

/// A point as noise takes it. Far past the coordinate limit it is held still, so that a noise
/// cell's number fits a 32-bit `isize`.
#[inline]
pub(crate) fn to_plane(point: [i64; 2]) -> [f64; 2] {
    let hold = |c: i64| c.clamp(i32::MIN.into(), i32::MAX.into()) as f64;
    [hold(point[0]), hold(point[1])]
}
