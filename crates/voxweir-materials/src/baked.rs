//! A set's textures and surfaces, as a GPU takes them.

use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::material::tinted;
use crate::mipmaps::LinearLight;
use crate::patterns::Patterns;
use crate::{Material, MaterialError, Paint, Surface, Texture};

/// A [baked](crate::MaterialSet::bake) set: one array texture with all of its mipmaps, and the
/// [`Surface`]s that point into it. It never changes, and clones share it.
///
/// Every layer is as wide as the set's widest texture, rounded up to a power of two. The default has
/// no materials, and one white pixel, so that there is always something to bind.
#[derive(Clone)]
pub struct Materials(Arc<Baked>);

struct Baked {
    levels: Vec<Vec<[u8; 4]>>,
    surfaces: Vec<Surface>,
    /// A material's first surface and its last slot.
    by_name: Patterns<(u32, u8)>,
}

impl Materials {
    /// The most layers, which is as many as desktop GPUs allow an array.
    pub const MAX_LAYERS: usize = 2048;
    /// The most bytes in the first mip level.
    pub const MAX_BYTES: usize = 256 << 20;
    /// The most surfaces. Materials that are alike share theirs.
    pub const MAX_SURFACES: usize = 1 << 20;

    pub(crate) fn bake(materials: &Patterns<Material>) -> Result<Self, MaterialError> {
        let paints = materials.values().flat_map(Material::paints);
        let layout = Layout::of(paints.map(Paint::texture))?;
        let light = LinearLight::new();
        let mut levels = vec![Vec::new(); layout.side.ilog2() as usize + 1];
        let mut means = HashMap::new();
        for texture in &layout.textures {
            for frame in texture.pixels().chunks(texture.side().pow(2)) {
                light.append_mipmaps(frame, &mut levels);
            }
            means.insert(layout.first_layer(texture), light.mean(texture.pixels()));
        }
        if layout.textures.is_empty() {
            levels[0].push([u8::MAX; 4]);
        }

        let surface_of = |paint: &Paint| {
            let layer = layout.first_layer(&paint.texture);
            Surface::new(paint, layer, tinted(means[&layer], paint.tint))
        };
        let (mut surfaces, mut known) = (Vec::new(), HashMap::new());
        let by_name = materials.map(|material| {
            let slots: Vec<_> = material.paints().iter().map(surface_of).collect();
            *known.entry(slots).or_insert_with_key(|slots| {
                surfaces.extend(slots);
                (
                    (surfaces.len() - slots.len()) as u32,
                    (slots.len() - 1) as u8,
                )
            })
        });
        if surfaces.len() > Self::MAX_SURFACES {
            return Err(MaterialError::Surfaces);
        }
        Ok(Self(Arc::new(Baked {
            levels,
            surfaces,
            by_name,
        })))
    }

    /// The width and height of a layer in the first mip level: a power of two.
    pub fn side(&self) -> u32 {
        1 << (self.mip_levels() - 1)
    }

    /// How many layers the array has: at least one.
    pub fn layers(&self) -> u32 {
        self.0.levels[self.0.levels.len() - 1].len() as u32
    }

    /// How many mip levels it has. The last is one pixel wide.
    pub fn mip_levels(&self) -> u32 {
        self.0.levels.len() as u32
    }

    /// One mip level of every layer in turn, in rows from the top: sRGB, with straight alpha.
    ///
    /// # Panics
    /// If there is no such level.
    pub fn texels(&self, mip_level: u32) -> &[[u8; 4]] {
        &self.0.levels[mip_level as usize]
    }

    /// Every material's surfaces, slot by slot. A [`BlockTable`](crate::BlockTable) points into them.
    pub fn surfaces(&self) -> &[Surface] {
        &self.0.surfaces
    }

    /// Whether no block gets a material.
    pub fn is_empty(&self) -> bool {
        self.0.surfaces.is_empty()
    }

    pub(crate) fn find(&self, name: &str) -> Option<(u32, u8)> {
        self.0.by_name.find(name).copied()
    }
}

impl Default for Materials {
    fn default() -> Self {
        Self::bake(&Patterns::default()).expect("nothing is within every limit")
    }
}

impl fmt::Debug for Materials {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Materials")
            .field("side", &self.side())
            .field("layers", &self.layers())
            .field("surfaces", &self.surfaces().len())
            .finish_non_exhaustive()
    }
}

/// Where each texture goes in the array. Those with the same pixels share their layers.
pub(crate) struct Layout<'a> {
    side: usize,
    textures: Vec<&'a Texture>,
    first_layers: HashMap<(usize, usize), usize>,
}

impl<'a> Layout<'a> {
    pub(crate) fn of(all: impl Iterator<Item = &'a Texture>) -> Result<Self, MaterialError> {
        let (mut textures, mut layers) = (Vec::new(), 0);
        let (mut first_layers, mut by_pixels) = (HashMap::new(), HashMap::new());
        for texture in all {
            first_layers.entry(texture.identity()).or_insert_with(|| {
                *by_pixels.entry(texture).or_insert_with(|| {
                    textures.push(texture);
                    layers += texture.frames();
                    layers - texture.frames()
                })
            });
        }
        let sides = textures.iter().map(|it| it.side().next_power_of_two());
        let side = sides.max().unwrap_or(1);
        Self::check(layers, side)?;
        Ok(Self {
            side,
            textures,
            first_layers,
        })
    }

    pub(crate) fn check(layers: usize, side: usize) -> Result<(), MaterialError> {
        if layers > Materials::MAX_LAYERS {
            Err(MaterialError::Layers(layers))
        } else if layers * side * side * 4 > Materials::MAX_BYTES {
            Err(MaterialError::Bytes { layers, side })
        } else {
            Ok(())
        }
    }

    fn first_layer(&self, texture: &Texture) -> u16 {
        self.first_layers[&texture.identity()] as u16
    }
}
