// What every shader knows about the frame.
//
// Positions are relative to the eye. Colours stay in display (sRGB) space from the texture to the
// target: light only scales them, and a scale commutes with a power law, so nothing is converted.

// Mirrors `FrameConstants` in src/gpu/constants.rs.
struct Frame {
    right: vec3f,
    focal_x: f32,
    up: vec3f,
    focal_y: f32,
    forward: vec3f,
    // The angle that one pixel covers at the picture's centre, in radians.
    pixel_angle: f32,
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
    // The unit vector towards the sun. The moon is opposite.
    sun: vec3f,
    // Zero if light never fades.
    inverse_light_distance: f32,
}

var<immediate> frame: Frame;

// Nothing nearer than this many blocks is drawn.
const NEAR_PLANE = 0.03125;

// Reversed depth with no far plane: 1 at the near plane, and 0 at infinity.
fn project(position: vec3f) -> vec4f {
    return vec4f(
        dot(position, frame.right) * frame.focal_x,
        dot(position, frame.up) * frame.focal_y,
        NEAR_PLANE,
        dot(position, frame.forward),
    );
}

// An sRGB target encodes what it is given, so it is given the decoded colour.
fn for_target(colour: vec3f) -> vec3f {
    if TARGET_IS_SRGB {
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
