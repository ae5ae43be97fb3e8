//! What can be seen from a point, and what can be walked to.

use super::{at, land_of, samples};

#[test]
fn a_wall_hides_the_land_that_similar_triangles_say() {
    // From 30 m up, a wall of 20 m whose top ends 250 m away hides the ground out to 750 m.
    let wall = "20.0 * f32(abs(length(p.pos) - 230.0) < 20.0)";
    let seen = land_of(wall, r#"(name: "view", sightline: (eye: 30)),"#).export("--map view");
    for (place, is_seen) in samples(&seen) {
        match place.length() {
            ..200.0 | 780.0.. => assert_eq!(is_seen, 1.0, "{place}"),
            270.0..700.0 => assert_eq!(is_seen, 0.0, "{place}"),
            _ => {}
        }
    }
}

#[test]
fn a_walk_stops_at_cliffs_and_deep_water_unless_a_road_crosses_them() {
    let ground =
        "10.0 + 100.0 * shape::fade(500.0, 600.0, p.pos.x) - 30.0 * shape::fade(130.0, 30.0, abs(p.pos.x + 500.0))";
    let entities = r#"(name: "sea", sea: ()), (name: "walk", walkable: ()),
        (name: "way", enabled: false, road: (points: [(0, 0), (-900, 0)])),"#;
    let project = land_of(ground, entities);
    let reached = |flags: &str| {
        let walk = project.export(&format!("--map walk {flags}"));
        [-800.0, 300.0, 800.0].map(|x| at(&walk, (x, 400.0)))
    };
    assert_eq!(reached(""), [0.0, 1.0, 0.0]);
    assert_eq!(reached("--set walk.max_slope=65"), [0.0, 1.0, 1.0]);
    assert_eq!(reached("--set way.enabled=true"), [1.0, 1.0, 0.0]);
}
