// Opaque faces and cut-outs, and what translucent faces share with them.

struct FacePoint {
    @builtin(position) clip: vec4f,
    // With antialiasing, a pixel's centre can lie far outside a quad that is seen edge on.
    @location(0) @interpolate(perspective, centroid) position: vec3f,
    // A corner's `side` in xy, and its `in_voxels` in zw.
    @location(1) across: vec4f,
    @location(2) uv: vec2f,
    @location(3) @interpolate(flat) bounds: vec4f,
    @location(4) @interpolate(flat) base: vec4f,
    // The tint, then the glow.
    @location(5) @interpolate(flat) tint: vec4f,
    // The light under the open sky, then the range at which a voxel shrinks to a pixel.
    @location(6) @interpolate(flat) light: vec4f,
    @location(7) @interpolate(flat) occlusion: vec4f,
    // The plane's seed, a spot's `layer_and_flags`, and the `light_place`.
    @location(8) @interpolate(flat) words: vec4u,
    @location(9) @interpolate(flat) normal: vec3f,
    @location(10) @interpolate(flat) relief: f32,
}

fn turned(uv: vec2f, turns: u32) -> vec2f {
    let once = select(uv, vec2f(uv.y, 1.0 - uv.x), (turns & 1u) != 0u);
    return select(once, 1.0 - once, turns >= 2u);
}

fn face_point(corner: Corner, position: vec3f) -> FacePoint {
    let coat = corner.coat;
    let one = turned(corner.bounds.xy, coat.turns);
    let other = turned(corner.bounds.zw, coat.turns);
    return FacePoint(
        project(position),
        position,
        vec4f(corner.side, corner.in_voxels),
        turned(corner.uv, coat.turns),
        vec4f(min(one, other), max(one, other)),
        coat.base,
        vec4f(coat.tint, coat.glow),
        vec4f(corner.daylight, corner.voxel_width / frame.pixel_angle),
        corner.occlusion * (1.0 - coat.glow),
        vec4u(corner.plane_seed, coat.layer | (coat.flags << 16u), corner.light_place),
        corner.normal,
        corner.relief,
    );
}

@vertex
fn opaque_vertex(@builtin(vertex_index) vertex: u32, chunk: Chunk) -> FacePoint {
    let corner = quad_corner(quads[vertex >> 2u], vertex, chunk, 0.0);
    return face_point(corner, overlapped(corner));
}

@vertex
fn cut_out_vertex(@builtin(vertex_index) vertex: u32, chunk: Chunk) -> FacePoint {
    let record = quads[vertex >> 2u];
    var corner = any_corner(record, vertex, chunk);
    // Only a texture has holes, and never a mean colour.
    corner.coat.base.a = f32((corner.coat.flags & TEXTURED) == 0u);
    return face_point(corner, select(overlapped(corner), corner.position, is_shape_quad(record)));
}

fn has_flag(point: FacePoint, flag: u32) -> bool {
    return (point.words.y & (flag << 16u)) != 0u;
}

fn chance_at(point: FacePoint) -> f32 {
    let voxel = vec2u(vec2i(point.across.zw));
    return scramble(point.words.x + voxel.x * 0x9e3779b1u + voxel.y * 0x85ebca77u);
}

fn strength_at(point: FacePoint) -> vec4f {
    return strengths(levels_at(point.words.zw, point.across.xy), length(point.position));
}

fn colour_in(point: FacePoint, strength: vec4f) -> vec4f {
    let spot = Spot(point.base, point.tint.rgb, point.words.y, point.uv, point.bounds, chance_at(point));
    return colour_at(spot) * vec4f(mix(light_from(strength, point.light.rgb, point.relief), vec3f(1.0), point.tint.a), 1.0);
}

fn lit_colour(point: FacePoint) -> vec4f {
    return colour_in(point, strength_at(point));
}

// Occlusion is bilinear over the whole quad, so the diagonal between its triangles cannot show.
fn occluded(colour: vec4f, point: FacePoint) -> vec3f {
    let across = saturate(point.across.xy);
    let along_u = mix(point.occlusion.xz, point.occlusion.yw, across.x);
    let occlusion = mix(along_u.x, along_u.y, across.y);
    return colour.rgb * (1.0 - occlusion * (0.11 + 0.015 * occlusion));
}

fn under_the_sky(colour: vec3f, point: FacePoint) -> vec3f {
    let range = length(point.position);
    // Each voxel has a shade of its own, which fades before it is small enough to shimmer.
    let strength = select(0.02, 0.07, has_flag(point, SHUFFLED));
    let grain = 1.0 + (chance_at(point) - 0.5) * strength * saturate(1.0 - 2.0 * range / point.light.w);
    return through_air(colour * grain, point.position / range, range);
}

@fragment
fn opaque_fragment(point: FacePoint) -> @location(0) vec4f {
    return vec4f(for_target(under_the_sky(occluded(lit_colour(point), point), point)), 1.0);
}

@fragment
fn plain_opaque_fragment(point: FacePoint) -> @location(0) vec4f {
    return vec4f(for_target(occluded(lit_colour(point), point)), 1.0);
}

// With antialiasing, alpha becomes the share of the pixel's samples that are covered.
@fragment
fn cut_out_fragment(point: FacePoint) -> @location(0) vec4f {
    let colour = lit_colour(point);
    if colour.a < frame.least_alpha {
        discard;
    }
    return vec4f(for_target(under_the_sky(occluded(colour, point), point)), colour.a);
}

@fragment
fn plain_cut_out_fragment(point: FacePoint) -> @location(0) vec4f {
    let colour = lit_colour(point);
    if colour.a < frame.least_alpha {
        discard;
    }
    return vec4f(for_target(occluded(colour, point)), 1.0);
}
