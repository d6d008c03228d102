struct Frame {
    clip_from_relative: mat4x4f,
    sky: vec3f,
    view_distance: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

// `BlockLook` and `Surface` in `voxweir-materials` give the layouts of these two.
@group(1) @binding(0) var<storage> looks: array<vec2u>;
@group(1) @binding(1) var<storage> surfaces: array<vec4u>;
@group(1) @binding(2) var textures: texture_2d_array<f32>;
@group(1) @binding(3) var filtering: sampler;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) relative: vec3f,
    @location(1) uv: vec2f,
    @location(2) @interpolate(flat) colour: vec3f,
    // Negative for a flat colour.
    @location(3) @interpolate(flat) layer: i32,
}

// `chunk` is the chunk's origin relative to the eye, and the width of its voxels.
@vertex
fn vertex(
    @location(0) corner: vec3f,
    @location(1) uv: vec2f,
    @location(2) face: vec4u,
    @location(3) chunk: vec4f,
) -> Fragment {
    let relative = chunk.xyz + corner * chunk.w;
    let look = looks[face.x];
    var out = Fragment(frame.clip_from_relative * vec4f(relative, 1.0), relative, uv, unpack4x8unorm(look.x).rgb, -1);
    let last_slot = (look.y >> 20u) & 0xffu;
    if last_slot > 0u {
        let surface = surfaces[(look.y & 0xfffffu) + min(face.y, last_slot)];
        // A coarse level shows the mean colour, and full detail the tinted texture's first frame.
        let is_coarse = chunk.w > 1.0;
        out.colour = unpack4x8unorm(select(surface.y, surface.x, is_coarse)).rgb;
        out.layer = select(i32(surface.z & 0xffffu), -1, is_coarse);
        for (var turn = 0u; turn < ((surface.w >> 16u) & 3u); turn++) {
            out.uv = vec2f(out.uv.y, 1.0 - out.uv.x);
        }
    }
    // Red, green, blue and sky light, each from 0 to 15.
    let light = vec4f((vec4u(face.w) >> vec4u(0u, 4u, 8u, 12u)) & vec4u(15u)) / 15.0;
    out.colour *= f32(face.z) / 100.0 * mix(vec3f(0.2), vec3f(1.0), max(light.rgb, light.aaa));
    return out;
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let texel = select(vec4f(1.0), textureSample(textures, filtering, in.uv, max(in.layer, 0)), in.layer >= 0);
    if texel.a < 0.5 {
        discard;
    }
    let haze = smoothstep(0.3, 1.0, length(in.relative) / frame.view_distance);
    return vec4f(mix(in.colour * texel.rgb, frame.sky, haze), 1.0);
}
