// Reads the cascaded shadow maps. src/cascades.rs places them.

@group(1) @binding(2) var shadow_maps: texture_depth_2d_array;
// It is bilinear, and passes a depth that is at least the map's.
@group(1) @binding(3) var shadow_filter: sampler_comparison;

// A map reaches this many radii past its centre, away from the light. src/cascades.rs agrees.
const BEHIND = 2.0;

// How far a face's sample is moved off it, in texels, so that a face never shades itself.
const LIFT = 1.2;

fn along_shadow_axes(vector: vec3f) -> vec3f {
    return vec3f(dot(vector, frame.shadows.right), dot(vector, frame.shadows.down), dot(vector, frame.shadows.up));
}

// From 0 in a shadow to 1 outside. The finest cascade that holds the point answers, and near its edge
// it shares the answer with the next.
fn sunshine_at(position: vec3f, normal: vec3f) -> f32 {
    let point = along_shadow_axes(position);
    let outward = along_shadow_axes(normal);
    let lift = outward * select(-LIFT, LIFT, outward.z >= 0.0) * frame.shadows.texel;
    let taps = select(1u, 4u, frame.most_taps > 2.0);
    let spread = select(0.0, 0.25, taps > 1u) * frame.shadows.texel;
    var shade = 0.0;
    var left = 1.0;
    var index = 0u;
    while left > 0.0 && index < frame.shadows.cascade_count {
        var cascade: vec4f;
        var place: vec3f;
        var edge: f32;
        loop {
            cascade = frame.shadows.cascades[index];
            place = (point - cascade.xyz) / cascade.w + lift;
            edge = max(max(abs(place.x), abs(place.y)), max(-place.z / BEHIND, place.z * cascade.w / frame.shadows.reach));
            continuing {
                index += 1u;
                break if edge < 0.99 || index == frame.shadows.cascade_count;
            }
        }
        let share = left * saturate((0.99 - edge) * 10.0);
        let depth = (place.z + BEHIND) / (BEHIND + frame.shadows.reach / cascade.w);
        for (var tap = 0u; tap < taps; tap += 1u) {
            let uv = place.xy * 0.5 + 0.5 + (vec2f(vec2u(tap & 1u, tap >> 1u)) * 2.0 - 1.0) * spread;
            shade += share / f32(taps) * (1.0 - textureSampleCompareLevel(shadow_maps, shadow_filter, uv, index - 1u, depth));
        }
        left -= share;
    }
    return 1.0 - shade;
}
