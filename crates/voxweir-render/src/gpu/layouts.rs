//! The layouts that the pipelines share, and descriptor sets that have them.

use std::rc::Rc;

use ash::vk::{self, DescriptorType, ShaderStageFlags};

use super::constants::FrameConstants;
use super::device::Device;
use super::owned::Owned;
use crate::RenderError;
use crate::error::OrRenderError;

pub(super) const BOTH_STAGES: ShaderStageFlags = ShaderStageFlags::from_raw(
    ShaderStageFlags::VERTEX.as_raw() | ShaderStageFlags::FRAGMENT.as_raw(),
);

/// The bindings of set 0, as shaders/blocks.wgsl and shaders/textured.wgsl number them. With a page,
/// the vertex shader has the four storage buffers that every device allows.
const TABLES: [DescriptorType; 5] = [
    DescriptorType::STORAGE_BUFFER,
    DescriptorType::STORAGE_BUFFER,
    DescriptorType::STORAGE_BUFFER,
    DescriptorType::SAMPLED_IMAGE,
    DescriptorType::SAMPLER,
];
/// Set 1 is a page of the megabuffer for the vertex shader, and set 2 one for the fragment shader.
const PAGE: [DescriptorType; 1] = [DescriptorType::STORAGE_BUFFER];

/// Without textures, set 0 has only its first two bindings. Some drivers read even those that are unused.
const UNTEXTURED_TABLES: usize = 2;

pub(super) struct Layouts {
    /// By whether there are textures, like `tables`.
    pipelines: [Owned<vk::PipelineLayout>; 2],
    tables: [SetLayout; 2],
    records: SetLayout,
    light: SetLayout,
}

/// The two ways in which shaders read a page.
pub(super) struct PageBindings {
    pub(super) records: Binding,
    pub(super) light: Binding,
}

/// A descriptor set, with a pool of its own.
pub(super) struct Binding {
    pub(super) set: vk::DescriptorSet,
    _pool: Owned<vk::DescriptorPool>,
}

/// What one binding refers to.
#[derive(Clone, Copy)]
pub(super) enum Resource {
    Buffer(vk::Buffer),
    /// In the layout for a shader to read.
    Image(vk::ImageView),
    Sampler(vk::Sampler),
}

impl Layouts {
    pub(super) fn new(device: &Rc<Device>) -> Result<Self, RenderError> {
        let tables = [
            SetLayout::new(
                device,
                &TABLES[..UNTEXTURED_TABLES],
                ShaderStageFlags::VERTEX,
            )?,
            SetLayout::new(device, &TABLES, ShaderStageFlags::VERTEX)?,
        ];
        let records = SetLayout::new(device, &PAGE, ShaderStageFlags::VERTEX)?;
        let light = SetLayout::new(device, &PAGE, ShaderStageFlags::FRAGMENT)?;
        let constants = [vk::PushConstantRange::default()
            .stage_flags(BOTH_STAGES)
            .size(size_of::<FrameConstants>() as u32)];
        let pipeline = |tables: &SetLayout| {
            let sets = [*tables.raw, *records.raw, *light.raw];
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&sets)
                .push_constant_ranges(&constants);
            // SAFETY: the layout is within what every device supports.
            unsafe { Owned::new(device, &info) }
        };
        Ok(Self {
            pipelines: [pipeline(&tables[0])?, pipeline(&tables[1])?],
            tables,
            records,
            light,
        })
    }

    pub(super) fn pipeline(&self, has_textures: bool) -> vk::PipelineLayout {
        *self.pipelines[usize::from(has_textures)]
    }

    /// # Safety
    /// `buffer` is a storage buffer of at most 128 MiB, and outlives the work that uses the binding.
    pub(super) unsafe fn bind_records(
        &self,
        device: &Rc<Device>,
        buffer: vk::Buffer,
    ) -> Result<Binding, RenderError> {
        // SAFETY: passed on to the caller.
        unsafe { self.records.bind(device, &[Resource::Buffer(buffer)]) }
    }

    /// # Safety
    /// As for [`bind_records`](Self::bind_records).
    pub(super) unsafe fn bind_page(
        &self,
        device: &Rc<Device>,
        buffer: vk::Buffer,
    ) -> Result<PageBindings, RenderError> {
        // SAFETY: passed on to the caller.
        unsafe {
            Ok(PageBindings {
                records: self.bind_records(device, buffer)?,
                light: self.light.bind(device, &[Resource::Buffer(buffer)])?,
            })
        }
    }

    /// # Safety
    /// The resources suit the bindings of set 0, with textures or without, and outlive
    /// the work that uses the binding. No buffer is over 128 MiB.
    pub(super) unsafe fn bind_tables(
        &self,
        device: &Rc<Device>,
        resources: &[Resource],
    ) -> Result<Binding, RenderError> {
        let layout = &self.tables[usize::from(resources.len() > UNTEXTURED_TABLES)];
        // SAFETY: passed on to the caller.
        unsafe { layout.bind(device, resources) }
    }
}

struct SetLayout {
    raw: Owned<vk::DescriptorSetLayout>,
    kinds: &'static [DescriptorType],
}

impl SetLayout {
    /// Buffers are for `buffer_stage`, and all else for the fragment shader.
    fn new(
        device: &Rc<Device>,
        kinds: &'static [DescriptorType],
        buffer_stage: ShaderStageFlags,
    ) -> Result<Self, RenderError> {
        let describe = |(binding, &kind)| {
            let stage = match kind {
                DescriptorType::STORAGE_BUFFER => buffer_stage,
                _ => ShaderStageFlags::FRAGMENT,
            };
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(stage)
        };
        let bindings: Vec<_> = (0..).zip(kinds).map(describe).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the layout is within what every device supports.
        let raw = unsafe { Owned::new(device, &info) }?;
        Ok(Self { raw, kinds })
    }

    /// # Safety
    /// Each resource suits its binding, and outlives the work that uses the set.
    unsafe fn bind(
        &self,
        device: &Rc<Device>,
        resources: &[Resource],
    ) -> Result<Binding, RenderError> {
        let one = |&ty| vk::DescriptorPoolSize::default().ty(ty).descriptor_count(1);
        let sizes: Vec<_> = self.kinds.iter().map(one).collect();
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(1)
            .pool_sizes(&sizes);
        let layouts = [*self.raw];
        // SAFETY: the pool has room for exactly this set, and the caller vouches for what goes in it.
        unsafe {
            let pool = Owned::new(device, &info)?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(*pool)
                .set_layouts(&layouts);
            let set = (device.raw.allocate_descriptor_sets(&info)).or_render_error()?[0];
            for ((binding, &kind), &resource) in (0..).zip(self.kinds).zip(resources) {
                let mut buffer = [vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE)];
                let layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
                let mut image = [vk::DescriptorImageInfo::default().image_layout(layout)];
                match resource {
                    Resource::Buffer(raw) => buffer[0].buffer = raw,
                    Resource::Image(raw) => image[0].image_view = raw,
                    Resource::Sampler(raw) => image[0].sampler = raw,
                }
                // Vulkan reads only the one that suits the kind.
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(binding)
                    .descriptor_type(kind)
                    .buffer_info(&buffer)
                    .image_info(&image);
                device.raw.update_descriptor_sets(&[write], &[]);
            }
            Ok(Binding { set, _pool: pool })
        }
    }
}
