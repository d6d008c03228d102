//! Turns a display's sprites into flat actors just before the eye.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use voxweir_render::light::Light;
use voxweir_render::materials::{MaterialSet, Texture};
use voxweir_render::{Actor, Camera, Model, ModelId, ModelVertex, RenderError, Renderer};

use super::font::BAND_HEIGHT;
use super::hud::{Hud, Image};

/// The first card's distance from the eye, in blocks. Each later one is nearer, but all are past the near plane.
const FARTHEST: f64 = 0.1;
const NEAREST: f64 = 0.07;

/// A model that has not been shown for this many frames is removed.
const FRAMES_KEPT: u64 = 120;

#[derive(Default)]
pub(super) struct Cards {
    pub(super) materials: MaterialSet,
    /// Each image's model, and the last frame that showed it. A block goes by its texture.
    models: HashMap<Image, (ModelId, u64)>,
    frame: u64,
}

impl Cards {
    pub(super) fn actors(
        &mut self,
        renderer: &mut Renderer,
        hud: &Hud,
        camera: Camera,
    ) -> Result<Vec<Actor>, RenderError> {
        self.frame += 1;
        let (forward, right, up) = (camera.forward(), camera.right(), camera.up());
        // No sky, so that neither the hour nor a shadow changes it.
        let light = Light::new(0, [13; 3]);
        let mut actors = Vec::new();
        for (layer, sprite) in hud.sprites.iter().enumerate() {
            let Some(model) = self.model_of(renderer, &sprite.image)? else {
                continue;
            };
            let depth = FARTHEST - (FARTHEST - NEAREST) * layer as f64 / hud.sprites.len() as f64;
            let unit = depth * (camera.field_of_view / 2.0).to_radians().tan();
            let [x, y] = sprite.middle.map(|it| it * unit);
            let along =
                |it: usize| camera.position[it] + forward[it] * depth + right[it] * x + up[it] * y;
            let mut actor = Actor::new(model, [0, 1, 2].map(along)).with_light(light);
            (actor.scale, actor.tint) = ([(sprite.width * unit) as f32; 3], sprite.tint);
            actors.push(actor.facing(camera.yaw, camera.pitch));
        }
        let is_stale = |_: &_, &mut (_, shown): &mut _| shown + FRAMES_KEPT < self.frame;
        for (_, (model, _)) in self.models.extract_if(is_stale) {
            renderer.remove_model(model);
        }
        Ok(actors)
    }

    fn model_of(
        &mut self,
        renderer: &mut Renderer,
        image: &Image,
    ) -> Result<Option<ModelId>, RenderError> {
        let image = match image {
            Image::Block(name) => match self.materials.material(name) {
                Some(material) => Image::Texture(material.paint(0).texture().clone()),
                None => return Ok(None),
            },
            other => other.clone(),
        };
        let (model, shown) = match self.models.entry(image) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let model = renderer.add_model(&card(texture_of(new.key())))?;
                new.insert((model, 0))
            }
        };
        *shown = self.frame;
        Ok(Some(*model))
    }
}

fn texture_of(image: &Image) -> Texture {
    const WHITE: [u8; 4] = [u8::MAX; 4];
    match image {
        Image::Texture(texture) => texture.to_cut_out(),
        Image::Glyph(glyph) => {
            Texture::from_fn(4 * BAND_HEIGHT as usize, |x, y| glyph.cell(x / 4, y / 4))
        }
        Image::Cross => Texture::from_fn(16, |x, y| match (x, y) {
            (7..=8, _) | (_, 7..=8) => WHITE,
            _ => [0; 4],
        }),
        Image::Slot => Texture::from_fn(16, |x, y| match (x, y) {
            (0 | 15, _) | (_, 0 | 15) => WHITE,
            _ => [60, 60, 66, u8::MAX],
        }),
        Image::Block(_) => unreachable!("a block goes by its texture"),
    }
}

/// A unit square about the origin, which faces +z.
fn card(texture: Texture) -> Model {
    // A texture repeats, so its very edge would show a little of the opposite one.
    let inset = (0.3 / texture.side() as f32).min(0.02);
    let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]].map(|[u, v]| ModelVertex {
        position: [u - 0.5, 0.5 - v, 0.0],
        normal: [0.0, 0.0, 1.0],
        uv: [u, v].map(|share| inset + (1.0 - 2.0 * inset) * share),
    });
    Model::new(texture).with_triangles(&corners, &[[0, 1, 2], [2, 1, 3]])
}
