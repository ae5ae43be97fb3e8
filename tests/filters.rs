//! The filters, each against its definition.

use glam::Vec2;
use proptest::prelude::*;
use talweg_core::{hash_u32, unit_float};
use talweg_fields::{Dims, Grid, Window};

use crate::support::{Project, assert_near, elevation, largest_difference, seeded};

fn random(dims: Dims, seed: u32) -> Grid {
    Grid::from_fn(dims, |x, y| unit_float(hash_u32(hash_u32(seed ^ y as u32) ^ x as u32)))
}

/// For each sample, the least that `cost` gives for any sample's value and its distance.
fn least(grid: &Grid, cell: Vec2, cost: impl Fn(f32, f32) -> f32 + Sync) -> Grid {
    Grid::from_fn(grid.dims(), |x, y| {
        let meters = |u: usize, v: usize| (Vec2::new(u as f32 - x as f32, v as f32 - y as f32) * cell).length();
        Window::whole(grid.dims()).samples().map(|(u, v)| cost(grid.at(u, v), meters(u, v))).fold(f32::MAX, f32::min)
    })
}

fn is_between(grid: &Grid, low: &Grid, high: &Grid) -> bool {
    (0..grid.values().len()).all(|at| (low.values()[at] - 1e-4..=high.values()[at] + 1e-4).contains(&grid.values()[at]))
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn distances_are_exact(columns in 2..40_usize, rows in 2..40_usize, seed: u32, oblong in 0.3..3.0_f32) {
        let grid = random(Dims::new(columns, rows), seed);
        let cell = Vec2::new(1.0, oblong);
        let diagonal = (grid.dims().cells() * cell).length();
        let exact = least(&grid, cell, |value, meters| if value > 0.98 { meters } else { diagonal });
        prop_assert!(largest_difference(&grid.distances_to(|value| value > 0.98, cell), &exact) < 1e-3);
    }

    #[test]
    fn shrinking_takes_the_least_in_a_disc_to_within_two_cells(side in 2..40_usize, seed: u32, radius in 0.0..30.0_f32) {
        let grid = random(Dims::new(side, 30), seed);
        let within = |radius: f32| least(&grid, Vec2::ONE, |value, meters| if meters <= radius.max(0.0) { value } else { 1.0 });
        prop_assert!(is_between(&grid.shrunk(radius, Vec2::ONE), &within(radius + 2.0), &within(radius - 2.0)));
    }

    #[test]
    fn a_slope_limit_lies_under_a_cone_from_every_sample(side in 2..40_usize, seed: u32, slope in 0.0..0.2_f32) {
        let grid = random(Dims::square(4), seed).resample_cubic(Dims::new(side, 30));
        let cell = Vec2::new(1.0, 1.5);
        let cones = |slack: f32| least(&grid, cell, |value, meters| value + slope * (meters + slack));
        prop_assert!(is_between(&grid.clone().slope_limited(slope, cell), &cones(-1.5), &cones(1.5)));
    }
}

#[test]
fn a_blur_keeps_the_sum_and_has_the_variance_that_is_asked_for() {
    let spike = Grid::from_fn(Dims::square(101), |x, y| f32::from((x, y) == (50, 50)));
    for sigma in [0.0, 0.4, 1.0, 7.3] {
        let blurred = spike.gaussian_blurred(2.0 * sigma, Vec2::splat(2.0));
        let variance = Grid::from_fn(spike.dims(), |x, y| blurred.at(x, y) * (x as f32 - 50.0).powi(2)).sum();
        assert_near(&[blurred.sum(), variance.sqrt()], &[1.0, sigma.into()], 1e-3);
    }
}

#[test]
fn each_is_a_field_in_metres_that_another_can_take_and_a_ring_of_them_is_refused() {
    let more = r#"(name: "disc", mask: (), shader: "disc.wgsl"),
        (name: "wide", grow: (source: "disc", radius: 10)),
        (name: "narrow", shrink: (source: "disc", radius: 10)),
        (name: "soft", blur: (source: "wide", radius: 8)),
        (name: "away", distance: (source: "disc")),
        (name: "within", distance: (source: "disc", invert: true)),
        (name: "ramp", slope_limit: (source: "disc", slope: 0.05, fill: true)),"#;
    let project = Project::small(&elevation("0.0"), more);
    project.write("disc.wgsl", "fn mask(s: Surface) -> f32 { return step(length(s.pos), 20.0); }");
    for cells in [100, 400] {
        let east = |map: &str, meters: &[usize]| -> Vec<f32> {
            let grid = project.export(&format!("--map {map} --resolution {}", cells + 1));
            meters.iter().map(|x| grid.at(cells / 2 + x * cells / 100, cells / 2)).collect()
        };
        assert_eq!([east("wide", &[29, 32]), east("narrow", &[8, 11])], [[1.0, 0.0]; 2]);
        assert_near(&east("soft", &[0, 30, 34, 48]), &[1.0, 0.5, 0.16, 0.0], 0.05);
        assert_near(&[east("away", &[0, 45]), east("within", &[0, 45])].concat(), &[0.0, 25.0, 20.0, 0.0], 0.5);
        assert_near(&east("ramp", &[0, 30, 45]), &[1.0, 0.5, 0.0], 0.03);
    }
    project.replace("scene.ron", r#"grow: (source: "disc""#, r#"grow: (source: "soft""#);
    project.run("export . -o out.r32 --map soft").fails_saying(&["scene.ron:", "wide", "soft"]);
    project.replace("scene.ron", r#"grow: (source: "soft""#, r#"grow: (source: "dsic""#);
    project.run("check .").fails_saying(&["scene.ron:", "dsic"]);
}
