// What the sun, the moon and the sky give at the frame's time of day.

// The sun goes round this axis. `View::sun` in src/view.rs agrees.
const POLE = vec3f(0.0, 0.681998, -0.731354);

// Where it is at the default time, and its light then.
const MORNING_SUN = vec3f(0.707107, 0.517145, 0.482246);
const SUNLIGHT = vec3f(0.92, 0.76, 0.48);

const MOONLIGHT = vec3f(0.90, 0.93, 1.0);

// The colour of the sun or the moon, as water mirrors it.
fn glint_colour() -> vec3f {
    let sun = mix(vec3f(1.0, 0.95, 0.83), vec3f(1.0, 0.7, 0.4), frame.daylight.dusk);
    return select(MOONLIGHT, sun, frame.daylight.sun.y > 0.0);
}

// Blue light from the sky, and a little that the ground bounces back. This and the next are linear.
fn ambient_on(normal: vec3f) -> vec3f {
    return mix(vec3f(0.25, 0.25, 0.28), vec3f(0.52, 0.60, 0.74), normal.y * 0.5 + 0.5) * (1.0 + 0.14 * abs(normal.z));
}

fn direct_on(normal: vec3f, source: vec3f) -> f32 {
    return max(dot(normal, source), 0.0) * (0.8 + 0.3 * normal.y);
}

fn brightness_of(light: vec3f) -> f32 {
    return dot(light, vec3f(0.3, 0.5, 0.2));
}

// What a face can get under the open sky.
struct Exposure {
    // The sky's light, which is linear, and then the share of the direct light.
    open: vec4f,
    // Tells the facings apart where the sky does not reach, the same at any time.
    relief: f32,
}

fn exposure_of(normal: vec3f) -> Exposure {
    let ambient = ambient_on(normal);
    return Exposure(
        vec4f(ambient * frame.daylight.skylight, direct_on(normal, frame.daylight.source)),
        brightness_of(sqrt(ambient + SUNLIGHT * direct_on(normal, MORNING_SUN))),
    );
}

// The light under the open sky, where `sunshine` is 0 in a shadow and 1 outside.
fn daylight_on(open: vec4f, sunshine: f32) -> vec3f {
    return sqrt(open.rgb + frame.daylight.direct * (open.a * sunshine));
}
