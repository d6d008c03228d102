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
            first,
            row_length,
            samples,
        }
    }

    #[inline]
    fn index(&self, point: [i64; 2]) -> usize {
        let [x, z] =
            [0, 1].map(|axis| ((point[axis] >> self.spacing_log2) - self.first[axis]) as usize);
        x + z * self.row_length
    }

    /// The sample at one of the lattice's own points.
    #[inline]
    pub(crate) fn sample(&self, point: [i64; 2]) -> [f32; N] {
        self.samples[self.index(point)]
    }

    /// Bilinear interpolation.
    #[inline]
    pub(crate) fn at(&self, point: [i64; 2]) -> [f32; N] {
        let spacing = 1 << self.spacing_log2;
        let [x, z] = point.map(|c| (c as i32 & (spacing - 1)) as f32 * (1.0 / spacing as f32));
        let near = self.index(point);
        let far = near + self.row_length;
        let across_z =
            |offset: usize| mix(self.samples[near + offset], self.samples[far + offset], z);
        mix(across_z(0), across_z(1), x)
    }
}

#[inline]
fn mix<const N: usize>(from: [f32; N], to: [f32; N], share: f32) -> [f32; N] {
    std::array::from_fn(|i| from[i] + (to[i] - from[i]) * share)
}

/// A point as noise takes it. Far past the coordinate limit it is held still, so that a noise
/// cell's number fits a 32-bit `isize`.
#[inline]
pub(crate) fn to_plane(point: [i64; 2]) -> [f64; 2] {
    point.map(|c| c.clamp(i32::MIN.into(), i32::MAX.into()) as f64)
}
