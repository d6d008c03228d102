// The sky, and the air between the eye and what it sees.

const ZENITH = vec3f(0.24, 0.47, 0.85);
const HORIZON = vec3f(0.76, 0.85, 0.94);
const GLOW = vec3f(0.93, 0.98, 1.0);

// The sky without its clouds or the sun's disc. Fog fades to exactly this, which hides the view's edge.
fn clear_sky(direction: vec3f) -> vec3f {
    // The height is rounded off at the horizon, where a kink would show as a line.
    let up = max(direction.y + 0.04, 0.0);
    let low = 1.0 - up * up / (up + 0.06);
    let nearness = low * low * low * mix(1.0, low * low, 0.5);
    let gradient = mix(ZENITH, HORIZON, nearness);
    let towards_sun = max(dot(direction, frame.daylight.sun), 0.0);
    let squared = towards_sun * towards_sun;
    let blue = (gradient + (GLOW - gradient) * (squared * squared * squared * 0.34)) * frame.daylight.sky_tint;
    // A low sun turns the horizon orange on its own side, and mauve on the other.
    let side = dot(direction, frame.daylight.sun) * 0.5 + 0.5;
    let ember = mix(vec3f(0.52, 0.40, 0.52), vec3f(1.0, 0.56, 0.24), side * side) * mix(0.45, 1.0, frame.daylight.day);
    return mix(blue, ember, frame.daylight.dusk * nearness * (0.45 + 0.5 * side));
}

fn through_liquid(colour: vec3f, direction: vec3f, depth: f32) -> vec3f {
    let murk = frame.liquid.a * depth * (0.97 - 0.6 * max(direction.y, 0.0));
    return mix(colour, frame.liquid.rgb * frame.daylight.sky_tint * (0.8 + 0.3 * direction.y), murk);
}

// How a surface looks from `range` blocks away. `Scenery::fog_shares` in src/scenery.rs agrees.
fn through_air(colour: vec3f, direction: vec3f, range: f32) -> vec3f {
    let reach = range * frame.inverse_fog_distance;
    // The air is clearer in a longer view, and perfectly clear without fog.
    let haze = 0.8 * reach / (reach + 0.2 + 1800.0 * frame.inverse_fog_distance);
    let fog = smoothstep(0.65, 0.98, reach);
    let seen = mix(mix(colour, frame.daylight.haze, haze), clear_sky(direction), fog);
    return through_liquid(seen, direction, mix(range / (range + 22.0), 1.0, min(fog * 8.0, 1.0)));
}

// The clouds are infinitely far away, so they do not move with the eye.
fn with_clouds(sky: vec3f, direction: vec3f) -> vec3f {
    let point = direction.xz / (max(direction.y, 0.0) + 0.12) * 1.4 + vec2f(frame.phase * 256.0, 3.0);
    let shape = value_noise(point) * 0.52 + value_noise(point * 3.0 + 17.3) * 0.27
        + value_noise(point * 8.0 + 5.7) * 0.14 + value_noise(point * 21.0 + 9.1) * 0.07;
    let cover = smoothstep(0.55, 0.68, shape) * smoothstep(0.03, 0.25, direction.y);
    let cloud = mix(vec3f(1.0, 0.99, 0.97), vec3f(0.82, 0.86, 0.93), smoothstep(0.64, 0.86, shape));
    let blush = vec3f(1.0, 0.62, 0.46) * mix(0.5, 1.0, frame.daylight.day);
    return mix(sky, cloud * mix(frame.daylight.sky_tint, blush, frame.daylight.dusk * 0.8), cover * 0.92);
}

// Some cells of a grid have a star, and the grid turns with the sun.
fn stars(direction: vec3f) -> f32 {
    let ahead = cross(POLE, frame.daylight.sun);
    let point = vec3f(dot(direction, frame.daylight.sun), dot(direction, ahead), dot(direction, POLE)) * 90.0;
    let chance = scramble(dot(vec3u(vec3i(floor(point))), vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu)));
    let radius = clamp(frame.pixel_angle * 130.0, 0.12, 0.5);
    let spot = saturate(1.0 - length(fract(point) - 0.5) / radius);
    return spot * saturate((chance - 0.9) * 16.0) * smoothstep(0.02, 0.2, direction.y);
}

struct SkyPoint {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

// One triangle that covers the picture, at infinity.
@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> SkyPoint {
    let corner = vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0;
    let ray = frame.ray_ahead + frame.ray_right * corner.x + frame.ray_down * corner.y;
    return SkyPoint(vec4f(corner, frame.far_depth, 1.0), ray);
}

@fragment
fn sky_fragment(point: SkyPoint) -> @location(0) vec4f {
    let direction = normalize(point.ray);
    let from_sun = 1.0 - dot(direction, frame.daylight.sun);
    let glare = 0.0012 / (from_sun + 0.0009);
    let is_up = smoothstep(-0.02, 0.01, direction.y);
    let from_moon = length(direction + frame.daylight.sun);
    let moon = max(saturate((0.03 - from_moon) / max(frame.pixel_angle, 1e-6)), 0.0004 / (from_moon * from_moon + 0.002));
    let night = 1.0 - smoothstep(0.0, 0.4, frame.daylight.day);
    let clear = mix(clear_sky(direction), MOONLIGHT, max(moon * is_up, stars(direction)) * night);
    let sky = with_clouds(clear, direction);
    let disc = mix(vec3f(1.0, 0.99, 0.94), vec3f(1.0, 0.82, 0.5), frame.daylight.dusk);
    let lit = mix(sky, disc, min(glare, 1.0) * max(1.0 - from_sun * 12.0, 0.0) * mix(1.0, is_up, 1.0 - frame.daylight.day));
    return vec4f(for_target(through_liquid(lit, direction, 1.0)), 1.0);
}
