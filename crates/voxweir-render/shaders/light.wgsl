// Sky light and block light, read for each fragment. `voxweir_light::ChunkLight` gives the layout.

struct Words {
    words: array<u32>,
}

// The same pages as in corners.wgsl.
@group(1) @binding(1) var<storage, read> light_pages: binding_array<Words, PAGE_COUNT>;

// The address of a word is its page's number, and below this bit its place in the page.
const PAGE_SHIFT = 25u;

// Red, green, blue and sky.
const OPEN_SKY = vec4f(0.0, 0.0, 0.0, 15.0);

// Two voxels side by side differ by more than this only if something between them stops light.
const STEEPEST_STEP = 4.0;

// Where a face's light is. `start` is the address of its chunk's, or 0 if it is under the open sky.
// `front` is the lowest voxel in front of it, `size` counts those along u and v, and `axis` is its normal's.
fn light_place(start: u32, front: vec3i, size: vec2u, axis: u32) -> vec2u {
    let voxel = dot(vec3u(front + 1), vec3u(1u, 1u << 6u, 1u << 12u));
    return vec2u(start, voxel | ((size.x - 1u) << 18u) | ((size.y - 1u) << 23u) | (axis << 28u));
}

// Set in a place if the voxels are a fluid's own, where light is a level less than at its surface.
const SUBMERGED = 0x40000000u;

// `page` is the same all through a draw.
fn light_word(page: u32, index: u32) -> u32 {
    return light_pages[page].words[min(index, select(frame.pages.y, frame.pages.x, page <= frame.pages.z))];
}

// `voxel` is counted from the corner of the chunk's border.
fn level_in(page: u32, table: u32, voxel: vec3i) -> f32 {
    let brick = vec3u(voxel) >> vec3u(2u);
    let row = light_word(page, table + brick.z + 9u * brick.y);
    let number = (row >> 18u) + countOneBits(row & ((1u << brick.x) - 1u));
    let place = dot(vec3u(voxel) & vec3u(3u), vec3u(1u, 4u, 16u));
    let stored = light_word(page, table + 81u + number * 8u + (place >> 3u)) >> ((place & 7u) * 4u);
    let bits = row >> brick.x;
    return f32(select(((bits >> 9u) & 1u) * 15u, stored & 15u, (bits & 1u) != 0u));
}

// Blends the voxel in front, the two beside it and the one across their corner. A voxel that is closed, or
// is cut off from the first, takes no part. So walls neither darken a face nor let light through.
fn blended(levels: vec4f, weights: vec4f) -> f32 {
    var counts = (levels > vec4f(0.0)) & (abs(levels - levels.x) <= vec4f(STEEPEST_STEP));
    counts.w = counts.w & (counts.y | counts.z);
    let kept = select(vec4f(0.0), weights, counts);
    return select(0.0, dot(levels, kept) / dot(kept, vec4f(1.0)), counts.x);
}

// `side` runs from 0 to 1 across the face.
fn levels_at(place: vec2u, side: vec2f) -> vec4f {
    if place.x == 0u {
        return OPEN_SKY;
    }
    let page = place.x >> PAGE_SHIFT;
    let start = place.x & ((1u << PAGE_SHIFT) - 1u);
    let axis = (place.y >> 28u) & 3u;
    let u = select(vec3i(1, 0, 0), vec3i(0, 0, 1), axis == 0u);
    let v = select(vec3i(0, 1, 0), vec3i(0, 0, 1), axis == 1u);
    let size = vec2f((place.yy >> vec2u(18u, 23u)) & vec2u(31u)) + 1.0;
    let point = clamp(side * size, vec2f(0.0), size - 0.001);
    let front = vec3i((place.yyy >> vec3u(0u, 6u, 12u)) & vec3u(63u)) + u * i32(point.x) + v * i32(point.y);
    let from_middle = fract(point) - 0.5;
    let along_u = select(u, -u, from_middle.x < 0.0);
    let along_v = select(v, -v, from_middle.y < 0.0);
    let far = abs(from_middle);
    let near = 1.0 - far;
    let weights = vec4f(near.x * near.y, far.x * near.y, near.x * far.y, far.x * far.y);

    let headers = vec4u(light_word(page, start), light_word(page, start + 1u), light_word(page, start + 2u), light_word(page, start + 3u));
    var tables = headers >> vec4u(4u);
    var levels = vec4f(15.0);
    // Channels that share a table are read together.
    while any(tables != vec4u(0u)) {
        let table = max(max(tables.x, tables.y), max(tables.z, tables.w));
        let taps = vec4f(
            level_in(page, start + table, front),
            level_in(page, start + table, front + along_u),
            level_in(page, start + table, front + along_v),
            level_in(page, start + table, front + along_u + along_v),
        );
        levels = select(levels, vec4f(blended(taps, weights)), tables == vec4u(table));
        tables = select(tables, vec4u(0u), tables == vec4u(table));
    }
    let gain = select(1.0, 15.0 / 14.0, (place.y & SUBMERGED) != 0u);
    return clamp((levels - vec4f(headers & vec4u(15u))) * gain, vec4f(0.0), vec4f(15.0));
}

// How strong each channel looks, from 0 to 1, at this range.
fn strengths(levels: vec4f, range: f32) -> vec4f {
    let share = levels / 15.0;
    let curved = share * mix(vec4f(0.45, 0.45, 0.45, 0.5), vec4f(1.0), share);
    return mix(curved, OPEN_SKY / 15.0, smoothstep(0.7, 1.0, range * frame.inverse_light_distance));
}

// `daylight` is what the face would get under the open sky. An unlit place is never brighter than that.
// Lights add as their squares do, since colours are in display space.
fn light_from(strength: vec4f, daylight: vec3f, relief: f32) -> vec3f {
    let unlit = min(relief * frame.unlit_brightness, brightness_of(daylight));
    let sky = mix(vec3f(0.92, 0.98, 1.14) * unlit, daylight, strength.a);
    let lamps = strength.rgb * (0.75 + 0.55 * relief);
    return sqrt(sky * sky + lamps * lamps * (1.0 - 0.8 * strength.a * frame.daylight.day));
}
