// Springs, drains and showers. `sources.rs` lists the tiles that they touch, so the rest of the grid costs nothing.

import super::state::{tick, cells, tally, index_of, dithered, admitted, ADDED, DRAINED};

struct Tile {
    first_sample: vec2u,
    first_source: u32,
    source_count: u32,
}

struct Source {
    centre_sample: vec2f,
    radii_samples: vec2f,
    // Quanta for each sample; below 0 to take water.
    amount: f32,
    // 1 to fade toward the rim.
    softness: f32,
}

@group(1) @binding(0) var<storage, read> tiles: array<Tile>;
@group(1) @binding(1) var<storage, read> sources: array<Source>;

@compute @workgroup_size(16, 16)
fn pour(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) within: vec3u) {
    let tile = tiles[group.x];
    let sample = tile.first_sample + within.xy;
    if any(sample >= tick.dims) {
        return;
    }
    var given = 0.0;
    var taken = 0.0;
    for (var index = 0u; index < tile.source_count; index++) {
        let source = sources[tile.first_source + index];
        let offset = (vec2f(sample) - source.centre_sample) / source.radii_samples;
        let inside = 1.0 - dot(offset, offset);
        let quanta = select(0.0, source.amount * mix(1.0, inside * inside, source.softness), inside >= 0.0);
        given += max(quanta, 0.0);
        taken += max(-quanta, 0.0);
    }
    let before = cells[index_of(sample)].depth_quanta;
    let added = admitted(dithered(given, sample, 1u), before);
    let drained = min(dithered(taken, sample, 2u), before + added);
    cells[index_of(sample)].depth_quanta = before + added - drained;
    tally(ADDED, added);
    tally(DRAINED, drained);
}
