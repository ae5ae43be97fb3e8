//! An edit changes no bit past its reach, and within it the land erodes and drains like its neighbours.

use glam::{Vec2, Vec3Swizzles};
use talweg_core::{hash_u32, unit_float};
use talweg_fields::{FieldInfo, Grid};
use talweg_scene::Outline;
use talweg_scene::schema::ComponentKind;

use super::{HILLS, SIZE_METERS, changed_places, copies, land_of, position_of, samples};
use crate::erosion::measures::{Flood, band};
use crate::support::{Project, difference, largest_difference, root_mean_square};
use crate::tiles::joined;

const REACH_METERS: f32 = 200.0;
const EROSION: &str = r#"(name: "erosion", fluvial: ()),"#;

struct Random(u32);

impl Random {
    fn between(&mut self, least: f32, most: f32) -> f32 {
        self.0 = hash_u32(self.0.wrapping_add(1));
        (least + (most - least) * unit_float(self.0)).round()
    }

    fn place(&mut self, within_meters: f32) -> Vec2 {
        Vec2::new(self.between(-within_meters, within_meters), self.between(-within_meters, within_meters))
    }

    fn stroke(&mut self, within_meters: f32) -> (String, Outline) {
        let brush = ["raise", "lower", "flatten", "smooth"][self.between(0.0, 3.0) as usize];
        let amount = if brush == "smooth" { 1.0 } else { self.between(2.0, 12.0) };
        let radius = self.between(20.0, 70.0);
        let from = self.place(within_meters);
        let to = from + self.place(60.0);
        let text = format!(r#"("{brush}", {radius}, {amount}, ({}, {}, {}, {})),"#, from.x, from.y, to.x, to.y);
        (text, Outline::line(vec![from, to], radius))
    }
}

fn hand(strokes: &str) -> String {
    format!(r#"(name: "hand", sculpt: (reach: {REACH_METERS}, strokes: [{strokes}])),"#)
}

fn local_kinds() -> Vec<&'static str> {
    ComponentKind::all().iter().filter(|kind| kind.field("local").is_ok()).map(|kind| kind.name).collect()
}

/// A local edit of a kind, named `edit`, and the ground that it covers.
fn edit_of(kind: &str, random: &mut Random) -> (String, Outline) {
    let middle = random.place(850.0);
    let end = middle * 0.7 + 90.0;
    let radius = random.between(50.0, 90.0);
    let position = format!("position: ({}, {})", middle.x, middle.y);
    let points = format!("points: [({}, {}), ({}, {})]", middle.x, middle.y, end.x, end.y);
    let line = |radius| Outline::line(vec![middle, end], radius);
    let square = Outline::rectangle(middle, Vec2::splat(radius), 0.0);
    let (settings, outline) = match kind {
        "sculpt" => {
            let (stroke, outline) = random.stroke(850.0);
            (format!("strokes: [{stroke}]"), outline)
        }
        "spline" => (format!("{points}, width: 20, shoulder: 20, depth: 3"), line(30.0)),
        "road" => (format!("{points}, max_grade: 20"), line(4.0)),
        "range" => (format!("{points}, radius: {radius}, height: 40"), line(radius)),
        "site" => (format!("{position}, size: {radius}"), square),
        "heightmap" => (format!(r#"{position}, size: {radius}, file: "stamp.asc", blend: "add""#), square),
        "lake" => (format!("{position}, radius: {radius}"), Outline::disc(middle, radius)),
        "island" => (format!("{position}, radius: {radius}, height: 250, stretch: 1"), Outline::disc(middle, radius)),
        // A crater throws its rock twice as far as its radius.
        "crater" => (format!("{position}, radius: {radius}, height: 20"), Outline::disc(middle, 2.0 * radius)),
        _ => (format!("{position}, radius: {radius}, height: 40, stretch: 1"), Outline::disc(middle, radius)),
    };
    (format!(r#"(name: "edit", {kind}: ({settings}, local: true, reach: {REACH_METERS})),"#), outline)
}

/// The outline of the scene's road as it was routed, if it has one.
fn route_or(outline: Outline, project: &Project) -> Outline {
    project.export_to("roads.json", "--map roads");
    match project.json("roads.json")["roads"][0]["points"].as_array() {
        Some(points) => Outline::line(points.iter().map(|point| position_of(point).xz()).collect(), 4.0),
        None => outline,
    }
}

#[track_caller]
fn assert_within_reach(places: impl IntoIterator<Item = Vec2>, outline: &Outline, what: &str) {
    let furthest_meters = places.into_iter().map(|place| outline.distance_meters(place)).fold(0.0, f32::max);
    assert!(furthest_meters <= REACH_METERS, "{what} changes {furthest_meters} m from the edit");
}

/// Checks an edit of a kind that comes before the entities `later`.
fn assert_is_local(kind: &str, later: &str, maps: &[&str], flags: &str, seed: u32) -> Project {
    let (edit, outline) = edit_of(kind, &mut Random(seed));
    let project = land_of(HILLS, &format!(r#"(name: "sea", sea: (level: -60)), {edit} {later}"#));
    project.write("stamp.asc", "ncols 3\nnrows 3\ncellsize 5\n0 0 0\n0 30 0\n0 0 0");
    let outline = route_or(outline, &project);
    let exported = |more| Vec::from_iter(maps.iter().map(|map| project.export(&format!("--map {map} {flags} {more}"))));
    let after = exported("");
    for ((map, before), after) in maps.iter().zip(exported("--set edit.enabled=false")).zip(after) {
        let changed = changed_places(&before, &after);
        let what = format!("`{map}` of {edit} {later}");
        assert!(*map != "height" || !changed.is_empty(), "{what} does not change");
        assert_within_reach(changed, &outline, &what);
    }
    if project.read("scene.ron").contains("scatter") {
        let [before, after] = ["--set edit.enabled=false", ""].map(|flags| copies(&project, flags));
        let missing_from = |list: &[glam::Vec3], other: &[glam::Vec3]| {
            let kept: std::collections::HashSet<_> =
                other.iter().map(|copy| copy.to_array().map(f32::to_bits)).collect();
            let is_missing = |copy: &&glam::Vec3| !kept.contains(&copy.to_array().map(f32::to_bits));
            list.iter().filter(is_missing).map(|copy| copy.xz()).collect::<Vec<_>>()
        };
        let moved = [missing_from(&before, &after), missing_from(&after, &before)].concat();
        assert!(before.len() > 1000 && !moved.is_empty());
        assert_within_reach(moved, &outline, &format!("the scatter of {edit}"));
    }
    project
}

#[test]
fn no_kind_of_later_step_carries_an_edit_past_its_reach() {
    let edits = local_kinds();
    let steps = ComponentKind::all().iter().filter(|kind| kind.is_in_stack() && kind.field("local").is_err());
    for (seed, step) in steps.filter(|kind| kind.name != "layer").enumerate() {
        let settings = match step.name {
            "droplets" => "droplets: 20000",
            "solver" | "agents" => "steps: 5",
            _ => "",
        };
        let later = format!(r#"(name: "beds", strata: ()), (name: "later", {}: ({settings})),"#, step.name);
        let maps = ["height", "flow", "wear", "deposit", "water", "bedrock"];
        assert_is_local(edits[seed % edits.len()], &later, &maps, "", seed as u32);
    }
}

#[test]
fn no_kind_of_edit_changes_the_land_or_moves_a_tree_past_its_reach() {
    let later = r#"(name: "erosion", fluvial: (lakes: true)), (name: "scree", thermal: ()),
        (name: "damp", range_mask: (source: "flow", from: 100, to: 1000000, softness: 50)),
        (name: "trees", scatter: (mask: "damp", spacing: 25)),"#;
    for (seed, kind) in (100..).zip(local_kinds()) {
        assert_is_local(kind, later, &["height", "flow", "lake", "slope", "damp"], "", seed);
    }
}

#[test]
fn no_field_changes_past_the_reach_on_any_grid() {
    let later = r#"(name: "climate", climate: ()), (name: "beds", strata: ()), (name: "erosion", fluvial: ()),
        (name: "river", river: ()), (name: "soft", blur: (source: "height", radius: 300)),
        (name: "far", distance: (source: "river")),"#;
    let mut maps: Vec<_> = FieldInfo::all().iter().map(|field| field.name).collect();
    maps.extend(["soft", "far"]);
    assert_is_local("sculpt", later, &maps, "", 7);
    for side in [33, 200, 513] {
        assert_is_local("mountain", later, &["height", "flow", "curvature"], &format!("--resolution {side}"), side);
    }
}

#[test]
fn the_hundredth_stroke_is_as_local_as_the_first_whatever_was_cached_before() {
    let mut random = Random(3);
    let (strokes, outlines): (Vec<_>, Vec<_>) = (0..100).map(|_| random.stroke(900.0)).unzip();
    let scene_with = |strokes: &[String]| hand(&strokes.concat()) + EROSION;
    let project = land_of(HILLS, &scene_with(&strokes[50..]));
    project.export("");
    let mut shown = strokes[50..].concat();
    let mut export_with = |strokes: &[String]| {
        project.replace("scene.ron", &std::mem::replace(&mut shown, strokes.concat()), &strokes.concat());
        ["height", "flow"].map(|map| project.export(&format!("--map {map}")))
    };
    let before = export_with(&strokes[..99]);
    let after = export_with(&strokes);
    for (before, after) in before.iter().zip(&after) {
        assert_ne!(before, after);
        assert_within_reach(changed_places(before, after), &outlines[99], "the last stroke");
    }
    assert!(export_with(&strokes[..99]) == before, "undoing the stroke does not bring the land back");

    let fresh = land_of(HILLS, &scene_with(&strokes));
    assert!(["height", "flow"].map(|map| fresh.export(&format!("--map {map}"))) == after);
}

#[test]
fn a_pass_whose_mask_reads_the_flow_gives_the_same_land_whatever_was_cached_before() {
    let mountains = "300.0 + 400.0 * noise::fbm2(p.pos / 1500.0 + 3.0, noise::fractal(6))";
    let with_stroke_at = |place: &str| {
        let entities = format!(
            r#"(name: "hand", sculpt: (reach: 60, strokes: [("raise", 30, 10, (-50, 90)), ("raise", 30, 10, {place})])),
            (name: "wet", mask: (), shader: "wet.wgsl"), (name: "frost", thermal: (talus_angle: 5, hardness: "wet")),"#
        );
        let project = land_of(mountains, &entities);
        project.write("wet.wgsl", "fn mask(s: Surface) -> f32 { return fract(0.3 * log(1.0 + s.flow)); }");
        project
    };
    let project = with_stroke_at("(-70, -10)");
    project.export("");
    project.replace("scene.ron", "(-70, -10)", "(-60, 60)");
    assert_eq!(largest_difference(&project.export(""), &with_stroke_at("(-60, 60)").export("")), 0.0);
}

#[test]
fn an_edit_across_the_border_of_tiles_is_local_and_is_that_of_the_whole() {
    let edits =
        hand(r#"("raise", 90, 25, (20, -30)),"#) + r#"(name: "pad", site: (position: (-10, 600), reach: 200)),"#;
    let project = land_of(HILLS, &(edits + EROSION));
    let in_tiles = |folder: &str, more: &str| {
        project.run(&format!("export . -o {folder} --resolution 1025 --tiles 2 --memory 4G {more}")).succeeds();
        joined(&project, &format!("{folder}/height"), 2)
    };
    let before = in_tiles("before", "--set hand.enabled=false");
    let after = in_tiles("after", "");
    assert_within_reach(changed_places(&before, &after), &Outline::disc(Vec2::new(20.0, -30.0), 90.0), "the stroke");
    let from_whole = root_mean_square(&difference(&after, &project.export("--resolution 1025")));
    assert!(largest_difference(&before, &after) > 10.0 && from_whole < 0.05, "{from_whole}");
}

/// The root mean square of the samples that lie between two distances from the middle of the map.
fn in_ring(grid: &Grid, meters: std::ops::Range<f32>) -> f32 {
    let ring: Vec<_> = samples(grid).filter(|(place, _)| meters.contains(&place.length())).collect();
    (ring.iter().map(|(_, value)| value * value).sum::<f32>() / ring.len() as f32).sqrt()
}

#[test]
fn a_new_hill_erodes_and_drains_as_if_it_had_always_been_there_and_leaves_no_ring() {
    let hill = r#"(name: "hill", sculpt: (reach: 400, strokes: [("raise", 250, 80, (0, 0))])),"#;
    let project = land_of(HILLS, &format!("{hill} {EROSION}"));
    let export = |flags: &str| project.export(&format!("--resolution 513 {flags}"));
    let [local, global, without] = ["", "--set hill.local=false", "--set hill.enabled=false"].map(export);

    // The gullies are as deep as those of a build from scratch, on the hill and in every ring around it.
    let [gullies, expected] = [&local, &global].map(|heights| band(heights, 2.0));
    for inner in (50..700).step_by(50).map(|meters| meters as f32) {
        let ratio = in_ring(&gullies, inner..inner + 50.0) / in_ring(&expected, inner..inner + 50.0);
        assert!((0.7..1.4).contains(&ratio), "{ratio} from {inner} m");
    }
    assert!(in_ring(&difference(&local, &without), 450.0..SIZE_METERS) < 0.05);

    let deepest_hollow = |heights: &Grid| {
        let levels = Flood::of(heights).levels;
        levels.iter().zip(heights.values()).map(|(level, &height)| *level as f32 - height).fold(0.0, f32::max)
    };
    let has_lake = export("--map lake").range().1 > 0.0;
    assert!(has_lake || deepest_hollow(&local) < deepest_hollow(&without) + 1.0, "{}", deepest_hollow(&local));

    // No stream ends in the open: beside each of its samples, as much water flows on.
    let flow = export("--map flow");
    let inner = (1..512).flat_map(|y| (1..512).map(move |x| (x, y)));
    let streams: Vec<_> = inner.filter(|&(x, y)| flow.at(x, y) > 5000.0).collect();
    let goes_on = |&&(x, y): &&(usize, usize)| {
        (0..9).any(|k| k != 4 && flow.at(x + k % 3 - 1, y + k / 3 - 1) > 0.7 * flow.at(x, y))
    };
    assert_eq!(streams.iter().filter(goes_on).count(), streams.len());
}

#[test]
fn an_older_scene_keeps_its_global_edits() {
    let project =
        land_of(HILLS, &format!(r#"(name: "hand", sculpt: (strokes: [("raise", 90, 25, (0, 0))])), {EROSION}"#));
    let [local, global] = ["", "--set hand.local=false"].map(|flags| project.export(flags));
    project.replace("scene.ron", "version: 3", "version: 2");
    assert!(project.export("") == global && global != local);
    project.run("upgrade .").succeeds();
    assert!(project.read("scene.ron").contains("local: false") && project.export("") == global);
}
