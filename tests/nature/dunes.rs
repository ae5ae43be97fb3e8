//! The `dunes` component: slip faces, barchans and ridges.

use glam::Vec2;
use talweg_fields::Grid;

use super::{land, places};
use crate::support::{Project, assert_near, median_where};

const DUNES: &str = r#"(name: "wind", wind: ()), (name: "it", dunes: (cells: 128)),"#;

/// A heap of sand of this radius in the west of a plain, with cells of 4 m.
fn heap(radius_meters: f32) -> Project {
    let project =
        land(512, 129, "0.0", &format!(r#"(name: "heap", solver: (steps: 0), shader: "heap.wgsl"), {DUNES}"#));
    let sand = format!(
        "0.3 * {radius_meters:?} * max(1.0 - pow(distance(c.pos, vec2f(-170.0, 0.0)) / {radius_meters:?} + 1e-9, 2.0), 0.0)"
    );
    project.write("heap.wgsl", format!("struct State {{ height: f32, sand: f32 }} fn start(c: Cell) -> State {{ return State({sand}, {sand}); }} fn update(c: Cell) -> State {{ return state_at(0, 0); }}"));
    project.replace("scene.ron", "cells: 128", "cells: 128, supply: 0");
    project
}

/// The column of the highest sample of a row, and its depth.
fn crest(sand: &Grid, row: usize) -> (usize, f32) {
    sand.row(row).iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

#[test]
fn sand_is_conserved() {
    let project = land(2000, 129, "60.0 * noise::fbm2(p.pos / 900.0, noise::fractal(3))", DUNES);
    let total = |age: u32| {
        let [sand, east, south] = ["sand", "flying.x", "flying.y"].map(|member| {
            project.export(&format!("--map it.{member} --set it.age={age} --set wind.velocity=4,3")).map(f32::abs).sum()
        });
        sand + east + south
    };
    assert_near(&[total(2) / total(0)], &[1.0], 1e-4);
}

#[test]
fn slip_faces_lie_downwind_at_the_angle_of_repose() {
    let project = land(1280, 129, "0.0", DUNES);
    for wind in [Vec2::X, Vec2::NEG_Y, Vec2::ONE] {
        let heights = project.export(&format!("--set wind.velocity={},{}", wind.x, wind.y));
        let dx = wind.x as isize;
        let dy = wind.y as isize;
        let fall = |(x, y): (usize, usize)| {
            ((heights.at(x, y) - heights.at(x.wrapping_add_signed(dx), y.wrapping_add_signed(dy)))
                / (10.0 * wind.length()))
            .atan()
            .to_degrees()
        };
        let mut falls: Vec<_> = (1..128).flat_map(|y| (1..128).map(move |x| (x, y))).map(fall).collect();
        falls.sort_by(f32::total_cmp);
        let stoss = -falls[falls.len() / 100];
        let slip = falls[falls.len() * 99 / 100];
        println!("{slip:.1}° downwind and {stoss:.1}° upwind");
        assert!((31.0..=34.0).contains(&slip) && stoss < 22.0);
    }
}

#[test]
fn a_heap_becomes_a_barchan_whose_speed_goes_as_one_over_its_height() {
    let measure = |radius_meters: f32| {
        let project = heap(radius_meters);
        let [early, late] = [1, 2].map(|age| project.export(&format!("--map sand --set it.age={age}")));
        let (start, first_meters) = crest(&early, 64);
        let (end, last_meters) = crest(&late, 64);
        let horn = (65..100).take_while(|&row| crest(&late, row).1 > 0.15 * last_meters).last().unwrap();
        println!(
            "from {start} to {end}, {first_meters} m and then {last_meters} m high, with its horn at {}",
            crest(&late, horn).0
        );
        assert!(crest(&late, horn).0 > end + 3);
        ((end - start) as f32, first_meters.midpoint(last_meters))
    };
    let (small_travel, small_height) = measure(40.0);
    let (large_travel, large_height) = measure(70.0);
    let power = (small_travel / large_travel).ln() / (small_height / large_height).ln();
    println!("speed goes as height to the power {power}");
    assert_near(&[power], &[-1.0], 0.3);
}

#[test]
fn much_sand_makes_ridges_across_the_wind_and_little_leaves_bare_ground() {
    let project = land(1280, 129, "0.0", DUNES);
    let [scarce, ample] = [0.2, 1.0].map(|supply| project.export(&format!("--map sand --set it.supply={supply}")));
    let covered = |sand: &Grid, depth_meters: f32| sand.map(|meters| f32::from(meters > depth_meters)).mean();
    let steepness = |axis: Vec2| {
        Grid::from_fn(ample.dims(), |x, y| ample.gradient_and_curvature(x, y, Vec2::ONE).0.dot(axis).powi(2)).sum()
    };
    // Dunes trail thin sheets of sand, so a dune is what is over 2 m deep, and bare ground has under 1 cm.
    assert!(covered(&scarce, 2.0) < 0.3 && covered(&scarce, 0.01) < 0.8 && covered(&ample, 2.0) > 0.7);
    assert!(steepness(Vec2::X) > 3.0 * steepness(Vec2::Y));
}

#[test]
fn sand_piles_against_a_rock_and_not_on_it() {
    let project = land(1280, 129, "80.0 * shape::fade(110.0, 70.0, length(p.pos * vec2f(1.0, 0.5)))", DUNES);
    let sand = project.export("--map sand --set it.age=2");
    let [east, south] = places(&sand, 1280.0);
    let along = Grid::from_fn(sand.dims(), |x, y| if south.at(x, y).abs() < 80.0 { east.at(x, y) } else { f32::MAX });
    let [before, on_top, behind] =
        [-150.0..-110.0, -50.0..50.0, 130.0..250.0].map(|reach| median_where(&sand, &along, |x| reach.contains(&x)));
    assert!(
        before > 1.5 * sand.mean() as f32 && before > 2.0 * behind && on_top < 0.2 * before,
        "{before} {on_top} {behind}"
    );
}
