//! The `snow` component: where snow lies, slides and drifts.

use super::{HILLS, land, places};
use crate::support::{assert_near, difference, largest_difference, median_where, sorted_where};

const SNOW: &str = r#"(name: "it", snow: (cells: 128)),"#;

#[test]
fn all_that_falls_lies_or_moves_or_melts() {
    let project = land(8000, 129, HILLS, SNOW);
    let sum = |member: &str| project.export(&format!("--map it.{member}")).sum();
    let parts = ["snow", "melted", "moving.x", "moving.y", "moving.z", "moving.w"].map(sum);
    assert!(parts[0] > 0.3 * sum("fallen") && parts[1] > 0.0);
    assert_near(&[parts.iter().sum::<f64>() / sum("fallen")], &[1.0], 1e-5);
    assert!(
        largest_difference(
            &difference(&project.export(""), &project.export("--no-erosion")),
            &project.export("--map snow")
        ) < 1e-3
    );
}

#[test]
fn it_slides_off_cliffs_and_fills_gullies() {
    let project = land(2000, 129, "900.0 * noise::ridged2(p.pos / 1500.0, noise::fractal(4))", SNOW);
    for side in [129, 513] {
        let flags = format!("--resolution {side} --set it.chill=30");
        let snow = project.export(&format!("--map snow {flags}"));
        let [slopes, curvatures] =
            ["slope", "curvature"].map(|map| project.export(&format!("--map {map} {flags} --no-erosion")));
        let on_cliffs = sorted_where(&snow, &slopes, |degrees| degrees > 60.0);
        assert!(on_cliffs.len() > 100 && on_cliffs[on_cliffs.len() - 1] < 0.01, "{side}: {:?}", on_cliffs.last());
        let mean = |sign: f32| {
            let depths = sorted_where(&snow, &curvatures, |curvature| curvature * sign > 0.005);
            depths.iter().sum::<f32>() / depths.len() as f32
        };
        assert!(mean(-1.0) > 1.3 * mean(1.0), "{side}: {} {}", mean(-1.0), mean(1.0));
    }
}

#[test]
fn its_line_is_lower_in_the_shade() {
    let more = format!(r#"(name: "climate", climate: (shadow: 0)), {SNOW}"#);
    let project = land(8000, 129, "1800.0 - 0.45 * abs(p.pos.y)", &more);
    let snow = project.export("--map snow");
    let heights = project.export("--no-erosion");
    let mut white = (0..129).filter(|&row| snow.at(64, row) > 0.2).map(|row| heights.at(64, row));
    let north = white.next().unwrap();
    let south = white.next_back().unwrap();
    assert!(north + 150.0 < south && south < 1000.0, "{north} {south}");
}

#[test]
fn it_drifts_into_the_lee() {
    let more = format!(
        r#"(name: "climate", climate: (shadow: 0, warmth: -20)), (name: "wind", wind: (velocity: (10, 0))), {SNOW}"#
    );
    let project = land(1000, 129, "10.0 * exp(-p.pos.x * p.pos.x / 1600.0)", &more);
    for (flags, least, most) in
        [("", 1.5, 100.0), ("--set wind.velocity=-10,0", 0.0, 0.67), ("--set it.drift=0", 0.99, 1.01)]
    {
        let snow = project.export(&format!("--map snow {flags}"));
        let [east, _] = places(&snow, 1000.0);
        let [before, behind] =
            [-1.0, 1.0].map(|side| median_where(&snow, &east, |x| (5.0..40.0).contains(&(x * side))));
        assert!((least..most).contains(&(behind / before)), "{flags}: {before} {behind}");
    }
}
