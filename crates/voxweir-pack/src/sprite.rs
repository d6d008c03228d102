//! A pack's picture, with its animation.

use voxweir_materials::Picture;

use crate::animation::Animation;

/// The most texels along each side that are looked at to judge a part of a picture.
const SAMPLES: usize = 32;

pub(crate) struct Sprite {
    picture: Picture,
    pub(crate) animation: Animation,
    /// Whether every alpha is 255.
    pub(crate) is_solid: bool,
}

impl Sprite {
    pub(crate) fn new(picture: Picture, animation: Animation) -> Self {
        Self {
            is_solid: picture.pixels().iter().all(|pixel| pixel[3] == u8::MAX),
            picture,
            animation,
        }
    }

    /// The texel of a frame at a point, where the frame runs from 0 to 1 and then repeats.
    pub(crate) fn texel(&self, frame: usize, uv: [f32; 2]) -> [u8; 4] {
        let size = self.animation.size;
        let [x, y] = [0, 1].map(|axis| {
            let along = (uv[axis] - uv[axis].floor()) * size[axis] as f32;
            (along as usize).min(size[axis] - 1)
        });
        let columns = self.picture.width() / size[0];
        let (left, top) = (frame % columns * size[0], frame / columns * size[1]);
        self.picture.pixels()[(top + y) * self.picture.width() + left + x]
    }

    /// Texels from all over the rectangle that holds four points, at the start and the middle of the animation.
    pub(crate) fn samples(&self, uvs: [[f32; 2]; 4]) -> impl Iterator<Item = [u8; 4]> {
        let [us, vs] = [0, 1].map(|axis| {
            let values = uvs.iter().map(|uv| uv[axis]);
            let low = values.clone().fold(f32::MAX, f32::min);
            let span = values.fold(low, f32::max) - low;
            let count =
                ((span * self.animation.size[axis] as f32).ceil() as usize).clamp(1, SAMPLES);
            (0..count).map(move |index| low + span * (index as f32 + 0.5) / count as f32)
        });
        let mut frames = [0, self.animation.ticks() / 2]
            .map(|it| self.animation.at(it).0)
            .to_vec();
        frames.dedup();
        let points = vs.flat_map(move |v| us.clone().map(move |u| [u, v]));
        let of_frame = move |frame| points.clone().map(move |uv| self.texel(frame, uv));
        frames.into_iter().flat_map(of_frame)
    }
}
