//! How the pixels of one texture are made from a pack's pictures.

use std::array::from_fn;
use std::rc::Rc;

use voxweir_materials::{Paint, Texture};
use voxweir_voxel::{Block, Opacity};

use super::budget::Need;
use crate::animation::MILLIS_PER_TICK;
use crate::coat::{Coat, Layer, Window};
use crate::files::Files;
use crate::id::Id;
use crate::sprite::Sprite;

const WHITE: [u8; 3] = [u8::MAX; 3];
/// A picture that shrinks is sampled at most this many times along each side of a new pixel.
const SAMPLES: usize = 4;

pub(super) type Tints<'a> = &'a mut dyn FnMut(&Block, u32) -> Option<[u8; 3]>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    /// From the lowest.
    inks: Vec<Ink>,
    alpha: Alpha,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Ink {
    /// With none, it is white.
    picture: Option<Id>,
    window: Window,
    tint: [u8; 3],
}

/// Mipmaps and means must not count transparency that the block will not show.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Alpha {
    Dropped,
    Rounded,
    Kept,
}

impl Recipe {
    /// Also gives the tint and the quarter turns that are left to the paint, so that more faces share a texture.
    pub(super) fn of(
        files: &mut Files<'_>,
        coat: &Coat,
        block: &Block,
        tints: Tints<'_>,
    ) -> (Self, [u8; 3], u8) {
        let base = &coat.layers[0];
        let turns = (0..4)
            .min_by_key(|&it| base.window.unturned(it))
            .unwrap_or(0);
        let inks = coat.layers.iter().map(|layer| Ink {
            picture: layer.picture.clone(),
            window: layer
                .picture
                .as_ref()
                .map_or(Window::WHOLE, |_| layer.window.unturned(turns)),
            tint: tint_of(files, layer, block, tints),
        });
        let mut inks: Vec<_> = inks.collect();
        let mut tint = inks[0].tint;
        match inks.iter().all(|ink| ink.tint == tint) {
            true => inks.iter_mut().for_each(|ink| ink.tint = WHITE),
            false => tint = WHITE,
        }
        let is_solid = inks[0].sprite(files).is_none_or(|sprite| sprite.is_solid);
        let alpha = match block.opacity() {
            Opacity::Translucent if !is_solid => Alpha::Kept,
            _ if block.is_cut_out() && !is_solid => Alpha::Rounded,
            _ => Alpha::Dropped,
        };
        (Self { inks, alpha }, tint, turns)
    }

    pub(super) fn need(&self, files: &mut Files<'_>, block: usize, number: usize) -> Need {
        let (side, frames, _) = self.extent(&self.sprites(files));
        Need {
            side,
            frames,
            rank: (block, number),
        }
    }

    fn sprites(&self, files: &mut Files<'_>) -> Vec<Option<Rc<Sprite>>> {
        self.inks.iter().map(|ink| ink.sprite(files)).collect()
    }

    /// The side that loses no texel, and the frames and ticks of the richest animation.
    fn extent(&self, sprites: &[Option<Rc<Sprite>>]) -> (usize, usize, u64) {
        let (mut side, mut timing) = (1, (1, 1));
        for (ink, sprite) in self.inks.iter().zip(sprites) {
            let Some(Sprite { animation, .. }) = sprite.as_deref() else {
                continue;
            };
            let [first, _, opposite, _] = ink.window.uvs();
            for axis in 0..2 {
                let texels = (opposite[axis] - first[axis]).abs() * animation.size[axis] as f32;
                side = side.max(texels.round() as usize);
            }
            timing = timing.max((animation.even_frames(), animation.ticks()));
        }
        (side, timing.0, timing.1)
    }

    /// `None` if the side or the frames pass a texture's limits.
    pub(super) fn paint(&self, files: &mut Files<'_>, side: usize, frames: usize) -> Option<Paint> {
        let sprites = self.sprites(files);
        let (natural, _, ticks) = self.extent(&sprites);
        let fine = natural.clamp(side, SAMPLES * side);
        let mut pixels = Vec::with_capacity(frames * side * side);
        for frame in 0..frames as u64 {
            let mut square = vec![[0; 4]; fine * fine];
            for (ink, sprite) in self.inks.iter().zip(&sprites) {
                ink.lay_on(
                    &mut square,
                    sprite.as_deref(),
                    frame * ticks / frames as u64,
                );
            }
            match fine == side {
                true => pixels.extend(square),
                false => pixels.extend(Texture::resampled(&square, side).ok()?.pixels()),
            }
        }
        let texture = Texture::new(side, pixels).ok()?;
        let paint = Paint::new(match self.alpha {
            Alpha::Dropped => texture.to_opaque(),
            Alpha::Rounded => texture.to_cut_out(),
            Alpha::Kept => texture,
        });
        let millis = ticks * MILLIS_PER_TICK / frames as u64;
        Some(paint.with_frame_millis(millis.try_into().unwrap_or(u16::MAX)))
    }
}

impl Ink {
    fn sprite(&self, files: &mut Files<'_>) -> Option<Rc<Sprite>> {
        files.sprite(self.picture.as_ref()?)
    }

    fn lay_on(&self, square: &mut [[u8; 4]], sprite: Option<&Sprite>, tick: u64) {
        let Some(sprite) = sprite else {
            return square.fill(tinted([u8::MAX; 4], self.tint));
        };
        let (frame, next, share) = sprite.animation.at(tick);
        let (side, [origin, below, _, right]) = (square.len().isqrt(), self.window.uvs());
        for (index, pixel) in square.iter_mut().enumerate() {
            let [x, y] = [index % side, index / side].map(|it| (it as f32 + 0.5) / side as f32);
            let uv = from_fn(|it| {
                origin[it] + x * (right[it] - origin[it]) + y * (below[it] - origin[it])
            });
            let mut texel = sprite.texel(frame, uv);
            if share > 0.0 {
                texel = mixed(texel, sprite.texel(next, uv), share);
            }
            *pixel = over(tinted(texel, self.tint), *pixel);
        }
    }
}

fn tint_of(files: &mut Files<'_>, layer: &Layer, block: &Block, tints: Tints<'_>) -> [u8; 3] {
    let [r, g, b, _] = block.colour();
    let Some(sprite) = layer.picture.as_ref().and_then(|id| files.sprite(id)) else {
        return [r, g, b];
    };
    let guess = || {
        let level = grey_level(&sprite)?;
        Some([r, g, b].map(|it| (u32::from(it) * 255 / level).min(255) as u8))
    };
    layer
        .tint
        .and_then(|index| tints(block, index).or_else(guess))
        .unwrap_or(WHITE)
}

/// The mean brightness of a picture that has next to no colour of its own.
fn grey_level(sprite: &Sprite) -> Option<u32> {
    let (mut brightest, mut darkest, mut count) = (0, 0, 0);
    for [r, g, b, _] in sprite
        .samples(Window::WHOLE.uvs())
        .filter(|texel| texel[3] > 0)
    {
        brightest += u32::from(r.max(g).max(b));
        darkest += u32::from(r.min(g).min(b));
        count += 1;
    }
    (8 * darkest > 7 * brightest).then(|| (brightest / count).max(1))
}

pub(super) fn tinted([r, g, b, alpha]: [u8; 4], tint: [u8; 3]) -> [u8; 4] {
    let scale = |value: u8, by: u8| ((u16::from(value) * u16::from(by) + 127) / 255) as u8;
    [
        scale(r, tint[0]),
        scale(g, tint[1]),
        scale(b, tint[2]),
        alpha,
    ]
}

/// The colour goes toward another's, and the alpha stays.
fn mixed(from: [u8; 4], to: [u8; 4], share: f32) -> [u8; 4] {
    let mix =
        |it: usize| (f32::from(from[it]) * (1.0 - share) + f32::from(to[it]) * share).round() as u8;
    [mix(0), mix(1), mix(2), from[3]]
}

fn over(top: [u8; 4], below: [u8; 4]) -> [u8; 4] {
    if top[3] == u8::MAX || below[3] == 0 {
        return top;
    }
    let alpha = f32::from(top[3]) + f32::from(below[3]) * (1.0 - f32::from(top[3]) / 255.0);
    let [r, g, b, _] = mixed(below, top, f32::from(top[3]) / alpha);
    [r, g, b, alpha.round() as u8]
}
