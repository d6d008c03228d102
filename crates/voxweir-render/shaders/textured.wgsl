// Textures. `voxweir_materials::Surface` gives the layout of `surfaces`.

@group(0) @binding(2) var<storage, read> surfaces: array<vec4u>;
@group(0) @binding(3) var textures: texture_2d_array<f32>;
// It is trilinear, and repeats.
@group(0) @binding(4) var filtering: sampler;

// A coarse level shows the mean colour, which is also where the mipmaps end.
fn coat_of(block: Block, slot: u32, level: u32) -> Coat {
    let last_slot = (block.material >> 20u) & 0xffu;
    // From afar a lamp is all glow, since most of a torch's texture is its stick.
    if last_slot == 0u || (level > 0u && (block.material >> 28u) >= 10u) {
        return flat_coat(block);
    }
    let surface = surfaces[(block.material & 0xfffffu) + min(slot, last_slot)];
    let tint = unpack4x8unorm(surface.y);
    let flags = surface.w >> 24u;
    if level > 0u {
        return Coat(unpack4x8unorm(surface.x), vec3f(0.0), tint.a, 0u, 0u, flags);
    }
    let layer = (surface.z & 0xffffu) + frame.millis / (surface.w & 0xffffu) % (surface.z >> 16u);
    return Coat(vec4f(0.0), tint.rgb, tint.a, layer, (surface.w >> 16u) & 3u, flags | TEXTURED);
}

// Averages the texture over the pixel. A slanted face takes several taps along the pixel's long
// side, which needs no optional feature of the device.
fn colour_at(spot: Spot) -> vec4f {
    let side = f32(textureDimensions(textures).x);
    let right = dpdx(spot.uv) * side;
    let down = dpdy(spot.uv) * side;
    let flags = spot.layer_and_flags >> 16u;
    if (flags & TEXTURED) == 0u {
        return spot.base;
    }

    // All lengths are in texels.
    let is_wide = dot(right, right) > dot(down, down);
    let long = select(down, right, is_wide);
    let span = max(length(long), 1e-6);
    let breadth = abs(right.x * down.y - right.y * down.x) / span;
    let width = max(max(breadth, span / frame.most_taps), 1.0);
    let taps = clamp(ceil(span / width - 0.01), 1.0, frame.most_taps);
    let stride = long * (max(1.0 - width / span, 0.0) / max(taps - 1.0, 1.0));
    let mip_level = log2(width);
    // A texel that is larger than a pixel keeps its colour up to a pixel from its edge.
    let sharpness = 1.0 / clamp(sqrt(right * right + down * down), vec2f(1e-4), vec2f(1.0));

    // The filter stays among the face's own texels, so that its far edge does not show at the near one.
    let least = floor(spot.bounds.xy * side + 0.001);
    let middle = 0.5 * (least + ceil(spot.bounds.zw * side - 0.001));
    let reach = max(middle - least - 0.5 * width, vec2f(0.0));
    let is_mirrored = vec2(spot.chance < 0.5, fract(spot.chance * 64.0) < 0.5);
    let scale = select(vec2f(1.0), vec2f(-1.0), is_mirrored & vec2((flags & SHUFFLED) != 0u)) / side;

    var sum = vec4f(0.0);
    var point = spot.uv * side - stride * (0.5 * (taps - 1.0));
    for (var tap = 0.0; tap < taps; tap += 1.0) {
        let edge = floor(point + 0.5);
        let sharpened = edge + clamp((point - edge) * sharpness, vec2f(-0.5), vec2f(0.5));
        let uv = clamp(sharpened, middle - reach, middle + reach) * scale;
        sum += textureSampleLevel(textures, filtering, uv, spot.layer_and_flags & 0xffffu, mip_level);
        point += stride;
    }
    return spot.base + vec4f(spot.tint, 1.0) * (sum / taps);
}
