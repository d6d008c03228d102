// The kernels that turn the scene into one view's draws. Each has a thread for every mesh.
//
// Draws go out in the order of a walk of the octree that takes the eye's side of each node first. So no
// chunk hides one that came before it, whatever their levels, and the order depends only on the keys and
// the eye. No thread walks. Each adds its draws to a total for every node above it, and then finds its
// place by adding up the totals of the nodes that come earlier.

// Mirrors the offsets in src/gpu/listing.rs.
struct Work {
    // The draws of each layer, and then of the occluders.
    draws: array<atomic<u32>, 4>,
    // The chunks and the quads that are visible, and those that are occluded.
    counts: array<atomic<u32>, 4>,
    // The quads in the frustum, by range.
    histogram: array<atomic<u32>, BUCKETS>,
    // For each tile of the picture, the nearness of the farthest occluder in it.
    tiles: array<f32, 16384>,
    // For each mesh, whether it is still to be drawn. Then for each node, the draws of each layer in and beneath it.
    rest: array<atomic<u32>>,
}

// By brick: one more than the octet above it, or zero for a root.
@group(1) @binding(6) var<storage, read> parents: array<u32>;
@group(1) @binding(9) var<storage, read_write> work: Work;
// The host reads it: the work's `counts`, and then all the draws.
@group(1) @binding(10) var<storage, read_write> report: array<u32, 5>;

@group(2) @binding(0) var occluder_depth: texture_depth_2d;
@group(2) @binding(0) var occluder_samples: texture_depth_multisampled_2d;

const BUCKETS = 64u;

// The nearest chunks are occluders, up to this share of the quads. More would cost more than they hide.
const OCCLUDER_SHARE = 0.4;

// A brick's nodes are its 64 cells. A root also has one for each octet, and one for itself.
const NODES = 73u;

// Where the survey's table of caves starts, and its width along each axis.
const FIRST_CAVE = 256u;
const CAVE_SPAN = 21u;

fn is_shown(mesh: u32) -> bool {
    return mesh < frame.culling.meshes && cells[mesh] != 0u;
}

fn is_kept(mesh: u32) -> bool {
    return mesh < frame.culling.meshes && atomicLoad(&work.rest[mesh]) != 0u;
}

fn note_occluded(mesh: u32) {
    atomicStore(&work.rest[mesh], 0u);
    atomicAdd(&work.counts[2], 1u);
    atomicAdd(&work.counts[3], drawables[mesh].ends[14]);
}

// `voxweir_mesh::HiddenChunks` gives the layout.
fn is_closed_off(seen: Seen) -> bool {
    let offset = drawables[seen.mesh].coords - frame.culling.eye_chunk;
    let octant = dot(vec3u(offset < vec3i(0)), vec3u(1u, 2u, 4u));
    let steps = vec3u(abs(offset));
    return seen.level == 0u && all(steps < vec3u(CAVE_SPAN)) && ((frame.culling.cave_octants >> octant) & 1u) != 0u
        && ((survey[FIRST_CAVE + (octant * CAVE_SPAN + steps.x) * CAVE_SPAN + steps.z] >> steps.y) & 1u) != 0u;
}

fn bucket_of(seen: Seen) -> u32 {
    return min(u32(4.0 * log2(1.0 + range_to(seen) / 16.0)), BUCKETS - 1u);
}

// Appends draws in no order, as suits a pass that writes depth alone.
fn append(seen: Seen, runs: u32, counter: u32, first: u32) {
    let chunk = chunk_of(seen, 0u);
    let count = draw_runs(seen.mesh, chunk, runs, NOWHERE).x;
    if count > 0u {
        draw_runs(seen.mesh, chunk, runs, first + atomicAdd(&work.draws[counter], count));
    }
}

// All that a shadow map needs. Its viewpoint is behind the chunks, so that it takes the faces that look away.
@compute @workgroup_size(64)
fn list_casters(@builtin(global_invocation_id) id: vec3u) {
    if is_shown(id.x) {
        let seen = see(id.x);
        if is_in_frustum(seen) {
            for (var layer = 0u; layer < 2u; layer += 1u) {
                let runs = runs_seen(seen) & select(OPAQUE_RUNS, CUT_OUT_RUNS, layer == 1u);
                append(seen, runs, layer, frame.culling.first_draws[layer]);
            }
        }
    }
}

@compute @workgroup_size(64)
fn choose(@builtin(global_invocation_id) id: vec3u) {
    if is_shown(id.x) {
        let seen = see(id.x);
        if !is_in_frustum(seen) {
            return;
        }
        if is_closed_off(seen) {
            note_occluded(id.x);
        } else {
            atomicStore(&work.rest[id.x], 1u);
            atomicAdd(&work.histogram[bucket_of(seen)], drawables[id.x].ends[14]);
        }
    }
}

@compute @workgroup_size(64)
fn list_occluders(@builtin(global_invocation_id) id: vec3u) {
    if is_kept(id.x) {
        let seen = see(id.x);
        let own = bucket_of(seen);
        var nearer = 0.0;
        var total = 0.0;
        for (var bucket = 0u; bucket < BUCKETS; bucket += 1u) {
            let quads = f32(atomicLoad(&work.histogram[bucket]));
            nearer += select(0.0, quads, bucket < own);
            total += quads;
        }
        if nearer <= total * OCCLUDER_SHARE {
            append(seen, runs_seen(seen) & OPAQUE_RUNS, 3u, 0u);
        }
    }
}

// 0 at the far plane, and 1 at the near one.
fn nearness_of(depth: f32) -> f32 {
    return abs(depth - frame.far_depth);
}

struct Tile {
    first: vec2u,
    size: vec2u,
}

// These two kernels have a thread for every tile instead. A tile past the last has no size.
fn tile_of(index: u32) -> Tile {
    let first = vec2u(index % frame.culling.tiles_across, index / frame.culling.tiles_across) * frame.culling.tile_side;
    return Tile(first, min(vec2u(frame.culling.tile_side), max(frame.culling.size, first) - first));
}

@compute @workgroup_size(64)
fn find_tiles(@builtin(global_invocation_id) id: vec3u) {
    let tile = tile_of(id.x);
    var least = 1.0;
    for (var pixel = 0u; pixel < tile.size.x * tile.size.y && least > 0.0; pixel += 1u) {
        let at = tile.first + vec2u(pixel % tile.size.x, pixel / tile.size.x);
        least = min(least, nearness_of(textureLoad(occluder_depth, at, 0)));
    }
    work.tiles[id.x] = least;
}

@compute @workgroup_size(64)
fn find_tiles_of_samples(@builtin(global_invocation_id) id: vec3u) {
    let tile = tile_of(id.x);
    let samples = textureNumSamples(occluder_samples);
    var least = 1.0;
    for (var index = 0u; index < tile.size.x * tile.size.y * samples && least > 0.0; index += 1u) {
        let pixel = index / samples;
        let at = tile.first + vec2u(pixel % tile.size.x, pixel / tile.size.x);
        least = min(least, nearness_of(textureLoad(occluder_samples, at, index % samples)));
    }
    work.tiles[id.x] = least;
}

// Whether every sample that the chunk's box can cover has an occluder in front of all of the box.
fn is_occluded(seen: Seen) -> bool {
    var least = vec2f(1.0);
    var most = vec2f(-1.0);
    var nearness = 0.0;
    for (var corner = 0u; corner < 8u; corner += 1u) {
        let side = vec3f((vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u)) * 2.0 - 1.0;
        let clip = project(seen.centre + seen.half * side);
        if clip.w <= 0.0 {
            return false;
        }
        least = min(least, clip.xy / clip.w);
        most = max(most, clip.xy / clip.w);
        nearness = max(nearness, (clip.z / clip.w - frame.far_depth) * (1.0 - 2.0 * frame.far_depth));
    }
    // The rasteriser rounds depth too.
    nearness = nearness * 1.0001 + 4e-7 * frame.far_depth;
    let size = vec2f(frame.culling.size);
    let first = vec2u(clamp((least * 0.5 + 0.5) * size - 0.05, vec2f(0.0), size - 1.0)) / frame.culling.tile_side;
    let last = vec2u(clamp((most * 0.5 + 0.5) * size + 0.05, vec2f(0.0), size - 1.0)) / frame.culling.tile_side;
    for (var y = first.y; y <= last.y; y += 1u) {
        for (var x = first.x; x <= last.x; x += 1u) {
            if work.tiles[y * frame.culling.tiles_across + x] <= nearness {
                return false;
            }
        }
    }
    return true;
}

// A mesh's tint, and the start and end of its sorted records. Most have neither, and get zeros.
fn note_on(mesh: u32) -> vec3u {
    let first = frame.culling.first_root + frame.culling.roots;
    var low = 0u;
    var high = frame.culling.notes;
    while low < high {
        let middle = (low + high) / 2u;
        let at = first + 4u * middle;
        if survey[at] == mesh {
            return vec3u(survey[at + 1u], survey[at + 2u], survey[at + 3u]);
        }
        low = select(low, middle + 1u, survey[at] < mesh);
        high = select(middle, high, survey[at] < mesh);
    }
    return vec3u(0u);
}

// Writes each layer's draws from its `first` on. Returns how many each has, and then the quads of all.
fn draw_layers(seen: Seen, first: vec3u) -> vec4u {
    let note = note_on(seen.mesh);
    var chunk = chunk_of(seen, note.x);
    let runs = vec3u(runs_seen(seen)) & vec3u(OPAQUE_RUNS, CUT_OUT_RUNS, select(TRANSLUCENT_RUNS, 0u, note.z > 0u));
    var made = vec4u(0u);
    for (var layer = 0u; layer < 3u; layer += 1u) {
        let own = draw_runs(seen.mesh, chunk, runs[layer], first[layer]);
        made += vec4u(select(vec3u(0u), own.xxx, vec3u(0u, 1u, 2u) == vec3u(layer)), own.y);
    }
    chunk.sources[1] &= ~0xffu;
    return made + vec4u(0u, 0u, draw_records(chunk, note.y, note.z, first.z), note.z - note.y);
}

// A step on the way from a cell to its root.
struct Node {
    brick: u32,
    place: u32,
    level: u32,
    coords: vec3i,
}

fn node_of(seen: Seen) -> Node {
    let cell = cells[seen.mesh] - 1u;
    return Node(cell / 64u, cell % 64u, seen.level, drawables[seen.mesh].coords);
}

fn is_root(node: Node) -> bool {
    return node.place == NODES - 1u;
}

fn above(node: Node) -> Node {
    let octet = parents[node.brick];
    let place = select((octet - 1u) % 8u * 8u, 64u, octet == 0u) + node.place / 8u;
    return Node(select((octet - 1u) / 8u, node.brick, octet == 0u), place, node.level + 1u, node.coords >> vec3u(1u));
}

fn totals_index(brick: u32, place: u32) -> u32 {
    return frame.culling.meshes + (brick * NODES + place) * 3u;
}

fn totals_of(brick: u32, place: u32) -> vec3u {
    let index = totals_index(brick, place);
    return vec3u(atomicLoad(&work.rest[index]), atomicLoad(&work.rest[index + 1u]), atomicLoad(&work.rest[index + 2u]));
}

@compute @workgroup_size(64)
fn count(@builtin(global_invocation_id) id: vec3u) {
    if !is_kept(id.x) {
        return;
    }
    let seen = see(id.x);
    if frame.culling.tile_side > 0u && is_occluded(seen) {
        note_occluded(id.x);
        return;
    }
    let own = draw_layers(seen, vec3u(NOWHERE));
    atomicAdd(&work.counts[0], 1u);
    atomicAdd(&work.counts[1], own.w);
    for (var layer = 0u; layer < 3u; layer += 1u) {
        if own[layer] == 0u {
            continue;
        }
        atomicAdd(&work.draws[layer], own[layer]);
        var node = node_of(seen);
        loop {
            atomicAdd(&work.rest[totals_index(node.brick, node.place) + layer], own[layer]);
            if is_root(node) {
                break;
            }
            node = above(node);
        }
    }
}

@compute @workgroup_size(64)
fn place(@builtin(global_invocation_id) id: vec3u) {
    let all_draws = vec3u(atomicLoad(&work.draws[0]), atomicLoad(&work.draws[1]), atomicLoad(&work.draws[2]));
    if id.x < 5u {
        report[id.x] = select(atomicLoad(&work.counts[id.x % 4u]), dot(all_draws, vec3u(1u)), id.x == 4u);
    }
    if !is_kept(id.x) {
        return;
    }
    let seen = see(id.x);
    let own = draw_layers(seen, vec3u(NOWHERE)).xyz;
    var node = node_of(seen);
    // A chunk follows the finer ones within it.
    var earlier = totals_of(node.brick, node.place) - own;
    while !is_root(node) {
        let middle = (node.coords | vec3i(1)) << vec3u(node.level);
        let side = dot(vec3u(frame.culling.viewpoint >= middle), vec3u(1u, 2u, 4u));
        for (var turn = 0u; turn < ((node.place % 8u) ^ side); turn += 1u) {
            earlier += totals_of(node.brick, node.place / 8u * 8u + (turn ^ side));
        }
        node = above(node);
    }
    for (var turn = 0u; turn < frame.culling.roots && survey[frame.culling.first_root + turn] != node.brick; turn += 1u) {
        earlier += totals_of(survey[frame.culling.first_root + turn], NODES - 1u);
    }
    // Translucent faces go from back to front.
    draw_layers(seen, frame.culling.first_draws + vec3u(earlier.xy, all_draws.z - earlier.z - own.z));
}
