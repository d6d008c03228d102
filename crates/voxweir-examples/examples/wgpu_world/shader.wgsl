struct Frame {
    clip_from_relative: mat4x4f,
    sky: vec3f,
    view_distance: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) relative: vec3f,
    @location(1) @interpolate(flat) colour: vec3f,
}

// `chunk` is the chunk's origin relative to the eye, and the width of its voxels.
@vertex
fn vertex(@location(0) corner: vec4u, @location(1) colour: vec4f, @location(2) chunk: vec4f) -> Fragment {
    let relative = chunk.xyz + vec3f(corner.xyz) * chunk.w;
    return Fragment(frame.clip_from_relative * vec4f(relative, 1.0), relative, colour.rgb);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let haze = smoothstep(0.3, 1.0, length(in.relative) / frame.view_distance);
    return vec4f(mix(in.colour, frame.sky, haze), 1.0);
}
