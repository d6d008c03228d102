#define_import_path voxweir::bindings

// Mirrors `WorldUniform` in bindings.rs.
struct World {
    scene_from_local: mat4x4f,
    previous_scene_from_local: mat4x4f,
    anchor: vec3i,
    millis: u32,
    lamp_luminance: f32,
    ambient_in_the_dark: f32,
    detailed: array<vec4f, 4>,
}

// A `BlockLook` and a `BlockShape`.
struct Kind {
    colour: u32,
    material: u32,
    first_face: u32,
    drop: f32,
}

// A `ModelFace`.
struct ShapeFace {
    corners: mat4x4f,
    v: vec4f,
    normal: vec3f,
    look: u32,
}

@group(3) @binding(0) var<uniform> world: World;
// Each mesh is a header, its records and its light. The header's words are the chunk's origin, its level, a bit
// for each side with a wall, and how many words later the light starts, or zero if it has none.
@group(3) @binding(1) var<storage, read> meshes: array<u32>;
@group(3) @binding(2) var<storage, read> sorted: array<vec2u>;
// The last one stands for any block past the registry.
@group(3) @binding(3) var<storage, read> kinds: array<Kind>;
@group(3) @binding(4) var<storage, read> shape_faces: array<ShapeFace>;
@group(3) @binding(5) var<storage, read> surfaces: array<vec4u>;
@group(3) @binding(6) var textures: texture_2d_array<f32>;
@group(3) @binding(7) var filtering: sampler;

struct Vertex {
    // Four for each quad of the batch.
    @builtin(vertex_index) index: u32,
    // The record at which the chunk's header is. Then the first quad in 26 bits, the number of quads less one in
    // five, and a bit that is set if the first is counted in `sorted` rather than from the header.
    @location(0) batch: vec2u,
}
