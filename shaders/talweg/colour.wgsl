// Colours. Shaders work in linear light.

/// The linear colour for sRGB parts from 0 to 1.
fn srgb(encoded: vec3f) -> vec3f {
    let curved = pow((max(encoded, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4));
    return select(curved, encoded / 12.92, encoded <= vec3f(0.04045));
}

/// The linear colour for an sRGB code such as `0x85d534`.
fn hex(code: u32) -> vec3f {
    return srgb(vec3f((vec3u(code) >> vec3u(16u, 8u, 0u)) & vec3u(255u)) / 255.0);
}

/// How bright a linear colour looks.
fn luminance(linear: vec3f) -> f32 {
    return dot(linear, vec3f(0.2126, 0.7152, 0.0722));
}

/// A colour ramp, part way through being read. Make one with `ramp`, add stops, and take `rgb`.
struct Ramp {
    rgb: vec3f,
    x: f32,
    last_stop: f32,
}

/// Starts reading a ramp at `x`, with its first stop.
fn ramp(x: f32, position: f32, colour: vec3f) -> Ramp {
    return Ramp(colour, x, position);
}

/// Adds a stop, which the ramp reaches in a straight line from the last.
fn stop(so_far: Ramp, position: f32, colour: vec3f) -> Ramp {
    let t = saturate((so_far.x - so_far.last_stop) / max(position - so_far.last_stop, 1e-20));
    return Ramp(mix(so_far.rgb, colour, t), so_far.x, position);
}
