//! What all the views of a frame share on the device.

use std::any::Any;
use std::rc::Rc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use hashbrown::HashMap;
use voxweir_materials::Materials;
use voxweir_transfer::Queue;

use super::device::Device;
use super::drawing::{Crowd, Drawing};
use super::layouts::Resource;
use super::listing::Listed;
use super::memory::Buffer;
use super::mirror::Mirror;
use super::models::DeviceModel;
use super::pages::PagePlan;
use super::pipelines::{Kind, Pipelines, Style};
use super::shadow_maps::ShadowMaps;
use super::tables::Tables;
use super::textures::Textures;
use super::uploads::Uploads;
use crate::figures::Figures;
use crate::lens::Lens;
use crate::palette::Palette;
use crate::scene::{Drawable, MAX_QUADS_PER_DRAW, Memory, Scene};
use crate::{Model, ModelId, PassOptions, PassTarget, RenderError, View};

/// One view, as the device needs it.
#[derive(Clone, Copy)]
pub(crate) struct Shot<'a> {
    pub(crate) view: &'a View,
    pub(crate) lens: &'a Lens,
    pub(crate) target: &'a PassTarget,
    /// The colour of what fills the block that the eye is in.
    pub(crate) eye_colour: [u8; 4],
}

/// Of the scene, in this frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Sizes {
    pub(super) meshes: usize,
    pub(super) bricks: usize,
    pub(super) most_draws: [u32; 3],
}

/// What one frame in flight keeps.
#[derive(Default)]
struct Slot {
    /// With the revision of the figures that it holds.
    instances: Option<(u64, Buffer)>,
    /// What was replaced in its last frame.
    retired: Vec<Box<dyn Any>>,
}

/// A frame calls [`begin_frame`](Self::begin_frame), then [`dress`](Self::dress), and then casts shadows and culls.
pub(crate) struct Stage {
    slots: Vec<Slot>,
    pub(crate) slot: usize,
    /// The drawables, the cells and the parents.
    mirrors: [Mirror; 3],
    /// By memory.
    pages: [Vec<vk::Buffer>; 2],
    pub(super) plan: PagePlan,
    pub(super) sizes: Sizes,
    /// Of the scene, the palette and the figures.
    pub(super) revisions: [u64; 3],
    /// Once the stage has been dressed, unless the textures have changed since.
    tables: Option<Tables>,
    textures: Option<Rc<Textures>>,
    models: HashMap<ModelId, DeviceModel>,
    models_so_far: u64,
    pub(super) crowd: Crowd,
    /// For each time that a frame casts shadows, and at least one.
    pub(super) maps: Vec<ShadowMaps>,
    /// Which of them were cast last, and how many this frame has cast.
    pub(super) current_maps: usize,
    pub(super) casts_so_far: usize,
    quad_indices: Buffer,
    pub(super) draws_per_call: u32,
    pub(super) pipelines: Pipelines,
    pub(super) device: Rc<Device>,
}

impl Stage {
    /// Its tables start with room for so many meshes.
    pub(crate) fn new(
        device: &Rc<Device>,
        options: &PassOptions,
        meshes: usize,
    ) -> Result<Self, RenderError> {
        let indices: Vec<[u16; 6]> = (0..MAX_QUADS_PER_DRAW as u16)
            .map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| quad * 4 + corner))
            .collect();
        let usage = vk::BufferUsageFlags::INDEX_BUFFER;
        let mut quad_indices = Buffer::new(
            device,
            size_of_val(&*indices),
            usage,
            MemoryLocation::CpuToGpu,
        )?;
        quad_indices.write(0, &indices);
        let (slots, plan) = (options.frames_in_flight.max(1), device.page_plan(options));
        let mirror = |bytes_a_mesh| Mirror::new(device, slots, meshes * bytes_a_mesh);
        Ok(Self {
            slots: (0..slots).map(|_| Slot::default()).collect(),
            slot: 0,
            mirrors: [mirror(size_of::<Drawable>())?, mirror(4)?, mirror(1)?],
            pages: Default::default(),
            plan,
            sizes: Sizes::default(),
            revisions: [0; 3],
            tables: None,
            textures: None,
            models: HashMap::new(),
            models_so_far: 0,
            crowd: Crowd::default(),
            maps: vec![ShadowMaps::new(device, 1, 1)?],
            current_maps: 0,
            casts_so_far: 0,
            quad_indices,
            draws_per_call: (device.draws_per_indirect_call)
                .min(options.max_draws_per_indirect_call),
            pipelines: Pipelines::new(device, plan.array_length())?,
            device: Rc::clone(device),
        })
    }

    pub(crate) fn slots(&self) -> usize {
        self.slots.len()
    }

    pub(super) fn has_textures(&self) -> bool {
        self.textures.is_some()
    }

    /// Drops something once the frames that may be using it have finished.
    pub(super) fn retire(&mut self, old: impl Any) {
        self.slots[self.slot].retired.push(Box::new(old));
    }

    /// Blocks until the textures are on the device. The palette must then take the same materials.
    pub(crate) fn set_materials(
        &mut self,
        materials: &Materials,
        uploads: &mut Uploads,
        graphics: &mut Queue,
    ) -> Result<(), RenderError> {
        let old = (self.textures.take(), self.tables.take());
        self.retire(old);
        if !materials.is_empty() {
            let textures = Rc::new(Textures::new(&self.device, materials)?);
            uploads.fill(graphics, &textures)?;
            self.textures = Some(textures);
        }
        Ok(())
    }

    /// Blocks until its texture is on the device.
    pub(crate) fn add_model(
        &mut self,
        model: &Model,
        uploads: &mut Uploads,
        graphics: &mut Queue,
    ) -> Result<ModelId, RenderError> {
        let model = DeviceModel::new(&self.device, &self.pipelines.layouts, model)?;
        uploads.fill(graphics, &model.textures)?;
        self.models_so_far += 1;
        self.models.insert(ModelId(self.models_so_far), model);
        Ok(ModelId(self.models_so_far))
    }

    pub(crate) fn remove_model(&mut self, model: ModelId) {
        let old = self.models.remove(&model);
        self.retire(old);
    }

    /// Moves on to the next slot, whose last frame has finished, and copies the scene's changes to it.
    pub(crate) fn begin_frame(
        &mut self,
        scene: &mut Scene,
        uploads: &Uploads,
    ) -> Result<(), RenderError> {
        self.slot = (self.slot + 1) % self.slots.len();
        self.slots[self.slot].retired.clear();
        self.casts_so_far = 0;
        let most_draws = scene.most_draws;
        self.revisions[0] = scene.revision;
        let (drawables, cells, parents) = scene.tables();
        self.sizes = Sizes {
            meshes: drawables.len(),
            bricks: parents.len(),
            most_draws,
        };
        self.mirrors[0].update(&self.device, self.slot, drawables)?;
        self.mirrors[1].update(&self.device, self.slot, cells)?;
        self.mirrors[2].update(&self.device, self.slot, parents)?;
        for (pages, memory) in self
            .pages
            .iter_mut()
            .zip([Memory::Device, Memory::Overflow])
        {
            if !uploads.pages(memory).eq(pages.iter().copied()) {
                *pages = uploads.pages(memory).collect();
                self.device.note_new_resource();
            }
        }
        Ok(())
    }

    /// Brings the blocks' looks up to date, and the figures if there are any to place. A frame places them once.
    pub(crate) fn dress(
        &mut self,
        palette: &Palette,
        figures: Option<&Figures>,
    ) -> Result<(), RenderError> {
        if self.tables.is_none() || self.revisions[1] != palette.revision {
            let tables = Tables::new(
                &self.device,
                &self.pipelines.layouts,
                palette,
                self.textures.clone(),
            )?;
            let old = self.tables.replace(tables);
            self.retire(old);
            self.revisions[1] = palette.revision;
        }
        let Some(figures) = figures else {
            return Ok(());
        };
        let bytes = size_of_val(&*figures.instances);
        let (revision, buffer) = match &mut self.slots[self.slot].instances {
            Some(instances) if instances.1.size >= bytes => instances,
            slot => {
                let (size, usage) = (
                    bytes.next_power_of_two().max(4096),
                    vk::BufferUsageFlags::VERTEX_BUFFER,
                );
                slot.insert((
                    0,
                    Buffer::new(&self.device, size, usage, MemoryLocation::CpuToGpu)?,
                ))
            }
        };
        if std::mem::replace(revision, figures.revision) != figures.revision {
            buffer.write(0, &figures.instances);
        }
        (self.crowd.instances, self.crowd.box_count) = (*buffer.raw, figures.box_count);
        if std::mem::replace(&mut self.revisions[2], figures.revision) != figures.revision {
            let cast = |(model, instances): &(ModelId, _)| {
                self.models.get(model)?.cast(Clone::clone(instances))
            };
            self.crowd.casts = figures.casts.iter().filter_map(cast).collect();
        }
        Ok(())
    }

    /// The descriptors of set 1 that every listing shares: from its second page to the scene's tables.
    pub(super) fn shared_resources(&self) -> impl Iterator<Item = Resource> {
        // A page that does not exist is never read, but must be something.
        let page =
            |memory: usize, index| *self.pages[memory].get(index).unwrap_or(&self.pages[0][0]);
        let pages = (0..2).flat_map(move |memory| {
            (0..self.plan.most_pages[memory] as usize).map(move |index| page(memory, index))
        });
        let tables = self.mirrors.iter().map(|mirror| mirror.buffer(self.slot));
        (pages
            .map(Resource::Buffer)
            .chain([Resource::Image(self.maps[self.current_maps].view())]))
        .chain(tables.map(Resource::Buffer))
    }

    /// It makes the pipelines for chunks whether or not they are needed yet, so that no later frame waits for one.
    pub(super) fn drawing(
        &mut self,
        listed: Listed,
        lens: &Lens,
        target: &PassTarget,
        has_sky: bool,
        crowd: Crowd,
    ) -> Result<Drawing, RenderError> {
        let style = Style::new(target, has_sky, self.has_textures());
        let mut pipelines = [None; 6];
        for kind in Kind::ALL {
            let is_wanted = match kind {
                Kind::Boxes => crowd.box_count > 0,
                Kind::Actors => !self.models.is_empty() || !crowd.casts.is_empty(),
                _ => true,
            };
            if is_wanted {
                pipelines[kind as usize] = self.pipelines.drawing(style, kind)?;
            }
        }
        let fits_one_call = listed
            .most_draws
            .iter()
            .all(|&most| most <= self.draws_per_call);
        Ok(Drawing {
            target: *target,
            listed,
            crowd,
            pipelines,
            layout: self.pipelines.layouts.drawing(style.has_textures),
            tables: self
                .tables
                .as_ref()
                .expect("the stage has been dressed")
                .binding
                .set,
            quad_indices: *self.quad_indices.raw,
            is_depth_reversed: lens.is_depth_reversed,
            is_clockwise: lens.is_mirrored,
            draws_per_call: self.draws_per_call,
            is_counted: self.device.has_draw_count && fits_one_call,
        })
    }
}
