// Blocks in Bevy's prepass and shadow maps.

#import bevy_pbr::{mesh_view_bindings::view, prepass_bindings::previous_view_uniforms}
#ifdef PREPASS_FRAGMENT
#import bevy_pbr::prepass_io::FragmentOutput
#endif
#import voxweir::bindings::Vertex
#import voxweir::faces::{Point, colour_at, point_of}

@vertex
fn vertex(vertex: Vertex) -> Point {
    var point = point_of(vertex);
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    point.unclipped_depth = point.clip.z;
    point.clip.z = min(point.clip.z, 1.0);
#endif
    return point;
}

fn cut_holes(point: Point) {
#ifdef CUT_OUT_LAYER
    if colour_at(point).a < 0.5 {
        discard;
    }
#endif
}

#ifdef PREPASS_FRAGMENT
@fragment
fn fragment(point: Point) -> FragmentOutput {
    cut_holes(point);
    var out: FragmentOutput;
#ifdef NORMAL_PREPASS
    out.normal = vec4f(0.5 + 0.5 * point.normal.xyz, 1.0);
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.frag_depth = point.unclipped_depth;
#endif
#ifdef MOTION_VECTOR_PREPASS
    let now = view.unjittered_clip_from_world * vec4f(point.scene, 1.0);
    let before = previous_view_uniforms.clip_from_world * vec4f(point.previous_scene, 1.0);
    out.motion_vector = (now.xy / now.w - before.xy / before.w) * vec2f(0.5, -0.5);
#endif
    return out;
}
#else
@fragment
fn fragment(point: Point) {
    cut_holes(point);
}
#endif
