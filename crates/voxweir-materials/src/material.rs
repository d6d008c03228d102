//! What covers one face, and what covers a block.

use voxweir_voxel::Face;

use crate::Texture;

/// A texture, and the way that it is put on a face.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paint {
    pub(crate) texture: Texture,
    pub(crate) tint: [u8; 3],
    pub(crate) glow: u8,
    pub(crate) frame_millis: u16,
    pub(crate) turns: u8,
    pub(crate) is_shuffled: bool,
    pub(crate) has_waves: bool,
}

impl Paint {
    /// The texture as it is. If it has several frames, each shows for 100 ms.
    pub fn new(texture: Texture) -> Self {
        Self {
            texture,
            tint: [u8::MAX; 3],
            glow: 0,
            frame_millis: 100,
            turns: 0,
            is_shuffled: false,
            has_waves: false,
        }
    }

    /// Multiplies the texture by an sRGB colour, so that one grey picture serves many blocks.
    #[must_use]
    pub fn with_tint(self, tint: [u8; 3]) -> Self {
        Self { tint, ..self }
    }

    /// How far the face ignores light and shade: from 0, not at all, to 255, wholly. This is only its
    /// look. The light that it casts is its block's [emission](voxweir_voxel::Block::emission).
    #[must_use]
    pub fn with_glow(self, glow: u8) -> Self {
        Self { glow, ..self }
    }

    /// How many milliseconds each frame shows for. Zero counts as one.
    #[must_use]
    pub fn with_frame_millis(mut self, millis: u16) -> Self {
        self.frame_millis = millis.max(1);
        self
    }

    /// Turns the picture clockwise by so many quarters, as the bark of a fallen log is.
    #[must_use]
    pub fn with_turns(mut self, quarters: u8) -> Self {
        self.turns = quarters % 4;
        self
    }

    /// Lets each cube mirror the picture by chance, which hides the repeat on wide ground.
    #[must_use]
    pub fn shuffled(mut self) -> Self {
        self.is_shuffled = true;
        self
    }

    /// Makes a translucent face a liquid's, whose reflections move with waves.
    #[must_use]
    pub fn with_waves(mut self) -> Self {
        self.has_waves = true;
        self
    }

    /// The texture.
    pub fn texture(&self) -> &Texture {
        &self.texture
    }
}

impl From<Texture> for Paint {
    fn from(texture: Texture) -> Self {
        Self::new(texture)
    }
}

/// A paint for each of a block's texture slots. The first six slots are its faces, in [`Face::ALL`]
/// order, and a shape may use more. A slot past the last one has the last one's paint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Material {
    slots: Vec<Paint>,
}

impl Material {
    /// One paint on every face.
    pub fn new(paint: impl Into<Paint>) -> Self {
        Self {
            slots: vec![paint.into(); Face::ALL.len()],
        }
    }

    /// The same material, with another paint on one face.
    #[must_use]
    pub fn with_face(self, face: Face, paint: impl Into<Paint>) -> Self {
        self.with_slot(face.index() as u8, paint)
    }

    /// The same material, with another paint on the top and the bottom.
    #[must_use]
    pub fn with_ends(self, paint: impl Into<Paint>) -> Self {
        let paint = paint.into();
        self.with_face(Face::NegY, paint.clone())
            .with_face(Face::PosY, paint)
    }

    /// The same material, with another paint in one slot. Lower slots keep theirs.
    #[must_use]
    pub fn with_slot(mut self, slot: u8, paint: impl Into<Paint>) -> Self {
        let length = self.slots.len().max(usize::from(slot) + 1);
        self.slots.resize(length, self.paint(slot).clone());
        self.slots[usize::from(slot)] = paint.into();
        self
    }

    /// The same material on a block that lies along axis 0, 1 or 2, as a log does: the top and bottom
    /// go to the ends of that axis, and the sides turn to run along it.
    ///
    /// # Panics
    /// If the axis is above 2.
    #[must_use]
    pub fn lying_along(mut self, axis: usize) -> Self {
        // For each new face, the upright block's face and the quarters that it turns by.
        let faces = [
            [(2, 0), (3, 0), (1, 1), (0, 1), (4, 3), (5, 1)],
            [(0, 0), (1, 0), (2, 0), (3, 0), (4, 0), (5, 0)],
            [(0, 1), (1, 3), (5, 0), (4, 2), (2, 0), (3, 0)],
        ];
        let turned = faces[axis].map(|(face, quarters): (usize, u8)| {
            let paint = self.slots[face].clone();
            let turns = paint.turns + quarters;
            paint.with_turns(turns)
        });
        self.slots[..turned.len()].clone_from_slice(&turned);
        self
    }

    /// The paint in a slot.
    pub fn paint(&self, slot: u8) -> &Paint {
        &self.slots[usize::from(slot).min(self.slots.len() - 1)]
    }

    /// Every slot's paint.
    pub fn paints(&self) -> &[Paint] {
        &self.slots
    }

    /// The mean of the six faces' tinted textures, which suits the block's flat colour.
    pub fn mean(&self) -> [u8; 4] {
        let means: Vec<_> = self.slots[..Face::ALL.len()]
            .iter()
            .map(|paint| tinted(paint.texture.mean(), paint.tint))
            .collect();
        crate::mipmaps::LinearLight::new().mean(&means)
    }
}

pub(crate) fn tinted(mut colour: [u8; 4], tint: [u8; 3]) -> [u8; 4] {
    for (channel, tint) in colour.iter_mut().zip(tint) {
        *channel = ((u32::from(*channel) * u32::from(tint) + 127) / 255) as u8;
    }
    colour
}
