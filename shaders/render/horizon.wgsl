// The land past the terrain's edge: reflections of the terrain, bent so that they do not look like it.
import super::frame::{frame, height_at};

// How many half widths from the middle the far land has sunk to a plain. Must match `REACH` in `horizon.rs`.
const REACH = 9.0;

// The place on the terrain that stands for a place anywhere.
struct Source {
    // The place that is stood for.
    place: vec2f,
    xz: vec2f,
    // -1 along an axis that is reflected.
    flip: vec2f,
    // Multiplies heights above the lowest.
    relief: f32,
}

fn has_horizon() -> bool {
    return frame.horizon_relief >= 0.0;
}

fn source_of(xz: vec2f) -> Source {
    let p = xz / (0.5 * frame.size_meters);
    let out = max(abs(p.x), abs(p.y));
    let bent = p + smoothstep(1.0, 1.7, out) * (0.26 * sin(p.yx * vec2f(1.3, 1.1) + vec2f(0.7, 2.1)) + 0.07 * sin(p.yx * 3.1 + p * 1.3));
    let lap = bent + 1.0 - 4.0 * floor((bent + 1.0) / 4.0) - 2.0;
    let swell = 1.0 + 0.22 * smoothstep(1.0, 2.0, out) * sin(1.2 * p.x + 1.0) * sin(0.9 * p.y + 2.0);
    let relief = mix(1.0, frame.horizon_relief, smoothstep(1.0, 2.5, out)) * swell * (1.0 - smoothstep(0.6 * REACH, REACH, out));
    let is_beyond = has_horizon() && out > 1.0;
    return Source(
        xz,
        select(xz, (1.0 - abs(lap)) * 0.5 * frame.size_meters, is_beyond),
        select(vec2f(1.0), vec2f(-1.0), vec2(is_beyond) & (lap > vec2f(0.0))),
        select(1.0, relief, is_beyond),
    );
}

fn height_from(source: Source) -> f32 {
    let height = height_at(source.xz);
    return height + (source.relief - 1.0) * (height - frame.height_range_meters.x);
}
