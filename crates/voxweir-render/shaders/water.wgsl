// Translucent faces. A liquid's are drawn from both sides, and all others from outside.

// These faces do not overlap their neighbours, because the overlap would be blended twice.
@vertex
fn translucent_vertex(@builtin(vertex_index) vertex: u32, chunk: Chunk) -> FacePoint {
    let corner = any_corner(record_of(vertex, chunk), vertex, chunk);
    var point = face_point(corner, corner.position);
    let sight = sight_to(corner.position);
    if dot(corner.normal, sight.xyz) >= 0.0 {
        point.normal = -corner.normal;
        // From inside, a face may lie on the side of a slab, which must win every pixel.
        let farther = project(corner.position + sight.xyz * (0.0005 * sight.w));
        point.clip.z = farther.z * select(1.0 / 1.0005, 1.0, frame.pixel_width > 0.0);
        if !has_flag(point, WAVES) {
            point.clip = vec4f(0.0, 0.0, -1.0, 1.0);
        }
    }
    return point;
}

// The slope of four crossing waves, each of which flattens before a pixel spans it. Each fits a
// whole number of times into 1,024 blocks and into the frame's cycle, so neither wrap shows.
fn wave_slope(position: vec2f, blocks_per_pixel: f32) -> vec2f {
    let point = (position + frame.eye_fraction.xz + vec2f(frame.eye_block.xz & vec2i(1023))) / 1024.0;
    let along_x = vec4f(97.0, -211.0, 571.0, -293.0);
    let along_z = vec4f(43.0, 157.0, -383.0, -1129.0);
    let wavelength = vec4f(9.6, 3.9, 1.5, 0.9);
    let travel = along_x * point.x + along_z * point.y + vec4f(2801.0, 4203.0, 6903.0, 8807.0) * frame.phase;
    // Noise bends the crests, which would otherwise form a lattice.
    let bend = vec4f(0.5, -0.9, 1.7, -2.3) * value_noise(point * 512.0);
    let saw = fract(travel + bend) * 2.0 - 1.0;
    let wave = saw * (1.0 - abs(saw)) * saturate(1.0 - 3.0 * blocks_per_pixel / wavelength);
    return vec2f(dot(wave, vec4f(0.09, -0.08, 0.09, -0.03)), dot(wave, vec4f(0.04, 0.06, -0.06, -0.11)));
}

@fragment
fn translucent_fragment(point: FacePoint) -> @location(0) vec4f {
    let strength = strength_at(point);
    let sunshine = sunshine_at(point.position, point.normal);
    let own = colour_in(point, strength, sunshine);
    let is_liquid = has_flag(point, WAVES);
    let wetness = f32(is_liquid);
    let sight = sight_to(point.position);
    let direction = sight.xyz;
    let blocks_per_pixel = pixel_at(sight.w) / max(abs(direction.y), 0.01);
    // Only level surfaces have waves.
    let slope = wave_slope(point.position.xz, blocks_per_pixel) * (abs(point.normal.y) * wetness);
    let normal = normalize(point.normal + vec3f(slope.x, 0.0, slope.y));

    let grazing = 1.0 - abs(dot(direction, normal));
    let fresnel = 0.04 + 0.66 * grazing * grazing * grazing * grazing;
    let mirrored = reflect(direction, normal);
    let from_sun = 1.0 - dot(mirrored, frame.daylight.source);
    let sharpness = 0.002 / (from_sun + 0.002);
    let glint = (sharpness * sharpness * 0.9 + 0.004 / (from_sun + 0.03)) * frame.daylight.glint * sunshine;
    let is_from_below = is_liquid && point.normal.y < 0.0;

    // A slanting ray crosses more of the liquid.
    let body = mix(own.a, 1.0, grazing * grazing * 0.6 * wetness);
    let reflected = min(fresnel + glint, 1.0) * mix(0.4, 1.0, wetness);
    let alpha = mix(body, 1.0, reflected);
    // Under a roof there is no sky to mirror.
    let light = mix(own.rgb, mix(clear_sky(mirrored), glint_colour(), glint / (fresnel + glint)), strength.a * strength.a);
    // From below, the surface mirrors the depths, and the sky comes through where it is steepest.
    let sky_share = select(reflected / alpha, (1.0 - smoothstep(0.4, 0.8, grazing)) * 0.55, is_from_below);
    let colour = mix(own.rgb, light, sky_share);
    return vec4f(for_target(through_air(colour, direction, sight.w)), alpha);
}

@fragment
fn plain_translucent_fragment(point: FacePoint) -> @location(0) vec4f {
    let colour = lit_colour(point);
    return vec4f(for_target(colour.rgb), colour.a);
}
