// The corners of faces, pulled from the megabuffer. `voxweir_mesh::Quad` and `ShapeQuad` give the layouts.

struct Records {
    records: array<vec2u>,
}

// The view's own sorted records, then the pages in device memory, then those of the overflow.
@group(1) @binding(1) var<storage, read> pages: binding_array<Records, PAGE_COUNT>;

// How far an opaque quad reaches past its edges, in pixels. Where a corner of one quad lies on an
// edge of another, the rasteriser's rounding would otherwise open pinholes between them.
const OVERLAP_IN_PIXELS = 0.008;

// Set beside a chunk's level if the three bytes above it are a colour to mix in.
const TINTED = 0x80u;

struct Chunk {
    // Its origin, in blocks from the eye's block, then its level and tint.
    @location(0) place: vec4i,
    // The address of its light, or zero. Then the page of its records, and from bit 8 a bit for each side with a wall.
    @location(1) sources: vec2u,
}

// The page is the same all through a draw.
fn record_of(vertex: u32, chunk: Chunk) -> vec2u {
    return pages[chunk.sources.y & 0xffu].records[vertex >> 2u];
}

// One corner of a face.
struct Corner {
    position: vec3f,
    normal: vec3f,
    u: vec3f,
    v: vec3f,
    // From 0 to 1 along u and v, across the square whose corners have the occlusion.
    side: vec2f,
    // The position along u and v, in the chunk's voxels.
    in_voxels: vec2f,
    voxel_width: f32,
    // Tells this plane of this chunk from all others, wherever the eye is.
    plane_seed: u32,
    occlusion: vec4f,
    exposure: Exposure,
    light_place: vec2u,
    coat: Coat,
    uv: vec2f,
    // The uv of two opposite corners.
    bounds: vec4f,
}

fn level_of(chunk: Chunk) -> u32 {
    return u32(chunk.place.w) & (TINTED - 1u);
}

fn lowest_voxel(record: vec2u) -> vec3u {
    return (vec3u(record.x) >> vec3u(0u, 10u, 5u)) & vec3u(31u);
}

// What quads and shape quads have in common.
fn start_corner(record: vec2u, chunk: Chunk, slot: u32) -> Corner {
    let face = (record.x >> 25u) & 7u;
    let axis = face >> 1u;
    let along_normal = vec3u(vec3u(axis) == vec3u(0u, 1u, 2u));
    let origin = vec3u(chunk.place.xyz + frame.eye_block) >> vec3u(5u);
    let wash = select(0.0, 0.6, (u32(chunk.place.w) & TINTED) != 0u);

    var corner: Corner;
    corner.normal = vec3f(along_normal) * (f32(face & 1u) * 2.0 - 1.0);
    corner.u = select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 0.0, 1.0), axis == 0u);
    corner.v = select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), axis == 1u);
    corner.voxel_width = f32(1u << level_of(chunk));
    corner.plane_seed = dot(origin, vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu))
        + (dot(lowest_voxel(record), along_normal) * 8u + face) * 0x27d4eb2fu;
    corner.occlusion = vec4f((vec4u(record.y) >> vec4u(16u, 18u, 20u, 22u)) & vec4u(3u));
    corner.coat = coat_of(block_of(record), slot, level_of(chunk));
    let base = corner.coat.base;
    corner.coat.base = vec4f(mix(base.rgb, unpack4x8unorm(u32(chunk.place.w)).yzw, wash), base.a);
    corner.coat.tint *= 1.0 - wash;
    return corner;
}

// Its top is lowered by `drop` blocks.
fn quad_corner(quad: vec2u, vertex: u32, chunk: Chunk, drop: f32) -> Corner {
    let face = (quad.x >> 25u) & 7u;
    var corner = start_corner(quad, chunk, face);

    // Faces +x, +y and -z are mirrored, so that every quad winds anticlockwise from outside.
    let side = vec2u((vertex ^ (0x1au >> face)) & 1u, (vertex >> 1u) & 1u);
    let size = ((vec2u(quad.x) >> vec2u(15u, 20u)) & vec2u(31u)) + 1u;
    let extent = size * side;
    let local = lowest_voxel(quad) + vec3u(max(corner.normal, vec3f(0.0)))
        + vec3u(corner.u) * extent.x + vec3u(corner.v) * extent.y;
    let lowered = drop * max(corner.normal.y, corner.v.y * f32(side.y));

    corner.position = vec3f(chunk.place.xyz + vec3i(local << vec3u(level_of(chunk)))) - frame.eye_fraction;
    corner.position.y -= lowered;
    corner.side = vec2f(side);
    corner.in_voxels = vec2f(dot(vec3f(local), corner.u), dot(vec3f(local), corner.v));
    corner.exposure = exposure_of(corner.normal);
    let is_surface = drop > 0.0 && face == 3u;
    let front = vec3i(lowest_voxel(quad)) + vec3i(corner.normal) * i32(!is_surface);
    let is_wall = ((chunk.sources.y >> (face + 8u)) & 1u) != 0u && any(vec3u(front) > vec3u(31u));
    corner.light_place = light_place(select(chunk.sources.x, 0u, is_wall), front, size, face >> 1u);
    corner.light_place.y |= select(0u, SUBMERGED, is_surface);

    // Seen from outside, a texture's u runs to the right and its v down. North is up on the top face.
    let direction = vec2f(select(1.0, -1.0, face == 1u || face == 4u), select(-1.0, 1.0, face == 3u));
    corner.uv = (vec2f(extent) - vec2f(0.0, lowered * corner.v.y)) * direction;
    corner.bounds = vec4f(vec2f(0.0), vec2f(size) * direction);
    return corner;
}

fn shape_corner(record: vec2u, vertex: u32, chunk: Chunk) -> Corner {
    let number = block_of(record).first_face + ((record.x >> 15u) & 1023u);
    let face = &model_faces[min(number, arrayLength(&model_faces) - 1u)];
    let point = (*face).corners[vertex & 3u];
    var corner = start_corner(record, chunk, (*face).look & 0xffu);

    corner.position = vec3f(chunk.place.xyz + vec3i(lowest_voxel(record))) + point.xyz - frame.eye_fraction;
    corner.side = vec2f(dot(point.xyz, corner.u), dot(point.xyz, corner.v));
    let middle = vec3f(lowest_voxel(record)) + 0.5;
    corner.in_voxels = vec2f(dot(middle, corner.u), dot(middle, corner.v));
    let centre = 0.5 * ((*face).corners[0].xyz + (*face).corners[2].xyz) - 0.5;
    let front = vec3i(lowest_voxel(record)) + vec3i(corner.normal) * i32(dot(centre, corner.normal) > 0.49);
    corner.light_place = light_place(chunk.sources.x, front, vec2u(1u), (record.x >> 26u) & 3u);
    corner.normal = (*face).normal;
    let is_shaded = ((*face).look & 0x100u) == 0u;
    corner.exposure = exposure_of(select(vec3f(0.0, 0.8, 0.0), corner.normal, is_shaded));

    corner.coat.flags &= ~SHUFFLED;
    corner.uv = vec2f(point.w, (*face).v[vertex & 3u]);
    let first = vec2f((*face).corners[0].w, (*face).v.x);
    let second = vec2f((*face).corners[1].w, (*face).v.y);
    let third = vec2f((*face).corners[2].w, (*face).v.z);
    let fourth = vec2f((*face).corners[3].w, (*face).v.w);
    corner.bounds = vec4f(min(min(first, second), min(third, fourth)), max(max(first, second), max(third, fourth)));
    return corner;
}

fn is_shape_quad(record: vec2u) -> bool {
    return record.x >= 0x80000000u;
}

fn any_corner(record: vec2u, vertex: u32, chunk: Chunk) -> Corner {
    if is_shape_quad(record) {
        return shape_corner(record, vertex, chunk);
    }
    return quad_corner(record, vertex, chunk, block_of(record).drop);
}

// Moves a quad's corner outwards in its plane, by the same distance on the screen at any slant.
fn overlapped(corner: Corner) -> vec3f {
    let sight = sight_to(corner.position);
    let height = max(abs(dot(sight.xyz, corner.normal)), 1e-6);
    let across = vec2f(dot(sight.xyz, corner.u), dot(sight.xyz, corner.v));
    let reach = sqrt(across * across + height * height) / height * (pixel_at(sight.w) * OVERLAP_IN_PIXELS);
    let shift = min(reach, vec2f(0.1 * corner.voxel_width)) * (corner.side * 2.0 - 1.0);
    return corner.position + corner.u * shift.x + corner.v * shift.y;
}
