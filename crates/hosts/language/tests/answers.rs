//! Each text has a `|` where the cursor is.

use std::path::Path;

use proptest::prelude::*;
use talweg_core::Files;
use talweg_engine as _;
use talweg_language::{ColourLiteral, Cursor, Home, NumberLiteral, toggle_comments};
use talweg_scene::Srgb;
use talweg_shader::Library;

const SHAPES: &str = "struct Hill { top: vec3f, rings: array<Ring, 3> }\nstruct Ring { width: f32 }\nalias Peak = Hill;
/// The tallest.\nfn tallest() -> Peak { return Hill(); }\n/// Metres.\n/// @range(0, 9)\nvar<private> rise: f32 = 1.0;\n/// @component\nstruct Valve { opens_at: f32 }";

fn ask<T>(name: &str, marked: &str, question: impl FnOnce(Cursor, &mut Files) -> T) -> T {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    std::fs::write(folder.path().join("shapes.wgsl"), SHAPES).expect("it is writable");
    let path = folder.path().join(name);
    let text = marked.replacen('|', "", 1);
    question(
        Cursor { path: &path, text: &text, byte: marked.find('|').expect("it has a cursor") },
        &mut talweg_platform::files(),
    )
}

fn names(file: &str, marked: &str) -> String {
    ask(file, marked, |cursor, files| cursor.completions(files).items.into_iter().map(|item| item.name + " ").collect())
}

#[test]
fn members_follow_types_through_locals_calls_aliases_and_imports() {
    let head = "import super::shapes::{tallest as top}; import super::shapes; import talweg::colour::{ramp};
        fn colour(s: Surface, q: ptr<function, shapes::Ring>) -> Material {";
    for (body, expected) in [
        ("var m = material(s.normal); m.|", "albedo roughness emission splat bump displacement "),
        ("let a = top().| }", "top rings "),
        ("let a = shapes::tallest().rings[i32(s.time)]; return mix(a.w|", "width "),
        ("(*q).|", "width "),
        ("let a = 2.0 * normalize(s.pos) / s.time; a.|", "x y xy yx r g "),
        ("let a = vec3<f32>(1.0).zy; a.|", "x y xy yx r g "),
        ("let a = length(s.pos); a.|", ""),
        ("{ let s = top(); } for (var s = top(); ; ) {} let s = s.normal; s.|", "x y z xy xz yx xyz r g b rgb "),
        ("let a = 1.|", ""),
        ("// s.|", ""),
    ] {
        assert_eq!(names("a.wgsl", &format!("{head} {body}\nfn other() {{}}")), expected, "{body}");
    }
    let solver = "struct State { heat: f32 } fn update(c: Cell) -> State { return state_at(1, 0).| }";
    assert_eq!(names("a.wgsl", solver), "heat ");
}

#[test]
fn names_are_those_in_scope_and_paths_list_what_they_lead_to() {
    let all = names("a.wgsl", "const far = 1; fn f(p: Point) { { let gone = 1; } let near = 2; | let later = 3; }");
    assert!(
        all.starts_with("near p far f Point ")
            && [" smoothstep ", " fbm2 ", " vec3f "].iter().all(|name| all.contains(name)),
        "{all}"
    );
    assert!(![" gone ", " later ", " state_at "].iter().any(|name| all.contains(name)), "{all}");
    for (text, expected) in [
        ("import |", "talweg super package "),
        ("import talweg::|", "noise relief sdf shape "),
        ("import talweg::shape::{fade, |};", "signed_pow terrace "),
        ("import super::|\nfn f() {}", "shapes "),
        ("import super::{shapes::{|", "Hill Ring Peak tallest rise "),
        ("import talweg::color; fn f() { color::|", "srgb hex "),
        ("/// @|", "range toggle "),
        ("/// @map(|", "flow "),
    ] {
        assert!(names("a.wgsl", text).contains(expected), "{text}: {}", names("a.wgsl", text));
    }
}

#[test]
fn hover_definition_and_signature_see_through_an_alias() {
    let text = "import super::shapes::{tallest as top};\nfn f() { let a = mix(0.0, max(1, 2), t|op().top.x); }";
    let (hover, definition, signature) = ask("a.wgsl", text, |cursor, files| {
        (cursor.hover(files).unwrap(), cursor.definition(files).unwrap(), cursor.signature(files).unwrap())
    });
    assert_eq!((&*hover.code, &*hover.doc), ("fn tallest() -> Peak", "The tallest."));
    assert!(
        matches!(definition.home, Home::File(path) if path.ends_with("shapes.wgsl"))
            && (definition.line, definition.column) == (5, 4)
    );
    assert_eq!(&signature.code[signature.parameters[signature.active].clone()], "share: T");
}

#[test]
fn a_scene_offers_what_its_schema_and_its_own_entities_allow() {
    let scene = |entity: &str| {
        format!(
            r#"(version: 3, entities: [(name: "rock", mask: ()), /* ( */ (name: "b)", shader: "shapes.wgsl", {entity}"#
        )
    };
    for (entity, expected) in [
        ("|", "enabled parent parameters "),
        ("camera: (tone_mapping: |), ),])", r#""neutral" "#),
        (r#"camera: (tone_mapping: "f|"#, "filmic "),
        (r#"droplets: (hardness: "|"))])"#, "rock aspect "),
        ("camera: (target: (0, 1, 2), |, elevation: 3))])", "azimuth distance "),
        (r#"parameters: {|})])"#, r#""rise" "#),
        (r#"parent: "|")])"#, "rock "),
    ] {
        assert!(
            names("scene.ron", &scene(entity)).contains(expected),
            "{entity}: {}",
            names("scene.ron", &scene(entity))
        );
    }
    let hover = ask("scene.ron", &scene("fluvial: (rel|ief: 1))])"), |cursor, files| cursor.hover(files)).unwrap();
    assert_eq!(hover.code, r#"relief: "sharp""#);
    for (entity, line, column) in
        [(r#"droplets: (rain: "ro|ck"))])"#, 1, 33), (r#"parameters: {"ri|se": 2})])"#, 8, 14)]
    {
        let found = ask("scene.ron", &scene(entity), |cursor, files| cursor.definition(files)).unwrap();
        assert_eq!((found.line, found.column), (line, column));
    }
}

#[test]
fn numbers_and_colours_are_rewritten_as_they_were_spelt() {
    for (marked, steps, expected) in [
        ("a * 0.2|5", 3, "a * 0.28"),
        ("f(-1|.0)", 12, "f(0.2)"),
        ("a -|1.0", -15, "a -0.0"),
        ("|3u", -5, "0u"),
        ("return 80|0;", -1, "return 790;"),
        ("|5.f", 0, "5.f"),
    ] {
        let mut text = marked.replace('|', "");
        let number = NumberLiteral::at(&text, marked.find('|').unwrap()).unwrap();
        text.replace_range(number.bytes.clone(), &number.stepped(steps));
        assert_eq!(text, expected);
    }
    assert!(["vec3f", "0x1234", "#123456", "1.5e3"].iter().all(|text| NumberLiteral::at(text, 4).is_none()));
    let line = "/// @gradient(#fff) hex(0x000000) srgb(vec3f(0, 0.5, 1)) vec3f(0.1, 0.2, 0.3) vec3f(1, 2, 3)";
    let colour = Srgb([7, 130, 255]);
    let all = ColourLiteral::all_in(line);
    assert_eq!(all.len(), 4);
    for (index, literal) in all.iter().enumerate() {
        let changed = [&line[..literal.bytes.start], &literal.spelled(colour), &line[literal.bytes.end..]].concat();
        assert_eq!(ColourLiteral::all_in(&changed)[index].colour, colour, "{changed}");
    }
}

#[test]
fn comments_go_on_at_the_least_indent_and_come_off_again() {
    let original = "a\n  /// é\n\n    c\nd";
    let mut text = original.to_owned();
    let lines = toggle_comments(&mut text, 4..original.len() - 1);
    assert_eq!(text, "a\n  // /// é\n\n  //   c\nd");
    toggle_comments(&mut text, lines);
    assert_eq!(text, original);
}

#[test]
fn text_that_is_made_to_be_slow_or_deep_is_answered() {
    let doubling: String = (0..200).map(|n| format!("let a{} = a{n} * a{n};", n + 1)).collect();
    for body in [
        format!("let a0 = p.pos; {doubling} a200"),
        format!("{}p{}", "(".repeat(5000), ")".repeat(5000)),
        "var a: A; a".to_owned(),
    ] {
        assert!(names("a.wgsl", &format!("alias A = B; alias B = A; fn f(p: Point) {{ {body}.| }}")).is_empty());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: proptest::test_runner::RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_half_typed_text_gets_answers_that_lie_within_it(
        is_scene: bool,
        edits in prop::collection::vec((0.0..1.0_f32, 0..60_usize, prop::sample::select(vec!["", ".", "::", "é", "\"", "/*", "(", "}", "<", "import ", "fn ", "var", "\n"])), 1..5),
    ) {
        let scene = r#"(version: 3, entities: [(name: "é", layer: (seed: 1), parameters: {"a": (1, 2)}, shader: "a\\b"), // ü
            (name: "b", fluvial: (rain: "é"))])"#;
        let mut text = if is_scene { scene } else { Library::text_of("talweg/cover") }.to_owned();
        let mut byte = 0;
        for (share, removed, added) in edits {
            let start = text.floor_char_boundary((share * text.len() as f32) as usize);
            text.replace_range(start..text.floor_char_boundary(start + removed), added);
            byte = start + added.len();
        }
        let cursor = Cursor { path: Path::new(if is_scene { "scene.ron" } else { "a.wgsl" }), text: &text, byte };
        let files = &mut talweg_platform::files();
        let offered = cursor.completions(files);
        prop_assert!(text.get(offered.typed).is_some() && cursor.hover(files).is_none_or(|hover| text.get(hover.bytes).is_some()));
        prop_assert!(cursor.definition(files).is_none_or(|definition| definition.line > 0));
        if let Some(signature) = cursor.signature(files) {
            prop_assert!(signature.parameters.iter().all(|bytes| signature.code.get(bytes.clone()).is_some()));
        }
    }
}

#[test]
fn systems_know_the_built_in_components_and_scenes_know_the_users() {
    assert_eq!(names("a.wgsl", "/// @system\nfn f(p: ptr<function, Place>) { (*p).| }"), "pos heading ");
    assert!(names("a.wgsl", "/// @system\nfn f(s: Spring) { s.| }").contains("rate "));
    assert!(names("a.wgsl", "fn behave(a: Agent, n: Now) -> Agent { | }").contains(" birth "));
    let scene = |entity: &str| {
        format!(r#"(entities: [(name: "rules", systems: (), shader: "shapes.wgsl"), (name: "a", {entity})])"#)
    };
    assert!(names("scene.ron", &scene("|")).ends_with(" Valve "));
    assert_eq!(names("scene.ron", &scene("Valve: (|)")), "opens_at ");
}
