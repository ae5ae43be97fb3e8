// Once a tick: the current carries its load, takes up or drops more, and the banks slump.

import super::state::{
    tick, cells, faces, rocks, soils, tally, index_of, ahead_of, behind, is_on_rim, meters, ground_meters, velocity_at,
    CARRIED_OFF, MAX_SHARE,
};

// Quanta that cross to the east and south: of load in x and y, and of slumping ground in z and w.
@group(1) @binding(0) var<storage, read_write> crossings: array<vec4i>;

// Sediment for each part of water, by the square of the speed beyond that which first moves any. This is thousands of
// times nature's, so that a gorge takes minutes.
const CONCENTRATION = 0.006;
const MIN_SPEED = 0.6;
const MAX_CONCENTRATION = 0.5;
// How fast the load nears what the water can carry.
const PICKING_UP_PER_SEC = 0.12;
const SETTLING_PER_SEC = 0.25;
const SLUMPING_PER_SEC = 0.8;
const MAX_SHIFT_QUANTA = 0x20000000;

// What has been laid down is loose, whatever lies under it.
fn softness(index: u32) -> f32 {
    return select(1.0 - rocks[index].hardness, 1.0, soils[index].shift_quanta > 0);
}

// Slopes that the stack made stand as they are, however steep, until water makes them steeper.
fn slump(own: u32, other: u32, cell_meters: f32) -> i32 {
    let made = rocks[own].height_meters - rocks[other].height_meters;
    let drop = made + f32(soils[own].shift_quanta - soils[other].shift_quanta) * tick.soil_quantum_meters;
    let steepest = tick.bank_slope * cell_meters;
    let excess = drop - clamp(drop, min(made, -steepest), max(made, steepest));
    let upper = select(other, own, excess > 0.0);
    let quanta = abs(excess) * min(SLUMPING_PER_SEC * tick.tick_secs, 0.12) / tick.soil_quantum_meters;
    let loose = 0.25 * f32(max(soils[upper].shift_quanta, 0));
    return i32(sign(excess) * max(min(quanta, loose), quanta * (1.0 - rocks[upper].hardness)));
}

fn carried(own: u32, other: u32, square_meters_per_sec: f32, cell_meters: f32) -> i32 {
    let giver = select(other, own, square_meters_per_sec > 0.0);
    let share = square_meters_per_sec * tick.tick_secs / (cell_meters * meters(max(cells[giver].depth_quanta, 1u)));
    return i32(clamp(share, -MAX_SHARE, MAX_SHARE) * f32(soils[giver].load_quanta));
}

@compute @workgroup_size(64)
fn carry(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= tick.dims.x {
        return;
    }
    let index = index_of(id.xy);
    let ahead = ahead_of(id.xy);
    let flow = faces[index].square_meters_per_sec;
    crossings[index] = vec4i(
        carried(index, ahead.x, flow.x, tick.cell_meters.x),
        carried(index, ahead.y, flow.y, tick.cell_meters.y),
        slump(index, ahead.x, tick.cell_meters.x),
        slump(index, ahead.y, tick.cell_meters.y),
    );
}

@compute @workgroup_size(64)
fn settle(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= tick.dims.x {
        return;
    }
    let index = index_of(id.xy);
    let own = crossings[index];
    let gained = crossings[behind(id.xy).x].xz + crossings[behind(id.xy).y].yw - own.xz - own.yw;
    let load = soils[index].load_quanta + gained.x;
    let shift = soils[index].shift_quanta + gained.y;

    let velocity = velocity_at(id.xy);
    let vigour = max(dot(velocity, velocity) - MIN_SPEED * MIN_SPEED, 0.0);
    // The depth in quanta of sediment, capped so that a load and all that its neighbours bring cannot overflow.
    let depth_quanta = min(f32(cells[index].depth_quanta) * (tick.quantum_meters / tick.soil_quantum_meters), 0x1p29);
    let spare = min(tick.erosion * CONCENTRATION * vigour, MAX_CONCENTRATION) * depth_quanta - f32(load);
    let picked_up = spare * min(PICKING_UP_PER_SEC * tick.tick_secs, 1.0) * softness(index);
    // Water holds no more than its own volume, so where it dries up or meets the sea, all is dropped at once.
    let dropped = max(-spare * min(SETTLING_PER_SEC * tick.tick_secs, 1.0), f32(load) - depth_quanta);
    var taken = clamp(i32(select(-dropped, picked_up, spare > 0.0)), -load, max(shift + MAX_SHIFT_QUANTA, 0));

    // An open edge is the level that the land wears down to, and what reaches it is gone.
    var lost = 0;
    if tick.is_open != 0u && is_on_rim(id.xy) {
        taken = 0;
        lost = load;
        tally(CARRIED_OFF, u32(lost));
    }
    soils[index].load_quanta = load + taken - lost;
    soils[index].shift_quanta = shift - taken;
    cells[index].bed_meters = max(ground_meters(index), tick.sea_level_meters);
}
