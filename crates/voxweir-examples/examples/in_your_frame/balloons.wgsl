// A balloon, lit and fogged to match the blocks. `Constants` in balloons.rs mirrors this.
struct Constants {
    clip_from_eye: mat4x4f,
    // From the eye, and then the radius.
    centre: vec4f,
    // Each of these three has one channel of the fog's own colour in its last place.
    light_direction: vec4f,
    direct: vec4f,
    ambient: vec4f,
}

var<immediate> constants: Constants;

const STEPS = 16u;

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) @interpolate(flat) stripe: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Point {
    let cell = vec2u(index / 6u % STEPS, index / 6u / STEPS);
    let corner = (vec2u(0x32u, 0x2cu) >> vec2u(index % 6u)) & vec2u(1u);
    let angles = vec2f(cell + corner) / f32(STEPS) * vec2f(6.283185, 3.141593);
    let normal = vec3f(cos(angles.x) * sin(angles.y), cos(angles.y), sin(angles.x) * sin(angles.y));
    let shape = normal * vec3f(1.0, 1.0 + 0.6 * pow(max(-normal.y, 0.0), 4.0), 1.0);
    return Point(constants.clip_from_eye * vec4f(constants.centre.xyz + shape * constants.centre.w, 1.0), normal, cell.x);
}

@fragment
fn fragment(point: Point) -> @location(0) vec4f {
    let colour = select(vec3f(0.9, 0.15, 0.12), vec3f(0.95, 0.9, 0.8), point.stripe % 2u == 0u);
    let facing = max(dot(normalize(point.normal), constants.light_direction.xyz), 0.0);
    let lit = colour * sqrt(constants.ambient.rgb + constants.direct.rgb * facing);
    return vec4f(lit + vec3f(constants.light_direction.w, constants.direct.w, constants.ambient.w), 1.0);
}
