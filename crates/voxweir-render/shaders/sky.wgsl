// The sun, the sky, and the air between the eye and what it sees.

const SUN = vec3f(0.7018, 0.5213, 0.4855);
const SUNLIGHT = vec3f(1.0, 0.95, 0.83);
const ZENITH = vec3f(0.24, 0.47, 0.85);
const HORIZON = vec3f(0.76, 0.85, 0.94);
const GLOW = vec3f(0.93, 0.98, 1.0);
// Thin air between the eye and distant ground scatters blue.
const HAZE = vec3f(0.56, 0.69, 0.88);

// The sky without its clouds or the sun's disc. Fog fades to exactly this, which hides the view's edge.
fn clear_sky(direction: vec3f) -> vec3f {
    // The height is rounded off at the horizon, where a kink would show as a line.
    let up = max(direction.y + 0.04, 0.0);
    let low = 1.0 - up * up / (up + 0.06);
    let gradient = mix(ZENITH, HORIZON, low * low * low * mix(1.0, low * low, 0.5));
    let towards_sun = max(dot(direction, SUN), 0.0);
    let squared = towards_sun * towards_sun;
    return gradient + (GLOW - gradient) * (squared * squared * squared * 0.34);
}

fn through_liquid(colour: vec3f, direction: vec3f, depth: f32) -> vec3f {
    let murk = frame.liquid.a * depth * (0.97 - 0.6 * max(direction.y, 0.0));
    return mix(colour, frame.liquid.rgb * (0.8 + 0.3 * direction.y), murk);
}

// How a surface looks from `range` blocks away.
fn through_air(colour: vec3f, direction: vec3f, range: f32) -> vec3f {
    let reach = range * frame.inverse_fog_distance;
    // The air is clearer in a longer view, and perfectly clear without fog.
    let haze = 0.8 * reach / (reach + 0.2 + 1800.0 * frame.inverse_fog_distance);
    let fog = smoothstep(0.65, 0.98, reach);
    let seen = mix(mix(colour, HAZE, haze), clear_sky(direction), fog);
    return through_liquid(seen, direction, mix(range / (range + 22.0), 1.0, min(fog * 8.0, 1.0)));
}

// The clouds are infinitely far away, so they do not move with the eye.
fn with_clouds(sky: vec3f, direction: vec3f) -> vec3f {
    let point = direction.xz / (max(direction.y, 0.0) + 0.12) * 1.4 + vec2f(frame.phase * 256.0, 3.0);
    let shape = value_noise(point) * 0.52 + value_noise(point * 3.0 + 17.3) * 0.27
        + value_noise(point * 8.0 + 5.7) * 0.14 + value_noise(point * 21.0 + 9.1) * 0.07;
    let cover = smoothstep(0.55, 0.68, shape) * smoothstep(0.03, 0.25, direction.y);
    let cloud = mix(vec3f(1.0, 0.99, 0.97), vec3f(0.82, 0.86, 0.93), smoothstep(0.64, 0.86, shape));
    return mix(sky, cloud, cover * 0.92);
}

struct SkyPoint {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

// One triangle that covers the picture, at infinity.
@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> SkyPoint {
    let corner = vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0;
    let across = frame.right * (corner.x / frame.focal_x) + frame.up * (corner.y / frame.focal_y);
    return SkyPoint(vec4f(corner, 0.0, 1.0), frame.forward + across);
}

@fragment
fn sky_fragment(point: SkyPoint) -> @location(0) vec4f {
    let direction = normalize(point.ray);
    let from_sun = 1.0 - dot(direction, SUN);
    let glare = 0.0012 / (from_sun + 0.0009);
    let sky = with_clouds(clear_sky(direction), direction);
    let lit = mix(sky, vec3f(1.0, 0.99, 0.94), min(glare, 1.0) * max(1.0 - from_sun * 12.0, 0.0));
    return vec4f(for_target(through_liquid(lit, direction, 1.0)), 1.0);
}
