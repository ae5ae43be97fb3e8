//! Roads, judged by the lines that are exported and by the land under those.

use glam::{Vec2, Vec3, Vec3Swizzles};
use proptest::prelude::*;

use super::{HILLS, VALLEY, at, copies, land_of, position_of};
use crate::support::{Project, seeded};

struct Line {
    points: Vec<Vec3>,
    footings: Vec<String>,
}

impl Line {
    fn all_of(project: &Project, flags: &str) -> Vec<Self> {
        project.export_to("roads.json", &format!("--map roads {flags}"));
        let line_of = |road: &serde_json::Value| {
            let points = road["points"].as_array().unwrap();
            let footings = points.iter().map(|point| point["on"].as_str().unwrap().to_owned()).collect();
            Self { points: points.iter().map(position_of).collect(), footings }
        };
        project.json("roads.json")["roads"].as_array().unwrap().iter().map(line_of).collect()
    }

    fn of(project: &Project, flags: &str) -> Self {
        Self::all_of(project, flags).remove(0)
    }

    fn on(&self, footing: &str) -> Vec<Vec3> {
        self.points.iter().zip(&self.footings).filter(|(_, on)| *on == footing).map(|(point, _)| *point).collect()
    }

    fn length_meters(&self) -> f32 {
        self.points.windows(2).map(|ends| ends[0].xz().distance(ends[1].xz())).sum()
    }

    fn nearest(&self, place: impl Into<Vec2>) -> Vec3 {
        let place = place.into();
        *self.points.iter().min_by(|a, b| a.xz().distance(place).total_cmp(&b.xz().distance(place))).unwrap()
    }

    #[track_caller]
    fn assert_keeps_to(&self, grade_percent: f32, radius_meters: f32) {
        for ends in self.points.windows(2) {
            let grade = 100.0 * (ends[1].y - ends[0].y).abs() / ends[0].xz().distance(ends[1].xz());
            assert!(grade <= grade_percent, "{grade}% at {}", ends[0]);
        }
        for points in self.points.windows(3) {
            let [a, b, c] = [0, 1, 2].map(|index| points[index].xz().as_dvec2());
            let radius = a.distance(b) * b.distance(c) * c.distance(a) / (2.0 * (b - a).perp_dot(c - a).abs());
            assert!(radius >= radius_meters.into(), "a radius of {radius} m at {b}");
        }
    }
}

fn road(settings: &str) -> String {
    format!(r#"(name: "way", road: ({settings})),"#)
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(6) })]

    #[test]
    fn a_road_passes_its_points_within_its_limits_and_lies_on_the_land(
        points in prop::collection::vec((-900..900, -900..900), 2..4),
        grade in 7..15,
        radius in 10..40,
    ) {
        let way = road(&format!("points: {points:?}, max_grade: {grade}, min_radius: {radius}"));
        let project = land_of(HILLS, &(way + r#"(name: "erosion", fluvial: ()),"#));
        let line = Line::of(&project, "");
        line.assert_keeps_to(grade as f32, radius as f32);
        for (x, z) in points {
            let place = Vec2::new(x as f32, z as f32);
            prop_assert!(line.nearest(place).xz().distance(place) < 0.01);
        }
        let [heights, roads] = ["height", "road"].map(|map| project.export(&format!("--map {map} --resolution 1025")));
        let on_ground = line.on("ground");
        let is_on_land = |point: &&Vec3| (at(&heights, point.xz()) - point.y).abs() < 0.1 && at(&roads, point.xz()) > 0.99;
        prop_assert!(on_ground.iter().filter(is_on_land).count() * 100 >= on_ground.len() * 97);
        prop_assert!(line.on("bridge").iter().all(|point| at(&heights, point.xz()) < point.y + 0.1));
    }
}

#[test]
fn on_level_land_a_road_is_straight_and_on_a_steep_face_it_has_switchbacks() {
    let straight = Line::of(&land_of("5.0", &road("points: [(-600, -300), (500, 400)]")), "");
    assert!(
        straight.length_meters() < 1.01 * Vec2::new(1100.0, 700.0).length()
            && straight.on("ground").len() == straight.points.len()
    );

    // The face is 240 m high and 400 m wide, so a road of 10% needs 2,400 m and at least five hairpins.
    let project = land_of("0.4 * clamp(p.pos.y, -300.0, 300.0)", &road("points: [(0, -350), (0, 350)]"));
    project.replace("scene.ron", "size: 2000", "size: (400, 2000)");
    let line = Line::of(&project, "");
    line.assert_keeps_to(10.0, 15.0);
    assert!((2400.0..3400.0).contains(&line.length_meters()), "{}", line.length_meters());
    assert!(line.on("ground").len() * 10 > line.points.len() * 9);
}

#[test]
fn a_road_bridges_a_gorge_and_a_river_and_tunnels_through_a_wall() {
    let across = road("points: [(0, -600), (0, 600)]");
    let gorge = land_of("-80.0 * shape::fade(70.0, 30.0, abs(p.pos.y))", &across);
    let bridge = Line::of(&gorge, "").on("bridge");
    assert!(
        bridge.iter().any(|point| point.z.abs() < 5.0 && point.y > -15.0)
            && bridge.iter().all(|point| point.z.abs() < 80.0)
    );
    assert_eq!(at(&gorge.export(""), (0.0, 0.0)), -80.0);

    let wall = land_of("200.0 * shape::fade(130.0, 30.0, abs(p.pos.y))", &across);
    let tunnel = Line::of(&wall, "").on("tunnel");
    assert!(tunnel.iter().any(|point| point.z.abs() < 5.0 && point.y < 50.0));
    assert_eq!([at(&wall.export(""), (0.0, 0.0)), at(&wall.export("--map road"), (0.0, 0.0))], [200.0, 0.0]);

    let river = r#"(name: "river", river: (points: [(-1000, 0), (1000, 0)], discharge: 60, meander: 0)),"#;
    let plain = land_of("-0.002 * p.pos.x", &(across + river));
    let line = Line::of(&plain, "");
    let [heights, water] = ["height", "water"].map(|map| plain.export(&format!("--map {map} --set way.enabled=false")));
    let is_wet = |point: &Vec3| at(&water, point.xz()) > 0.3;
    assert!(!line.on("ground").iter().any(is_wet) && line.on("bridge").iter().any(is_wet));
    assert!(
        line.points
            .iter()
            .filter(|point| is_wet(point))
            .all(|point| point.y > at(&heights, point.xz()) + at(&water, point.xz()))
    );
}

#[test]
fn a_stream_passes_under_a_road() {
    let project = land_of("-0.04 * p.pos.x + 0.12 * abs(p.pos.y)", &road("points: [(0, -300), (0, 300)]"));
    let [flow, before] = ["", "--set way.enabled=false"].map(|flags| project.export(&format!("--map flow {flags}")));
    assert!(at(&flow, (31.25, 0.0)) > 0.95 * at(&before, (31.25, 0.0)));
    assert_eq!(project.export("--map lake").range().1, 0.0);
}

#[test]
fn a_road_meets_a_site_and_another_road_at_their_levels_and_a_point_may_fix_its_height() {
    let entities = r#"(name: "way", road: (points: [(0, 100), (700, 140, 200), (-600, 300)])),
        (name: "village", site: (position: (0, 100), size: (200, 100), height: 135)),
        (name: "lane", road: (points: [(-500, 600), (700, 200)], width: 4)), (name: "trees", scatter: (spacing: 9)),"#;
    let project = land_of(VALLEY, entities);
    let [way, lane] = &Line::all_of(&project, "")[..] else { panic!("there are two roads") };
    let in_village = way.points.iter().filter(|point| point.x.abs() < 100.0 && (point.z - 100.0).abs() < 50.0);
    assert!(in_village.clone().count() > 10 && in_village.clone().all(|point| (point.y - 135.0).abs() < 0.01));
    assert_eq!(way.nearest((700.0, 200.0)).y, 140.0);
    assert!((lane.nearest((700.0, 200.0)).y - 140.0).abs() < 0.05);
    way.assert_keeps_to(10.0, 15.0);

    let on_ground = way.on("ground");
    let is_on_road = |tree: &Vec3| on_ground.iter().any(|point| point.xz().distance(tree.xz()) < 4.0);
    assert!(!copies(&project, "").iter().any(is_on_road));
}

#[test]
fn a_road_stays_put_under_a_stroke_and_beside_works_that_it_does_not_come_to() {
    let others = r#"(name: "hand", sculpt: (strokes: [("raise", 90, 8, (0, -500, 0, 100))])), (name: "erosion", fluvial: ()),
        (name: "pad", site: (position: (-300, 800))), (name: "tarn", lake: (position: (400, 800), radius: 50)),"#;
    let project = land_of(HILLS, &(road("points: [(-800, -400), (800, -300)]") + others));
    let alone = Line::of(&project, "--set hand.enabled=false --set pad.enabled=false --set tarn.enabled=false");
    let line = Line::of(&project, "");
    assert_eq!(line.points, alone.points);
    let heights = project.export("--resolution 1025");
    assert!(line.on("ground").iter().all(|point| (at(&heights, point.xz()) - point.y).abs() < 0.5));
}

#[test]
fn a_road_goes_round_a_lake_that_lies_in_its_way() {
    let project =
        land_of("0.0", &(road("points: [(-800, 0), (800, 0)]") + r#"(name: "tarn", lake: (radius: 150, level: -1)),"#));
    assert!(Line::of(&project, "").nearest(Vec2::ZERO).length() > 100.0);
}

#[test]
fn where_there_is_no_way_the_error_says_which_limit_to_ease() {
    let gorge = "-300.0 * shape::fade(60.0, 50.0, abs(p.pos.y))";
    for (ground, settings, advice) in [
        ("0.9 * p.pos.y", "points: [(0, -900), (0, 900)], max_grade: 2, min_radius: 40", "`max_grade`"),
        ("0.0", "points: [(0, -100), (0, 100), (30, -100)], min_radius: 400", "`min_radius`"),
        (gorge, "points: [(0, -200), (0, 200)], max_bridge: 50", "`max_bridge`"),
        ("0.0", "points: [(0, 0), (5000, 0)]", "point 2 of this road is off the terrain"),
    ] {
        let project = land_of(ground, &road(settings));
        project.replace("scene.ron", "size: 2000", "size: (200, 2000)");
        project.run("export . -o a.r32").fails_saying(&["scene.ron:6:", advice]);
    }
}

#[test]
fn a_road_and_its_bridge_are_drawn() {
    let camera = r#"(name: "camera", camera: (elevation: 90, distance: 60)),"#;
    let project =
        land_of("-80.0 * shape::fade(70.0, 30.0, abs(p.pos.y))", &(road("points: [(0, -600), (0, 600)]") + camera));
    let Vec3 { x, y, z } = *Line::of(&project, "").points.iter().find(|point| point.z > 0.0).unwrap();
    let deck =
        |flags: &str| project.render(&format!("--size 64x64 --set camera.target=({x},{y},{z}) {flags}"))[(35, 32)];
    assert!(deck("")[0] < 110 && deck("--set way.enabled=false")[0] > 110);
}
