// Where hard and soft beds lie. `rock/beds.rs` is the CPU reference.

import talweg::hash::{hash_u32, unit_float};

const CONTACT_SHARE = 0.03;

struct Beds {
    down_dip: vec2f,
    dip_slope: f32,
    level_meters: f32,
    fold_height_meters: f32,
    fold_length_meters: f32,
    thickness_meters: f32,
    variation: f32,
    hard_share: f32,
    seed: u32,
}

// The height of the top of the hard bed at the strata's `level`.
fn datum_at(beds: Beds, place: vec2f) -> f32 {
    let along = vec2f(dot(place, beds.down_dip), place.x * beds.down_dip.y - place.y * beds.down_dip.x);
    var folding = 0.0;
    if beds.fold_height_meters > 0.0 {
        let turns = along * 6.2831853 / beds.fold_length_meters;
        let phase = 6.0 * unit_float(hash_u32(beds.seed));
        let fold = sin(turns.x + 0.6 * sin(0.31 * turns.y + phase)) * (0.85 + 0.15 * cos(0.43 * turns.y));
        folding = beds.fold_height_meters / 2.0 * fold;
    }
    return beds.level_meters - beds.dip_slope * along.x + folding;
}

fn random(beds: Beds, bed: i32, salt: u32) -> f32 {
    return 2.0 * unit_float(hash_u32(hash_u32(beds.seed ^ salt) ^ bitcast<u32>(bed))) - 1.0;
}

fn top_of(beds: Beds, bed: i32) -> f32 {
    return beds.thickness_meters * (f32(bed) + select(0.4 * beds.variation * random(beds, bed, 1u), 0.0, bed == 0));
}

// 1 in a hard bed, and 0 in a soft one. `meters` is a height above the datum.
fn hard_share_at(beds: Beds, meters: f32) -> f32 {
    let contact = CONTACT_SHARE * beds.thickness_meters;
    let nearest = i32(clamp(round((meters - contact) / beds.thickness_meters), -1e9, 1e9));
    let bed = nearest + i32(meters - contact > top_of(beds, nearest));
    let top = top_of(beds, bed);
    let share = min(beds.hard_share * (1.0 + 0.5 * beds.variation * random(beds, bed, 2u)), 1.0);
    let base = top - share * (top - top_of(beds, bed - 1));
    return select(0.0, smoothstep(0.0, 1.0, 1.0 - max(base - meters, meters - top) / contact), base < top);
}
