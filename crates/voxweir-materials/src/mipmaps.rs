//! Resizing pictures in linear light.

/// A cut-out has a hole where its alpha is below this.
pub(crate) const CUT_OFF: u8 = 128;

/// Linear red, green and blue, each multiplied by alpha, and then alpha.
type Weighted = [f32; 4];

/// Converts between sRGB bytes and linear light.
pub(crate) struct LinearLight {
    values: [f32; 256],
    /// Where each byte's range ends.
    limits: [f32; 255],
}

impl LinearLight {
    pub(crate) fn new() -> Self {
        let decode = |byte: f64| match byte / 255.0 {
            low @ ..0.04045 => (low / 12.92) as f32,
            high => ((high + 0.055) / 1.055).powf(2.4) as f32,
        };
        Self {
            values: std::array::from_fn(|byte| decode(byte as f64)),
            limits: std::array::from_fn(|byte| decode(byte as f64 + 0.5)),
        }
    }

    fn weigh(&self, [r, g, b, a]: [u8; 4]) -> Weighted {
        let alpha = f32::from(a) / 255.0;
        let channel = |byte: u8| self.values[usize::from(byte)] * alpha;
        [channel(r), channel(g), channel(b), alpha]
    }

    /// What is wholly clear has no colour of its own, and takes `clear`'s.
    fn encode(&self, [r, g, b, alpha]: Weighted, clear: [u8; 4]) -> [u8; 4] {
        if alpha == 0.0 {
            return [clear[0], clear[1], clear[2], 0];
        }
        let channel = |value: f32| self.limits.partition_point(|&end| end < value / alpha) as u8;
        let alpha = (alpha * 255.0).round() as u8;
        [channel(r), channel(g), channel(b), alpha]
    }

    pub(crate) fn mean(&self, pixels: &[[u8; 4]]) -> [u8; 4] {
        let mut sum = [0.0; 4];
        for &pixel in pixels {
            for (sum, value) in sum.iter_mut().zip(self.weigh(pixel)) {
                *sum += f64::from(value);
            }
        }
        self.encode(sum.map(|sum| (sum / pixels.len() as f64) as f32), [0; 4])
    }

    pub(crate) fn resample(&self, square: &[[u8; 4]], side: usize) -> Vec<[u8; 4]> {
        let weighted: Vec<_> = square.iter().map(|&pixel| self.weigh(pixel)).collect();
        let resized = resized(&weighted, side).into_iter();
        resized.map(|pixel| self.encode(pixel, [0; 4])).collect()
    }

    /// Adds one square frame to each level. The first level is a power of two wide and no narrower
    /// than the frame, and the last is one pixel.
    pub(crate) fn append_mipmaps(&self, frame: &[[u8; 4]], levels: &mut [Vec<[u8; 4]>]) {
        let weighted: Vec<_> = frame.iter().map(|&pixel| self.weigh(pixel)).collect();
        let mut chain = vec![resized(&weighted, 1 << (levels.len() - 1))];
        for level in (0..levels.len() - 1).rev() {
            chain.push(resized(&chain[chain.len() - 1], 1 << level));
        }
        let is_cut_out = frame.iter().all(|pixel| matches!(pixel[3], 0 | u8::MAX));
        let solid = frame.iter().filter(|pixel| pixel[3] >= CUT_OFF).count();
        // A hole takes the colour of the coarser level, so that filtering leaves no dark fringe.
        let mut coarser = vec![[0; 4]];
        for (weighted, level) in chain.iter().zip(levels).rev() {
            let side = weighted.len().isqrt();
            let above = |index: usize| coarser[index / side / 2 * (side / 2) + index % side / 2];
            let pixels = weighted.iter().enumerate();
            let mut pixels: Vec<_> = pixels.map(|(i, &it)| self.encode(it, above(i))).collect();
            if is_cut_out && solid < frame.len() {
                let kept = (2 * solid * pixels.len() + frame.len()) / (2 * frame.len());
                keep_most_solid(&mut pixels, kept);
            }
            level.extend(&pixels);
            coarser = pixels;
        }
    }
}

/// Each new pixel is the mean of the area that it covers, so that a whole multiple stays crisp.
fn resized(pixels: &[Weighted], side: usize) -> Vec<Weighted> {
    let old_side = pixels.len().isqrt();
    // Lengths are in units of which an old pixel has `side`, and a new one `old_side`.
    let overlaps = |new: usize| -> Vec<(usize, f32)> {
        let (start, end) = (new * old_side, (new + 1) * old_side);
        let length = |old: usize| end.min((old + 1) * side) - start.max(old * side);
        (start / side..end.div_ceil(side))
            .map(|old| (old, length(old) as f32 / old_side as f32))
            .collect()
    };
    let overlaps: Vec<_> = (0..side).map(overlaps).collect();
    let mut resized = vec![[0.0; 4]; side * side];
    for (index, sum) in resized.iter_mut().enumerate() {
        for (y, height) in &overlaps[index / side] {
            for (x, width) in &overlaps[index % side] {
                for (sum, value) in sum.iter_mut().zip(pixels[y * old_side + x]) {
                    *sum += value * width * height;
                }
            }
        }
    }
    resized
}

/// Makes the `count` pixels of highest alpha solid, and the rest holes. A plain mean would thin a
/// sparse texture away with distance, and fill a dense one in.
fn keep_most_solid(pixels: &mut [[u8; 4]], count: usize) {
    let mut order: Vec<u32> = (0..pixels.len() as u32).collect();
    // Ties are scattered, so that they do not all fall in the top rows.
    order.sort_unstable_by_key(|&i| (!pixels[i as usize][3], i.wrapping_mul(0x9e37_79b1)));
    for (rank, index) in order.into_iter().enumerate() {
        pixels[index as usize][3] = if rank < count { u8::MAX } else { 0 };
    }
}
