// One sub-step of shallow water without `momentum`: slope speeds up each face, and the faces then move water.
//
// Nothing carries momentum along with the flow, so each pass can work in place.

import super::state::{tick, cells, faces, Faces, index_of, ahead_of, behind, meters, FULL_QUANTA, MAX_SHARE};
import super::transport::{stable_gravity, dragged, froude_limit, move_water};

const DAMPING_PER_SEC = 0.03;
const MAX_FROUDE = 2.0;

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

    let fall = (mine - theirs - rise) / tick.cell_meters;
    let pushed = faces[index_of(id.xy)].meters_per_sec + stable_gravity(depth) * fall * tick.step_secs;
    let slowed = dragged(pushed, depth, rise, DAMPING_PER_SEC);
    let fastest = min(froude_limit(MAX_FROUDE, depth), MAX_SHARE * tick.cell_meters / tick.step_secs);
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
    let west = faces[behind(id.xy).x].square_meters_per_sec.x;
    let north = faces[behind(id.xy).y].square_meters_per_sec.y;
    move_water(id.xy, vec4f(west, north, faces[index_of(id.xy)].square_meters_per_sec));
}
