// What both models of flow share: bed drag, and moving water across the faces.

import super::state::{tick, cells, tally, index_of, is_on_rim, meters, DRAINED, GRAVITY};

// Chezy's drag on a level bed, and its growth with the bed's slope. Steep streams are rough; with less growth, their
// flow breaks up into pulses.
const DRAG = 0.02;
const DRAG_BY_SLOPE = 0.35;
// Cells that a wave may cross in a sub-step; past 0.7 the scheme is unstable.
const MAX_COURANT = 0.58;

// Water that has outgrown its sub-step feels less gravity until the next tick shortens it.
fn stable_gravity(depth: vec2f) -> vec2f {
    let fastest_wave = MAX_COURANT * min(tick.cell_meters.x, tick.cell_meters.y) / tick.step_secs;
    return min(vec2f(GRAVITY), fastest_wave * fastest_wave / depth);
}

// Drag is solved for the new speed, so that a thin film neither overshoots nor rings. It all but vanishes in deep water,
// where only the damping lets waves settle.
fn dragged(velocity: vec2f, depth: vec2f, rise: vec2f, damping_per_sec: f32) -> vec2f {
    let drag = (DRAG + DRAG_BY_SLOPE * abs(rise) / tick.cell_meters) * tick.step_secs * length(velocity) / depth;
    return velocity / (0.5 + sqrt(0.25 + tick.friction * drag) + tick.friction * damping_per_sec * tick.step_secs);
}

fn froude_limit(max_froude: f32, depth: vec2f) -> vec2f {
    return max_froude / max(tick.friction, 1e-6) * sqrt(GRAVITY * depth);
}

// `flows` are in square metres a second, through the west, north, east and south faces.
fn move_water(sample: vec2u, flows: vec4f) {
    let index = index_of(sample);
    // Both sides of a face round the same product, and so agree to the quantum.
    let to_quanta = tick.step_secs / tick.quantum_meters / tick.cell_meters;
    let moved = vec4i(flows * to_quanta.xyxy);
    let cell = cells[index];
    var depth_quanta = cell.depth_quanta + bitcast<u32>(moved.x + moved.y - moved.z - moved.w);

    // The sea takes all that reaches it. An open edge is a weir, which water crosses at the speed of its waves.
    let is_sea = cell.bed_meters <= tick.sea_level_meters;
    if is_sea || (tick.is_open != 0u && is_on_rim(sample)) {
        let depth = meters(depth_quanta);
        let over_weir = u32(ceil(depth * sqrt(GRAVITY * depth) * max(to_quanta.x, to_quanta.y)));
        let lost = select(min(over_weir, depth_quanta), depth_quanta, is_sea);
        depth_quanta -= lost;
        tally(DRAINED, lost);
    }
    cells[index].depth_quanta = depth_quanta;
}
