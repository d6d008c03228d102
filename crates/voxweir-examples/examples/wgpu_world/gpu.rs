//! Plain wgpu: one pipeline, which draws a scene into a picture in memory.

use bytemuck::cast_slice;
use glam::IVec3;
use pollster::block_on;
use voxweir_materials::BlockTable;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, LoadOp, StoreOp, TextureFormat, TextureUsages, VertexStepMode};

use crate::camera::{Camera, PICTURE_SIZE};
use crate::mesher::Vertex;
use crate::scene::Scene;
use crate::{Result, VIEW_DISTANCE, looks};

const COLOUR: TextureFormat = TextureFormat::Rgba8Unorm;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;
const SKY: [f64; 3] = [0.70, 0.81, 0.93];

/// Rows of RGBA pixels, from the top.
pub(crate) type Picture = Vec<[u8; 4]>;

pub(crate) struct Gpu {
    pub(crate) device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    materials: wgpu::BindGroup,
    colour: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Gpu {
    pub(crate) fn open(table: &BlockTable) -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = block_on(instance.request_adapter(&Default::default()))?;
        let (device, queue) = block_on(adapter.request_device(&Default::default()))?;
        let pipeline = pipeline(&device);
        Ok(Self {
            materials: looks::upload(table, &device, &queue, &pipeline.get_bind_group_layout(1)),
            pipeline,
            colour: attachment(&device, COLOUR, TextureUsages::COPY_SRC),
            depth: attachment(&device, DEPTH, TextureUsages::empty()),
            device,
            queue,
        })
    }

    pub(crate) fn draw(&self, scene: &Scene, camera: &Camera) -> Result<Picture> {
        // Subtracting the eye before narrowing to `f32` keeps the picture steady far from zero.
        let placements = scene.chunks.keys().map(|key| {
            let origin = IVec3::from(key.origin().to_array()).as_dvec3() - camera.eye;
            origin.as_vec3().extend(key.voxel_width() as f32).to_array()
        });
        let placements: Vec<_> = placements.collect();
        let placements = self.buffer(cast_slice(&placements), BufferUsages::VERTEX);

        let [r, g, b] = SKY;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.colour,
                depth_slice: None,
                resolve_target: None,
                ops: cleared_to(wgpu::Color { r, g, b, a: 1.0 }),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(cleared_to(0.0)),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.frame_uniforms(camera), &[]);
        pass.set_bind_group(1, &self.materials, &[]);
        for (index, vertices) in (0..).zip(scene.chunks.values()) {
            let count = vertices.size() as usize / size_of::<Vertex>();
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.set_vertex_buffer(1, placements.slice(..));
            pass.draw(0..count as u32, index..index + 1);
        }
        drop(pass);
        self.submit_and_read(encoder)
    }

    fn frame_uniforms(&self, camera: &Camera) -> wgpu::BindGroup {
        let mut frame = camera.clip_from_relative().to_cols_array().to_vec();
        frame.extend(SKY.into_iter().chain([VIEW_DISTANCE]).map(|n| n as f32));
        let frame = self.buffer(cast_slice(&frame), BufferUsages::UNIFORM);
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: frame.as_entire_binding(),
            }],
        })
    }

    fn submit_and_read(&self, mut encoder: wgpu::CommandEncoder) -> Result<Picture> {
        let [width, height] = PICTURE_SIZE;
        let readback = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(4 * width * height),
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let rows = wgpu::TexelCopyBufferInfo {
            buffer: &readback,
            layout: wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(4 * width),
                ..Default::default()
            },
        };
        let texture = self.colour.texture();
        encoder.copy_texture_to_buffer(texture.as_image_copy(), rows, texture.size());
        self.queue.submit([encoder.finish()]);
        // If the mapping fails, so does `get_mapped_range`.
        readback.map_async(wgpu::MapMode::Read, .., |_| {});
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(cast_slice(&readback.get_mapped_range(..)?).to_vec())
    }

    fn buffer(&self, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }
}

fn cleared_to<V>(value: V) -> wgpu::Operations<V> {
    wgpu::Operations {
        load: LoadOp::Clear(value),
        store: StoreOp::Store,
    }
}

fn attachment(
    device: &wgpu::Device,
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureView {
    let [width, height] = PICTURE_SIZE;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

fn pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("shader.wgsl"));
    let vertices = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Uint16x4],
    };
    let placements = wgpu::VertexBufferLayout {
        array_stride: size_of::<[f32; 4]>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![3 => Float32x4],
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(vertices), Some(placements)],
        },
        primitive: wgpu::PrimitiveState {
            cull_mode: Some(wgpu::Face::Back),
            ..Default::default()
        },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(COLOUR.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
