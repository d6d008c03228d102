// What the sun, the moon and the sky give at the frame's time of day.

// The sun goes round this axis. `View::sun` in src/view.rs agrees.
const POLE = vec3f(0.0, 0.681998, -0.731354);

// Where it is at the default time.
const MORNING_SUN = vec3f(0.707107, 0.517145, 0.482246);

const MOONLIGHT = vec3f(0.90, 0.93, 1.0);

// From 0 at night to 1 once the sun is well up.
fn day() -> f32 {
    return smoothstep(-0.2, 0.22, frame.sun.y);
}

// 1 while the sun is at the horizon.
fn dusk() -> f32 {
    return 1.0 - smoothstep(0.04, select(0.24, 0.36, frame.sun.y > 0.0), abs(frame.sun.y));
}

// What the colours of the day's sky are multiplied by.
fn sky_tint() -> vec3f {
    return mix(vec3f(0.085, 0.10, 0.17), vec3f(1.0), day());
}

// The brighter of the sun and the moon, as water mirrors it: its direction, and its strength.
fn luminary() -> vec4f {
    let strength = smoothstep(0.0, 0.05, abs(frame.sun.y));
    return select(vec4f(-frame.sun, 0.4 * strength), vec4f(frame.sun, strength), frame.sun.y > 0.0);
}

fn luminary_colour() -> vec3f {
    return select(MOONLIGHT, mix(vec3f(1.0, 0.95, 0.83), vec3f(1.0, 0.7, 0.4), dusk()), frame.sun.y > 0.0);
}

// Blue light from the sky, and a little that the ground bounces back. This and the next are linear.
fn ambient_on(normal: vec3f) -> vec3f {
    return mix(vec3f(0.25, 0.25, 0.28), vec3f(0.52, 0.60, 0.74), normal.y * 0.5 + 0.5) * (1.0 + 0.14 * abs(normal.z));
}

fn direct_on(normal: vec3f, source: vec3f) -> f32 {
    return max(dot(normal, source), 0.0) * (0.8 + 0.3 * normal.y);
}

const SUNLIGHT = vec3f(0.92, 0.76, 0.48);

// The light on a face under the open sky.
fn light_on(normal: vec3f) -> vec3f {
    let sky = mix(vec3f(0.06, 0.075, 0.15), mix(vec3f(1.0), vec3f(0.8, 0.6, 0.58), dusk()), day() * day());
    // A sun that is high would bleach the ground.
    let sun = mix(SUNLIGHT, vec3f(1.0, 0.4, 0.12), dusk()) * smoothstep(-0.04, 0.08, frame.sun.y)
        * (1.0 - 0.25 * smoothstep(0.52, 0.74, frame.sun.y));
    let moon = vec3f(0.04, 0.052, 0.09) * smoothstep(0.02, 0.3, -frame.sun.y);
    return sqrt(ambient_on(normal) * sky + sun * direct_on(normal, frame.sun) + moon * direct_on(normal, -frame.sun));
}

fn brightness_of(light: vec3f) -> f32 {
    return dot(light, vec3f(0.3, 0.5, 0.2));
}

// Tells the facings apart where the sky does not reach, the same at any time.
fn relief_of(normal: vec3f) -> f32 {
    return brightness_of(sqrt(ambient_on(normal) + SUNLIGHT * direct_on(normal, MORNING_SUN)));
}
