// Opaque faces and cut-outs, and what translucent faces share with them.

struct FacePoint {
    @builtin(position) @invariant clip: vec4f,
    // With antialiasing, a pixel's centre can lie far outside a quad that is seen edge on.
    @location(0) @interpolate(perspective, centroid) position: vec3f,
    // A corner's `side` in xy, and its `in_voxels` in zw.
    @location(1) across: vec4f,
    @location(2) uv: vec2f,
    @location(3) @interpolate(flat) bounds: vec4f,
    @location(4) @interpolate(flat) base: vec4f,
    // The tint, then the glow.
    @location(5) @interpolate(flat) tint: vec4f,
    @location(6) @interpolate(flat) open: vec4f,
    @location(7) @interpolate(flat) occlusion: vec4f,
    // The plane's seed, a spot's `layer_and_flags`, and the `light_place`.
    @location(8) @interpolate(flat) words: vec4u,
    @location(9) @interpolate(flat) normal: vec3f,
    // The relief, then the width of a voxel.
    @location(10) @interpolate(flat) scales: vec2f,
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
        corner.exposure.open,
        corner.occlusion * (1.0 - coat.glow),
        vec4u(corner.plane_seed, coat.layer | (coat.flags << 16u), corner.light_place),
        corner.normal,
        vec2f(corner.exposure.relief, corner.voxel_width),
    );
}

@vertex
fn opaque_vertex(@builtin(vertex_index) vertex: u32, chunk: Chunk) -> FacePoint {
    let corner = quad_corner(record_of(vertex, chunk), vertex, chunk, 0.0);
    return face_point(corner, overlapped(corner));
}

// It covers exactly the samples that `opaque_vertex` does, which occlusion culling depends on.
@vertex
fn opaque_depth_vertex(@builtin(vertex_index) vertex: u32, chunk: Chunk) -> @builtin(position) @invariant vec4f {
    return project(overlapped(quad_corner(record_of(vertex, chunk), vertex, chunk, 0.0)));
}

@vertex
fn cut_out_vertex(@builtin(vertex_index) vertex: u32, chunk: Chunk) -> FacePoint {
    let record = record_of(vertex, chunk);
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

fn own_colour(point: FacePoint) -> vec4f {
    return colour_at(Spot(point.base, point.tint.rgb, point.words.y, point.uv, point.bounds, chance_at(point)));
}

fn colour_in(point: FacePoint, strength: vec4f, sunshine: f32) -> vec4f {
    let light = light_from(strength, daylight_on(point.open, sunshine), point.scales.x);
    return own_colour(point) * vec4f(mix(light, vec3f(1.0), point.tint.a), 1.0);
}

fn lit_colour(point: FacePoint) -> vec4f {
    return colour_in(point, strength_at(point), sunshine_at(point.position, point.normal));
}

// Occlusion is bilinear over the whole quad, so the diagonal between its triangles cannot show.
fn occluded(colour: vec4f, point: FacePoint) -> vec3f {
    let across = saturate(point.across.xy);
    let along_u = mix(point.occlusion.xz, point.occlusion.yw, across.x);
    let occlusion = mix(along_u.x, along_u.y, across.y);
    return colour.rgb * (1.0 - occlusion * (0.11 + 0.015 * occlusion));
}

fn under_the_sky(colour: vec3f, point: FacePoint) -> vec3f {
    let sight = sight_to(point.position);
    // Each voxel has a shade of its own, which fades before it is small enough to shimmer.
    let strength = select(0.02, 0.07, has_flag(point, SHUFFLED));
    let grain = 1.0 + (chance_at(point) - 0.5) * strength * saturate(1.0 - 2.0 * pixel_at(sight.w) / point.scales.y);
    return through_air(colour * grain, sight.xyz, sight.w);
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

@fragment
fn cut_out_depth_fragment(point: FacePoint) {
    if own_colour(point).a < 0.5 {
        discard;
    }
}
