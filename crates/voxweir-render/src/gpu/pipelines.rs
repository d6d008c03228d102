//! The pipelines that cull and draw, each made when it is first asked for.

use std::ffi::CStr;
use std::mem::offset_of;
use std::rc::Rc;

use ash::vk::{self, Format};

use super::device::Device;
use super::layouts::Layouts;
use super::listing::{COMMAND_BYTES, DRAW_BYTES};
use super::owned::Owned;
use super::shaders;
use crate::figures::FigureInstance;
use crate::{ModelVertex, PassTarget, RenderError};

/// All that a drawing pipeline depends on, beside its kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Style {
    /// With no rectangle.
    target: PassTarget,
    has_sky: bool,
    pub(super) has_textures: bool,
}

impl Style {
    pub(super) fn new(target: &PassTarget, has_sky: bool, has_textures: bool) -> Self {
        Self {
            target: PassTarget {
                offset: [0; 2],
                size: [0; 2],
                ..*target
            },
            has_sky: has_sky && target.colour_format.is_some(),
            has_textures,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Opaque,
    /// It can discard, which would slow the plain opaque quads down.
    CutOut,
    Translucent,
    Boxes,
    Actors,
    Sky,
}

/// The stride of a vertex buffer, and the format and offset of each of its attributes.
type Stream = (usize, &'static [(Format, usize)]);

impl Kind {
    pub(super) const ALL: [Self; 6] = [
        Self::Opaque,
        Self::CutOut,
        Self::Translucent,
        Self::Boxes,
        Self::Actors,
        Self::Sky,
    ];

    /// The instances, and then any vertices.
    fn streams(self) -> &'static [Stream] {
        const VECTOR: Format = Format::R32G32B32_SFLOAT;
        const AXES: usize = offset_of!(FigureInstance, axes);
        const CHUNK: Stream = (
            DRAW_BYTES,
            &[
                (Format::R32G32B32A32_SINT, COMMAND_BYTES),
                (Format::R32G32_UINT, COMMAND_BYTES + 16),
            ],
        );
        const FIGURE: Stream = (
            size_of::<FigureInstance>(),
            &[
                (Format::R32G32B32A32_SINT, 0),
                (VECTOR, offset_of!(FigureInstance, offset)),
                (Format::R8G8B8A8_UNORM, offset_of!(FigureInstance, colour)),
                (VECTOR, AXES),
                (VECTOR, AXES + 12),
                (VECTOR, AXES + 24),
            ],
        );
        const VERTEX: Stream = (
            size_of::<ModelVertex>(),
            &[
                (VECTOR, offset_of!(ModelVertex, position)),
                (VECTOR, offset_of!(ModelVertex, normal)),
                (Format::R32G32_SFLOAT, offset_of!(ModelVertex, uv)),
            ],
        );
        match self {
            Self::Opaque | Self::CutOut | Self::Translucent => &[CHUNK],
            Self::Boxes => &[FIGURE],
            Self::Actors => &[FIGURE, VERTEX],
            Self::Sky => &[],
        }
    }

    /// The vertex shader and any fragment shader. There are none for what a style does not draw.
    fn entry_points(self, style: Style) -> &'static [&'static CStr] {
        match (self, style.target.colour_format, style.has_sky) {
            (Self::Opaque, None, _) => &[c"opaque_depth_vertex"],
            (Self::Opaque, _, true) => &[c"opaque_vertex", c"opaque_fragment"],
            (Self::Opaque, _, false) => &[c"opaque_vertex", c"plain_opaque_fragment"],
            (Self::CutOut, None, _) => &[c"cut_out_vertex", c"cut_out_depth_fragment"],
            (Self::CutOut, _, true) => &[c"cut_out_vertex", c"cut_out_fragment"],
            (Self::CutOut, _, false) => &[c"cut_out_vertex", c"plain_cut_out_fragment"],
            (Self::Boxes, None, _) => &[c"box_vertex"],
            (Self::Boxes, _, true) => &[c"box_vertex", c"box_fragment"],
            (Self::Boxes, _, false) => &[c"box_vertex", c"plain_box_fragment"],
            (Self::Actors, None, _) => &[c"actor_vertex", c"actor_depth_fragment"],
            (Self::Actors, _, true) => &[c"actor_vertex", c"actor_fragment"],
            (Self::Actors, _, false) => &[c"actor_vertex", c"plain_actor_fragment"],
            (Self::Translucent, None, _) | (Self::Sky, _, false) => &[],
            (Self::Translucent, _, true) => &[c"translucent_vertex", c"translucent_fragment"],
            (Self::Translucent, _, false) => {
                &[c"translucent_vertex", c"plain_translucent_fragment"]
            }
            (Self::Sky, _, true) => &[c"sky_vertex", c"sky_fragment"],
        }
    }
}

pub(super) struct Pipelines {
    drawing: Vec<((Style, Kind), Owned<vk::Pipeline>)>,
    kernels: Vec<(&'static CStr, Owned<vk::Pipeline>)>,
    pub(super) layouts: Layouts,
    pages: u32,
    device: Rc<Device>,
}

impl Pipelines {
    /// `pages` is the length of the shaders' arrays of them.
    pub(super) fn new(device: &Rc<Device>, pages: u32) -> Result<Self, RenderError> {
        Ok(Self {
            drawing: Vec::new(),
            kernels: Vec::new(),
            layouts: Layouts::new(device, pages)?,
            pages,
            device: Rc::clone(device),
        })
    }

    /// `None` if the style does not draw that kind of thing.
    pub(super) fn drawing(
        &mut self,
        style: Style,
        kind: Kind,
    ) -> Result<Option<vk::Pipeline>, RenderError> {
        if kind.entry_points(style).is_empty() {
            return Ok(None);
        }
        if let Some((_, pipeline)) = self.drawing.iter().find(|it| it.0 == (style, kind)) {
            return Ok(Some(**pipeline));
        }
        let pipeline = self.build(style, kind)?;
        Ok(Some(*self.drawing.push_mut(((style, kind), pipeline)).1))
    }

    /// An entry point of shaders/culling.wgsl.
    pub(super) fn kernel(&mut self, name: &'static CStr) -> Result<vk::Pipeline, RenderError> {
        if let Some((_, pipeline)) = self.kernels.iter().find(|it| it.0 == name) {
            return Ok(**pipeline);
        }
        let module = shaders::module(&self.device, name, (false, false), self.pages)?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(*module)
            .name(name);
        let info = vk::ComputePipelineCreateInfo::default()
            .stage(stage)
            .layout(*self.layouts.culling);
        // SAFETY: the entry point exists and matches the layout.
        let pipeline = unsafe {
            self.adopt((self.device.raw).create_compute_pipelines(
                vk::PipelineCache::null(),
                &[info],
                None,
            ))
        }?;
        Ok(*self.kernels.push_mut((name, pipeline)).1)
    }

    /// # Safety
    /// The device has just made one pipeline, or failed to.
    unsafe fn adopt(
        &self,
        made: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<Owned<vk::Pipeline>, RenderError> {
        let made = made
            .map(|pipelines| pipelines[0])
            .map_err(|(_, result)| result);
        // SAFETY: passed on to the caller.
        unsafe { Owned::adopt(&self.device, made) }
    }

    fn build(&self, style: Style, kind: Kind) -> Result<Owned<vk::Pipeline>, RenderError> {
        let (target, names) = (style.target, kind.entry_points(style));
        let variant = (style.has_textures, target.is_linear);
        let module = |name: &&CStr| shaders::module(&self.device, name, variant, self.pages);
        let modules = names.iter().map(module).collect::<Result<Vec<_>, _>>()?;
        let stages: Vec<_> = [vk::ShaderStageFlags::VERTEX, vk::ShaderStageFlags::FRAGMENT]
            .into_iter()
            .zip(names.iter().zip(&modules))
            .map(|(stage, (name, module))| {
                vk::PipelineShaderStageCreateInfo::default()
                    .stage(stage)
                    .module(**module)
                    .name(name)
            })
            .collect();
        let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
        let rates = [vk::VertexInputRate::INSTANCE, vk::VertexInputRate::VERTEX];
        for (binding, &(stride, fields)) in (0..).zip(kind.streams()) {
            let (stride, input_rate) = (stride as u32, rates[binding as usize]);
            bindings.push(vk::VertexInputBindingDescription {
                binding,
                stride,
                input_rate,
            });
            for &(format, offset) in fields {
                let (location, offset) = (attributes.len() as u32, offset as u32);
                attributes.push(vk::VertexInputAttributeDescription {
                    location,
                    binding,
                    format,
                    offset,
                });
            }
        }
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewport_count(1)
            .scissor_count(1);
        let is_one_sided = matches!(kind, Kind::Opaque | Kind::CutOut | Kind::Boxes);
        let rasterisation = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(if is_one_sided {
                vk::CullModeFlags::BACK
            } else {
                vk::CullModeFlags::NONE
            })
            .line_width(1.0);
        let has_soft_holes = kind == Kind::CutOut && target.colour_format.is_some();
        let multisampling = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(target.samples)
            .alpha_to_coverage_enable(has_soft_holes && target.is_antialiased());
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(!matches!(kind, Kind::Sky | Kind::Translucent));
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
        let formats = target.colour_format.as_slice();
        let blending =
            vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends[..formats.len()]);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[
            vk::DynamicState::VIEWPORT,
            vk::DynamicState::SCISSOR,
            vk::DynamicState::FRONT_FACE,
            vk::DynamicState::DEPTH_COMPARE_OP,
        ]);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(formats)
            .depth_attachment_format(target.depth_format)
            .stencil_attachment_format(target.stencil_format.unwrap_or_default());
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
            .layout(self.layouts.drawing(style.has_textures))
            .push_next(&mut rendering);
        // SAFETY: the entry points exist and match the layout and the vertex input.
        unsafe {
            self.adopt((self.device.raw).create_graphics_pipelines(
                vk::PipelineCache::null(),
                &[info],
                None,
            ))
        }
    }
}
