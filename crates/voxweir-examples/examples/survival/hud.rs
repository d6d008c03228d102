//! The crosshair, what the player carries, and what a chest holds: flat actors just before the eye.

use voxweir_runtime::render::light::Light;
use voxweir_runtime::render::materials::{MaterialSet, Texture};
use voxweir_runtime::render::{Actor, Model, ModelId, ModelVertex, Renderer};

use crate::Result;
use crate::art::{HOLE, draw};
use crate::game::Game;
use crate::stock::{ITEMS, Stock};

/// Three pixels by five. Each octal digit is a row.
const DIGITS: [u16; 10] = [
    0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717,
];

/// A slot's width, as a share of half the picture's height.
const SLOT: f64 = 0.2;

pub(crate) struct Hud {
    cross: ModelId,
    slot: ModelId,
    digits: Vec<ModelId>,
    icons: Vec<ModelId>,
}

impl Hud {
    pub(crate) fn new(renderer: &mut Renderer, materials: &MaterialSet) -> Result<Self> {
        let mut card = |texture: Texture| -> Result<ModelId> {
            let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]].map(|[u, v]| {
                let (position, normal) = ([u - 0.5, 0.5 - v, 0.0], [0.0, 0.0, 1.0]);
                // A texture repeats, so its very edge would show a little of the opposite one.
                let uv = [u, v].map(|share| 0.02 + 0.96 * share);
                ModelVertex {
                    position,
                    normal,
                    uv,
                }
            });
            let model = Model::new(texture).with_triangles(&corners, &[[0, 1, 2], [2, 1, 3]]);
            Ok(renderer.add_model(&model)?)
        };
        let white_if = |is_white| if is_white { [255; 4] } else { HOLE };
        let cross = draw(|x, y| white_if(matches!((x, y), (7..=8, _) | (_, 7..=8))));
        let slot = draw(|x, y| {
            if x % 15 * (y % 15) == 0 {
                [255; 4]
            } else {
                [60, 60, 66, 255]
            }
        });
        let digit = |rows: u16| {
            draw(move |x, y| match (x / 2, y / 2) {
                (x @ 1..=3, y @ 1..=5) if rows >> (18 - 3 * y - x) & 1 == 1 => [255; 4],
                (..=4, ..=6) => [20, 20, 22, 255],
                _ => HOLE,
            })
        };
        let mut icons = Vec::new();
        for name in ITEMS {
            let material = materials.material(name).ok_or("an item has no material")?;
            icons.push(card(material.paint(0).texture().to_cut_out())?);
        }
        Ok(Self {
            cross: card(cross)?,
            slot: card(slot)?,
            digits: DIGITS
                .map(|rows| card(digit(rows)))
                .into_iter()
                .collect::<Result<_>>()?,
            icons,
        })
    }

    pub(crate) fn actors(&self, game: &Game) -> Vec<Actor> {
        let camera = game.player.camera();
        let (forward, right, up) = (camera.forward(), camera.right(), camera.up());
        let mut actors = Vec::new();
        // A card's middle and its width are in slots from the picture's middle. Higher layers are nearer.
        let mut show = |model, [x, y, width]: [f64; 3], layer: usize, tint| {
            let depth = 0.1 - 0.002 * layer as f64;
            let unit = depth * (camera.field_of_view / 2.0).to_radians().tan() * SLOT;
            let along = |i: usize| forward[i] * depth + (right[i] * x + up[i] * y) * unit;
            let mut actor = Actor::new(model, [0, 1, 2].map(|i| camera.position[i] + along(i)));
            (actor.scale, actor.tint) = ([(width * unit) as f32; 3], tint);
            actors
                .push((actor.facing(camera.yaw, camera.pitch)).with_light(Light::new(0, [13; 3])));
        };
        show(self.cross, [0.0, 0.0, 0.25], 0, [255; 3]);
        let stored = game.chest().and_then(|at| Stock::in_chest(&game.world, at));
        let carried = Some(Stock::carried(&game.world));
        for (stock, y, frame) in [(carried, -4.3, [130; 3]), (stored, -3.15, [215, 140, 50])] {
            for (item, count) in stock.iter().flat_map(|it| it.0).enumerate() {
                let x = 1.05 * (item as f64 - 3.0);
                show(
                    self.slot,
                    [x, y, 1.0],
                    0,
                    if item == game.held { [255; 3] } else { frame },
                );
                if count > 0 {
                    show(self.icons[item], [x, y, 0.7], 1, [255; 3]);
                    for (place, digit) in count.min(999).to_string().bytes().rev().enumerate() {
                        let at = [x + 0.4 - 0.2 * place as f64, y - 0.28, 0.4];
                        show(
                            self.digits[usize::from(digit - b'0')],
                            at,
                            2 + place,
                            [255; 3],
                        );
                    }
                }
            }
        }
        actors
    }
}
