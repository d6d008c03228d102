// What the culling kernels know of a mesh, and the draws that they make from it.

// Mirrors `Drawable` in src/scene/drawable.rs, which explains the fields.
struct Drawable {
    coords: vec3i,
    // The level, the seams, the page and the traits, in a byte each.
    bytes: u32,
    first_quad: u32,
    bounds: array<u32, 2>,
    faces: u32,
    light_records: u32,
    ends: array<u32, 15>,
}

// As in corners.wgsl.
struct Chunk {
    place: array<i32, 4>,
    sources: array<u32, 2>,
}

// A `VkDrawIndexedIndirectCommand`, and what its vertices read. src/gpu/listing.rs gives its size.
struct Draw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    vertex_offset: u32,
    first_instance: u32,
    chunk: Chunk,
}

@group(1) @binding(4) var<storage, read> drawables: array<Drawable>;
// By mesh: one more than its cell in the octree, or zero if it does not show.
@group(1) @binding(5) var<storage, read> cells: array<u32>;
// What the host found out for this view. src/gpu/listing.rs gives the layout.
@group(1) @binding(7) var<storage, read> survey: array<u32>;
@group(1) @binding(8) var<storage, read_write> draws: array<Draw>;

// A mesh is fifteen runs of records. These have a bit for each run of a layer.
const OPAQUE_RUNS = 0x0555u;
const CUT_OUT_RUNS = 0x2aaau;
const TRANSLUCENT_RUNS = 0x5000u;

// As many as 16-bit indices can reach.
const MOST_QUADS = 16384u;

// Given as the first draw, this only counts them.
const NOWHERE = 0xffffffffu;

// A chunk is drawn no farther than this many chunks from the eye, so that its corners fit in 32 bits.
const FARTHEST = (1i << 26u) - (1i << 16u);

// A mesh, as this view has it.
struct Seen {
    mesh: u32,
    level: u32,
    // In blocks from the eye's block.
    origin: vec3i,
    // The box around its faces, in its own voxels.
    low: vec3i,
    high: vec3i,
    // The same from the eye, widened by the quads' overlap and by more than rounding can lose.
    centre: vec3f,
    half: vec3f,
}

// `unpack4xU8` would need a device with 8-bit integers.
fn bytes_of(word: u32) -> vec4u {
    return (vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
}

fn see(mesh: u32) -> Seen {
    let level = drawables[mesh].bytes & 0xffu;
    let chunks = (drawables[mesh].coords << vec3u(level)) - frame.culling.eye_chunk;
    let origin = clamp(chunks, vec3i(-FARTHEST), vec3i(FARTHEST)) * 32 - (frame.eye_block & vec3i(31));
    let low = vec3i(bytes_of(drawables[mesh].bounds[0]).xyz);
    let high = vec3i(bytes_of(drawables[mesh].bounds[1]).xyz);
    let width = f32(1u << level);
    let centre = vec3f(origin) + vec3f(low + high) * (0.5 * width) - frame.eye_fraction;
    let half = (vec3f(high - low) * 0.5 + 0.125) * width + dot(abs(centre), vec3f(4e-6));
    return Seen(mesh, level, origin, low, high, centre, half);
}

fn range_to(seen: Seen) -> f32 {
    return length(max(abs(seen.centre) - seen.half, vec3f(0.0)));
}

fn is_in_frustum(seen: Seen) -> bool {
    var is_inside = range_to(seen) <= frame.culling.reach;
    for (var side = 0; side < 6; side += 1) {
        let plane = frame.culling.planes[side];
        is_inside &= dot(plane.xyz, seen.centre) + dot(abs(plane.xyz), seen.half) + plane.w >= 0.0;
    }
    return is_inside;
}

// A bit for each run, less those of a facing whose every quad faces away from a point in the chunk's voxels.
fn runs_facing(seen: Seen, voxel: vec3i) -> u32 {
    let negative = select(vec3u(0u), vec3u(0x3u, 0x30u, 0x300u), voxel < seen.high);
    let positive = select(vec3u(0u), vec3u(0xcu, 0xc0u, 0xc00u), voxel >= seen.low);
    return dot(negative | positive, vec3u(1u)) | 0x7000u;
}

// Those that the view can see.
fn runs_seen(seen: Seen) -> u32 {
    return runs_facing(seen, select(-seen.origin >> vec3u(seen.level), frame.culling.viewpoint, frame.pixel_width > 0.0));
}

fn chunk_of(seen: Seen, tint: u32) -> Chunk {
    let drawable = &drawables[seen.mesh];
    let bytes = bytes_of((*drawable).bytes);
    let page = select(1u, 1u + frame.pages.z, (bytes.z & 1u) != 0u) + (bytes.z >> 1u);
    let light = (page << 25u) | (((*drawable).first_quad + (*drawable).ends[14]) * 2u);
    let sources = vec2u(select(0u, light, (*drawable).light_records > 0u), page | (bytes.y << 8u));
    return Chunk(array(seen.origin.x, seen.origin.y, seen.origin.z, i32(seen.level | tint)), array(sources.x, sources.y));
}

// Writes the draws of some records from `first` on, and returns how many there are.
fn draw_records(chunk: Chunk, start: u32, end: u32, first: u32) -> u32 {
    let count = (end - start + MOST_QUADS - 1u) / MOST_QUADS;
    for (var part = 0u; part < count && first != NOWHERE; part += 1u) {
        let quad = start + part * MOST_QUADS;
        let instance = (first + part) * frame.culling.has_first_instance;
        draws[first + part] = Draw(min(end - quad, MOST_QUADS) * 6u, 1u, 0u, quad * 4u, instance, chunk);
    }
    return count;
}

// The same for some of a mesh's runs, joining those that lie side by side. It also returns their quads.
fn draw_runs(mesh: u32, chunk: Chunk, runs: u32, first: u32) -> vec2u {
    let first_quad = drawables[mesh].first_quad;
    var made = vec2u(0u);
    var start = 0u;
    var last = 0u;
    for (var run = 0u; run < 16u; run += 1u) {
        let end = drawables[mesh].ends[min(run, 14u)];
        if run == 15u || (((runs >> run) & 1u) == 0u && end > last) {
            let next = select(first + made.x, NOWHERE, first == NOWHERE);
            made += vec2u(draw_records(chunk, first_quad + start, first_quad + last, next), last - start);
            start = end;
        }
        last = end;
    }
    return made;
}
