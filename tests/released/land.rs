//! Erosion magnifies the last bit of a driver's `sin`, so land is compared by blocks: their means, which hold its shape,
//! and their roughness, which holds its finest level.

use talweg_fields::{Dims, Grid};

use super::{frozen, leave_for_comparison};
use crate::support::Project;

const MAPS: [&str; 4] = ["height", "flow", "wear", "deposit"];
const BLOCKS: usize = 8;

/// How far land may differ from the released land. The first four are for the block means of each of `MAPS`, as a share
/// of that map's spread. The last is for any map's roughness, as a share of that roughness. Each tolerance is at least
/// three times what Mesa 22 and 26 differ by.
type Tolerances = [f64; 5];
const USUAL: Tolerances = [0.0015, 0.01, 0.02, 0.02, 0.055];
/// Tolerances for scenes with droplets, where one rounding sends a droplet down another rill.
const WITH_DROPLETS: Tolerances = [0.01, 0.045, 0.05, 0.065, 0.1];
/// Tolerances for sharp relief, where one rounding moves a gully and the sediment in it.
const SHARP: Tolerances = [0.0025, 0.015, 0.02, 0.02, 0.15];
/// Tolerances for scenes with dunes, where one rounding moves a dune.
const WITH_DUNES: Tolerances = [0.011, 0.02, 0.02, 0.02, 0.055];

fn block_means(grid: &Grid) -> Vec<f64> {
    let Dims { columns, rows } = grid.dims();
    let mut sums: Vec<(f64, f64)> = vec![(0.0, 0.0); BLOCKS * BLOCKS];
    for (index, &value) in grid.values().iter().enumerate() {
        let (sum, count) = &mut sums[index / columns * BLOCKS / rows * BLOCKS + index % columns * BLOCKS / columns];
        *sum += f64::from(value);
        *count += 1.0;
    }
    sums.into_iter().map(|(sum, count)| sum / count).collect()
}

fn root_mean_square(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(|value| value * value).sum::<f64>() / count).sqrt()
}

/// Three lines for each map: its spread, its blocks' means and their roughness.
fn signature(scene: &str, flags: &str) -> String {
    let project = Project::of_frozen(scene).keeping_results();
    let lines = |map: &str| {
        let grid = project.export(&format!("--backend cpu --map {map} {flags}"));
        let columns = grid.dims().columns;
        let grid = if map == "flow" { grid.map(f32::ln) } else { grid };
        let last_row = grid.dims().rows - 1;
        let bends = Grid::from_fn(grid.dims(), |x, y| {
            let across = grid.at(x.saturating_sub(1), y) + grid.at((x + 1).min(columns - 1), y);
            (4.0 * grid.at(x, y) - across - grid.at(x, y.saturating_sub(1)) - grid.at(x, (y + 1).min(last_row))).abs()
        });
        let mean = grid.mean();
        let spread = root_mean_square(grid.values().iter().map(|&value| f64::from(value) - mean));
        let line = |label: &str, values: &[f64], digits: usize| {
            format!("{map}-{label}{}\n", values.iter().map(|value| format!(" {value:.digits$e}")).collect::<String>())
        };
        line("spread", &[spread], 3)
            + &line("means", &block_means(&grid), 4)
            + &line("roughness", &block_means(&bends), 2)
    };
    MAPS.map(lines).concat()
}

fn departures(scene: &str, flags: &str, tolerances: Tolerances) -> anyhow::Result<Vec<String>> {
    let version = &scene[..2];
    let found = signature(scene, flags);
    let name = format!("{}.txt", scene.trim_start_matches(&format!("{version}/templates/")).replace('/', "-"));
    let copy = leave_for_comparison(&format!("{version}.{name}"), &found);
    let numbers = |text: &str| -> Result<Vec<Vec<f64>>, _> {
        text.lines().map(|line| line.split(' ').skip(1).map(str::parse).collect()).collect()
    };
    let golden = numbers(&frozen(&format!("{version}/land/{name}"))?)?;
    let found = numbers(&found)?;
    anyhow::ensure!(golden.iter().map(Vec::len).eq(found.iter().map(Vec::len)), "{name} is damaged");
    let mut departures = Vec::new();
    for (index, (golden, found)) in golden.chunks(3).zip(found.chunks(3)).enumerate() {
        let distance = |line: usize| root_mean_square(golden[line].iter().zip(&found[line]).map(|(a, b)| a - b));
        let limits = [tolerances[index] * golden[0][0], tolerances[4] * root_mean_square(golden[2].iter().copied())];
        for ((what, distance), limit) in [("means", distance(1)), ("roughness", distance(2))].into_iter().zip(limits) {
            if !(..=limit).contains(&distance) {
                departures.push(format!("{} {what}: {distance:.3e} over {limit:.3e}; see {copy}", MAPS[index]));
            }
        }
    }
    Ok(departures)
}

macro_rules! keeps_its_land {
    ($($test:ident: $scene:literal, $tolerances:ident;)+) => {$(
        #[test]
        fn $test() {
            assert_eq!(departures($scene, "", $tolerances).unwrap(), [""; 0]);
        }
    )+};
}

keeps_its_land! {
    alpine: "v1/templates/alpine", USUAL;
    blank: "v1/templates/blank", USUAL;
    canyon: "v1/templates/canyon", USUAL;
    diorama: "v1/templates/diorama", USUAL;
    island: "v1/templates/island", USUAL;
    ridges: "v1/templates/ridges", USUAL;
    river: "v1/templates/river", USUAL;
    valleys: "v1/templates/valleys", WITH_DROPLETS;
    first_frozen_scene: "v1", USUAL;
    frozen_scene_with_every_component: "v1/everything", USUAL;
    alpine_2: "v2/templates/alpine", SHARP;
    coast_2: "v2/templates/coast", USUAL;
    desert_2: "v2/templates/desert", WITH_DUNES;
    floodplain_2: "v2/templates/floodplain", USUAL;
    glacier_2: "v2/templates/glacier", SHARP;
    mesas_2: "v2/templates/mesas", USUAL;
}

#[test]
fn frozen_scene_2() {
    // On so small a grid, one rounding moves a whole valley. The frozen templates cover these two steps.
    let flags = "--set valleys.enabled=false --set creek.enabled=false";
    assert_eq!(departures("v2", flags, USUAL).unwrap(), [""; 0]);
}

#[test]
fn a_model_that_is_changed_by_about_a_tenth_fails() {
    for (scene, change, tolerances) in [
        ("v1/templates/river", "erosion.rebound=0.63", USUAL),
        ("v1/everything", "erosion.strength=0.55", USUAL),
        ("v1/everything", "scree.talus_angle=27", USUAL),
        ("v1/templates/valleys", "erosion.capacity=7.2", WITH_DROPLETS),
        ("v2/templates/alpine", "erosion.strength=0.9", SHARP),
    ] {
        assert!(!departures(scene, &format!("--set {change}"), tolerances).unwrap().is_empty(), "{change}");
    }
}
