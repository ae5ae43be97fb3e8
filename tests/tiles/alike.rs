//! Tiles that are built apart hold all that the tiles of one build do.

use std::collections::BTreeMap;

use super::{hills, joined};
use crate::erosion::land;
use crate::support::{Project, assert_near, largest_difference, numbers};

fn files_of(project: &Project, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let mut files = project.listing(folder);
    files.remove(".tiles");
    files
}

/// Exports tiles into `cut` from one build, and into `apart` one at a time. Returns
/// the names of the files that differ.
#[track_caller]
fn differing(project: &Project, flags: &str) -> Vec<String> {
    let [cut, apart] = [("cut", ""), ("apart", "--memory 4G")].map(|(folder, more)| {
        project.run(&format!("export . -o {folder} {flags} {more}")).succeeds();
        files_of(project, folder)
    });
    assert_eq!(Vec::from_iter(cut.keys()), Vec::from_iter(apart.keys()));
    cut.into_iter().filter(|(name, bytes)| apart[name] != *bytes).map(|(name, _)| name).collect()
}

/// A lake over all of 2 by 2 tiles, whose rim has one notch that is a sample wide.
pub fn notched_basin() -> Project {
    let basin = "select(100.0, 40.0 + 0.01 * length(p.pos), length(p.pos) < 1500.0 || (abs(p.pos.y - 1003.90625) < 1.0 && p.pos.x > 0.0))";
    land(4000, 1025, basin, r#"(name: "lakes", fluvial: (lakes: true, strength: 0)),"#)
}

#[test]
fn a_peak_that_is_too_narrow_for_the_overview_keeps_its_height_in_16_bits() {
    let needle = "0.01 * p.pos.x + 400.0 * max(1.0 - length(p.pos - vec2f(1003.90625)) / 5.0, 0.0)";
    let project = land(4000, 1025, needle, "");
    assert_eq!(differing(&project, "--for unity --resolution 1025 --tiles 2 --map wear"), [""; 0]);
    assert!(project.json("apart/import.json")["placement"]["span"].as_f64().unwrap() > 400.0);
}

#[test]
#[ignore = "it is slow; `cargo xtask soak` runs it"]
fn slow_lakes_have_the_level_of_an_outlet_that_only_a_far_tile_can_see() {
    let project = notched_basin();
    differing(&project, "--tiles 2 --map lake");
    let [cut, apart] = ["cut/lake", "apart/lake"].map(|stem| joined(&project, stem, 2));
    assert!(
        cut.at(512, 512) > 10.0 && largest_difference(&cut, &apart) < 1e-3,
        "{:?} {:?}",
        cut.range(),
        apart.range()
    );

    differing(&project, "--for unity --tiles 2 --resolution 1025");
    let [cut, apart] =
        ["cut", "apart"].map(|folder| project.json(&format!("{folder}/water.json"))["surfaces"][0].take());
    assert_eq!(apart["name"], "lakes");
    assert_near(&numbers(&apart["corners"]), &numbers(&cut["corners"]), 1e-2);
}

#[test]
fn the_river_template_has_the_water_that_it_starts_with() {
    let project = Project::of_template("river");
    differing(&project, "--for unity --resolution 1025 --tiles 2");
    let [cut, apart] = ["cut", "apart"].map(|folder| {
        let surfaces = project.json(&format!("{folder}/water.json"))["surfaces"].take();
        let lakes = surfaces.as_array().unwrap().iter().find(|surface| surface["name"] == "lakes").unwrap();
        let corners = numbers(&lakes["corners"]);
        corners.chunks(12).map(|quad| ((quad[6] - quad[0]) * (quad[8] - quad[2])).abs()).sum::<f64>()
    });
    assert!(cut > 1000.0 && (apart / cut - 1.0).abs() < 1e-3, "{apart} and {cut} m²");
}

#[test]
fn a_damaged_list_of_copies_is_built_again() {
    let project = hills(r#"(name: "trees", scatter: (spacing: 150)),"#);
    let export = "export . -o all --for unity --resolution 65 --tiles 2 --memory 1G";
    project.run(export).succeeds();
    let first = files_of(&project, "all");
    project.write("all/.tiles/x0_y1.scatter0", "");
    std::fs::remove_file(project.path("all/.tiles/x1_y1.scatter0")).unwrap();
    project.run(export).succeeds();
    assert!(files_of(&project, "all") == first);
}

#[test]
fn a_natural_process_on_a_large_grid_counts_towards_the_cap_on_memory() {
    let project = hills(r#"(name: "shore", coast: (cells: 1536)), (name: "sea", sea: (level: 300)),"#);
    for flags in ["-o all --tiles 4", "-o one.r32"] {
        project.run(&format!("export . {flags} --memory 300M")).fails_saying(&["`shore`", "--memory allows 300 MiB"]);
    }
}
