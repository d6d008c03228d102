// Plain boxes and actors, one an instance, lit and fogged as the quads are.

// Mirrors `FigureInstance` in src/figures/mod.rs, which explains the fields.
struct Figure {
    @location(0) block_and_light: vec4i,
    @location(1) offset: vec3f,
    @location(2) colour: vec4f,
    @location(3) x: vec3f,
    @location(4) y: vec3f,
    @location(5) z: vec3f,
}

struct FigurePoint {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(perspective, centroid) position: vec3f,
    // For a box, from -1 to 1 across the face.
    @location(1) uv: vec2f,
    @location(2) normal: vec3f,
    @location(3) @interpolate(flat) colour: vec3f,
    @location(4) @interpolate(flat) levels: vec4f,
}

fn figure_point(figure: Figure, point: vec3f, normal: vec3f, uv: vec2f) -> FigurePoint {
    let within = figure.offset + mat3x3f(figure.x, figure.y, figure.z) * point - frame.eye_fraction;
    let position = vec3f(figure.block_and_light.xyz - frame.eye_block) + within;
    let levels = (vec4u(u32(figure.block_and_light.w)) >> vec4u(0u, 4u, 8u, 12u)) & vec4u(15u);
    let outward = mat3x3f(normalize(figure.x), normalize(figure.y), normalize(figure.z)) * normal;
    return FigurePoint(project(position), position, uv, outward, figure.colour.rgb, vec4f(levels));
}

fn lit_figure(point: FigurePoint, normal: vec3f) -> vec3f {
    let exposure = exposure_of(normal);
    let daylight = daylight_on(exposure.open, sunshine_at(point.position, normal));
    return point.colour * light_from(strengths(point.levels, length(point.position)), daylight, exposure.relief);
}

fn figure_under_the_sky(colour: vec3f, point: FigurePoint) -> vec4f {
    let sight = sight_to(point.position);
    return vec4f(for_target(through_air(colour, sight.xyz, sight.w)), 1.0);
}

// Four vertices make a face, in the order and with the winding of a quad's.
@vertex
fn box_vertex(@builtin(vertex_index) vertex: u32, figure: Figure) -> FigurePoint {
    let face = vertex >> 2u;
    let axis = face >> 1u;
    let is_positive = f32(face & 1u);
    let along_normal = vec3f(vec3u(axis) == vec3u(0u, 1u, 2u));
    let u = select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 0.0, 1.0), axis == 0u);
    let v = select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), axis == 1u);
    let side = vec2f(vec2u((vertex ^ (0x1au >> face)) & 1u, (vertex >> 1u) & 1u));
    let corner = along_normal * is_positive + u * side.x + v * side.y;
    return figure_point(figure, corner, along_normal * (is_positive * 2.0 - 1.0), side * 2.0 - 1.0);
}

// Darker edges tell apart boxes that lie side by side.
fn box_colour(point: FigurePoint) -> vec3f {
    let edge = max(abs(point.uv.x), abs(point.uv.y));
    return lit_figure(point, point.normal) * (1.0 - 0.22 * smoothstep(0.7, 1.0, edge));
}

@fragment
fn box_fragment(point: FigurePoint) -> @location(0) vec4f {
    return figure_under_the_sky(box_colour(point), point);
}

@fragment
fn plain_box_fragment(point: FigurePoint) -> @location(0) vec4f {
    return vec4f(for_target(box_colour(point)), 1.0);
}

@group(2) @binding(0) var skin: texture_2d_array<f32>;
@group(2) @binding(1) var skin_filter: sampler;

@vertex
fn actor_vertex(figure: Figure, @location(6) point: vec3f, @location(7) normal: vec3f, @location(8) uv: vec2f) -> FigurePoint {
    return figure_point(figure, point, normal, uv);
}

// A texel that is larger than a pixel keeps its colour up to a pixel from its edge.
fn skin_at(uv: vec2f) -> vec3f {
    let side = f32(textureDimensions(skin).x);
    let point = uv * side;
    let right = dpdx(point);
    let down = dpdy(point);
    let span = max(sqrt(right * right + down * down), vec2f(1e-4));
    let edge = floor(point + 0.5);
    let sharpened = edge + clamp((point - edge) / min(span, vec2f(1.0)), vec2f(-0.5), vec2f(0.5));
    let texel = textureSampleLevel(skin, skin_filter, sharpened / side, 0, log2(max(span.x, span.y)));
    if texel.a < 0.5 {
        discard;
    }
    return texel.rgb;
}

fn actor_colour(point: FigurePoint, is_front: bool) -> vec3f {
    return skin_at(point.uv) * lit_figure(point, normalize(point.normal) * select(-1.0, 1.0, is_front));
}

@fragment
fn actor_fragment(point: FigurePoint, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return figure_under_the_sky(actor_colour(point, is_front), point);
}

@fragment
fn plain_actor_fragment(point: FigurePoint, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return vec4f(for_target(actor_colour(point, is_front)), 1.0);
}

@fragment
fn actor_depth_fragment(point: FigurePoint) {
    _ = skin_at(point.uv);
}
