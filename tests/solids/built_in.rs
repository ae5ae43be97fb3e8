//! The solids that need no code.

use std::collections::BTreeMap;

use super::{Triangles, land, solids_of, with_solid};
use crate::support::{assert_near, numbers};

/// A wall from west to east, 40 m high.
const RIDGE: &str = "40.0 * smoothstep(45.0, 25.0, abs(p.pos.y))";

/// The floor and roof of the highest hollow over a place, in any piece.
fn hollow_at(meshes: &BTreeMap<String, Triangles>, x: f32, z: f32) -> Option<[f32; 2]> {
    let finest = meshes.iter().filter(|(name, _)| name.ends_with("_LOD0"));
    finest
        .map(|(_, mesh)| mesh.heights_at(x, z))
        .find(|heights| heights.len() >= 4)
        .map(|heights| [heights[2], heights[1]])
        // A piece's buried underside may have folds a millimetre thick.
        .filter(|[floor, roof]| roof - floor > 0.01)
}

#[test]
fn an_arch_has_its_span_and_height_and_stands_on_its_legs() {
    let meshes = solids_of(&land("0.0", r#"(name: "arch", arch: (roughness: 0, cells: 64)),"#), "");
    assert!(meshes.values().all(Triangles::is_closed));
    assert_near(&meshes["arch_LOD0"].heights_at(0.11, 0.23)[..3], &[34.0, 27.0, 0.0], 1.5);
    assert!(hollow_at(&meshes, 17.1, 0.23).is_some() && hollow_at(&meshes, 24.1, 0.23).is_none());
}

#[test]
fn hoodoos_are_wider_at_their_caps_than_under_them() {
    let meshes = solids_of(&land("0.0", r#"(name: "stand", hoodoos: (cells: 80)),"#), "");
    let places = (0..1600).map(|at| [at % 40, at / 40].map(|step| 1.31 * (step as f32 - 19.6)));
    assert!(places.filter(|&[x, z]| hollow_at(&meshes, x, z).is_some_and(|[_, roof]| roof > 6.0)).count() > 10);
}

#[test]
fn a_cave_is_open_from_end_to_end() {
    let meshes =
        solids_of(&land(RIDGE, r#"(name: "cave", cave: (points: [(0, 50), (0, -50)], dip: 0, cells: 10)),"#), "");
    assert!(meshes.values().all(Triangles::is_closed));
    for z in (-24..=24).step_by(4) {
        let hollow = hollow_at(&meshes, 0.11, z as f32 + 0.23);
        assert!(hollow.is_some_and(|[floor, roof]| floor.abs() < 1.0 && roof > 5.0), "{hollow:?} at {z}");
    }
}

#[test]
fn a_roads_tunnel_has_headroom_all_the_way() {
    let project = land(RIDGE, r#"(name: "road", road: (points: [(0, 95), (0, -95)])),"#);
    project.run("export . -o roads.json --map roads").succeeds();
    let meshes = solids_of(&project, "");
    let roads = project.json("roads.json");
    let points = roads["roads"][0]["points"].as_array().unwrap();
    let within: Vec<_> = points.iter().filter(|point| point["on"] == "tunnel").collect();
    assert!(within.len() > 10);
    for point in &within[2..within.len() - 2] {
        let [x, y, z] = [0, 1, 2].map(|axis| numbers(&point["position"])[axis] as f32);
        let hollow = hollow_at(&meshes, x + 0.011, z + 0.023);
        assert!(hollow.is_some_and(|[floor, roof]| floor <= y && roof > y + 5.0), "{hollow:?} at {point}");
    }
}

#[test]
fn an_undercut_hollows_the_soft_beds_or_the_wave_line_and_moves_no_height() {
    let beds = r#"(name: "beds", strata: (thickness: 40, level: 40, variation: 0)), (name: "step", cliffs: (retreat: 25, scree: 0, undercut: 4)),"#;
    let waves = r#"(name: "sea", sea: (level: 6)), (name: "step", coast: (retreat: 25, undercut: 5)),"#;
    for (entities, floors) in [(beds, 0.0..24.0), (waves, 3.0..9.0)] {
        let project = land("44.0 * smoothstep(85.0, 45.0, abs(p.pos.y))", entities);
        assert!(project.export("") == project.export("--set step.undercut=0"));
        assert_eq!(project.export("--map hole --set step.undercut=0").range(), (0.0, 0.0));
        let meshes = solids_of(&project, "");
        let hollows: Vec<_> =
            (-180..180).filter_map(|step| hollow_at(&meshes, 0.11, 0.5 * step as f32 + 0.03)).collect();
        assert!(
            hollows.len() >= 3 && hollows.iter().all(|[floor, _]| floors.contains(floor)),
            "{entities}: {hollows:?}"
        );
    }
}

#[test]
fn copies_stand_on_a_solid_and_never_in_its_rock() {
    let stones = r#"(name: "stones", scatter: (mesh: "rock", spacing: 2, size: 0.5)),"#;
    let project = with_solid("0.0", "min(p.land, sdf::cuboid(p.local, vec3f(20.0)))", stones);
    project.run("export . -o copies.json --map scatter").succeeds();
    let mut on_top = 0;
    for copy in project.json("copies.json")["scatters"][0]["copies"].as_array().unwrap() {
        let position = numbers(&copy["position"]);
        let from_middle = position[0].abs().max(position[2].abs());
        if (from_middle - 10.0).abs() > 0.5 {
            assert_near(&[position[1]], &[if from_middle < 10.0 { 10.0 } else { 0.0 }], 0.2);
            on_top += usize::from(from_middle < 10.0);
        }
    }
    assert!(on_top > 50, "{on_top}");
}
