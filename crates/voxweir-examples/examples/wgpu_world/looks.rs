//! The example's materials, and how plain data takes them to wgpu.

use bytemuck::cast_slice;
use voxweir_materials::{BlockTable, Material, MaterialSet};
use wgpu::BindingResource;
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};

/// The built-in set, whose sand goes to the desert's by name, and a tinted rock for each stratum.
pub(crate) fn desert_set() -> MaterialSet {
    let mut set = MaterialSet::built_in();
    let rock = set
        .material("sand")
        .expect("it is built in")
        .paint(0)
        .clone();
    for (name, tint) in [
        ("ochre", [244, 174, 126]),
        ("rust", [203, 108, 90]),
        ("chalk", [255; 3]),
    ] {
        set.insert(name, Material::new(rock.clone().with_tint(tint)));
    }
    set
}

/// Group 1 of `shader.wgsl`: the looks, the surfaces, the array of textures and its sampler.
pub(crate) fn upload(
    table: &BlockTable,
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    layout: &wgpu::BindGroupLayout,
) -> wgpu::BindGroup {
    let materials = table.materials();
    let [looks, surfaces] =
        [cast_slice(table.looks()), cast_slice(materials.surfaces())].map(|contents| {
            device.create_buffer_init(&BufferInitDescriptor {
                label: None,
                contents,
                usage: wgpu::BufferUsages::STORAGE,
            })
        });
    let description = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: materials.side(),
            height: materials.side(),
            depth_or_array_layers: materials.layers(),
        },
        mip_level_count: materials.mip_levels(),
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        // A renderer that lights in linear space would take `Rgba8UnormSrgb`.
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    let levels = (0..materials.mip_levels()).map(|level| materials.texels(level).as_flattened());
    let texels = Vec::from_iter(levels).concat();
    let array =
        device.create_texture_with_data(queue, &description, TextureDataOrder::MipMajor, &texels);
    let array = array.create_view(&Default::default());
    let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    });
    let resources = [
        looks.as_entire_binding(),
        surfaces.as_entire_binding(),
        BindingResource::TextureView(&array),
        BindingResource::Sampler(&sampler),
    ];
    let entries = (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &Vec::from_iter(entries),
    })
}
