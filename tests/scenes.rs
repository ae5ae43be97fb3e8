//! The scene file: its errors, what saving keeps, and the formats of earlier releases.

use std::path::Path;

use proptest::prelude::*;
use talweg_core::Diagnostic;
use talweg_scene::schema::{ComponentKind, Shape};
use talweg_scene::{Brush, Change, Edit, Scene, Slot, Stroke, Value};
use talweg_scene_file::SceneFile;

use crate::support::{Outcome, Project, root, scene_of, seeded};

const FROZEN: &str = include_str!("frozen/v1/scene.ron");

fn parse(text: impl AsRef<[u8]>) -> Result<(SceneFile, Scene), Diagnostic> {
    SceneFile::parse(Path::new("scene.ron"), text.as_ref(), &talweg_platform::storage())
}

fn saved_with(text: &str, entity: &str, slot: Slot, value: Option<Value>) -> anyhow::Result<String> {
    let (file, mut scene) = parse(text)?;
    scene.apply(&[Edit::set(entity, slot, value)]).map_err(anyhow::Error::msg)?;
    Ok(String::from_utf8(file.rewritten(&scene)?)?)
}

/// Opens the frozen scene in a folder, and looks for every line of the `values.txt` beside it.
fn assert_opens_whole(folder: &str, entities: usize) -> anyhow::Result<Scene> {
    let folder = root().join("tests/frozen").join(folder);
    Project::empty().run(&format!("check {}", folder.join("scene.ron").display())).succeeds();
    let (_, scene) = SceneFile::open(&folder.join("scene.ron"), &talweg_platform::storage())?;
    assert_eq!(scene.entities().count(), entities);
    let mut listing = String::new();
    for entity in scene.entities() {
        for (path, kind, field) in scene.kinds(entity).fields() {
            let default = (field.default)();
            let value = scene.value(entity, &Slot::Field(path)).unwrap_or(default.clone());
            listing += &format!("{}.{} = {value}, default {default}\n", kind.name, field.name);
        }
    }

    let copy = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join(folder.file_name().unwrap_or_default())
        .with_extension("values");
    std::fs::write(&copy, &listing)?;
    let frozen = std::fs::read_to_string(folder.join("values.txt"))?;
    let lost: Vec<_> = frozen.lines().filter(|&line| !listing.lines().any(|now| now == line)).collect();
    assert_eq!(lost, [""; 0], "see {}", copy.display());
    Ok(scene)
}

#[test]
fn a_version_1_scene_opens_whole_and_its_defaults_have_not_moved() {
    assert_opens_whole("v1", 13).unwrap();
}

#[test]
fn a_version_1_scene_with_every_component_opens_whole_and_builds() {
    let scene = assert_opens_whole("v1/everything", 24).unwrap();
    let kinds: std::collections::BTreeSet<_> = scene.entities().map(|entity| scene.kinds(entity).to_string()).collect();
    assert_eq!(kinds.len(), 24);
    let project = Project::empty();
    let path = root().join("tests/frozen/v1/everything");
    for words in ["render -o a.png --size 32x32 --time 1", "export -o game --for unity", "simulate --seconds 2"] {
        Outcome::of(project.command(words).arg(&path)).succeeds();
    }
}

#[test]
fn a_version_2_scene_opens_whole_and_builds() {
    assert_opens_whole("v2", 44).unwrap();
    for words in ["render -o a.png --size 32x32 --time 1", "export -o game --for unity --time 2"] {
        Outcome::of(Project::empty().command(words).arg(root().join("tests/frozen/v2"))).succeeds();
    }
}

#[test]
fn a_version_3_scene_opens_whole_and_builds() {
    assert_opens_whole("v3/level", 19).unwrap();
    for words in ["render -o a.png --size 32x32", "export -o game --for unity --map view --map walk"] {
        Outcome::of(Project::empty().command(words).arg(root().join("tests/frozen/v3/level"))).succeeds();
    }
}

#[test]
fn each_mistake_is_located_and_explained() {
    let mistakes = [
        (r#"(name: "a", sea: (levle: 1)),"#, ":4:19", "did you mean `level`"),
        (r#"(name: "a", see: ()),"#, ":4:13", "did you mean `sea`"),
        (r#"(name: "a", sea: (level: "x")),"#, ":4:26", "expected a number"),
        (r#"(name: "a", sea: (level: NaN)),"#, ":4:26", "finite"),
        (r#"(name: "a", sea: (level: 1, level: 2)),"#, ":4:29", "`level`"),
        (r#"(name: "a", terrain: (resolution: 16386)),"#, ":4:35", "16385"),
        (r#"(name: "a", droplets: (inertia: 2)),"#, ":4:33", "`inertia`"),
        (r#"(name: "a", layer: ()), (name: "a", layer: ()),"#, ":4:32", "already named"),
        (r#"(name: "a", sea: ()), (name: "b", sea: ()),"#, ":4:", "already this scene's"),
        (r#"(name: "a" sea: ()),"#, ":4:12", "comma"),
        (r#"(name: "a", sea: (level: 1,5)),"#, ":4:28", "with a point"),
        (r#"(name: "a", sea: (level: (1,5))),"#, ":4:26", "decimal mark"),
        (r#"(name: "a", heightmap: (file: "data\dem.tif")),"#, ":4:", "write a path with /"),
    ];
    for (entities, place, cause) in mistakes {
        let message = parse(scene_of(entities)).err().unwrap().to_string();
        assert!(message.starts_with(&format!("scene.ron{place}")) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_number_may_start_or_end_with_its_point_and_is_saved_as_it_was_written() {
    let text =
        scene_of(r#"(name: "1. of .5", terrain: (size: (.5, 1.), pan: (-.5e1, 1.e2)), parameters: {"a.1": +2.}),"#);
    let (_, scene) = parse(&text).unwrap();
    let value = |slot| scene.value(scene.named("1. of .5").unwrap(), &slot).unwrap().to_string();
    assert_eq!(
        [Slot::field("size"), Slot::field("pan"), Slot::Parameter("a.1".into())].map(value),
        ["(0.5, 1)", "(-5, 100)", "2"]
    );
    let saved = saved_with(&text, "1. of .5", Slot::field("pan"), Some(Value::Number(3.0))).unwrap();
    assert_eq!(saved, text.replace("(-.5e1, 1.e2)", "(3, 3)"));
}

#[test]
fn a_path_with_backslashes_is_found_or_explained() {
    let project = Project::empty();
    project.write("My/data/test.asc", "ncols 2\nnrows 2\ncellsize 5\n1 2 3 4");
    project.write("My/scene.ron", scene_of(r#"(name: "a", heightmap: (file: "data\test.asc")),"#));
    project.run("check my\\scene.ron").fails_saying(&["scene.ron:4:31", "data\\test.asc", "write a path with /"]);
    project.replace("My/scene.ron", "data\\", "data\\\\");
    for words in ["check my\\scene.ron", "export my\\scene.ron -o a.r32", "new a --from my\\data\\test.asc", "check a"]
    {
        project.run(words).succeeds();
    }
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let refusal = |text: String| parse(text).err().unwrap().message;
    for opening in ["[", "a:Sea(", "Sea(1,"] {
        assert!(refusal(scene_of(&format!("({}", opening.repeat(100_000)))).contains("128"));
    }
    refusal(scene_of(&"A(Some() 1) ".repeat(1000)));
    assert!(
        refusal(scene_of(&(0..100_001).map(|n| format!("(name: \"{n}\", layer: ()),\n")).collect::<String>()))
            .contains("100000")
    );
    let project = Project::empty();
    std::fs::File::create(project.path("scene.ron")).unwrap().set_len(65 << 20).unwrap();
    project.run("check .").fails_saying(&["64 MiB"]);
}

#[test]
fn nesting_is_refused_only_past_the_stated_limit() {
    let refusal = |levels: usize| parse("[".repeat(levels) + &"]".repeat(levels)).err().unwrap().message;
    assert!(!refusal(128).contains("nested"), "{}", refusal(128));
    assert!(refusal(129).contains("nested past the limit of 128"), "{}", refusal(129));
}

#[test]
fn every_kind_of_bracket_is_one_level_of_nesting() {
    for (open, close) in
        [("[", "]"), ("(1,", ")"), ("(a:", ")"), ("A(", ")"), ("{1:", "}"), ("{", ":1}"), ("Some(", ")")]
    {
        let refusal = |around: usize| parse(open.repeat(around) + "1" + &close.repeat(around)).err().unwrap().message;
        assert!(!refusal(127).contains("limit"), "{open} {}", refusal(127));
        assert!(refusal(128).contains("nested past the limit of 128"), "{open} {}", refusal(128));
    }
}

#[test]
fn a_file_of_nothing_but_comments_holds_no_scene() {
    for text in ["", " \n", "// (version: 3)\n", "/* (version: 3) */"] {
        assert_eq!(parse(text).err().unwrap().message, "the file holds no scene", "{text:?}");
    }
}

#[test]
fn line_endings_that_ron_cannot_read_are_named() {
    assert!(parse(FROZEN.replace('\n', "\r")).err().unwrap().message.contains("CR alone"));
}

#[test]
fn a_scene_reopens_after_losing_its_only_line_feed() {
    let (file, mut scene) =
        parse("(version: 3, entities: [(name: \"a\",\n sea: ()),\r(name: \"b\", sun: ())])").unwrap();
    scene.apply(&[Edit::new("a", Change::Remove)]).unwrap();
    let saved = file.rewritten(&scene).unwrap();
    assert!(!saved.contains(&b'\n'));
    assert_eq!(parse(saved).unwrap().1.edits_since(&scene), []);
}

#[test]
fn awkward_comments_in_a_replaced_value_are_kept_whole() {
    for comment in ["/*/// d */", "/* a /*/ b */ */", "// a\r b/c\n"] {
        let text = scene_of(&format!("(name: \"a\", terrain: (size: (1, {comment}2)))"));
        let saved = saved_with(&text, "a", Slot::field("size"), Some(Value::Number(5.0))).unwrap();
        assert!(saved.contains(comment) && parse(&saved).is_ok(), "{saved}");
    }
}

#[test]
fn a_slash_in_a_replaced_string_is_no_comment() {
    let text = scene_of(r##"(name: "a", layer: (), parameters: {"x": [true, "b\"/c", /* d */ r#"e"//f"#]})"##);
    let saved = saved_with(&text, "a", Slot::Parameter("x".to_owned()), Some(Value::Number(5.0))).unwrap();
    assert!(saved.contains(r#"{"x": /* d */ 5}"#), "{saved}");
}

#[test]
fn a_scene_from_a_newer_version_is_refused_as_such() {
    let message = parse("(version: 4, galaxies: [Spiral(arms: 3)])").err().unwrap().message;
    assert!(message.contains("newer"), "{message}");
}

#[test]
fn saving_changes_only_what_was_edited() {
    let text = scene_of(
        "        // The coast.\n        (\n            name: \"sea\",\n            sea: (\n                level: 1.50, // high tide\n            ),\n        ),",
    );
    let edited = |field, value| saved_with(&text, "sea", Slot::field(field), value).unwrap();
    assert_eq!(edited("level", Some(Value::Number(1.5))), text);
    assert_eq!(edited("level", Some(Value::Number(0.1))), text.replace("1.50", "0.1"));
    assert_eq!(
        edited("endless", Some(Value::Bool(true))),
        text.replace("tide\n", "tide\n                endless: true,\n")
    );
    let reset = edited("level", None);
    assert!(!reset.contains("level") && reset.contains("// high tide"), "{reset}");
}

#[test]
fn saving_keeps_a_files_mark_and_line_endings() {
    let text = format!("\u{feff}{}", FROZEN.replace('\n', "\r\n"));
    let saved = saved_with(&text, "sea", Slot::Parameter("new".to_owned()), Some(Value::Number(1.0))).unwrap();
    assert!(saved.starts_with('\u{feff}') && saved.contains("\"new\": 1"));
    assert_eq!(saved.matches('\n').count(), saved.matches("\r\n").count());
}

pub fn stroke(share: f64) -> Stroke {
    let path_meters = vec![glam::Vec2::splat(share as f32), glam::Vec2::X];
    Stroke {
        tip: Default::default(),
        brush: Brush::ALL[(share * 6.0) as usize],
        radius_meters: 3.5,
        amount: 0.1,
        path_meters,
    }
}

/// A value that suits a field, from a number between 0 and 1.
pub fn value_for(shape: Shape, range: Option<(f64, f64)>, share: f64, text: &str) -> Value {
    let (low, high) = range.unwrap_or((0.0, 1.0));
    match shape {
        Shape::Toggle => Value::Bool(share > 0.5),
        Shape::Colour => Value::Text(format!("#{:06x}", (share * 1e7) as u32)),
        Shape::Choice(choices) => Value::Text(choices[(share * choices.len() as f64) as usize].clone()),
        Shape::Text | Shape::Mask => Value::Text(text.to_owned()),
        Shape::Points | Shape::Waypoints => {
            Value::list_of([Value::from_floats(&[share as f32, 2.0]), Value::from_floats(&[3.0, 4.0])])
        }
        Shape::Strokes => Value::list_of(vec![stroke(share).to_value(); (share * 5.0) as usize]),
        Shape::Gradient | Shape::Curve => unreachable!("only parameters have these"),
        Shape::NumberOrAuto { .. } => Value::Number((low + share * (high - low)).ceil()),
        Shape::Numbers { count, whole } => {
            let number = low + share * (high - low);
            Value::from_numbers(vec![if whole { number.floor() } else { number }; count])
        }
    }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn any_edits_survive_saving_and_no_comment_is_lost(
        start in prop::sample::select(vec![FROZEN, include_str!("../scenes/diorama/scene.ron"), "(version:1,entities:[/* none */])"]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..20_usize, prop::option::of(0.0..1.0), "\\PC{0,6}[\"\\\\\n]?"), 1..16),
    ) {
        let (mut file, mut scene) = parse(start)?;
        for (which, place, share, text) in edits {
            let entity = *which.get(&scene.entities().collect::<Vec<_>>());
            let (slot, value) = match scene.kinds(entity).fields().nth(place) {
                Some((path, _, field)) => (Slot::Field(path), share.map(|share| value_for((field.shape)(), field.range, share, &text))),
                None if place % 3 == 0 => (Slot::Enabled, share.map(|_| Value::Bool(false))),
                None if scene.shaders().role(entity).is_some() => (Slot::Parameter(text), share.map(Value::Number)),
                None => continue,
            };
            scene.apply(&[Edit::set(&scene.name(entity), slot, value)]).unwrap();
            let reopened;
            (file, reopened) = parse(file.rewritten(&scene)?)?;
            prop_assert_eq!(reopened.edits_since(&scene), []);
            prop_assert_eq!(reopened.entities().count(), scene.entities().count());
        }
        for comment in start.lines().filter_map(|line| line.find("//").or(line.find("/*")).map(|at| line[at..].trim_end_matches([']', ')']))) {
            prop_assert!(file.text().contains(comment), "lost {comment}");
        }
    }

    #[test]
    fn a_damaged_scene_opens_or_gets_a_located_error(start in 0..FROZEN.len() - 40, len in 0..40_usize, inserted in "[-(){}\\[\\]:,/*\"'#r.e1é\n]{0,4}") {
        let mut bytes = FROZEN.as_bytes().to_vec();
        bytes.splice(start..start + len, inserted.bytes());
        prop_assert!(parse(bytes).err().is_none_or(|fault| fault.place.is_some()));
    }
}

#[test]
fn every_default_is_within_its_own_range() {
    for field in ComponentKind::all().iter().flat_map(|kind| kind.fields) {
        assert_eq!((field.shape)().conform(&(field.default)(), field.range), Ok((field.default)()), "{}", field.name);
    }
}
