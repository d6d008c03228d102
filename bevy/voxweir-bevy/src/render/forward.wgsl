// Blocks under Bevy's lights.

#import bevy_pbr::{
    lighting,
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    mesh_view_bindings as view_bindings,
    mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT,
    pbr_functions,
    pbr_types,
    shadows,
}
#ifdef OIT_ENABLED
#import bevy_core_pipeline::oit::oit_draw
#endif
#import voxweir::bindings::{Vertex, world}
#import voxweir::faces::{Point, WAVES, colour_at, has_flag, point_of}
#import voxweir::light::light_at

@vertex
fn vertex(vertex: Vertex) -> Point {
    return point_of(vertex);
}

// From 1 where the face is open, down into its corners.
fn openness(point: Point) -> f32 {
    let corners = vec4f((vec4u(point.words.y) >> vec4u(0u, 2u, 4u, 6u)) & vec4u(3u));
    let across = saturate(point.uv.zw);
    let edges = mix(corners.xy, corners.zw, across.y);
    return 1.0 - 0.22 * mix(edges.x, edges.y, across.x) * (1.0 - point.normal.w);
}

// Three waves that each fit a chunk a whole number of times, and flatten before a pixel spans them.
fn rippled(point: Point, normal: vec3f, blocks_a_pixel: f32) -> vec3f {
    let along_x = vec3f(3.0, -7.0, 17.0);
    let along_z = vec3f(2.0, 9.0, -11.0);
    let turns = (along_x * point.voxel.x + along_z * point.voxel.z) / 32.0 + vec3f(3.0, 5.0, 7.0) * f32(world.millis % 16384u) / 16384.0;
    let waves = sin(6.2831853 * turns) * saturate(1.0 - blocks_a_pixel * vec3f(1.0, 3.0, 6.0));
    let slope = vec2f(dot(waves, vec3f(0.02, -0.015, 0.015)), dot(waves, vec3f(0.015, 0.02, -0.01)));
    return normalize(normal + abs(normal.y) * vec3f(slope.x, 0.0, slope.y));
}

// What Bevy's directional lights add to a surface.
fn sunlight(in: pbr_types::PbrInput) -> vec3f {
    let material = in.material;
    var surface: lighting::LightingInput;
    surface.layers[0].N = in.N;
    surface.layers[0].R = reflect(-in.V, in.N);
    surface.layers[0].NdotV = max(dot(in.N, in.V), 0.0001);
    surface.layers[0].perceptual_roughness = material.perceptual_roughness;
    surface.layers[0].roughness = lighting::perceptualRoughnessToRoughness(material.perceptual_roughness);
    surface.P = in.world_position.xyz;
    surface.V = in.V;
    surface.diffuse_color = material.base_color.rgb;
    surface.F0_dielectric = pbr_functions::calculate_F0_dielectric(material.reflectance);
    surface.F0_metallic = material.base_color.rgb;
    surface.F_ab = lighting::F_AB(material.perceptual_roughness, surface.layers[0].NdotV);

    let view_z = (view_bindings::view.view_from_world * in.world_position).z;
    var sum = vec3f(0.0);
    for (var sun = 0u; sun < view_bindings::lights.n_directional_lights; sun += 1u) {
        var share = 1.0;
        if (view_bindings::lights.directional_lights[sun].flags & DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u {
            share = shadows::fetch_directional_shadow(sun, in.world_position, in.world_normal, view_z, in.frag_coord.xy);
        }
        sum += share * lighting::directional_light(sun, &surface, true);
    }
    return sum * view_bindings::view.exposure;
}

@fragment
fn fragment(point: Point) -> @location(0) vec4f {
    let colour = colour_at(point);
    let block_width = length(world.scene_from_local[0].xyz);
    let blocks_a_pixel = length(fwidth(point.scene)) / block_width;
#ifdef CUT_OUT_LAYER
    if colour.a < 0.5 {
        discard;
    }
#endif

    var in = pbr_types::pbr_input_new();
    in.flags = MESH_FLAGS_SHADOW_RECEIVER_BIT;
    in.frag_coord = point.clip;
    in.world_position = vec4f(point.scene, 1.0);
    in.world_normal = point.normal.xyz;
    in.N = in.world_normal;
    in.is_orthographic = view_bindings::view.clip_from_view[3].w == 1.0;
    in.V = pbr_functions::calculate_view(in.world_position, in.is_orthographic);
    in.material.flags = pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    in.material.metallic = 0.0;

    let open = openness(point);
#ifdef TRANSLUCENT_LAYER
    let is_liquid = has_flag(point, WAVES);
    let facing = dot(in.N, in.V);
    // Only a liquid is seen from inside.
    if facing < 0.0 && !is_liquid {
        discard;
    }
    // A slanting ray crosses more of it.
    let slant = select(0.0, 1.0 - abs(facing), is_liquid);
    in.N = select(in.N, rippled(point, in.N, blocks_a_pixel), is_liquid);
    in.material.base_color = vec4f(colour.rgb, mix(colour.a, 1.0, 0.6 * slant * slant));
    in.material.perceptual_roughness = 0.2;
#else
    in.material.base_color = vec4f(colour.rgb * mix(open, 1.0, 0.35), 1.0);
    in.material.perceptual_roughness = 0.95;
    in.material.reflectance = vec3f(0.1);
#endif

    // Coarse chunks have no light, so it fades to the open sky's before they start.
    var farness = 1.0;
    for (var viewer = 0; viewer < 4; viewer += 1) {
        let ball = world.detailed[viewer];
        farness = min(farness, distance(point.scene, ball.xyz) / block_width / max(ball.w, 1e-6));
    }
    let levels = mix(light_at(point), vec4f(0.0, 0.0, 0.0, 1.0), smoothstep(0.7, 1.0, farness));
    let light = levels * levels * levels;
    let glow = point.normal.w * point.normal.w;
    in.material.emissive = vec4f(in.material.base_color.rgb * max(light.rgb, vec3f(glow)) * world.lamp_luminance, 1.0);

    var ambient = open * mix(world.ambient_in_the_dark, 1.0, light.a);
#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
#ifndef TRANSLUCENT_LAYER
    ambient *= textureLoad(view_bindings::screen_space_ambient_occlusion_texture, vec2i(point.clip.xy), 0).r;
#endif
#endif
    in.diffuse_occlusion = vec3f(ambient);
    in.specular_occlusion = open * light.a;

    var lit = pbr_functions::apply_pbr_lighting(in);
    // Shadow maps may be off, and do not reach far. So the sun is taken out again where the sky does not reach, and
    // Bevy's lamps are left in.
    if light.a < 0.999 {
        lit = vec4f(max(lit.rgb - (1.0 - light.a) * sunlight(in), vec3f(0.0)), lit.a);
    }
    lit = pbr_functions::main_pass_post_lighting_processing(in, lit);
#ifdef OIT_ENABLED
#ifdef TRANSLUCENT_LAYER
    oit_draw(point.clip, lit);
    discard;
#endif
#endif
    return lit;
}
