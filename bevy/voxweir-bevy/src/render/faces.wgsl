// From a quad's record to its corners, and from a point on it to its colour. `Quad`, `ShapeQuad` and
// `Surface` give the layouts.
#define_import_path voxweir::faces

#import bevy_pbr::mesh_view_bindings::view
#import voxweir::bindings::{Kind, Vertex, filtering, kinds, meshes, shape_faces, sorted, surfaces, textures, world}

// The flags of a surface, and two of our own.
const SHUFFLED = 1u;
const WAVES = 2u;
const TEXTURED = 4u;
// The light is read in a fluid's own voxel, where it is a level less than at the surface.
const SUBMERGED = 8u;

// A quad reaches this many pixels past its edges, which closes the pinholes at T-junctions.
const OVERLAP = 0.008;

struct Point {
    @builtin(position) @invariant clip: vec4f,
    @location(0) @interpolate(perspective, centroid) scene: vec3f,
    // In the chunk's voxels.
    @location(1) @interpolate(perspective, centroid) voxel: vec3f,
    // The texture's coordinates, and then those across the square that has the occlusion.
    @location(2) uv: vec4f,
    // The least and the greatest of the texture's.
    @location(3) @interpolate(flat) uv_bounds: vec4f,
    // The flat colour, or the texture's tint.
    @location(4) @interpolate(flat) colour: vec4f,
    // The normal in the scene, and the glow.
    @location(5) @interpolate(flat) normal: vec4f,
    // The lowest and the highest voxel of those in front of the face, whose light it shows.
    @location(6) @interpolate(flat) front_low: vec3i,
    @location(7) @interpolate(flat) front_high: vec3i,
    // The layer and, from bit 16, the flags. The occlusion and, from bit 8, the normal's axis. The word at
    // which the light starts, or zero. A number that tells this chunk from others.
    @location(8) @interpolate(flat) words: vec4u,
#ifdef PREPASS_PIPELINE
    @location(9) previous_scene: vec3f,
    @location(10) unclipped_depth: f32,
#endif
}

fn has_flag(point: Point, flag: u32) -> bool {
    return ((point.words.x >> 16u) & flag) != 0u;
}

fn bits(word: u32, first: u32, count: u32) -> u32 {
    return (word >> first) & ((1u << count) - 1u);
}

fn linear_colour(packed: u32) -> vec4f {
    let colour = unpack4x8unorm(packed);
    let curve = pow((colour.rgb + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(curve, colour.rgb / 12.92, colour.rgb < vec3f(0.04045)), colour.a);
}

// The axes u, v and normal of a face, in its columns.
fn axes_of(axis: u32) -> mat3x3f {
    let x = vec3f(1.0, 0.0, 0.0);
    let y = vec3f(0.0, 1.0, 0.0);
    let z = vec3f(0.0, 0.0, 1.0);
    return mat3x3f(select(x, z, axis == 0u), select(y, z, axis == 1u), select(select(z, y, axis == 1u), x, axis == 0u));
}

fn quarter_turns(uv: vec2f, turns: u32) -> vec2f {
    var turned = uv;
    for (var turn = 0u; turn < turns; turn += 1u) {
        turned = vec2f(turned.y, 1.0 - turned.x);
    }
    return turned;
}

// Gives a point the look of one of its block's slots. A coarse chunk has each surface's mean colour.
fn paint(point: ptr<function, Point>, kind: Kind, slot: u32, level: u32) {
    let last_slot = bits(kind.material, 20u, 8u);
    let emission = kind.material >> 28u;
    // From afar a lamp is all glow, since most of a torch's texture is its stick.
    if last_slot == 0u || (level > 0u && emission >= 10u) {
        (*point).colour = linear_colour(kind.colour);
        (*point).normal.w = f32(emission) / 15.0;
        (*point).words.x |= WAVES << 16u;
        return;
    }
    let surface = surfaces[bits(kind.material, 0u, 20u) + min(slot, last_slot)];
    (*point).normal.w = f32(surface.y >> 24u) / 255.0;
    (*point).words.x |= (surface.w >> 24u) << 16u;
    if level > 0u {
        (*point).colour = linear_colour(surface.x);
        return;
    }
    (*point).colour = vec4f(linear_colour(surface.y).rgb, 1.0);
    let frame = world.millis / bits(surface.w, 0u, 16u) % (surface.z >> 16u);
    (*point).words.x |= (TEXTURED << 16u) | (bits(surface.z, 0u, 16u) + frame);

    let turns = bits(surface.w, 16u, 2u);
    let one = quarter_turns((*point).uv_bounds.xy, turns);
    let other = quarter_turns((*point).uv_bounds.zw, turns);
    (*point).uv_bounds = vec4f(min(one, other), max(one, other));
    (*point).uv = vec4f(quarter_turns((*point).uv.xy, turns), (*point).uv.zw);
}

// How far to move a corner along its quad's edges, in blocks, for the same overlap on the screen at any slant.
fn overlap(from_eye: vec3f, normal: vec3f, u: vec3f, v: vec3f) -> vec2f {
    let is_orthographic = view.clip_from_view[3].w == 1.0;
    let sight = select(from_eye, view.world_from_view[2].xyz, is_orthographic);
    let pixel = 2.0 * select(length(from_eye), 1.0, is_orthographic) / abs(view.clip_from_view[1].y * view.viewport.w);
    let scales = vec2f(length(u), length(v));
    let slope = vec2f(dot(sight, u), dot(sight, v)) / (scales * max(abs(dot(sight, normal)), 1e-6));
    return sqrt(1.0 + slope * slope) * (OVERLAP * pixel) / scales;
}

fn point_of(vertex: Vertex) -> Point {
    var point: Point;
    let quad = vertex.index >> 2u;
    if quad > bits(vertex.batch.y, 26u, 5u) {
        point.clip = vec4f(2.0, 2.0, 2.0, 1.0);
        return point;
    }
    let header = 2u * vertex.batch.x;
    let number = bits(vertex.batch.y, 0u, 26u) + quad;
    var record: vec2u;
    if vertex.batch.y >= 0x80000000u {
        record = sorted[number];
    } else {
        record = vec2u(meshes[header + 2u * number], meshes[header + 2u * number + 1u]);
    }
    let origin = vec3u(meshes[header], meshes[header + 1u], meshes[header + 2u]);
    let level = meshes[header + 3u];
    let width = f32(1u << level);
    let light = meshes[header + 5u];

    let to_scene = mat3x3f(world.scene_from_local[0].xyz, world.scene_from_local[1].xyz, world.scene_from_local[2].xyz);
    let handedness = sign(determinant(to_scene));
    let corner = (vertex.index ^ u32(handedness < 0.0)) & 3u;
    let kind = kinds[min(bits(record.y, 0u, 16u), arrayLength(&kinds) - 1u)];
    let face = bits(record.x, 25u, 3u);
    let axes = axes_of(face >> 1u);
    let lowest = vec3f(vec3u(bits(record.x, 0u, 5u), bits(record.x, 10u, 5u), bits(record.x, 5u, 5u)));
    let outward = axes[2] * (2.0 * f32(face & 1u) - 1.0);
    let is_shape = record.x >= 0x80000000u;
    point.words = vec4u(
        0u,
        bits(record.y, 16u, 8u) | ((face >> 1u) << 8u),
        select(header + light, 0u, light == 0u),
        dot(origin, vec3u(0x2545f491u, 0x9e3779b9u, 0x632be5abu)) + face,
    );

    var normal = outward;
    if is_shape {
        let shape = shape_faces[min(kind.first_face + bits(record.x, 15u, 10u), arrayLength(&shape_faces) - 1u)];
        let rows = transpose(shape.corners);
        let inside = shape.corners[corner].xyz;
        let low = vec2f(min(min(rows[3].x, rows[3].y), min(rows[3].z, rows[3].w)), min(min(shape.v.x, shape.v.y), min(shape.v.z, shape.v.w)));
        let high = vec2f(max(max(rows[3].x, rows[3].y), max(rows[3].z, rows[3].w)), max(max(shape.v.x, shape.v.y), max(shape.v.z, shape.v.w)));
        point.voxel = lowest + inside;
        point.uv = vec4f(rows[3][corner], shape.v[corner], (inside * axes).xy);
        point.uv_bounds = vec4f(low, high);
        // Only a face on its voxel's side shows the next voxel's light.
        let height = dot(0.5 * (shape.corners[0].xyz + shape.corners[3].xyz) - 0.5, outward);
        point.front_low = vec3i(lowest + outward * f32(height > 0.49));
        point.front_high = point.front_low;
        // A plant is lit as the ground is, from whichever side it is seen.
        normal = select(shape.normal, vec3f(0.0, 1.0, 0.0), (shape.look & 0x100u) != 0u);
        paint(&point, kind, shape.look & 0xffu, level);
        point.words.x &= ~(SHUFFLED << 16u);
    } else {
#ifdef OPAQUE_LAYER
        let drop = 0.0;
#else
        let drop = kind.drop / width;
#endif
        // The corners of faces +x, +y and -z are mirrored, so that all wind anticlockwise from outside.
        let across = vec2f(f32((corner & 1u) ^ u32(face == 1u || face == 3u || face == 4u)), f32(corner >> 1u));
        let size = vec2f(f32(bits(record.x, 15u, 5u)), f32(bits(record.x, 20u, 5u))) + 1.0;
        let is_surface = drop > 0.0 && face == 3u;
        let sunk = drop * axes[1].y * across.y;
        point.voxel = lowest + axes * vec3f(across * size, f32(face & 1u));
        point.voxel.y -= select(sunk, drop, is_surface);
        // From outside, a texture's u runs to the right and its v down. North is up on the top face.
        let flip = vec2f(select(1.0, -1.0, face == 1u || face == 4u), select(-1.0, 1.0, face == 3u));
        point.uv = vec4f((across * size - vec2f(0.0, sunk)) * flip, across);
        point.uv_bounds = vec4f(0.0, 0.0, size * flip);
        point.front_low = vec3i(lowest + outward * f32(!is_surface));
        point.front_high = point.front_low + vec3i(axes * vec3f(size - 1.0, 0.0));
        point.words.x = select(0u, SUBMERGED << 16u, is_surface);
        // A wall stands against solid voxels, so it is lit as the chunk beyond it is.
        if bits(meshes[header + 4u], face, 1u) == 1u && any(vec3u(point.front_low) > vec3u(31u)) {
            point.words.z = 0u;
        }
        paint(&point, kind, face, level);
    }

    let cofactors = mat3x3f(cross(to_scene[1], to_scene[2]), cross(to_scene[2], to_scene[0]), cross(to_scene[0], to_scene[1]));
    point.normal = vec4f(normalize(cofactors * normal) * handedness, point.normal.w);
    let local = vec3f(vec3i(origin) - world.anchor) + point.voxel * width;
    // Corners are placed from the eye, so that those near it are exact.
    var from_eye = to_scene * local + (world.scene_from_local[3].xyz - view.world_position);
#ifndef TRANSLUCENT_LAYER
    if !is_shape {
        let edges = to_scene * axes;
        let reach = min(overlap(from_eye, point.normal.xyz, edges[0], edges[1]), vec2f(0.1 * width));
        from_eye += edges * vec3f(reach * (2.0 * point.uv.zw - 1.0), 0.0);
    }
#endif
    point.scene = (world.scene_from_local * vec4f(local, 1.0)).xyz;
    point.clip = view.clip_from_view * vec4f((view.view_from_world * vec4f(from_eye, 0.0)).xyz, 1.0);
#ifdef PREPASS_PIPELINE
    point.previous_scene = (world.previous_scene_from_local * vec4f(local, 1.0)).xyz;
#endif
    return point;
}

// Bits that look random, and are the same all over one voxel's face.
fn chance_at(point: Point) -> u32 {
    let voxel = vec3u(clamp(vec3i(floor(point.voxel)), point.front_low, point.front_high) + 1);
    let seed = (point.words.w + dot(voxel, vec3u(1u, 64u, 4096u))) * 0x7feb352du;
    return ((seed ^ (seed >> 15u)) * 0x846ca68bu) >> 16u;
}

// The linear colour and its alpha, before any light.
fn colour_at(point: Point) -> vec4f {
    let side = f32(textureDimensions(textures).x);
    let right = dpdx(point.uv.xy);
    let down = dpdy(point.uv.xy);
    if !has_flag(point, TEXTURED) {
#ifdef TRANSLUCENT_LAYER
        return point.colour;
#else
        return vec4f(point.colour.rgb, 1.0);
#endif
    }
    // A texel that is larger than a pixel blends into the next over one pixel only.
    let texel = point.uv.xy * side;
    let pixel = clamp((abs(right) + abs(down)) * side, vec2f(1e-4), vec2f(1.0));
    let sharp = round(texel) + clamp((texel - round(texel)) / pixel, vec2f(-0.5), vec2f(0.5));
    // The filter stays on the face, or the texture's far edge would show at the near one.
    let least = floor(point.uv_bounds.xy * side + 0.001) + 0.5;
    let uv = clamp(sharp, least, max(ceil(point.uv_bounds.zw * side - 0.001) - 0.5, least)) / side;
    let mirrored = select(vec2u(0u), (vec2u(chance_at(point)) >> vec2u(3u, 9u)) & vec2u(1u), has_flag(point, SHUFFLED));
    let layer = point.words.x & 0xffffu;
    return point.colour * textureSampleGrad(textures, filtering, uv * (1.0 - 2.0 * vec2f(mirrored)), layer, right, down);
}
