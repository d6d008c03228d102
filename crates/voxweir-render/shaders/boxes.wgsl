// Plain boxes, one an instance, lit and fogged as the quads are.

// Mirrors `BoxInstance` in src/boxes.rs, which explains the fields.
struct BoxInstance {
    @location(0) block: vec3i,
    @location(1) colour: vec4f,
    @location(2) offset: vec3f,
    @location(3) size: vec3f,
}

struct BoxPoint {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(perspective, centroid) position: vec3f,
    // From -1 to 1 across the face.
    @location(1) across: vec2f,
    @location(2) @interpolate(flat) colour: vec3f,
}

// Four vertices make a face, in the order and with the winding of a quad's.
@vertex
fn box_vertex(@builtin(vertex_index) vertex: u32, box: BoxInstance) -> BoxPoint {
    let face = vertex >> 2u;
    let axis = face >> 1u;
    let is_positive = f32(face & 1u);
    let along_normal = vec3f(vec3u(axis) == vec3u(0u, 1u, 2u));
    let u = select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 0.0, 1.0), axis == 0u);
    let v = select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), axis == 1u);
    let side = vec2f(vec2u((vertex ^ (0x1au >> face)) & 1u, (vertex >> 1u) & 1u));
    let corner = along_normal * is_positive + u * side.x + v * side.y;
    let position = vec3f(box.block) + (box.offset + corner * box.size - frame.eye_fraction);
    let light = light_on(along_normal * (is_positive * 2.0 - 1.0));
    return BoxPoint(project(position), position, side * 2.0 - 1.0, box.colour.rgb * light);
}

// Darker edges tell apart boxes that lie side by side.
fn edged_colour(point: BoxPoint) -> vec3f {
    let edge = max(abs(point.across.x), abs(point.across.y));
    return point.colour * (1.0 - 0.22 * smoothstep(0.7, 1.0, edge));
}

@fragment
fn box_fragment(point: BoxPoint) -> @location(0) vec4f {
    let range = length(point.position);
    return vec4f(for_target(through_air(edged_colour(point), point.position / range, range)), 1.0);
}

@fragment
fn plain_box_fragment(point: BoxPoint) -> @location(0) vec4f {
    return vec4f(for_target(edged_colour(point)), 1.0);
}
