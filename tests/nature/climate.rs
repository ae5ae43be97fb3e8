//! The `climate` component: temperature, sunlight and rainfall.

use super::{land, places};
use crate::support::{Project, assert_near, median_where};

const CLIMATE: &str = r#"(name: "climate", climate: ()),"#;

fn ridge(across: &str, more: &str) -> Project {
    land(20000, 129, &format!("2000.0 * exp(-pow(abs(p.pos.{across}) / 3000.0, 2.0))"), &format!("{CLIMATE} {more}"))
}

#[test]
fn it_is_colder_higher_up_and_nearer_the_pole() {
    let project = land(1000, 9, "0.0", CLIMATE);
    let degrees = |flags: &str| project.export(&format!("--map temperature {flags}")).mean();
    assert_near(
        &[0, 45, -45].map(|north| degrees(&format!("--set climate.latitude={north}"))),
        &[27.0, 9.0, 9.0],
        0.01,
    );
    project.replace("elevation.wgsl", "0.0", "2000.0");
    assert_near(&[degrees("")], &[9.0 - 2.0 * 6.5], 0.01);
}

#[test]
fn the_slope_that_faces_the_pole_is_darker_and_colder() {
    let project = ridge("y", "");
    for (latitude, poleward, sunward) in [(45, 51, 77), (-45, 77, 51)] {
        let [sunlight, degrees] = ["sunlight", "temperature"]
            .map(|map| project.export(&format!("--map {map} --set climate.latitude={latitude}")));
        assert!(sunlight.at(64, poleward) < 0.7 && sunlight.at(64, sunward) > 1.1);
        assert!(degrees.at(64, poleward) + 1.0 < degrees.at(64, sunward));
    }
}

#[test]
fn a_wall_shades_the_level_ground_behind_it() {
    let sunlight = land(2000, 129, "300.0 * step(abs(p.pos.y), 50.0)", CLIMATE).export("--map sunlight");
    // The shaded sample gets more than the sky's share of 0.25. The low summer sun reaches it from the north, and the
    // shadow march, whose steps grow by 1.7 times, steps over this thin wall for some higher summer beams.
    assert!(
        sunlight.at(64, 56) < 0.5 && sunlight.at(64, 0) > 0.9 && sunlight.at(64, 80) > 0.9,
        "{}",
        sunlight.at(64, 56)
    );
}

#[test]
fn a_range_has_a_wet_side_with_deep_valleys_and_a_dry_one() {
    let project = ridge("x", r#"(name: "wind", wind: (velocity: (8, 0))), (name: "rivers", fluvial: (rain: "rain")),"#);
    for (wind, toward) in [("8,0", 1.0), ("-8,0", -1.0)] {
        let [rainfall, mut gullies] =
            ["rainfall", "height"].map(|map| project.export(&format!("--map {map} --set wind.velocity={wind}")));
        gullies.merge(&gullies.gaussian_blurred(4.0, glam::Vec2::new(1e9, 1.0)), |height, mean| (height - mean).abs());
        let [east, _] = places(&rainfall, 20000.0);
        let ratio = |grid| {
            let [windward, lee] =
                [-1.0, 1.0].map(|side| median_where(grid, &east, |x| (1500.0..4500.0).contains(&(x * side * toward))));
            windward / lee
        };
        // The bound is on the depth of the gullies, not on `wear`. Rebound lifts worn land back toward its design, and
        // `wear` counts only how far the rock still lies below that.
        assert!(ratio(&rainfall) > 3.0 && ratio(&gullies) > 1.2, "{} {}", ratio(&rainfall), ratio(&gullies));
        assert_near(&[rainfall.mean()], &[900.0], 1.0);
    }
}
