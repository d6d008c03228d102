// What every shader knows about the frame.
//
// Positions are relative to the eye. Colours stay in display (sRGB) space from the texture to the
// target: light only scales them, and a scale commutes with a power law, so nothing is converted.

// Mirrors `FrameConstants` in src/gpu/constants.rs.
struct Frame {
    clip_from_eye: mat4x4f,
    // The line of sight through a point of the picture is `ray_ahead`, plus these times its x and y.
    ray_right: vec3f,
    // The angle that one pixel covers at the picture's centre, in radians. It is zero if lines of sight are parallel.
    pixel_angle: f32,
    ray_down: vec3f,
    // The blocks that one pixel covers if they are, and otherwise zero.
    pixel_width: f32,
    ray_ahead: vec3f,
    // 0 if depth is reversed, and otherwise 1.
    far_depth: f32,
    eye_fraction: vec3f,
    // Zero without fog.
    inverse_fog_distance: f32,
    eye_block: vec3i,
    // How far through their cycle the waves and clouds are, from 0 to 1.
    phase: f32,
    // The colour of the liquid around the eye. Alpha is 1 in a liquid and 0 in air.
    liquid: vec4f,
    // The time that picks each animation's frame.
    millis: u32,
    // The most times that one pixel samples a texture.
    most_taps: f32,
    // A cut-out has a hole where its alpha is below this.
    least_alpha: f32,
    unlit_brightness: f32,
    // The last word of a page in device memory and of one in the overflow, and how many of the first there can be.
    pages: vec3u,
    // Zero if light never fades.
    inverse_light_distance: f32,
    daylight: Daylight,
    shadows: Shadows,
    culling: Culling,
}

// Mirrors `DaylightConstants`. `Daylight` in src/daylight.rs explains the fields.
struct Daylight {
    sun: vec3f,
    day: f32,
    source: vec3f,
    dusk: f32,
    direct: vec3f,
    glint: f32,
    skylight: vec3f,
    sky_tint: vec3f,
    haze: vec3f,
}

// Mirrors `ShadowConstants`.
struct Shadows {
    // The axes of every map. The third points to the light.
    right: vec3f,
    cascade_count: u32,
    down: vec3f,
    // The width of a texel, as a share of its cascade's radius.
    texel: f32,
    up: vec3f,
    // How far towards the light the maps reach, in blocks.
    reach: f32,
    // The centre of each cascade along those axes, and its radius.
    cascades: array<vec4f, 6>,
}

// Mirrors `CullingConstants`, which explains the fields.
struct Culling {
    planes: array<vec4f, 6>,
    eye_chunk: vec3i,
    reach: f32,
    viewpoint: vec3i,
    meshes: u32,
    first_draws: vec3u,
    has_first_instance: u32,
    cave_octants: u32,
    roots: u32,
    notes: u32,
    first_root: u32,
    size: vec2u,
    tile_side: u32,
    tiles_across: u32,
}

@group(1) @binding(0) var<uniform> frame: Frame;

fn project(position: vec3f) -> vec4f {
    return frame.clip_from_eye * vec4f(position, 1.0);
}

// The unit vector along the line of sight to a point, and the point's range.
fn sight_to(position: vec3f) -> vec4f {
    let range = length(position);
    return vec4f(select(position / range, frame.ray_ahead, frame.pixel_width > 0.0), range);
}

// How many blocks wide a pixel is at this range.
fn pixel_at(range: f32) -> f32 {
    return range * frame.pixel_angle + frame.pixel_width;
}

// An sRGB or floating-point target is given the decoded colour.
fn for_target(colour: vec3f) -> vec3f {
    if TARGET_IS_LINEAR {
        let curve = pow((max(colour, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4));
        return select(curve, colour / 12.92, colour <= vec3f(0.04045));
    }
    return colour;
}

// A number from 0 to 1 that looks random.
fn scramble(seed: u32) -> f32 {
    let mixed = (seed ^ (seed >> 15u)) * 0x2c1b3c6du;
    return f32(((mixed ^ (mixed >> 13u)) * 0x297a2d39u) >> 8u) / 16777216.0;
}

// Smooth noise from 0 to 1, which repeats every 256 units.
fn value_noise(point: vec2f) -> f32 {
    let cell = vec2u(vec2i(floor(point)));
    let x = ((cell.xx + vec2u(0u, 1u)) & vec2u(255u)) * 0x9e3779b1u;
    let y = ((cell.yy + vec2u(0u, 1u)) & vec2u(255u)) * 0x85ebca77u;
    let t = smoothstep(vec2f(0.0), vec2f(1.0), fract(point));
    return mix(
        mix(scramble(x.x + y.x), scramble(x.y + y.x), t.x),
        mix(scramble(x.x + y.y), scramble(x.y + y.y), t.x),
        t.y,
    );
}
