//! What a game shows over its picture.

use voxweir_render::materials::Texture;

use super::font::{self, Glyph};

const WHITE: [u8; 3] = [u8::MAX; 3];
const SLOT_WIDTH: f64 = 0.2;

/// Small pictures and text over a [`Scene`](super::Scene). Each call adds to it, on top of what is there.
///
/// A place is x to the right of the picture's middle and y above it. The top edge is at y = 1, the bottom edge at
/// y = −1, and x and all sizes are in the same unit.
///
/// It is drawn as flat [actors](voxweir_render::Actor) a tenth of a block from the eye, which is nearer than a walker comes
/// to a wall. So it needs the camera's own perspective, has no partial transparency, and is tinted under water. For
/// menus, record a library such as egui in [`DrawHooks::with_overlay`](voxweir_render::DrawHooks::with_overlay).
#[derive(Clone, Debug, Default)]
pub struct Hud {
    pub(super) sprites: Vec<Sprite>,
}

#[derive(Clone, Debug)]
pub(super) struct Sprite {
    pub(super) image: Image,
    pub(super) middle: [f64; 2],
    pub(super) width: f64,
    pub(super) tint: [u8; 3],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Image {
    Texture(Texture),
    Block(Box<str>),
    Glyph(Glyph),
    Cross,
    Slot,
}

impl Hud {
    /// A square picture. A texel whose alpha is below a half is a hole.
    pub fn picture(&mut self, texture: &Texture, middle: [f64; 2], width: f64) {
        self.add(Image::Texture(texture.clone()), middle, width, WHITE);
    }

    /// The side of the block of this name, from the [screen's materials](super::Screen::set_materials). A block with no
    /// material shows nothing.
    pub fn block(&mut self, name: &str, middle: [f64; 2], width: f64) {
        self.add(Image::Block(name.into()), middle, width, WHITE);
    }

    /// One line in an sRGB colour, on a dark band of this height. The font has capitals, digits and
    /// `.,:!?'+-/%()`. Small letters show as capitals, and any other character as a block.
    pub fn text(&mut self, text: &str, middle: [f64; 2], height: f64, colour: [u8; 3]) {
        let (cell, count) = (height / font::BAND_HEIGHT, text.chars().count() as f64);
        for (place, character) in text.chars().enumerate() {
            let x = middle[0] + (place as f64 - (count - 1.0) / 2.0) * font::ADVANCE * cell;
            let image = Image::Glyph(Glyph::of(character));
            self.add(image, [x, middle[1]], height, colour);
        }
    }

    /// A small cross in the middle.
    pub fn crosshair(&mut self) {
        self.add(Image::Cross, [0.0; 2], 0.05, WHITE);
    }

    /// A row of slots, each 0.2 wide, centred at this height. Each has a [block](Self::block) and how many there are
    /// of it, and is empty if there are none. The selected one has a bright frame.
    pub fn slots<'a>(
        &mut self,
        y: f64,
        items: impl IntoIterator<Item = (&'a str, u32)>,
        selected: usize,
    ) {
        let items = Vec::from_iter(items);
        for (place, &(name, count)) in items.iter().enumerate() {
            let x = 1.05 * SLOT_WIDTH * (place as f64 - (items.len() - 1) as f64 / 2.0);
            let frame = if place == selected { WHITE } else { [130; 3] };
            self.add(Image::Slot, [x, y], SLOT_WIDTH, frame);
            if count > 0 {
                self.block(name, [x, y], 0.7 * SLOT_WIDTH);
                let label = match count {
                    ..1000 => count.to_string(),
                    _ => "999+".to_owned(),
                };
                let right = SLOT_WIDTH * (0.45 - 0.1 * label.len() as f64);
                let middle = [x + right, y - 0.28 * SLOT_WIDTH];
                self.text(&label, middle, 0.35 * SLOT_WIDTH, WHITE);
            }
        }
    }

    fn add(&mut self, image: Image, middle: [f64; 2], width: f64, tint: [u8; 3]) {
        self.sprites.push(Sprite {
            image,
            middle,
            width,
            tint,
        });
    }
}
