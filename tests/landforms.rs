//! The landforms: each has its shape, where it is put and as large as it is told.

use talweg_fields::Grid;

use crate::erosion::land;
use crate::support::{Project, assert_near, largest_difference};

/// A scene with one landform on level ground at 10 m, with a sample every 10 m.
fn alone(component: &str) -> Project {
    land(2000, 201, "10.0", &format!(r#"(name: "form", {component}),"#))
}

fn heights_at(grid: &Grid, places: &[(i32, i32)]) -> Vec<f32> {
    places.iter().map(|(x, z)| grid.at((100 + x / 10) as usize, (100 + z / 10) as usize) - 10.0).collect()
}

#[test]
fn each_bare_form_has_its_profile() {
    let profiles: [(_, &[_], &[f32]); 6] = [
        ("mountain", &[(0, 0), (200, 0), (0, 400)], &[100.0, 37.9, 0.0]),
        ("volcano", &[(0, 0), (40, 0), (0, 400)], &[91.0, 100.0, 0.0]),
        ("crater", &[(0, 0), (400, 0), (0, 800)], &[-75.0, 25.0, 0.0]),
        ("mesa", &[(0, 0), (220, 0), (240, 0), (0, 400)], &[100.0, 100.0, 50.0, 0.0]),
        ("island", &[(0, 0), (0, 400)], &[90.0, 0.0]),
        ("fault", &[(0, -40), (0, 40), (400, -40)], &[64.8, -16.2, 0.0]),
    ];
    for (name, places, expected) in profiles {
        let heights = alone(&format!("{name}: (radius: 400, height: 100, roughness: 0)")).export("");
        assert_near(&heights_at(&heights, places), expected, 0.5);
    }
}

#[test]
fn each_follows_its_place_size_and_seed_and_leaves_far_land_alone() {
    for name in ["mountain", "volcano", "crater", "mesa", "island", "fault"] {
        let project = alone(&format!("{name}: (radius: 200, height: 100)"));
        let plain = project.export("");
        let places = [(0, 0), (50, -30), (-90, 120)];
        let moved = project.export("--set form.position=300,-200 --set form.radius=400 --set form.rotation=90");
        let there = places.map(|(x, z)| (300 - 2 * z, 2 * x - 200));
        assert_near(&heights_at(&moved, &there), &heights_at(&plain, &places), 0.1);
        assert_near(&heights_at(&plain, &[(700, 0), (-1000, 1000)]), &[0.0; 2], 1e-3);
        assert!(largest_difference(&plain, &project.export("--set form.seed=1")) > 2.0, "{name}");
        assert!(
            largest_difference(&plain, &project.export("--resolution 401").resample_linear(plain.dims())) < 0.01,
            "{name}"
        );
        assert!(project.export("--set form.radius=0.001 --set form.stretch=10").range().1 < 200.0, "{name}");
    }
}

#[test]
fn a_range_follows_its_curve() {
    let project =
        alone("range: (points: [(-600, 300), (0, -300), (600, 300)], radius: 200, height: 100, roughness: 0)");
    let places = [(-600, 300), (0, -300), (600, 300), (0, -400), (0, 300), (900, 900)];
    assert_near(&heights_at(&project.export(""), &places), &[100.0, 100.0, 100.0, 37.9, 0.0, 0.0], 2.0);
    assert_eq!(alone("range: ()").export("").range(), (10.0, 10.0));
}

#[test]
fn a_shader_gets_the_same_form_from_the_library() {
    let project = alone("mesa: (radius: 400, height: 100)");
    let of_component = project.export("");
    project.replace("elevation.wgsl", "10.0", "10.0 + 100.0 * talweg::landform::mesa(p.pos / 400.0, 0.5, 0.6)");
    assert!(largest_difference(&of_component, &project.export("--set form.enabled=false")) < 0.05);
}
