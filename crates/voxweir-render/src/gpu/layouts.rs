//! The layouts that the pipelines share, and descriptor sets that have them.

use std::rc::Rc;

use ash::vk::{self, DescriptorType as Type, ShaderStageFlags as Stages};

use super::device::Device;
use super::owned::Owned;
use crate::RenderError;
use crate::error::OrRenderError;

/// The numbers of the sets.
pub(super) const TABLES: u32 = 0;
pub(super) const VIEW: u32 = 1;
pub(super) const EXTRA: u32 = 2;

pub(super) struct Layouts {
    /// By whether there are textures, like `tables`.
    drawing: [Owned<vk::PipelineLayout>; 2],
    pub(super) culling: Owned<vk::PipelineLayout>,
    /// As shaders/blocks.wgsl and shaders/textured.wgsl number them. Some drivers read even the bindings that
    /// are unused, so without textures there are only the first two.
    pub(super) tables: [SetLayout; 2],
    /// The uniforms, the pages, the shadow maps and their filter, and then the kernels' seven buffers.
    pub(super) view: SetLayout,
    /// The extra set of an actor, and of the kernels that read the occluders' depth.
    pub(super) skin: SetLayout,
    pub(super) occluders: SetLayout,
    /// They are part of the layouts. A portability driver takes a sampler that compares in no other way.
    _samplers: [Owned<vk::Sampler>; 2],
}

impl Layouts {
    pub(super) fn new(device: &Rc<Device>, pages: u32) -> Result<Self, RenderError> {
        let graphics = Stages::VERTEX | Stages::FRAGMENT;
        let texture = [
            (Type::SAMPLED_IMAGE, 1, Stages::FRAGMENT),
            (Type::SAMPLER, 1, Stages::FRAGMENT),
        ];
        let table = (Type::STORAGE_BUFFER, 1, Stages::VERTEX);
        let shared = [
            (Type::UNIFORM_BUFFER, 1, graphics | Stages::COMPUTE),
            (Type::STORAGE_BUFFER, pages, graphics),
        ];
        let kernels = [(Type::STORAGE_BUFFER, 1, Stages::COMPUTE); 7];
        let linear = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR);
        let for_textures = linear
            .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
            .max_lod(vk::LOD_CLAMP_NONE);
        let for_shadows = linear
            .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .compare_enable(true)
            .compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        // SAFETY: neither needs a feature, and any depth format can be filtered as it is compared.
        let samplers = unsafe {
            [
                Owned::new(device, &for_textures)?,
                Owned::new(device, &for_shadows)?,
            ]
        };
        let set = |parts: &[&[_]]| SetLayout::new(device, parts.concat(), *samplers[0]);
        let tables = [set(&[&[table; 2]])?, set(&[&[table; 3], &texture])?];
        let view = SetLayout::new(
            device,
            [&shared[..], &texture, &kernels].concat(),
            *samplers[1],
        )?;
        let skin = set(&[&texture])?;
        let occluders = set(&[&[(Type::SAMPLED_IMAGE, 1, Stages::COMPUTE)]])?;
        let pipeline = |tables: &SetLayout, extra: &SetLayout| {
            let sets = [*tables.raw, *view.raw, *extra.raw];
            // SAFETY: the pages were planned within the device's limits.
            unsafe {
                Owned::new(
                    device,
                    &vk::PipelineLayoutCreateInfo::default().set_layouts(&sets),
                )
            }
        };
        Ok(Self {
            drawing: [pipeline(&tables[0], &skin)?, pipeline(&tables[1], &skin)?],
            culling: pipeline(&tables[0], &occluders)?,
            tables,
            view,
            skin,
            occluders,
            _samplers: samplers,
        })
    }

    pub(super) fn drawing(&self, has_textures: bool) -> vk::PipelineLayout {
        *self.drawing[usize::from(has_textures)]
    }
}

/// What one descriptor refers to.
#[derive(Clone, Copy)]
pub(super) enum Resource {
    Buffer(vk::Buffer),
    /// So many of a buffer's first bytes.
    Start(vk::Buffer, u64),
    /// In the layout for a shader to read.
    Image(vk::ImageView),
}

/// A descriptor set, with a pool of its own.
pub(super) struct Binding {
    pub(super) set: vk::DescriptorSet,
    _pool: Owned<vk::DescriptorPool>,
}

pub(super) struct SetLayout {
    raw: Owned<vk::DescriptorSetLayout>,
    /// The kind of each binding, the length of its array, and who reads it.
    bindings: Vec<(Type, u32, Stages)>,
    device: Rc<Device>,
}

impl SetLayout {
    /// Any binding of a sampler always has this one.
    fn new(
        device: &Rc<Device>,
        bindings: Vec<(Type, u32, Stages)>,
        sampler: vk::Sampler,
    ) -> Result<Self, RenderError> {
        let samplers = [sampler];
        let describe = |(binding, &(kind, count, stages))| {
            let described = vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_type(kind)
                .descriptor_count(count)
                .stage_flags(stages);
            match kind {
                Type::SAMPLER => described.immutable_samplers(&samplers),
                _ => described,
            }
        };
        let described: Vec<_> = (0..).zip(&bindings).map(describe).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&described);
        // SAFETY: the pages were planned within the device's limits.
        let raw = unsafe { Owned::new(device, &info) }?;
        Ok(Self {
            raw,
            bindings,
            device: Rc::clone(device),
        })
    }

    /// A set that has yet to be [written](Self::write).
    pub(super) fn allocate(&self) -> Result<Binding, RenderError> {
        let size = |&(ty, descriptor_count, _): &_| vk::DescriptorPoolSize {
            ty,
            descriptor_count,
        };
        let sizes: Vec<_> = self.bindings.iter().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(1)
            .pool_sizes(&sizes);
        let layouts = [*self.raw];
        // SAFETY: the pool has room for exactly this set.
        unsafe {
            let pool = Owned::new(&self.device, &info)?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(*pool)
                .set_layouts(&layouts);
            let set = (self.device.raw.allocate_descriptor_sets(&info)).or_render_error()?[0];
            Ok(Binding { set, _pool: pool })
        }
    }

    /// # Safety
    /// As for [`write`](Self::write).
    pub(super) unsafe fn bind(&self, resources: &[Resource]) -> Result<Binding, RenderError> {
        let binding = self.allocate()?;
        // SAFETY: passed on to the caller.
        unsafe { self.write(&binding, resources) };
        Ok(binding)
    }

    /// # Safety
    /// The set has this layout, and is not in use. There is a resource for each of its descriptors but the samplers, which suits
    /// that and outlives the work that uses the set.
    pub(super) unsafe fn write(&self, binding: &Binding, resources: &[Resource]) {
        let describe = |&resource: &Resource| {
            let mut buffer = vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE);
            let layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
            let mut image = vk::DescriptorImageInfo::default().image_layout(layout);
            match resource {
                Resource::Buffer(raw) => buffer.buffer = raw,
                Resource::Start(raw, bytes) => (buffer.buffer, buffer.range) = (raw, bytes),
                Resource::Image(raw) => image.image_view = raw,
            }
            (buffer, image)
        };
        let (buffers, images): (Vec<_>, Vec<_>) = resources.iter().map(describe).unzip();
        let mut end = 0;
        let write = |(number, &(kind, count, _)): (u32, &(Type, u32, Stages))| {
            let own = end..end + count as usize;
            end = own.end;
            // Vulkan reads only the one that suits the kind.
            vk::WriteDescriptorSet::default()
                .dst_set(binding.set)
                .dst_binding(number)
                .descriptor_type(kind)
                .buffer_info(&buffers[own.clone()])
                .image_info(&images[own])
        };
        let written = (0..)
            .zip(&self.bindings)
            .filter(|(_, it)| it.0 != Type::SAMPLER);
        let writes: Vec<_> = written.map(write).collect();
        // SAFETY: passed on to the caller.
        unsafe { self.device.raw.update_descriptor_sets(&writes, &[]) }
    }
}
