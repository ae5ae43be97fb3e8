//! Routing and stream power against known answers.

use proptest::prelude::*;
use talweg_erosion::drainage::Drainage;
use talweg_erosion::fluvial::{Cut, PLAIN_SLOPE, Rivers};
use talweg_fields::{Dims, Grid};

use super::{hills, lattice_of, rough_land};
use crate::support::{Project, elevation, largest_difference, seeded};

fn is_on_edge(dims: Dims, sample: usize) -> bool {
    [0, dims.columns - 1].contains(&(sample % dims.columns)) || [0, dims.rows - 1].contains(&(sample / dims.columns))
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn all_the_maps_area_drains_to_its_edge(columns in 2..90_usize, rows in 2..90_usize, seed: u32, terrace in prop::sample::select(vec![1e-3, 2.0, 99.0])) {
        let heights = hills(Dims::new(columns, rows), seed).map(|height| (height / terrace).floor());
        let lattice = lattice_of(&heights);
        let mut drainage = Drainage::new(lattice_of(&heights));
        drainage.route(&heights, None, None, seed);
        let areas = drainage.into_areas();
        let leaving: f32 = (0..columns * rows).filter(|&sample| is_on_edge(lattice.dims, sample)).map(|sample| areas.values()[sample]).sum();
        prop_assert!((leaving / lattice.size_meters.element_product() - 1.0).abs() < 1e-4);
    }

    #[test]
    fn lakes_stand_at_the_level_that_flooding_finds(columns in 3..70_usize, rows in 3..70_usize, seed: u32) {
        let heights = hills(Dims::new(columns, rows), seed);
        let mut drainage = Drainage::new(lattice_of(&heights));
        drainage.route(&heights, None, None, seed);
        let depths = drainage.lake_depths(&heights);
        let with_water = super::measures::Flood::of(&heights).levels;
        let puddle = 0.004 * (heights.range().1 - heights.range().0);
        for ((height, depth), level) in heights.values().iter().zip(depths.values()).zip(with_water) {
            let tolerance = if *depth > 0.0 { 1e-3 } else { puddle + 1e-3 };
            prop_assert!((height + depth - level as f32).abs() < tolerance);
        }
    }
}

#[test]
fn under_steady_uplift_slope_falls_with_area_by_the_power_law() {
    const UPLIFT_METERS: f32 = 0.5;
    const PULL: f32 = 2.0;
    let mut heights = hills(Dims::square(49), 6).map(|height| height * 1e-3);
    let dims = heights.dims();
    let lattice = lattice_of(&heights);
    let mut rivers = Rivers::new(lattice, None, 1.0);
    let mut drainage = Drainage::new(lattice);
    let mut routed_over = heights.clone();
    for step in 0..400 {
        // Receivers are chosen at random, so the network is held still at the end for the profile to settle on.
        if step < 300 {
            routed_over.clone_from(&heights);
        }
        rivers.route(&routed_over, None, 0);
        for sample in 0..dims.samples() {
            if !is_on_edge(dims, sample) {
                heights.values_mut()[sample] += UPLIFT_METERS;
            }
        }
        rivers.cut(
            &mut heights,
            &Cut { pull: PULL, most_samples_drained: f32::MAX, fill_share: 1.0, softness: None, grain: None },
        );
    }
    drainage.route(&routed_over, None, None, 0);
    let receivers: Vec<_> = (0..dims.samples()).map(|sample| drainage.receiver(sample)).collect();
    let drained =
        drainage.into_areas().map(|area| area * dims.samples() as f32 / lattice.size_meters.element_product());
    assert!(drained.range().1 > 100.0);
    for (sample, receiver) in receivers.into_iter().enumerate().filter(|&(sample, _)| !is_on_edge(dims, sample)) {
        let run = lattice.position_meters(sample).distance(lattice.position_meters(receiver));
        let slope = (heights.values()[sample] - heights.values()[receiver] - PLAIN_SLOPE) / run;
        let law = UPLIFT_METERS / PULL * drained.values()[sample].powf(-7.0 / 16.0);
        assert!((slope / law - 1.0).abs() < 0.01, "{slope} where the law gives {law}");
    }
}

#[test]
fn uplift_raises_mountains_from_a_level_island_and_leaves_the_sea_floor() {
    let passes = r#"(name: "sea", sea: ()), (name: "rivers", fluvial: (uplift: 30, rebound: 0)),"#;
    let heights =
        Project::small(&elevation("select(-9.0, 0.5, length(p.pos) < 40.0)"), passes).export("--resolution 129");
    assert!((5.0..30.6).contains(&heights.range().1) && heights.at(3, 3) < -8.9, "{:?}", heights.range());
}

#[test]
fn a_hollow_is_drained_unless_it_is_kept_as_a_lake() {
    let crater = elevation("10.0 - 0.4 * abs(length(p.pos) - 20.0) + 0.03 * p.pos.x");
    let project = Project::small(
        &crater,
        r#"(name: "rivers", fluvial: (lakes: true)), (name: "ponds", fluvial: (strength: 0, lakes: true)),"#,
    );
    let lake = |more: &str| project.export(&format!("--resolution 257 --map lake {more}"));
    assert!((lake("").at(128, 128) - 7.4).abs() < 0.5, "{}", lake("").at(128, 128));
    assert_eq!(lake("--set rivers.lakes=false").range().1, 0.0);
}

#[test]
fn a_strength_of_0_changes_nothing() {
    let project = rough_land(r#"(name: "sea", sea: (level: 25)), (name: "rivers", fluvial: (strength: 0)),"#);
    assert!(largest_difference(&project.export(""), &project.export("--no-erosion")) < 1e-4);
}

#[test]
fn level_land_stays_level_and_the_sea_floor_all_but_stays() {
    let rivers = r#"(name: "sea", sea: (level: -1)), (name: "rivers", fluvial: ()),"#;
    let (low, high) = Project::small(&elevation("7.0"), rivers).export("--resolution 257").range();
    assert!(low > 6.999 && high < 7.001, "{low} to {high}");
    assert!(rough_land(rivers).export("--set sea.level=500 --map wear").range().1 < 0.5);
}

#[test]
fn deposition_builds_fans_at_a_mountains_foot() {
    let front = format!(
        "import talweg::noise::{{simplex2}};\n{}",
        elevation("max(-0.6 * p.pos.y, -0.02 * p.pos.y) * (1.0 + 0.1 * simplex2(p.pos / 9.0))")
    );
    let project = Project::small(&front, r#"(name: "rivers", fluvial: ()),"#);
    let on_the_plain = |deposition: f32| {
        let deposit: Grid =
            project.export(&format!("--resolution 129 --map deposit --set rivers.deposition={deposition}"));
        deposit.row(80).iter().sum::<f32>() / 129.0
    };
    assert!(on_the_plain(1.0) > 2.0 * on_the_plain(0.0) + 0.1, "{} {}", on_the_plain(1.0), on_the_plain(0.0));
}
