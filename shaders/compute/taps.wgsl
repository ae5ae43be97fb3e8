// Interpolation along one axis. `resample.rs` is the CPU reference.

const LINEAR = 0u;
const CUBIC = 1u;

struct Taps {
    indices: vec4i,
    weights: vec4f,
}

// The taps for a place that is `t` of the way from sample `first` to the next, on an axis of `len` samples.
fn taps_at(first: i32, t: f32, len: i32, interpolation: u32) -> Taps {
    let s = 1.0 - t;
    var w = vec4f(s * s * s / 6.0, 2.0 / 3.0 - t * t * (1.0 - 0.5 * t), 2.0 / 3.0 - s * s * (1.0 - 0.5 * s), t * t * t / 6.0);
    if interpolation == LINEAR {
        w = vec4f(0.0, s, t, 0.0);
    } else if interpolation == CUBIC {
        w = vec4f(-0.5 * t * s * s, s + t * s * (1.0 - 1.5 * t), t + t * s * (1.0 - 1.5 * s), -0.5 * t * t * s);
    }
    // Past an edge the grid is continued as a straight line.
    w += select(0.0, w.x, first == 0) * vec4f(-1.0, 2.0, -1.0, 0.0);
    w += select(0.0, w.w, first == len - 2) * vec4f(0.0, -1.0, 2.0, -1.0);
    return Taps(clamp(first + vec4i(-1, 0, 1, 2), vec4i(0), vec4i(len - 1)), w);
}

fn taps_around(position: f32, len: i32, interpolation: u32) -> Taps {
    let held = clamp(position, 0.0, f32(len - 1));
    let first = min(i32(held), len - 2);
    return taps_at(first, held - f32(first), len, interpolation);
}
