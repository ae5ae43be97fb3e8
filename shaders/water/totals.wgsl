// The end of a tick: even rain and evaporation, and the few numbers that go back to the CPU.

import super::state::{
    tick, cells, faces, soils, tallies, tally, index_of, meters, ground_meters, dithered, admitted,
    ADDED, DEEPEST, EVAPORATED, GRAVITY, HELD, PACE,
};

// One invocation sums this many rows, which spares the tallies most of their traffic. `TOTALS_ROWS` in `water/mod.rs`
// must match.
const ROWS = 32u;
// Cells that a wave, and the water itself, should cross in one sub-step. Both are under the limits of the flow's passes.
const WAVE_COURANT = 0.52;
const FLOW_COURANT = 0.22;
const SOAKING_METERS = 0.003;
const DRYING_SECS = 40.0;

@compute @workgroup_size(64)
fn totals(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= tick.dims.x {
        return;
    }
    // The low and high halves of the 64-bit sums of what is added, evaporated and held.
    var low = vec3u(0u);
    var high = vec3u(0u);
    var pace = 0.0;
    var deepest = 0u;
    for (var row = id.y * ROWS; row < min((id.y + 1u) * ROWS, tick.dims.y); row++) {
        let sample = vec2u(id.x, row);
        let index = index_of(sample);
        let before = cells[index].depth_quanta;
        let rain = admitted(dithered(tick.rain_quanta, sample, 3u), before);
        let vapour = min(dithered(tick.evaporation_quanta, sample, 4u), before + rain);
        let counts = vec3u(rain, vapour, before + rain - vapour);
        cells[index].depth_quanta = counts.z;
        deepest = max(deepest, counts.z);
        low += counts;
        high += vec3u(low < counts);

        let speeds = abs(faces[index].meters_per_sec);
        let paces = vec2f(sqrt(GRAVITY * meters(counts.z)) / WAVE_COURANT, max(speeds.x, speeds.y) / FLOW_COURANT);
        // With momentum, waves ride on the current.
        pace = max(pace, select(max(paces.x, paces.y), paces.x + paces.y, tick.has_momentum != 0u));
        let drier = soils[index].wetness - tick.tick_secs / DRYING_SECS;
        soils[index].wetness = saturate(max(drier, meters(counts.z) / SOAKING_METERS));
    }
    tally_long(ADDED, low.x, high.x);
    tally_long(EVAPORATED, low.y, high.y);
    tally_long(HELD, low.z, high.z);
    atomicMax(&tallies[DEEPEST], deepest);
    // Floats that are not negative are in the same order as their bits.
    atomicMax(&tallies[PACE], bitcast<u32>(pace));
}

fn tally_long(which: u32, low: u32, high: u32) {
    tally(which, low);
    atomicAdd(&tallies[which + 1u], high);
}

// Puts the water back on the land, after that has been changed under it.
@compute @workgroup_size(64)
fn make_bed(@builtin(global_invocation_id) id: vec3u) {
    if id.x < tick.dims.x {
        cells[index_of(id.xy)].bed_meters = max(ground_meters(index_of(id.xy)), tick.sea_level_meters);
    }
}
