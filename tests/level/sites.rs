//! Level pads.

use glam::{Vec2, Vec3Swizzles};
use talweg_scene::Outline;

use super::{HILLS, at, copies, land_of, samples};
use crate::support::stage;

#[test]
fn a_site_of_any_outline_is_level_whatever_comes_later_and_plants_keep_off_it() {
    let corners = [(0.0, 0.0), (300.0, -50.0), (260.0, 200.0), (150.0, 80.0), (20.0, 190.0)];
    let outline = Outline::polygon(corners.map(Vec2::from).into());
    let later = r#"(name: "erosion", fluvial: ()), (name: "steps", terrace: ()), (name: "trees", scatter: (spacing: 12)),
        (name: "hand", sculpt: (strokes: [("raise", 100, 20, (100, 50))])),
        (name: "way", road: (points: [(-300, 40), (600, 40)], max_grade: 25)),"#;
    let project = land_of(HILLS, &format!(r#"(name: "pad", site: (points: {corners:?}, height: 12)), {later}"#));
    for flags in ["", "--resolution 400", "--set pad.local=false"] {
        let heights = project.export(flags);
        let on_pad: Vec<_> = samples(&heights).filter(|(place, _)| outline.encloses(*place)).collect();
        assert!(on_pad.len() > 500 && on_pad.iter().all(|(_, height)| *height == 12.0), "{flags}");
    }
    let sites = project.export("--map site");
    assert_eq!([at(&sites, (100.0, 30.0)), at(&sites, (150.0, 150.0))], [1.0, 0.0]);
    let on_pad = |flags| copies(&project, flags).iter().filter(|copy| outline.encloses(copy.xz())).count();
    assert!(on_pad("") == 0 && on_pad("--set pad.enabled=false") > 100);
}

#[test]
fn the_earth_that_a_site_reports_is_the_volume_of_its_frustum() {
    // A square of side a and height h, with slopes of 45°, holds a²h + 2ah² + πh³/3.
    let project = land_of("0.0", r#"(name: "pad", site: (size: 200, height: 10, bank_angle: 45)),"#);
    let expected = 200.0 * 200.0 * 10.0 + 2.0 * 200.0 * 100.0 + std::f64::consts::PI * 1000.0 / 3.0;
    for (height, moved, unmoved) in [(10, "fill", "cut"), (-10, "cut", "fill")] {
        let build = project.run(&format!("export . -o a.r32 --json --set pad.height={height}")).succeeds().json();
        let report = stage(&build, "pad");
        assert!((report[moved].as_f64().unwrap() / expected - 1.0).abs() < 0.02 && report[unmoved] == 0.0, "{report}");
    }
}

#[test]
fn a_site_with_no_height_cuts_as_much_as_it_fills_and_its_slopes_keep_their_angle() {
    let project = land_of("50.0 + 0.2 * p.pos.x", r#"(name: "pad", site: (position: (100, 0), size: 200)),"#);
    let build = project.run("export . -o a.r32 --json --map slope").succeeds().json();
    let [height, cut, fill] = ["height", "cut", "fill"].map(|name| stage(&build, "pad")[name].as_f64().unwrap());
    assert!((height - 70.0).abs() < 0.01 && (cut / fill - 1.0).abs() < 0.01 && cut > 200_000.0, "{build}");
    assert!((30.0..36.0).contains(&project.grid("a.r32").range().1), "{:?}", project.grid("a.r32").range());
}
