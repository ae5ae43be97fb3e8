// One sub-step of shallow water on a staggered grid: slope speeds up each face, and the faces then move water.
//
// Momentum is not carried along by the flow. That leaves a still lake still over any bed, and lets each pass work in
// place.

import super::state::{
    tick, cells, faces, Faces, tally, index_of, ahead_of, behind, is_on_rim, meters,
    DRAINED, FULL_QUANTA, GRAVITY, MAX_SHARE,
};

// Chezy's drag on a level bed, and its growth with the bed's slope. Steep streams are rough; with less growth, their
// flow breaks up into pulses.
const DRAG = 0.02;
const DRAG_BY_SLOPE = 0.35;
// Drag all but vanishes in deep water, where waves would otherwise never settle.
const DAMPING_PER_SEC = 0.03;
const MAX_FROUDE = 2.0;
// Cells that a wave may cross in a sub-step; past 0.7 the scheme is unstable. Water that has outgrown its sub-step
// feels less gravity until the next tick shortens it.
const MAX_COURANT = 0.58;

@compute @workgroup_size(64)
fn accelerate(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= tick.dims.x {
        return;
    }
    let own = cells[index_of(id.xy)];
    let east = cells[ahead_of(id.xy).x];
    let south = cells[ahead_of(id.xy).y];
    let their_quanta = vec2u(east.depth_quanta, south.depth_quanta);
    let rise = vec2f(east.bed_meters, south.bed_meters) - own.bed_meters;
    let mine = meters(own.depth_quanta);
    let theirs = vec2f(their_quanta) * tick.quantum_meters;

    // Only what stands above the higher bed can cross.
    let mine_over = max(mine - max(rise, vec2f(0.0)), vec2f(0.0));
    let theirs_over = max(theirs + min(rise, vec2f(0.0)), vec2f(0.0));
    let depth = max(max(mine_over, theirs_over), vec2f(1e-12));

    let fastest_wave = MAX_COURANT * min(tick.cell_meters.x, tick.cell_meters.y) / tick.step_secs;
    let gravity = min(vec2f(GRAVITY), fastest_wave * fastest_wave / depth);
    let fall = (mine - theirs - rise) / tick.cell_meters;
    let pushed = faces[index_of(id.xy)].meters_per_sec + gravity * fall * tick.step_secs;
    // Drag is solved for the new speed, so that a thin film neither overshoots nor rings.
    let drag = (DRAG + DRAG_BY_SLOPE * abs(rise) / tick.cell_meters) * tick.step_secs * length(pushed) / depth;
    let slowed = pushed / (0.5 + sqrt(0.25 + drag) + DAMPING_PER_SEC * tick.step_secs);
    let fastest = min(MAX_FROUDE * sqrt(GRAVITY * depth), MAX_SHARE * tick.cell_meters / tick.step_secs);
    let velocity = clamp(slowed, -fastest, fastest);

    let is_giving = velocity > vec2f(0.0);
    let has_room = select(vec2u(own.depth_quanta), their_quanta, is_giving) < vec2u(2u * FULL_QUANTA);
    let given = min(select(theirs_over, mine_over, is_giving), vec2f(meters(FULL_QUANTA)));
    faces[index_of(id.xy)] = Faces(velocity, select(vec2f(0.0), velocity * given, has_room));
}

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= tick.dims.x {
        return;
    }
    let index = index_of(id.xy);
    let west = faces[behind(id.xy).x].square_meters_per_sec.x;
    let north = faces[behind(id.xy).y].square_meters_per_sec.y;
    // Both sides of a face round the same product, and so agree to the quantum.
    let to_quanta = tick.step_secs / tick.quantum_meters / tick.cell_meters;
    let moved = vec4i(vec4f(west, north, faces[index].square_meters_per_sec) * to_quanta.xyxy);
    let cell = cells[index];
    var depth_quanta = cell.depth_quanta + bitcast<u32>(moved.x + moved.y - moved.z - moved.w);

    // The sea takes all that reaches it. An open edge is a weir, which water crosses at the speed of its waves.
    let is_sea = cell.bed_meters <= tick.sea_level_meters;
    if is_sea || (tick.is_open != 0u && is_on_rim(id.xy)) {
        let depth = meters(depth_quanta);
        let over_weir = u32(ceil(depth * sqrt(GRAVITY * depth) * max(to_quanta.x, to_quanta.y)));
        let lost = select(min(over_weir, depth_quanta), depth_quanta, is_sea);
        depth_quanta -= lost;
        tally(DRAINED, lost);
    }
    cells[index].depth_quanta = depth_quanta;
}
