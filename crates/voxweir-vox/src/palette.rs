//! The colour and the material of each voxel index.

use voxweir_voxel::Block;

use crate::Rules;
use crate::material::Material;

/// Index 0 means no voxel.
pub(crate) struct Palette {
    colours: [[u8; 3]; 256],
    materials: [Material; 256],
}

impl Palette {
    /// Replaces the first colours. The file's first entry is index 1, so its 256th has no use.
    pub(crate) fn overwrite(&mut self, entries: &[[u8; 4]]) {
        for (colour, &[r, g, b, _]) in self.colours[1..].iter_mut().zip(entries) {
            *colour = [r, g, b];
        }
    }

    /// The editor also writes materials for indices that no voxel can have.
    pub(crate) fn set_material(&mut self, index: i32, material: Material) {
        if let Ok(index) = u8::try_from(index) {
            self.materials[usize::from(index)] = material;
        }
    }

    pub(crate) fn block(&self, index: u8, rules: Rules) -> Block {
        let index = usize::from(index);
        let material = rules.has_materials().then_some(self.materials[index]);
        material.unwrap_or_default().block(self.colours[index])
    }
}

impl Default for Palette {
    /// MagicaVoxel's own: a colour cube of six steps from white down, without black, and then red,
    /// green, blue and grey ramps through the ten multiples of 17 that the cube leaves out.
    fn default() -> Self {
        let cube = (1..216u8)
            .rev()
            .map(|i| [i / 36, i / 6 % 6, i % 6].map(|step| step * 51));
        let ramp = |channels: [u8; 3]| {
            let steps = (1..15u8).rev().filter(|step| step % 3 != 0);
            steps.map(move |step| channels.map(|on| on * step * 17))
        };
        let ramps = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]].map(ramp);
        let mut colours = [[0; 3]; 256];
        let listed = cube.chain(ramps.into_iter().flatten());
        for (slot, colour) in colours[1..].iter_mut().zip(listed) {
            *slot = colour;
        }
        Self {
            colours,
            materials: [Material::Plain; 256],
        }
    }
}
