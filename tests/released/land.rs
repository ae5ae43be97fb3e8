//! Each frozen scene's land, to the bit. `frozen/land.txt` has the XXH3 hash of each file that is exported from it.

use talweg_core::Key;

use super::{frozen, leave_for_comparison};
use crate::support::Project;

const FILES: [(&str, &str); 5] =
    [("height", "out.r32"), ("flow", "out.r32"), ("wear", "out.r32"), ("deposit", "out.r32"), ("scatter", "out.json")];
const SCENES_WITH_SOLIDS: [&str; 2] = ["v3/templates/arches", "v3/templates/sea-cave"];

/// Returns the lines of `land.txt` that the scene calls for, and that are not there.
fn departures(scene: &str, flags: &str) -> std::io::Result<String> {
    let project = Project::of_frozen(scene).keeping_results();
    let released = frozen("land.txt")?;
    let mut missing = String::new();
    let solids = SCENES_WITH_SOLIDS.contains(&scene).then_some(("solids", "out.glb"));
    for (map, file) in FILES.into_iter().chain(solids) {
        project.export_to(file, &format!("--map {map} {flags}"));
        let line = format!("{scene} {map} {}", Key::of_bytes(&project.bytes(file)));
        if !released.lines().any(|known| known == line) {
            missing += &format!("{line}\n");
        }
    }
    Ok(missing)
}

macro_rules! keeps_its_land {
    ($($test:ident: $scene:literal,)+) => {$(
        #[test]
        fn $test() {
            let missing = departures($scene, "").unwrap();
            assert!(missing.is_empty(), "{missing}see {}", leave_for_comparison(concat!(stringify!($test), ".land"), &missing));
        }
    )+};
}

keeps_its_land! {
    first_scene: "v1",
    scene_with_every_component: "v1/everything",
    second_scene: "v2",
    alpine_1: "v1/templates/alpine",
    blank_1: "v1/templates/blank",
    canyon_1: "v1/templates/canyon",
    diorama_1: "v1/templates/diorama",
    island_1: "v1/templates/island",
    ridges_1: "v1/templates/ridges",
    river_1: "v1/templates/river",
    valleys_1: "v1/templates/valleys",
    alpine_2: "v2/templates/alpine",
    coast_2: "v2/templates/coast",
    desert_2: "v2/templates/desert",
    flock_2: "v2/templates/flock",
    floodplain_2: "v2/templates/floodplain",
    glacier_2: "v2/templates/glacier",
    lava_2: "v2/templates/lava",
    mesas_2: "v2/templates/mesas",
    third_scene: "v3/level",
    village_3: "v3/templates/village",
    continent_3: "v3/templates/continent",
    life_3: "v3/templates/life",
    raindrops_3: "v3/templates/raindrops",
    trails_3: "v3/templates/trails",
    wildfire_3: "v3/templates/wildfire",
    flock_3: "v3/templates/flock",
    settlers_3: "v3/templates/settlers",
    sluice_3: "v3/templates/sluice",
    arches_3: "v3/templates/arches",
    sea_cave_3: "v3/templates/sea-cave",
    wolves_3: "v3/templates/wolves",
}

#[test]
fn the_least_change_to_a_model_fails() {
    assert!(departures("v1/everything", "--set erosion.strength=0.500001").unwrap().contains("height"));
}
