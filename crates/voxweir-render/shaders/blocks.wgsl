// How each kind of block looks. src/gpu/tables.rs fills these.

// `voxweir_materials::BlockLook`, and then `voxweir_mesh::BlockShape`.
struct Block {
    colour: u32,
    material: u32,
    first_face: u32,
    drop: f32,
}

// Mirrors `voxweir_mesh::ModelFace`.
struct ModelFace {
    corners: array<vec4f, 4>,
    v: vec4f,
    normal: vec3f,
    look: u32,
}

// The last block stands for every number past the registry.
@group(0) @binding(0) var<storage, read> blocks: array<Block>;
@group(0) @binding(1) var<storage, read> model_faces: array<ModelFace>;

// The flags of `voxweir_materials::Surface`, and one of our own.
const SHUFFLED = 1u;
const WAVES = 2u;
const TEXTURED = 4u;

// What covers a face. Its colour is `base` plus `tint` times the texel.
struct Coat {
    base: vec4f,
    tint: vec3f,
    glow: f32,
    layer: u32,
    turns: u32,
    flags: u32,
}

fn block_of(record: vec2u) -> Block {
    return blocks[min(record.y & 0xffffu, arrayLength(&blocks) - 1u)];
}

// A flat colour glows as brightly as its block shines, and has waves if it is translucent.
fn flat_coat(block: Block) -> Coat {
    let glow = f32(block.material >> 28u) / 15.0;
    return Coat(unpack4x8unorm(block.colour), vec3f(0.0), glow, 0u, 0u, SHUFFLED | WAVES);
}

// What a fragment needs to find its colour.
struct Spot {
    base: vec4f,
    tint: vec3f,
    // The layer, and above its 16 bits the flags.
    layer_and_flags: u32,
    uv: vec2f,
    // The least and the greatest uv of the face.
    bounds: vec4f,
    // From 0 to 1, the same all over one voxel's face.
    chance: f32,
}
