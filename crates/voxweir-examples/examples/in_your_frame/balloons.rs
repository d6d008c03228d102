//! The application's own meshes, with a pipeline of their own.

use bytemuck::{Pod, Zeroable};
use voxweir_runtime::render::ash::{self, vk};
use voxweir_runtime::render::{Camera, Scenery};

use crate::Result;
use crate::gpu::{COLOUR, DEPTH, SAMPLES};

const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::ALL_GRAPHICS;
const VERTICES: u32 = 16 * 16 * 6;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Constants {
    clip_from_eye: [[f32; 4]; 4],
    centre: [f32; 4],
    light: [[f32; 4]; 3],
}

pub(crate) struct Balloons {
    /// In blocks.
    centres: Vec<[f64; 3]>,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

impl Balloons {
    /// They lie along the lines of sight through some pixels, so that the ground hides part of the low ones.
    pub(crate) fn new(device: &ash::Device, camera: Camera) -> Result<Self> {
        let places = [
            ([30, 7], 90.0),
            ([44, 20], 110.0),
            ([14, 24], 80.0),
            ([52, 9], 350.0),
            ([22, 11], 760.0),
        ];
        let centre = |(pixel, range): (_, f64)| {
            let ray = camera.ray_through(pixel, [64, 36]);
            [0, 1, 2].map(|axis| camera.position[axis] + ray[axis] * range)
        };
        let constants = [vk::PushConstantRange::default()
            .stage_flags(STAGES)
            .size(size_of::<Constants>() as u32)];
        let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&constants);
        // SAFETY: every device takes this many constants.
        let layout = unsafe { device.create_pipeline_layout(&info, None) }?;
        Ok(Self {
            centres: places.map(centre).into(),
            layout,
            pipeline: pipeline(device, layout)?,
        })
    }

    /// # Safety
    /// Rendering has begun in `commands`, and the viewport and the scissor are set.
    pub(crate) unsafe fn draw(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        scenery: &Scenery,
        seconds: f64,
    ) {
        for &[x, y, z] in &self.centres {
            let [x, y, z] = scenery.relative([x + seconds, y, z]);
            // Fog dims a balloon's light, and adds a colour of its own.
            let [haze, fog] = scenery.fog_shares(x.hypot(y).hypot(z));
            let kept = ((1.0 - haze) * (1.0 - fog)).powi(2);
            let added = |channel: usize| {
                scenery.haze_colour[channel] * haze * (1.0 - fog)
                    + scenery.fog_colour[channel] * fog
            };
            let rows = [
                scenery.light_direction,
                scenery.direct.map(|it| it * kept),
                scenery.ambient.map(|it| it * kept),
            ];
            let constants = Constants {
                clip_from_eye: scenery.clip_from_eye,
                centre: [x, y, z, 9.0],
                light: [0, 1, 2].map(|row| [rows[row][0], rows[row][1], rows[row][2], added(row)]),
            };
            // SAFETY: passed on to the caller.
            unsafe {
                device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
                device.cmd_push_constants(
                    commands,
                    self.layout,
                    STAGES,
                    0,
                    bytemuck::bytes_of(&constants),
                );
                device.cmd_draw(commands, VERTICES, 1, 0, 0);
            }
        }
    }

    /// # Safety
    /// No frame is in flight.
    pub(crate) unsafe fn destroy(self, device: &ash::Device) {
        // SAFETY: passed on to the caller.
        unsafe {
            device.destroy_pipeline(self.pipeline, None);
            device.destroy_pipeline_layout(self.layout, None);
        }
    }
}

fn compile(source: &str) -> Result<Vec<u32>> {
    use naga::back::spv;
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let module = naga::front::wgsl::parse_str(source)?;
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES).validate(&module)?;
    // The scenery's matrices are for Vulkan already, so y must not be flipped.
    let options = spv::Options {
        flags: spv::WriterFlags::empty(),
        ..spv::Options::default()
    };
    Ok(spv::write_vec(&module, &info, &options, None)?)
}

fn pipeline(device: &ash::Device, layout: vk::PipelineLayout) -> Result<vk::Pipeline> {
    let words = compile(include_str!("balloons.wgsl"))?;
    // SAFETY: naga has validated the module.
    let module = unsafe {
        device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)
    }?;
    let stage = |stage, name| {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(module)
            .name(name)
    };
    let stages = [
        stage(vk::ShaderStageFlags::VERTEX, c"vertex"),
        stage(vk::ShaderStageFlags::FRAGMENT, c"fragment"),
    ];
    let input = vk::PipelineVertexInputStateCreateInfo::default();
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport = vk::PipelineViewportStateCreateInfo::default()
        .viewport_count(1)
        .scissor_count(1);
    let rasterisation = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let multisampling =
        vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(SAMPLES);
    // The default projection's depth is reversed.
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::GREATER);
    let blends = [vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&[COLOUR])
        .depth_attachment_format(DEPTH);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .push_next(&mut rendering)
        .layout(layout)
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .rasterization_state(&rasterisation)
        .viewport_state(&viewport)
        .dynamic_state(&dynamic)
        .depth_stencil_state(&depth)
        .multisample_state(&multisampling)
        .color_blend_state(&blending);
    // SAFETY: the entry points exist and match the layout, and a pipeline does not need its module.
    unsafe {
        let made = device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        device.destroy_shader_module(module, None);
        Ok(made.map_err(|(_, error)| error)?[0])
    }
}
