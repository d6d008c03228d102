//! The pipelines that draw a frame.

use std::ffi::CStr;
use std::io::Cursor;
use std::mem::offset_of;
use std::rc::Rc;

use ash::vk;

use super::device::Device;
use super::layouts::Layouts;
use super::owned::Owned;
use super::selection::is_srgb;
use crate::RenderError;
use crate::boxes::BoxInstance;
use crate::scene::ChunkInstance;

macro_rules! shaders {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv"))
    };
}

/// By whether there are textures, and then by whether the target is sRGB.
const SHADERS: [[&[u8]; 2]; 2] = [
    [shaders!("untextured_unorm"), shaders!("untextured_srgb")],
    [shaders!("textured_unorm"), shaders!("textured_srgb")],
];

/// All that the pipelines depend on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Style {
    pub(super) format: vk::Format,
    pub(super) samples: vk::SampleCountFlags,
    pub(super) has_sky: bool,
    pub(super) has_textures: bool,
}

pub(super) struct Pipelines {
    pub(super) opaque: Owned<vk::Pipeline>,
    /// It can discard, which would slow the plain opaque quads down.
    pub(super) cut_out: Owned<vk::Pipeline>,
    pub(super) boxes: Owned<vk::Pipeline>,
    pub(super) sky: Option<Owned<vk::Pipeline>>,
    pub(super) translucent: Owned<vk::Pipeline>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Opaque,
    CutOut,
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
        const CHUNK: &[(vk::Format, usize)] = &[
            (vk::Format::R32G32B32A32_SINT, 0),
            (
                vk::Format::R32_UINT,
                offset_of!(ChunkInstance, light_and_seams),
            ),
        ];
        if self == Self::Boxes {
            (size_of::<BoxInstance>(), BOX)
        } else {
            (size_of::<ChunkInstance>(), CHUNK)
        }
    }

    fn entry_points(self, has_sky: bool) -> [&'static CStr; 2] {
        match self {
            Self::Opaque if has_sky => [c"opaque_vertex", c"opaque_fragment"],
            Self::Opaque => [c"opaque_vertex", c"plain_opaque_fragment"],
            Self::CutOut if has_sky => [c"cut_out_vertex", c"cut_out_fragment"],
            Self::CutOut => [c"cut_out_vertex", c"plain_cut_out_fragment"],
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
        let bytes = SHADERS[usize::from(style.has_textures)][usize::from(is_srgb(style.format))];
        let words =
            ash::util::read_spv(&mut Cursor::new(bytes)).expect("the build script writes SPIR-V");
        // SAFETY: the build script validated the module.
        let module =
            unsafe { Owned::new(device, &vk::ShaderModuleCreateInfo::default().code(&words)) }?;
        let build = |kind| build_pipeline(device, layouts, *module, style, kind);
        Ok(Self {
            opaque: build(Kind::Opaque)?,
            cut_out: build(Kind::CutOut)?,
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
    let is_opaque = matches!(kind, Kind::Opaque | Kind::CutOut | Kind::Boxes);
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
    let multisampling = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(style.samples)
        .alpha_to_coverage_enable(
            kind == Kind::CutOut && style.samples != vk::SampleCountFlags::TYPE_1,
        );
    // Depth is reversed and cleared to zero, which is exactly where the sky lies.
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(is_opaque)
        .depth_compare_op(if kind == Kind::Sky {
            vk::CompareOp::GREATER_OR_EQUAL
        } else {
            vk::CompareOp::GREATER
        });
    // The picture stays opaque, whatever alpha a fragment has.
    let blends = [vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(kind == Kind::Translucent)
        .src_color_blend_factor(vk::BlendFactor::SRC_ALPHA)
        .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .src_alpha_blend_factor(vk::BlendFactor::ZERO)
        .dst_alpha_blend_factor(vk::BlendFactor::ONE)
        .color_write_mask(if kind == Kind::CutOut {
            vk::ColorComponentFlags::RGBA ^ vk::ColorComponentFlags::A
        } else {
            vk::ColorComponentFlags::RGBA
        })];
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
        .layout(layouts.pipeline(style.has_textures))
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
