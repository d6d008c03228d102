// Quads, pulled from the megabuffer. `voxweir_mesh::Quad` gives their layout.

@group(0) @binding(0) var<storage, read> palette: array<u32>;
@group(1) @binding(0) var<storage, read> quads: array<vec2u>;

// How far an opaque quad reaches past its edges, in pixels. Where a corner of one quad lies on an
// edge of another, the rasteriser's rounding would otherwise open pinholes between them.
const OVERLAP_IN_PIXELS = 0.008;

// Set beside a chunk's level if the three bytes above it are a colour to mix in.
const TINTED = 0x80u;

// One corner of a quad.
struct Corner {
    position: vec3f,
    normal: vec3f,
    u: vec3f,
    v: vec3f,
    // 0 or 1 along u and v.
    side: vec2f,
    // The position along u and v, in the chunk's voxels.
    in_voxels: vec2f,
    voxel_width: f32,
    // Tells this plane of this chunk from all others, wherever the eye is.
    plane_seed: u32,
    colour: vec4f,
    occlusion: vec4f,
}

// `chunk` holds the chunk's origin, in blocks from the eye's block, then its level and tint.
fn pull_corner(vertex: u32, chunk: vec4i) -> Corner {
    let quad = quads[vertex >> 2u];
    let face = (quad.x >> 25u) & 7u;
    let axis = face >> 1u;
    let is_positive = face & 1u;
    let along_normal = vec3u(vec3u(axis) == vec3u(0u, 1u, 2u));
    let u = select(vec3u(1u, 0u, 0u), vec3u(0u, 0u, 1u), axis == 0u);
    let v = select(vec3u(0u, 1u, 0u), vec3u(0u, 0u, 1u), axis == 1u);

    // Faces +x, +y and -z are mirrored, so that every quad winds anticlockwise from outside.
    let side = vec2u((vertex ^ (0x1au >> face)) & 1u, (vertex >> 1u) & 1u);
    let extent = (((vec2u(quad.x) >> vec2u(15u, 20u)) & vec2u(31u)) + 1u) * side;
    let lowest = (vec3u(quad.x) >> vec3u(0u, 10u, 5u)) & vec3u(31u);
    let local = lowest + along_normal * is_positive + u * extent.x + v * extent.y;
    let level = u32(chunk.w) & (TINTED - 1u);
    let origin = vec3u(chunk.xyz + frame.eye_block) >> vec3u(5u);

    var corner: Corner;
    corner.position = vec3f(chunk.xyz + vec3i(local << vec3u(level))) - frame.eye_fraction;
    corner.normal = vec3f(along_normal) * (f32(is_positive) * 2.0 - 1.0);
    corner.u = vec3f(u);
    corner.v = vec3f(v);
    corner.side = vec2f(side);
    corner.in_voxels = vec2f(dot(vec3f(local), corner.u), dot(vec3f(local), corner.v));
    corner.voxel_width = f32(1u << level);
    corner.plane_seed = dot(origin, vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu))
        + (dot(lowest, along_normal) * 8u + face) * 0x27d4eb2fu;
    corner.colour = unpack4x8unorm(palette[quad.y & 0xffffu]);
    let tint = select(0.0, 0.6, (u32(chunk.w) & TINTED) != 0u);
    corner.colour = vec4f(mix(corner.colour.rgb, unpack4x8unorm(u32(chunk.w)).yzw, tint), corner.colour.a);
    corner.occlusion = vec4f((vec4u(quad.y) >> vec4u(16u, 18u, 20u, 22u)) & vec4u(3u));
    return corner;
}

// Warm sunlight, blue light from the sky, and a little that the ground bounces back.
fn light_on(normal: vec3f) -> vec3f {
    let ambient = mix(vec3f(0.25, 0.25, 0.28), vec3f(0.52, 0.60, 0.74), normal.y * 0.5 + 0.5);
    let sun = vec3f(0.92, 0.76, 0.48) * (max(dot(normal, SUN), 0.0) * (0.8 + 0.3 * normal.y));
    return sqrt(ambient * (1.0 + 0.14 * abs(normal.z)) + sun);
}

// Moves a corner outwards in the quad's plane, by the same distance on the screen at any slant.
fn overlapped(corner: Corner) -> vec3f {
    let height = max(abs(dot(corner.position, corner.normal)), 1e-4);
    let across = vec2f(dot(corner.position, corner.u), dot(corner.position, corner.v));
    let slant = sqrt(across * across + height * height) / height;
    let reach = slant * (length(corner.position) * frame.pixel_angle * OVERLAP_IN_PIXELS);
    let shift = min(reach, vec2f(0.1 * corner.voxel_width)) * (corner.side * 2.0 - 1.0);
    return corner.position + corner.u * shift.x + corner.v * shift.y;
}

struct OpaquePoint {
    @builtin(position) clip: vec4f,
    // With antialiasing, a pixel's centre can lie far outside a quad that is seen edge on.
    @location(0) @interpolate(perspective, centroid) position: vec3f,
    // From 0 to 1 across the quad in xy, and in voxels in zw.
    @location(1) across: vec4f,
    // The lit colour, then the range at which a voxel shrinks to a pixel.
    @location(2) @interpolate(flat) colour: vec4f,
    @location(3) @interpolate(flat) occlusion: vec4f,
    @location(4) @interpolate(flat) plane_seed: u32,
}

@vertex
fn opaque_vertex(@builtin(vertex_index) vertex: u32, @location(0) chunk: vec4i) -> OpaquePoint {
    let corner = pull_corner(vertex, chunk);
    let position = overlapped(corner);
    return OpaquePoint(
        project(position),
        position,
        vec4f(corner.side, corner.in_voxels),
        vec4f(corner.colour.rgb * light_on(corner.normal), corner.voxel_width / frame.pixel_angle),
        corner.occlusion,
        corner.plane_seed,
    );
}

// Occlusion is bilinear over the whole quad, so the diagonal between its triangles cannot show.
fn occluded_colour(point: OpaquePoint) -> vec3f {
    let across = saturate(point.across.xy);
    let along_u = mix(point.occlusion.xz, point.occlusion.yw, across.x);
    let occlusion = mix(along_u.x, along_u.y, across.y);
    return point.colour.rgb * (1.0 - occlusion * (0.11 + 0.015 * occlusion));
}

@fragment
fn opaque_fragment(point: OpaquePoint) -> @location(0) vec4f {
    let range = length(point.position);
    // Each voxel has a shade of its own, which fades before it is small enough to shimmer.
    let voxel = vec2u(vec2i(point.across.zw));
    let shade = scramble(point.plane_seed + voxel.x * 0x9e3779b1u + voxel.y * 0x85ebca77u) - 0.5;
    let grain = 1.0 + shade * 0.07 * saturate(1.0 - 2.0 * range / point.colour.w);
    let colour = through_air(occluded_colour(point) * grain, point.position / range, range);
    return vec4f(for_target(colour), 1.0);
}

@fragment
fn plain_opaque_fragment(point: OpaquePoint) -> @location(0) vec4f {
    return vec4f(for_target(occluded_colour(point)), 1.0);
}
