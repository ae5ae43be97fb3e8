// Curves that reshape a height or a weight.

/// `pow` of the magnitude, with the sign kept. Plain `pow` of a negative number is not a number.
fn signed_pow(x: f32, power: f32) -> f32 {
    return sign(x) * pow(max(abs(x), 1e-30), power);
}

/// Steps `interval` apart. A `sharpness` of 0 changes nothing, and 1 gives flat treads between cliffs.
fn terrace(height: f32, interval: f32, sharpness: f32) -> f32 {
    let level = floor(height / interval);
    let t = height / interval - level;
    let half_riser = 0.5 - 0.48 * saturate(sharpness);
    let stepped = smoothstep(0.5 - half_riser, 0.5 + half_riser, t);
    return (level + mix(t, stepped, saturate(3.0 * sharpness))) * interval;
}

/// 0 at `start` and 1 at `end`, eased between. Unlike `smoothstep`, the two may be equal or in falling order.
fn fade(start: f32, end: f32, x: f32) -> f32 {
    let t = select(saturate((x - start) / (end - start)), step(start, x), start == end);
    return t * t * (3.0 - 2.0 * t);
}

/// 1 between `low` and `high` and 0 outside, with edges `softness` wide.
fn band(low: f32, high: f32, softness: f32, x: f32) -> f32 {
    let reach = 0.5 * softness;
    return fade(low - reach, low + reach, x) * (1.0 - fade(high - reach, high + reach, x));
}

/// `max`, with the crease rounded off where the two are within `width` of each other.
fn smooth_max(a: f32, b: f32, width: f32) -> f32 {
    let overlap = max(width - abs(a - b), 0.0);
    return max(a, b) + overlap * overlap / (4.0 * max(width, 1e-30));
}

/// `min`, with the crease rounded off where the two are within `width` of each other.
fn smooth_min(a: f32, b: f32, width: f32) -> f32 {
    return -smooth_max(-a, -b, width);
}
