//! Pipelines, and the layouts that they share.

use std::ffi::CStr;
use std::io::Cursor;
use std::mem::offset_of;
use std::rc::Rc;

use ash::vk;

use super::constants::FrameConstants;
use super::device::Device;
use super::owned::Owned;
use super::selection::is_srgb;
use crate::RenderError;
use crate::boxes::BoxInstance;
use crate::error::OrRenderError;
use crate::scene::ChunkInstance;

const UNORM_SHADERS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/unorm.spv"));
const SRGB_SHADERS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/srgb.spv"));

pub(super) const BOTH_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw() | vk::ShaderStageFlags::FRAGMENT.as_raw(),
);

/// Set 0 is the palette and set 1 a page of the megabuffer. Each is one storage buffer.
pub(super) struct Layouts {
    pub(super) pipeline: Owned<vk::PipelineLayout>,
    one_buffer: Owned<vk::DescriptorSetLayout>,
}

/// A descriptor set that holds one whole storage buffer.
pub(super) struct BufferBinding {
    pub(super) set: vk::DescriptorSet,
    _pool: Owned<vk::DescriptorPool>,
}

impl Layouts {
    pub(super) fn new(device: &Rc<Device>) -> Result<Self, RenderError> {
        let bindings = [vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::VERTEX)];
        let constants = [vk::PushConstantRange::default()
            .stage_flags(BOTH_STAGES)
            .size(size_of::<FrameConstants>() as u32)];
        // SAFETY: both layouts are within what every device supports.
        unsafe {
            let one_buffer = Owned::new(
                device,
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
            )?;
            let sets = [*one_buffer; 2];
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&sets)
                .push_constant_ranges(&constants);
            Ok(Self {
                pipeline: Owned::new(device, &info)?,
                one_buffer,
            })
        }
    }

    /// # Safety
    /// `buffer` is a storage buffer of at most 128 MiB, and outlives the work that uses the binding.
    pub(super) unsafe fn bind(
        &self,
        device: &Rc<Device>,
        buffer: vk::Buffer,
    ) -> Result<BufferBinding, RenderError> {
        let kind = vk::DescriptorType::STORAGE_BUFFER;
        let sizes = [vk::DescriptorPoolSize::default()
            .ty(kind)
            .descriptor_count(1)];
        let layouts = [*self.one_buffer];
        let whole = [vk::DescriptorBufferInfo::default()
            .buffer(buffer)
            .range(vk::WHOLE_SIZE)];
        // SAFETY: the pool has room for exactly this set.
        unsafe {
            let pool = Owned::new(
                device,
                &vk::DescriptorPoolCreateInfo::default()
                    .max_sets(1)
                    .pool_sizes(&sizes),
            )?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(*pool)
                .set_layouts(&layouts);
            let set = device
                .raw
                .allocate_descriptor_sets(&info)
                .or_render_error()?[0];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .descriptor_type(kind)
                .buffer_info(&whole);
            device.raw.update_descriptor_sets(&[write], &[]);
            Ok(BufferBinding { set, _pool: pool })
        }
    }
}

/// All that the pipelines depend on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Style {
    pub(super) format: vk::Format,
    pub(super) samples: vk::SampleCountFlags,
    pub(super) has_sky: bool,
}

pub(super) struct Pipelines {
    pub(super) opaque: Owned<vk::Pipeline>,
    pub(super) boxes: Owned<vk::Pipeline>,
    pub(super) sky: Option<Owned<vk::Pipeline>>,
    pub(super) translucent: Owned<vk::Pipeline>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Opaque,
    Boxes,
    Sky,
    Translucent,
}

impl Kind {
    /// The size of an instance, and the format and offset of each of its attributes.
    fn instance_layout(self) -> (usize, &'static [(vk::Format, usize)]) {
        const BOX: &[(vk::Format, usize)] = &[
            (vk::Format::R32G32B32_SINT, offset_of!(BoxInstance, block)),
            (vk::Format::R8G8B8A8_UNORM, offset_of!(BoxInstance, colour)),
            (
                vk::Format::R32G32B32_SFLOAT,
                offset_of!(BoxInstance, offset),
            ),
            (vk::Format::R32G32B32_SFLOAT, offset_of!(BoxInstance, size)),
        ];
        if self == Self::Boxes {
            (size_of::<BoxInstance>(), BOX)
        } else {
            (
                size_of::<ChunkInstance>(),
                &[(vk::Format::R32G32B32A32_SINT, 0)],
            )
        }
    }

    fn entry_points(self, has_sky: bool) -> [&'static CStr; 2] {
        match self {
            Self::Opaque if has_sky => [c"opaque_vertex", c"opaque_fragment"],
            Self::Opaque => [c"opaque_vertex", c"plain_opaque_fragment"],
            Self::Boxes if has_sky => [c"box_vertex", c"box_fragment"],
            Self::Boxes => [c"box_vertex", c"plain_box_fragment"],
            Self::Sky => [c"sky_vertex", c"sky_fragment"],
            Self::Translucent if has_sky => [c"translucent_vertex", c"translucent_fragment"],
            Self::Translucent => [c"translucent_vertex", c"plain_translucent_fragment"],
        }
    }
}

impl Pipelines {
    pub(super) fn new(
        device: &Rc<Device>,
        layouts: &Layouts,
        style: Style,
    ) -> Result<Self, RenderError> {
        let bytes = if is_srgb(style.format) {
            SRGB_SHADERS
        } else {
            UNORM_SHADERS
        };
        let words =
            ash::util::read_spv(&mut Cursor::new(bytes)).expect("the build script writes SPIR-V");
        // SAFETY: the build script validated the module.
        let module =
            unsafe { Owned::new(device, &vk::ShaderModuleCreateInfo::default().code(&words)) }?;
        let build = |kind| build_pipeline(device, layouts, *module, style, kind);
        Ok(Self {
            opaque: build(Kind::Opaque)?,
            boxes: build(Kind::Boxes)?,
            sky: style.has_sky.then(|| build(Kind::Sky)).transpose()?,
            translucent: build(Kind::Translucent)?,
        })
    }
}

fn build_pipeline(
    device: &Rc<Device>,
    layouts: &Layouts,
    module: vk::ShaderModule,
    style: Style,
    kind: Kind,
) -> Result<Owned<vk::Pipeline>, RenderError> {
    let [vertex, fragment] = kind.entry_points(style.has_sky);
    let stages = [
        (vk::ShaderStageFlags::VERTEX, vertex),
        (vk::ShaderStageFlags::FRAGMENT, fragment),
    ]
    .map(|(stage, name)| {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(module)
            .name(name)
    });
    let is_opaque = matches!(kind, Kind::Opaque | Kind::Boxes);
    let (stride, attributes) = kind.instance_layout();
    let bindings = [vk::VertexInputBindingDescription::default()
        .stride(stride as u32)
        .input_rate(vk::VertexInputRate::INSTANCE)];
    let attributes: Vec<_> = (0..)
        .zip(attributes)
        .map(|(location, &(format, offset))| {
            vk::VertexInputAttributeDescription::default()
                .location(location)
                .format(format)
                .offset(offset as u32)
        })
        .collect();
    let mut input = vk::PipelineVertexInputStateCreateInfo::default();
    if kind != Kind::Sky {
        input = input
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
    }
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport = vk::PipelineViewportStateCreateInfo::default()
        .viewport_count(1)
        .scissor_count(1);
    let rasterisation = vk::PipelineRasterizationStateCreateInfo::default()
        .cull_mode(if is_opaque {
            vk::CullModeFlags::BACK
        } else {
            vk::CullModeFlags::NONE
        })
        .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
        .line_width(1.0);
    let multisampling =
        vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(style.samples);
    // Depth is reversed and cleared to zero, which is exactly where the sky lies.
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(is_opaque)
        .depth_compare_op(if kind == Kind::Sky {
            vk::CompareOp::GREATER_OR_EQUAL
        } else {
            vk::CompareOp::GREATER
        });
    let blends = [vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(kind == Kind::Translucent)
        .src_color_blend_factor(vk::BlendFactor::SRC_ALPHA)
        .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .src_alpha_blend_factor(vk::BlendFactor::ZERO)
        .dst_alpha_blend_factor(vk::BlendFactor::ONE)
        .color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    let formats = [style.format];
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&formats)
        .depth_attachment_format(device.depth_format);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&rasterisation)
        .multisample_state(&multisampling)
        .depth_stencil_state(&depth)
        .color_blend_state(&blending)
        .dynamic_state(&dynamic)
        .layout(*layouts.pipeline)
        .push_next(&mut rendering);
    // SAFETY: the entry points exist and match the layout and the vertex input.
    unsafe {
        let made = device
            .raw
            .create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        Owned::adopt(
            device,
            made.map(|pipelines| pipelines[0])
                .map_err(|(_, result)| result),
        )
    }
}
