//! The `vegetation` component: where each kind of plant grows.

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::{HILLS, land};
use crate::support::{Project, median_where, numbers};

const VEGETATION: &str = r#"(name: "it", vegetation: (cells: 128, spacing: 25)),"#;

struct Plant {
    foot: Vec3,
    crown_meters: f32,
    age_years: f32,
    is_tree: bool,
}

fn plants(project: &Project) -> Vec<Plant> {
    project.run("export . -o plants.json").succeeds();
    let file = project.json("plants.json");
    let mut plants = Vec::new();
    for (index, (name, crown)) in
        [("it.conifer", 0.2), ("it.broadleaf", 0.34), ("it.shrub", 0.45)].into_iter().enumerate()
    {
        assert_eq!(file["scatters"][index]["name"], name);
        plants.extend(file["scatters"][index]["copies"].as_array().into_iter().flatten().map(|copy| Plant {
            foot: DVec3::from_slice(&numbers(&copy["position"])).as_vec3(),
            crown_meters: crown * copy["height"].as_f64().unwrap_or_default() as f32,
            age_years: copy["age"].as_f64().unwrap_or_default() as f32,
            is_tree: index < 2,
        }));
    }
    plants
}

#[test]
fn broadleaves_give_way_to_conifers_and_those_end_at_a_tree_line() {
    let project = land(
        8000,
        129,
        "1000.0 + 0.25 * p.pos.x",
        &format!(r#"(name: "climate", climate: (shadow: 0)), {VEGETATION}"#),
    );
    let heights = project.export("");
    let [broadleaf, conifer, turf] =
        ["broadleaf", "conifer", "turf"].map(|member| project.export(&format!("--map it.{member}")));
    let at = |grid, meters: f32| median_where(grid, &heights, |height| (height - meters).abs() < 50.0);
    assert!(at(&broadleaf, 100.0) > at(&conifer, 100.0) && at(&conifer, 750.0) > 0.5 && at(&broadleaf, 750.0) < 0.1);
    assert!(at(&conifer, 1300.0) == 0.0 && at(&turf, 1300.0) > 0.5 && at(&turf, 1900.0) == 0.0);
    assert!(plants(&project).iter().all(|plant| !plant.is_tree || plant.foot.y < 1300.0));
}

#[test]
fn in_dry_land_trees_follow_the_streams() {
    let more = format!(
        r#"(name: "rivers", fluvial: ()), (name: "climate", climate: (rainfall: 200, latitude: 30, shadow: 0)), {VEGETATION}"#
    );
    let project = land(8000, 129, HILLS, &more);
    let canopy = project.export("--map canopy --set it.clearings=0");
    let flow = project.export("--map flow");
    assert!(
        median_where(&canopy, &flow, |area| area > 1e6) > 0.4 && median_where(&canopy, &flow, |area| area < 2e4) < 0.01
    );
}

#[test]
fn trees_are_clumped_and_of_mixed_ages_and_no_two_plants_overlap() {
    let mut plants = plants(&land(4000, 129, "0.0", VEGETATION));
    plants.sort_by(|a, b| a.foot.x.total_cmp(&b.foot.x));
    for (index, plant) in plants.iter().enumerate() {
        for other in plants[index + 1..].iter().take_while(|other| other.foot.x < plant.foot.x + 40.0) {
            assert!(plant.foot.xz().distance(other.foot.xz()) >= plant.crown_meters + other.crown_meters - 0.01);
        }
    }
    let trees = || plants.iter().filter(|plant| plant.is_tree);
    let mut counts = [0.0_f32; 400];
    for tree in trees() {
        let plot = ((tree.foot.xz() + 2000.0) / 200.0).as_uvec2();
        counts[(plot.y * 20 + plot.x) as usize] += 1.0;
    }
    let mean = counts.iter().sum::<f32>() / 400.0;
    // Trees that stood at random would have a variance equal to the mean.
    let dispersion = counts.iter().map(|count| (count - mean).powi(2)).sum::<f32>() / 400.0 / mean;
    let [young, old] = [0.0..20.0, 40.0..400.0]
        .map(|years| trees().filter(|tree| years.contains(&tree.age_years)).count() as f32 / (400.0 * mean));
    assert!(mean > 10.0 && dispersion > 2.0 && young > 0.1 && old > 0.1, "{mean} {dispersion} {young} {old}");
}

#[test]
fn plants_keep_off_water_roads_and_cliffs_and_are_drawn_and_go_to_engines() {
    let more = r#"(name: "sea", sea: ()), (name: "climate", climate: ()), (name: "lane", spline: (points: [(-500, 100), (500, 100)], width: 4, shoulder: 0)),
        (name: "it", vegetation: (cells: 32, spacing: 6, clearings: 0)),"#;
    let project = land(1000, 129, "0.02 * (p.pos.x + 300.0) + clamp(3.0 * (-200.0 - p.pos.y), 0.0, 120.0)", more);
    let plants = plants(&project);
    let is_misplaced =
        |Plant { foot, .. }: &Plant| foot.y < 0.0 || (foot.z - 100.0).abs() < 2.0 || (-232.0..-208.0).contains(&foot.z);
    assert!(plants.len() > 5000 && !plants.iter().any(is_misplaced));
    assert_ne!(project.render("--size 96x64"), project.render("--size 96x64 --set it.enabled=false"));
    project.run("export . -o game --for godot").succeeds();
    assert_eq!(project.json("game/scatter.json")["scatters"].as_array().map(Vec::len), Some(3));
}
