// Translucent quads, which are drawn from both sides.

struct TranslucentPoint {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(perspective, centroid) position: vec3f,
    @location(1) @interpolate(flat) colour: vec4f,
    // Turned towards the eye.
    @location(2) @interpolate(flat) normal: vec3f,
}

// These quads do not overlap their neighbours, because the overlap would be blended twice.
@vertex
fn translucent_vertex(@builtin(vertex_index) vertex: u32, @location(0) chunk: vec4i) -> TranslucentPoint {
    let corner = pull_corner(vertex, chunk);
    return TranslucentPoint(
        project(corner.position),
        corner.position,
        vec4f(corner.colour.rgb * light_on(corner.normal), corner.colour.a),
        faceForward(corner.normal, corner.position, corner.normal),
    );
}

// The slope of four crossing waves. Each fits a whole number of times into 1,024 blocks and into
// the frame's cycle, so neither wrap shows.
fn wave_slope(position: vec2f) -> vec2f {
    let point = (position + frame.eye_fraction.xz + vec2f(frame.eye_block.xz & vec2i(1023))) / 1024.0;
    let along_x = vec4f(97.0, -151.0, 263.0, -61.0);
    let along_z = vec4f(43.0, 113.0, -179.0, -409.0);
    let travel = along_x * point.x + along_z * point.y + vec4f(1801.0, 2203.0, 2903.0, 3307.0) * frame.phase;
    // Noise bends the crests, which would otherwise form a lattice.
    let bend = vec4f(1.0, -1.3, 1.7, -2.1) * value_noise(point * 256.0);
    let saw = fract(travel + bend * 0.5) * 2.0 - 1.0;
    let wave = saw * (1.0 - abs(saw));
    return vec2f(dot(wave, vec4f(0.9, -0.8, 0.7, -0.1)), dot(wave, vec4f(0.4, 0.6, -0.5, -0.7)));
}

@fragment
fn translucent_fragment(point: TranslucentPoint) -> @location(0) vec4f {
    let range = length(point.position);
    let direction = point.position / range;
    // Waves are only on level surfaces, and flatten where a pixel would span one.
    let footprint = range * frame.pixel_angle / max(abs(direction.y), 0.01);
    let slope = wave_slope(point.position.xz) * (abs(point.normal.y) * 0.085 * saturate(1.0 - footprint * 0.6));
    let normal = normalize(point.normal + vec3f(slope.x, 0.0, slope.y));

    let grazing = 1.0 - abs(dot(direction, normal));
    let fresnel = 0.04 + 0.66 * grazing * grazing * grazing * grazing;
    let mirrored = reflect(direction, normal);
    let from_sun = 1.0 - dot(mirrored, SUN);
    let sharpness = 0.004 / (from_sun + 0.004);
    let glint = sharpness * sharpness * 0.9 + 0.004 / (from_sun + 0.03);
    // From below, the surface mirrors the depths.
    let reflection = select(clear_sky(mirrored), point.colour.rgb, point.normal.y < 0.0);

    // A slanting ray crosses more of the liquid.
    let body = mix(point.colour.a, 1.0, grazing * grazing * 0.6);
    let reflected = min(fresnel + glint, 1.0);
    let alpha = mix(body, 1.0, reflected);
    let light = mix(reflection, SUNLIGHT, glint / (fresnel + glint));
    let colour = mix(point.colour.rgb, light, reflected / alpha);
    return vec4f(for_target(through_air(colour, direction, range)), alpha);
}

@fragment
fn plain_translucent_fragment(point: TranslucentPoint) -> @location(0) vec4f {
    return vec4f(for_target(point.colour.rgb), point.colour.a);
}
