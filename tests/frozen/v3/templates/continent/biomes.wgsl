// What grows where. The colours and the plants all ask here, so they agree.

import talweg::noise::{Fractal, fbm2, fractal};
import talweg::shape::{fade};
import talweg::texture::{sample_map};

/// @map(temperature)
var temperature: texture_2d<f32>;
/// @map(rainfall)
var rainfall: texture_2d<f32>;

struct Biome {
    degrees_c: f32,
    /// Rainfall over what the warmth could dry. It is under 0.4 in a desert, and over 1 in a forest.
    moisture: f32,
    /// From about -1 to 1, to make borders ragged.
    patches: f32,
    forest: f32,
    turf: f32,
    rock: f32,
    snow: f32,
    /// Water, in the bed of a river.
    river: f32,
    /// Sand and gravel, on beaches and along streams.
    loose: f32,
}

fn biome_at(s: Surface) -> Biome {
    var b: Biome;
    b.patches = fbm2(s.pos / 6000.0, Fractal(6, 2.7, 0.75, s.footprint / 6000.0));
    b.degrees_c = sample_map(temperature, s.uv) + 2.0 * b.patches + 2.0 * s.normal.z;
    let stream = log2(s.flow + 1.0);
    // Valleys are moister than the ridges between them.
    let watered = 0.25 * fade(20.0, 28.0, stream) + 0.2 * b.patches + 0.3 * fbm2(s.pos / 70000.0, fractal(3));
    b.moisture = sample_map(rainfall, s.uv) / max(330.0 + 32.0 * b.degrees_c, 250.0) + watered;

    // From -1 in a gully to 1 on a rib.
    let rib = clamp(s.curvature * 5.0 * max(s.footprint, 2.0), -1.0, 1.0);
    let is_dry = f32(s.water_depth <= 0.0);
    b.river = fade(27.0, 30.0, stream + 0.7 * log2(1000.0 / clamp(s.footprint, 8.0, 1000.0))) * is_dry;
    b.rock = max(fade(38.0, 49.0, s.slope + 9.0 * b.patches), fade(-2.5, -5.5, b.degrees_c));
    b.snow = fade(-4.0, -7.0, b.degrees_c) * fade(52.0, 38.0, s.slope + 9.0 * b.patches + 5.0 * rib + 0.6 * (b.degrees_c + 12.0));
    b.loose = max(fade(2.5, 1.0, s.height - s.sea_level) * fade(400.0, 50.0, s.footprint), 0.8 * fade(17.0, 21.0, stream) * fade(30.0, 8.0, s.footprint));
    let soil = (1.0 - b.rock) * (1.0 - b.loose) * (1.0 - b.river) * is_dry;
    b.turf = soil * fade(0.2, 0.55, b.moisture);
    let openness = fbm2(s.pos / 700.0, Fractal(3, 2.3, 0.6, s.footprint / 700.0)) + 0.3 * b.patches;
    // From far off, clearings only make the forest paler.
    let softness = 0.06 + s.footprint / 600.0;
    let clearings = fade(-softness, softness, openness - 0.14 - 0.3 * softness);
    b.forest = soil * (1.0 - 0.95 * clearings) * fade(0.85, 1.1, b.moisture) * fade(1.0, 3.5, b.degrees_c);
    return b;
}
