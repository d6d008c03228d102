// Sky light and block light on a face. `ChunkLight` in voxweir-light gives the layout.
#define_import_path voxweir::light

#import voxweir::bindings::meshes
#import voxweir::faces::{Point, SUBMERGED, axes_of, bits, has_flag}

fn stored_level(table: u32, voxel: vec3i) -> f32 {
    let cell = vec3u(voxel + 1);
    let brick = cell / 4u;
    let row = meshes[table + 9u * brick.y + brick.z];
    if bits(row, brick.x, 1u) == 0u {
        return 15.0 * f32(bits(row, brick.x + 9u, 1u));
    }
    let first = table + 81u + 8u * ((row >> 18u) + countOneBits(bits(row, 0u, brick.x)));
    let nibble = dot(cell % 4u, vec3u(1u, 4u, 16u));
    return f32(bits(meshes[first + nibble / 8u], 4u * (nibble % 8u), 4u));
}

// Red, green, blue and sky, each from 0 to 1. They are blended between the four nearest voxels in front of the
// face, but not with one that is closed or is cut off from the nearest.
fn light_at(point: Point) -> vec4f {
    let start = point.words.z;
    if start == 0u {
        return vec4f(0.0, 0.0, 0.0, 1.0);
    }
    let axes = axes_of(point.words.y >> 8u);
    let nearest = clamp(vec3i(floor(point.voxel)), point.front_low, point.front_high);
    let off_centre = clamp(((point.voxel - vec3f(nearest) - 0.5) * axes).xy, vec2f(-0.5), vec2f(0.5));
    let along_u = vec3i(axes[0] * sign(off_centre.x));
    let along_v = vec3i(axes[1] * sign(off_centre.y));
    let shares = abs(off_centre);
    let weights = vec4f(1.0 - shares.x, shares.x, 1.0 - shares.x, shares.x) * vec4f(vec2f(1.0 - shares.y), shares.yy);

    var light: vec4f;
    var known = vec2f(0.0, 15.0);
    for (var channel = 0u; channel < 4u; channel += 1u) {
        let header = meshes[start + channel];
        let offset = header >> 4u;
        // Channels often share a table, and then the last one's level serves again.
        if offset != 0u && f32(offset) != known.x {
            let table = start + offset;
            let levels = vec4f(
                stored_level(table, nearest),
                stored_level(table, nearest + along_u),
                stored_level(table, nearest + along_v),
                stored_level(table, nearest + along_u + along_v),
            );
            var open = step(vec4f(0.5), levels) * step(abs(levels - levels.x), vec4f(4.0));
            open.w *= max(open.y, open.z);
            known = vec2f(f32(offset), open.x * dot(levels, open * weights) / max(dot(open, weights), 1e-6));
        }
        light[channel] = select(known.y, 15.0, offset == 0u) - f32(header & 15u);
    }
    return saturate(light / select(15.0, 14.0, has_flag(point, SUBMERGED)));
}
