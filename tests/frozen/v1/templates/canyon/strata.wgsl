// The beds of rock and the river's course, which all the other shaders share.

const BED_METERS = 62.0;

// Counts beds upward. They are uneven in thickness, and dip a little.
fn bed_at(pos: vec2f, height: f32) -> f32 {
    let level = (height + 0.012 * pos.x) / BED_METERS;
    return level + 0.22 * sin(2.3 * level);
}

// Metres from the middle of the river, which runs from north to south.
fn off_course(pos: vec2f) -> f32 {
    let turn = (pos.y + 940.0) / 170.0;
    return abs(pos.x - 170.0 * sin(turn)) * inverseSqrt(1.0 + 0.6 * cos(turn) * cos(turn));
}

// The height of the river's bed.
fn river_bed(pos: vec2f) -> f32 {
    return 12.0 - 0.012 * pos.y + 0.25 * max(-950.0 - pos.y, 0.0);
}
