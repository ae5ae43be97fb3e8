//! The shader contract, and the faults that users' shaders have.

use proptest::prelude::*;
use talweg_document::{Checked, check_path};
use talweg_platform::on_big_stack;
use talweg_shader::Library;

use crate::support::{Project, elevation, seeded};

fn height_of(shader: &str) -> f32 {
    Project::small(shader, "").export("").at(0, 0)
}

#[test]
fn an_error_names_the_users_file_line_and_column_in_characters() {
    let project = Project::small(
        &format!("import talweg::noise::{{fbm2}};\nimport super::help::{{höhe}};\n{}", elevation("höhe()")),
        "",
    );
    project.write("help.wgsl", "// Größe\nfn höhe() -> f32 { return oops; }\n");
    let build = project.run("check . --json").fails_saying(&["help.wgsl:2:27", "`oops` is not defined", "^^^^"]).json();
    let diagnostic = &build["diagnostics"][0];
    assert_eq!(
        (&diagnostic["severity"], &diagnostic["line"], &diagnostic["column"]),
        (&"error".into(), &2.into(), &27.into())
    );
}

#[test]
fn a_missing_import_is_suggested() {
    Project::small(&elevation("simplex2(p.pos)"), "")
        .run("check .")
        .fails_saying(&["import talweg::noise::{simplex2};"]);
}

#[test]
fn a_missing_return_is_put_plainly() {
    let shader = "fn elevation(p: Point) -> f32 { if p.cell > 0.0 { return 1.0; } }";
    Project::small(shader, "").run("check .").fails_saying(&["elevation.wgsl:1:", "returns no value"]);
}

#[test]
fn a_misspelt_member_is_put_right() {
    Project::small(&elevation("p.belwo"), "")
        .run("check .")
        .fails_saying(&["elevation.wgsl:2:14", "did you mean `below`"]);
}

#[test]
fn a_missing_function_or_a_wrong_signature_shows_the_right_one() {
    for shader in [
        "fn other() {}",
        "fn elevation(p: vec2f) -> f32 { return 0.0; }",
        "fn elevation(p: Point) -> i32 { return 0; }",
    ] {
        Project::small(shader, "").run("check .").fails_saying(&["elevation.wgsl:1:", "fn elevation(p: Point) -> f32"]);
    }
}

#[test]
fn bindings_entry_points_and_derivatives_are_refused_where_they_stand() {
    let faults = [
        "@group(0) @binding(0) var<uniform> mine: f32;",
        "@compute @workgroup_size(1) fn main() {}",
        "fn steep(x: f32) -> f32 { return dpdx(x); }",
        "import contract::state;",
    ];
    for fault in faults {
        Project::small(&format!("{fault}\n{}", elevation("0.0")), "")
            .run("check .")
            .fails_saying(&["elevation.wgsl:1:"]);
    }
}

#[test]
fn files_as_users_save_them_give_the_same_land() {
    let shader = format!("/// Höhe ⛰\n/// @range(0, 9)\nvar<private> höhe: f32 = 7.0; // ünd\n{}", elevation("höhe"));
    let windows = format!("\u{feff}{}", shader.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.into_bytes(), utf16] {
        let project = Project::small("", "");
        std::fs::remove_file(project.path("elevation.wgsl")).unwrap();
        project.write("Elevation.WGSL", bytes);
        project.write("scene.ron", format!("\u{feff}{}", project.read("scene.ron").replace('\n', "\r\n")));
        assert_eq!(project.export("--set ground.höhe=3").at(0, 0), 3.0);
    }
}

#[test]
fn a_diamond_links_once_and_a_cycle_links_too() {
    let project = Project::small(
        &format!("import super::a::{{a}};\nimport super::lib::b::{{b}};\n{}", elevation("a() + b()")),
        "",
    );
    project.write("a.wgsl", "import super::count::{next};\nconst STEP = 1.0;\nfn a() -> f32 { return next(); }");
    project.write("lib/b.wgsl", "import super::super::count::{next};\nfn b() -> f32 { return 10.0 * next(); }");
    project.write(
        "count.wgsl",
        "import super::a::{STEP};\nvar<private> n: f32;\nfn next() -> f32 { n += STEP; return n; }",
    );
    assert_eq!(project.export("").at(0, 0), 21.0);
}

#[test]
fn a_users_names_never_collide_with_talwegs() {
    let names = "import talweg::noise::{value2};\nstruct Surface { x: f32 }\nconst settings = 1.0;\n\
        fn hash2() -> f32 { return 2.0; }\nfn material() -> f32 { return 4.0; }\nfn bake() -> f32 { return 8.0; }\n";
    let sum =
        elevation("settings + hash2() + material() + bake() + Surface(16.0).x + floor(0.4 * value2(p.pos) + 0.5)");
    assert_eq!(height_of(&format!("{names}{sum}")), 31.0);
}

#[test]
fn parameters_of_every_type_arrive_side_by_side() {
    let shader = "/// @range(0, 9)\nvar<private> a: f32 = 1.0;\n/// @range(0, 9)\nvar<private> v: vec3f = vec3f(2.0, 3.0, 4.0);\n\
        /// @toggle\nvar<private> on: bool = true;\n/// @range(-9, 9)\nvar<private> n: i32 = -5;\n\
        /// @choice(low, mid, high)\nvar<private> c: u32 = 1u;\n/// @color(#808080)\nvar<private> tint: vec3f;\n\
        fn elevation(p: Point) -> f32 {\n    var all = array(a, v.x, v.y, v.z, f32(on), f32(n), f32(c), tint.g, 0.0);\n    \
        return all[u32(round(p.uv.x * 8.0))];\n}\n";
    let project = Project::small(shader, "");
    let defaults = project.export("");
    assert_eq!(defaults.row(0)[..7], [1.0, 2.0, 3.0, 4.0, 1.0, -5.0, 1.0]);
    assert!((defaults.at(7, 0) - 0.21586).abs() < 1e-5);
    let tuned = project.export(
        "--set ground.v=6,7,8 --set ground.on=false --set ground.n=-9 --set ground.c=High --set ground.tint=#fff",
    );
    assert_eq!(tuned.row(0)[..8], [1.0, 6.0, 7.0, 8.0, 0.0, -9.0, 2.0, 1.0]);
}

#[test]
fn a_value_for_a_parameter_that_is_gone_is_a_warning() {
    let project = Project::small(&elevation("1.0"), "");
    project.replace("scene.ron", "layer: (),", r#"layer: (), parameters: {"gone": 3},"#);
    let build = project.run("export . -o a.r32 --json").succeeds().json();
    assert_eq!(
        (&build["diagnostics"][0]["severity"], &build["diagnostics"][0]["line"]),
        (&"warning".into(), &5.into())
    );
}

fn counting_to(iterations: &str) -> String {
    format!(
        "fn elevation(p: Point) -> f32 {{\n    var n = 0.0;\n    for (var i = 0; i < 3; i++) {{}}\n    while n < {iterations} {{ n += 1.0; }}\n    return n;\n}}\n"
    )
}

#[test]
fn loops_share_a_budget_and_the_error_names_the_one_to_blame() {
    assert_eq!(height_of(&counting_to("4093.0")), 4093.0);
    let project = Project::small(&counting_to("4094.0"), "");
    project.run("export . -o a.r32").fails_saying(&["elevation.wgsl:4:5", "4096"]);
    assert_eq!(project.export("--set terrain.loop_budget=32768").at(0, 0), 4094.0);
    project.write("elevation.wgsl", counting_to("1e30"));
    project.run("export . -o a.r32 --set terrain.loop_budget=32768").fails_saying(&["elevation.wgsl:4:5", "32768"]);
}

#[test]
fn a_loop_that_the_driver_cuts_short_is_never_a_wrong_height() {
    let shader = "import talweg::noise::{cellular2};\nfn elevation(p: Point) -> f32 {\n    var n = 0.0;\n    \
        for (var i = 0; i < 30000; i++) { n += step(0.0, cellular2(p.pos + n).nearest - 1e-9 * n + 1.0); }\n    return n;\n}\n";
    let project = Project::small(shader, "");
    let outcome = project.run("export . -o a.r32 --set terrain.loop_budget=32768");
    match outcome.code {
        Some(0) => assert_eq!(project.grid("a.r32").range(), (30000.0, 30000.0)),
        _ => _ = outcome.fails_saying(&["elevation.wgsl:4:5"]),
    }
}

#[test]
fn an_endless_loop_in_a_colour_shader_is_an_error_too() {
    let project = Project::of_template("blank");
    project.write("colour.wgsl", "fn colour(s: Surface) -> Material {\n    var x = 1.0;\n    loop { x += s.slope; }\n    return material(vec3f(x));\n}");
    project.run("render . -o a.png --size 64x36").fails_saying(&["colour.wgsl:3:5"]);
    assert!(!project.path("a.png").exists());
}

#[test]
fn long_and_deep_expressions_give_a_result_or_a_located_error() {
    assert_eq!(height_of(&elevation(&["p.cell"; 2000].join(" + "))), 25_000.0);
    let deep = format!("{}1.0{}", "(".repeat(5000), ")".repeat(5000));
    for expression in [["p.cell"; 100_000].join("+"), deep, "- ".repeat(20_000) + "p.cell", "array<".repeat(9000)] {
        let outcome = Project::small(&elevation(&expression), "").run("check .");
        if outcome.code != Some(0) {
            outcome.fails_saying(&["elevation.wgsl:2:"]);
        }
    }
    Project::small(&" ".repeat(2 << 20), "").run("check .").fails_saying(&["1 MiB"]);
}

#[test]
fn heights_that_are_not_finite_are_refused_and_located() {
    for expression in ["1.0 / p.pos.x", "pow(abs(p.pos.x) - 1.0, p.cell * 0.1)"] {
        let project = Project::small(&elevation(expression), r#"(name: "rain", droplets: ()),"#);
        for flag in ["", "--no-erosion"] {
            project.run(&format!("export . -o a.r32 {flag}")).fails_saying(&[
                "elevation.wgsl:1:",
                "9 of 81",
                "column 4, row 0",
            ]);
        }
        assert!(!project.path("a.r32").exists());
    }
}

#[test]
fn a_layer_reads_the_land_below_here_and_elsewhere() {
    let project = Project::small(&elevation("p.pos.x"), r#"(name: "top", layer: (), shader: "top.wgsl"),"#);
    project.write("top.wgsl", elevation("p.below + 100.0 * below_at(p.pos + vec2f(6.25, 0.0))"));
    assert_eq!(project.export("--set terrain.pan=1000").at(4, 4), 1000.0 + 100_625.0);
}

#[test]
fn a_map_parameter_reads_a_mask_and_a_cycle_is_an_error() {
    let reading =
        |name: &str| format!("import talweg::texture::{{sample_map}};\n/// @map({name})\nvar map: texture_2d<f32>;\n");
    let masks = r#"(name: "a", mask: (), shader: "a.wgsl"), (name: "b", mask: (), shader: "b.wgsl"),"#;
    let project = Project::small(&(reading("a") + &elevation("8.0 * sample_map(map, p.uv)")), masks);
    project.write("a.wgsl", reading("b") + "fn mask(s: Surface) -> f32 { return 1.0 - sample_map(map, s.uv); }");
    project.write("b.wgsl", "fn mask(s: Surface) -> f32 { return s.uv.x; }");
    assert_eq!(project.export("").row(2), [8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0, 0.0]);
    project.write("b.wgsl", reading("a") + "fn mask(s: Surface) -> f32 { return sample_map(map, s.uv); }");
    for words in ["check .", "export . -o a.r32"] {
        project.run(words).fails_saying(&["b.wgsl:2:", "cycle: a -> b -> a"]);
    }
}

#[test]
fn a_grid_larger_than_one_strip_has_no_seam() {
    let heights = Project::small(&elevation("round(p.uv.y * 1499.0)"), "").export("--resolution 1500");
    assert!((0..1500).all(|row| heights.row(row).iter().all(|&height| height == row as f32)));
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_damaged_shader_is_accepted_or_blamed_on_its_own_file(cuts in prop::collection::vec((0..700_usize, 0..12_usize, "[-(){}<>@:;,/*\"é a1\n]{0,3}"), 1..4)) {
        let mut characters: Vec<char> = include_str!("../scenes/ridges/elevation.wgsl").chars().collect();
        for (start, len, inserted) in cuts {
            characters.splice(start..start + len, inserted.chars());
        }
        let project = Project::small(&String::from_iter(characters), "");
        let mut checked = Checked::default();
        on_big_stack(|| check_path(&project.path("scene.ron"), &[], &Library::EMBEDDED, &mut checked));
        for diagnostic in checked.diagnostics {
            prop_assert!(diagnostic.file == project.path("elevation.wgsl") && diagnostic.place.is_some(), "{diagnostic}");
        }
    }
}

#[test]
fn a_syntax_error_is_reported_in_its_own_file_and_other_languages_imports_are_shown_ours() {
    let project = Project::small(&format!("import super::lib::{{hill}};\n{}", elevation("hill()")), "");
    for (before, place, cause) in [
        ("const A = 1.0\n", "1:14", "expected `;`"),
        ("var<private> a: f32\n/// Doc.\n@must_use ", "1:20", "expected `;`"),
        ("alias A = f32\n", "1:14", "expected `;`"),
        ("struct A\n", "1:9", "expected `{`"),
        ("const = 1.0;\n", "1:7", "expected a name"),
        ("const A = 1.0;\nfloat ", "2:1", "expected `fn`"),
        ("let A = 1.0;\n", "1:1", "`const`"),
        ("#include \"noise.wgsl\"\n", "1:1", "`import super::"),
        ("#import bevy::noise::{fbm}\n", "1:1", "`import super::"),
        ("#define A 1.0\n", "1:1", "no preprocessor"),
    ] {
        project.write("lib.wgsl", format!("{before}fn hill() -> f32 {{ return 1.0; }}"));
        project.run("check scene.ron").fails_saying(&[&format!("lib.wgsl:{place}: error"), cause]);
    }
}

#[test]
fn valid_wgsl_that_naga_alone_would_refuse_gives_its_value() {
    let cases = [
        ("fn f() -> f32 { var v = 1.0; loop { if v > 9.0 { return v; } v += 20.0; } }", 21.0),
        ("fn f() -> f32 { for (var i = 0; ; i++) { switch i { case 3: { return 6.0; } default: {} } } }", 6.0),
        ("const A = mix(1.0, 3.0, 0.5); const B = 2.0 * A; fn f() -> f32 { return B; }", 4.0),
        (
            "const A = smoothstep(0.0, 2.0, 1.0); fn g(A: f32) -> f32 { return A; } fn f() -> f32 { return g(3.0) + A; }",
            3.5,
        ),
        ("const M = transpose(mat2x2f(1, 2, 3, 4)); fn f() -> f32 { return M[0][1]; }", 3.0),
        ("const ONE = bitcast<f32>(0x3f800000u); fn f() -> f32 { const TWO = mix(ONE, 3.0, 0.5); return TWO; }", 2.0),
        ("fn f() -> f32 { return mix(1, 5, 0.5); }", 3.0),
        ("fn f() -> f32 { @diagnostic(off, derivative_uniformity) if true { return 1.0; } return 0.0; }", 1.0),
        ("/// The @range of hills.\nvar<private> a: f32 = 8.0; fn f() -> f32 { return\u{200e} a; }", 8.0),
    ];
    for (code, height) in cases {
        assert_eq!(height_of(&format!("{code}\n{}", elevation("f()"))), height, "{code}");
    }
    let escapes = "fn f() -> f32 { loop { if true { break; } return 1.0; } }";
    Project::small(&format!("{escapes}\n{}", elevation("f()")), "").run("check .").fails_saying(&["returns no value"]);
}

#[test]
fn a_variable_may_have_the_name_of_another_roles_function() {
    let project = Project::empty();
    let map = "/// @map(water)\nvar water: texture_2d<f32>;\nconst elevation = 1.0;";
    project.write(
        "shore.wgsl",
        format!("{map}\nfn mask(s: Surface) -> f32 {{ return talweg::texture::sample_map(water, s.uv); }}"),
    );
    project.run("check shore.wgsl").succeeds();
}

#[test]
fn every_role_has_a_default_and_a_starter() {
    for role in talweg_scene::Role::ALL {
        for folder in ["defaults", "starters"] {
            assert!(talweg_shader::Library::text_of(&format!("{folder}/{}", role.name)).contains("fn "), "{role:?}");
        }
    }
}
