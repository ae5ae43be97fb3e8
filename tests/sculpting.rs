//! Strokes, splines and painted masks; and what else the editor offers shaders: gradients, curves and `probe`.

use glam::Vec2;
use proptest::prelude::*;
use talweg_fields::{Grid, Land};
use talweg_scene::schema::FieldType;
use talweg_scene::{Brush, Change, Curve, Edit, Stroke};
use talweg_session::Session;

use crate::support::{
    Project, assert_near, difference, elevation, glowing, largest_difference, live_session, seeded, wait_until,
};

const HILLS: &str = "5.0 * sin(p.pos.x * 0.4) + 0.1 * p.pos.y";

/// Exports the land with one sample a metre, and the origin at column and row 50.
fn heights(expression: &str, entity: &str, flags: &str) -> Grid {
    Project::small(&elevation(expression), entity).export(&format!("--resolution 101 {flags}"))
}

fn sculpt(strokes: &str) -> String {
    format!(r#"(name: "hand", sculpt: (strokes: [{strokes}])),"#)
}

fn land(session: &Session) -> Option<&Land> {
    session.status().drawable().map(|drawable| &drawable.gpu_scene.ground.land)
}

#[test]
fn each_brush_does_what_it_says_within_its_radius() {
    let dabs = heights("0.0", &sculpt(r#"("raise", 10, 3, (-20, 10)), ("lower", 10, 2, (20, -10))"#), "");
    assert_eq!([dabs.at(30, 60), dabs.at(70, 40), dabs.at(40, 60), dabs.at(30, 40)], [3.0, -2.0, 0.0, 0.0]);

    let level = heights(HILLS, &sculpt(r#"("flatten", 10, 1.5, (-20, 0, 20, 0))"#), "");
    assert!((30..=70).all(|column| (45..=55).all(|row| level.at(column, row) == 1.5)));
    assert_eq!(level.row(39), heights(HILLS, "", "").row(39));

    let smooth = sculpt(r#"("smooth", 24, 1, (-50, 0, 50, 0))"#);
    assert!(heights(HILLS, &smooth, "").row(50)[10..90].iter().all(|height| height.abs() < 0.6));
    let plane = "0.3 * p.pos.x + 0.1 * p.pos.y";
    assert!(largest_difference(&heights(plane, &smooth, ""), &heights(plane, "", "")) < 1e-4);
}

#[test]
fn strokes_and_splines_hold_at_any_resolution_and_travel_with_the_pan() {
    let road =
        r#"(name: "road", spline: (points: [(-30, -20), (0, -10), (30, -30)], width: 6, shoulder: 6, depth: 1)),"#;
    let project = Project::small(&elevation("0.0"), &(sculpt(r#"("raise", 12, 1, (-20, 10, 0, 25, 20, 10))"#) + road));
    let [coarse, fine, panned] =
        ["51", "201", "51 --set terrain.pan=10,0"].map(|flags| project.export(&format!("--resolution {flags}")));
    assert!(coarse.range().0 == -1.0 && coarse.range().1 > 4.0);
    assert!(
        largest_difference(&coarse, &Grid::from_fn(coarse.dims(), |column, row| fine.at(4 * column, 4 * row))) < 1e-4
    );
    for row in 0..51 {
        assert_near(&panned.row(row)[..46], &coarse.row(row)[5..], 1e-4);
    }
}

#[test]
fn a_road_is_level_across_and_even_along_and_a_river_only_cuts_and_only_falls() {
    let spline = |fields: &str| {
        format!(r#"(name: "way", spline: (points: [(-45, 0), (-20, 0), (10, 0), (45, 0)], width: 8, {fields})),"#)
    };
    let road = heights(HILLS, &spline("shoulder: 5"), "");
    let bare = heights(HILLS, "", "");
    assert!((5..95).all(|column| (road.at(column + 1, 50) - road.at(column, 50)).abs() < 0.2));
    assert!(
        (5..95).all(|column| (road.at(column, 46) - road.at(column, 54)).abs() < 1e-3) && road.row(60) == bare.row(60)
    );

    let river = heights(HILLS, &spline(r#"course: "river", depth: 2, smoothing: 0"#), "");
    assert!(difference(&river, &bare).range().1 <= 1e-5 && river.at(50, 50) < river.at(50, 53) - 1.0);
    assert!((5..95).all(|column| river.at(column + 1, 50) <= river.at(column, 50) + 1e-3), "{:?}", river.row(50));
}

#[test]
fn a_painted_mask_reaches_exports_shaders_and_erosion() {
    let painted =
        r#"(name: "site", mask: (base: 0, strokes: [("paint", 25, 1, (0, 0)), ("erase", 4, 0.75, (0, -10))])),"#;
    let mask = heights(HILLS, painted, "--map site");
    assert_eq!([mask.at(50, 50), mask.at(50, 40), mask.at(50, 10)], [1.0, 0.25, 0.0]);
    let reader = format!(
        "import talweg::texture::{{sample_map}};\n/// @map(site)\nvar site: texture_2d<f32>;\n{}",
        elevation("sample_map(site, p.uv)")
    );
    assert!(largest_difference(&Project::small(&reader, painted).export("--resolution 101"), &mask) < 0.01);

    let crumbling = format!(r#"{painted} (name: "scree", thermal: (talus_angle: 20, hardness: "site")),"#);
    let change = difference(&heights(HILLS, &crumbling, ""), &heights(HILLS, "", ""));
    assert!(change.row(52)[45..55].iter().all(|change| change.abs() < 0.01) && change.range().0 < -1.0);
}

#[test]
fn a_bad_stroke_or_point_is_named() {
    for (entity, cause) in [
        (
            sculpt(r#"("raise", 1, 1, (0, 0)), ("raize", 1, 1, (0, 0))"#),
            "item 2: `raize` is not a choice; did you mean `raise`",
        ),
        (sculpt(r#"("raise", 0, 1, (0, 0))"#), "radius is above 0"),
        (sculpt(r#"("raise", 1, 1, (0, 0, 5))"#), "pairs of x and z"),
        (sculpt(r#"("raise", 0.001, 1, (0, 0, 1e9, 0))"#), "length is limited"),
        (r#"(name: "way", spline: (points: [(0, 0), (1, 2, 3)])),"#.to_owned(), "item 2: expected 2 numbers"),
    ] {
        Project::small(&elevation("0.0"), &entity).run("check .").fails_saying(&["scene.ron:6:", cause]);
    }
}

#[test]
fn a_stroke_shows_on_eroded_land_at_once_and_erosion_catches_up() {
    let project = Project::small(&elevation(HILLS), &(sculpt("") + r#"(name: "scree", thermal: (talus_angle: 10)),"#));
    project.replace("scene.ron", "resolution: 9", "resolution: 101");
    let mut session = live_session(&project);
    session.settle();
    let eroded = land(&session).unwrap().heights.clone();

    let stroke = Stroke {
        tip: Default::default(),
        brush: Brush::Raise,
        radius_meters: 5.0,
        amount: 20.0,
        path_meters: vec![Vec2::ZERO],
    };
    session.preview_stroke(Some(stroke.clone()));
    wait_until(&mut session, |session| {
        land(session).is_some_and(|land| land.heights.read_back().at(50, 50) == eroded.read_back().at(50, 50) + 20.0)
    });
    assert_eq!(land(&session).unwrap().heights.read_back().row(30), eroded.read_back().row(30));

    session
        .change(|document| {
            document.edit("stroke", &[Edit::new("hand", Change::Push("strokes", stroke.to_value()))], None)
        })
        .unwrap();
    session.preview_stroke(None);
    session.settle();
    session.change(talweg_document::Document::save).unwrap();
    assert_eq!(**land(&session).unwrap().heights.read_back(), project.export(""));
}

#[test]
fn gradients_and_curves_arrive_with_their_defaults_or_as_tuned() {
    let declared = "/// @gradient(#000000, 0.25 #ff0000, #808080)\nvar<private> tones: Gradient;\n/// @curve(0, 0.5 4, 0.75 4, 2)\nvar<private> profile: Curve;\n";
    let row = |expression: &str, flags: &str| {
        Project::small(&format!("{declared}{}", elevation(expression)), "").export(flags).row(0).to_vec()
    };
    assert_near(
        &row("gradient_at(tones, p.uv.x * 2.0 - 0.5).r", ""),
        &[0.0, 0.0, 0.0, 1.0, 0.7386, 0.4773, 0.2159, 0.2159, 0.2159],
        1e-3,
    );

    let curve = Curve([(0.0, 0.0), (0.5, 4.0), (0.75, 4.0), (1.0, 2.0)].map(Vec2::from).into());
    assert_near(
        &row("curve_at(profile, p.uv.x)", ""),
        &(0..9).map(|at| curve.at(at as f32 / 8.0)).collect::<Vec<_>>(),
        1e-5,
    );
    let sixteen: Vec<_> = (0..16).map(|stop| format!("({},{stop})", stop as f32 / 16.0)).collect();
    assert_near(
        &row("curve_at(profile, p.uv.x)", &format!("--set ground.profile=[{}]", sixteen.join(","))),
        &[0.0, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0, 14.0, 15.0],
        1e-5,
    );
}

#[test]
fn a_shader_that_had_the_new_names_for_its_own_is_unchanged() {
    let older = "struct Curve { x: f32 }\n/// @range(0, 9) See @curve in the notes.\nvar<private> lift: f32 = 3.0;\nfn probe(c: Curve) -> f32 { return c.x; }\n";
    assert_eq!(
        Project::small(&format!("{older}{}", elevation("probe(Curve(lift))")), "").export("").range(),
        (3.0, 3.0)
    );
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_curve_passes_through_its_points_and_never_overshoots(points in prop::collection::btree_map(0..=100_u8, -9.0..9.0_f32, 2..16), x in 0.0..1.0_f32) {
        let curve = Curve(points.into_iter().map(|(x, y)| Vec2::new(f32::from(x) / 100.0, y)).collect());
        prop_assert_eq!(&Curve::from_value(&curve.to_value()).unwrap(), &curve);
        for ends in curve.0.windows(2) {
            let between = curve.at(ends[0].x + x * (ends[1].x - ends[0].x));
            prop_assert!((curve.at(ends[1].x) - ends[1].y).abs() < 1e-4);
            prop_assert!((ends[0].y.min(ends[1].y) - 1e-4..=ends[0].y.max(ends[1].y) + 1e-4).contains(&between));
        }
    }
}

#[test]
fn probe_shows_a_value_from_any_kind_of_shader_and_counts_those_that_are_not_finite() {
    let project = Project::small(
        &elevation("0.0 * probe(p.pos.x)"),
        r#"(name: "sea", sea: (level: 2), shader: "water.wgsl"), (name: "wet", mask: (base: 0.5), shader: "mask.wgsl"),"#,
    );
    project.replace("scene.ron", "resolution: 9)", r#"resolution: 9), shader: "colour.wgsl""#);
    let plain = [
        ("colour.wgsl", glowing("vec3f(0.0)")),
        ("water.wgsl", "fn water(w: WaterPoint) -> Water { return clear_water(); }".to_owned()),
        ("mask.wgsl", "fn mask(s: Surface) -> f32 { return 1.0; }".to_owned()),
    ];
    for (name, text) in &plain {
        project.write(name, text);
    }
    let mut session = live_session(&project);
    let expect = |session: &mut Session, source: &str, east: Option<f32>, not_finite_count| {
        wait_until(session, |session| {
            land(session).and_then(|land| land.probe.as_ref()).is_some_and(|probe| probe.source.ends_with(source))
        });
        let probe = land(session).and_then(|land| land.probe.as_ref()).unwrap();
        assert_eq!((probe.at(Vec2::ONE), probe.not_finite_count), (east, not_finite_count), "{source}");
    };
    expect(&mut session, "elevation.wgsl", Some(50.0), 0);
    project.replace("colour.wgsl", "var m", "probe(sqrt(s.pos.x - 1.0)); var m");
    expect(&mut session, "colour.wgsl", Some(7.0), 45);
    project.replace("water.wgsl", "return", "probe(w.depth); return");
    expect(&mut session, "water.wgsl", Some(2.0), 0);
    session.show_field(Some("wet".to_owned()));
    expect(&mut session, "wet", Some(0.5), 0);
    project.replace("mask.wgsl", "return", "if s.pos.x < 0.0 { probe(1.0); } return");
    expect(&mut session, "mask.wgsl", None, 0);
}

#[test]
fn the_probe_view_is_false_colour_with_a_warning_colour() {
    let camera = r#"(name: "camera", camera: (azimuth: 180, elevation: 90, distance: 5729, field_of_view: 1)),"#;
    let project = Project::small("fn elevation(p: Point) -> f32 { probe(sqrt(p.pos.x + 20.0)); return 0.0; }", camera);
    let picture = project.render("--size 400x400 --view probe");
    let [flawed, low, high] = [40, 180, 395].map(|x| picture[(x, 100)].0);
    assert!(flawed[0] == 255 && flawed[1] == 0 && low[2] > low[1] && high[1] > 200, "{flawed:?} {low:?} {high:?}");
}
