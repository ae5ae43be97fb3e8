//! The command line, as a script sees it.

use crate::support::{Outcome, Project, elevation, stage};

#[test]
fn every_template_is_written_whole_and_passes_check() {
    for name in talweg_document::templates::names() {
        let project = Project::of_template(name);
        let of_sea = project.read("scene.ron").contains("sea:").then_some("water.wgsl");
        for file in ["scene.ron", "elevation.wgsl", "colour.wgsl"].into_iter().chain(of_sea) {
            assert!(project.path(file).is_file(), "{name} has no {file}");
        }
        assert_eq!(project.run("check . --json").succeeds().json()["diagnostics"], serde_json::json!([]));
    }
}

#[test]
fn new_overwrites_nothing_in_any_letter_case() {
    let project = Project::empty();
    project.write("Water.wgsl", "mine");
    project.run("new .").fails_saying(&["already exists"]);
    assert_eq!(project.read("Water.wgsl"), "mine");
    assert!(!project.path("scene.ron").exists());
}

#[test]
fn a_grid_includes_both_edges_and_starts_in_the_north_west() {
    let project = Project::small(&elevation("p.pos.x + 1000.0 * p.pos.y"), "");
    project.run("export . -o out.r32 --resolution 3x2 --set terrain.size=10x4").succeeds();
    let expected = [-2005.0_f32, -2000.0, -1995.0, 1995.0, 2000.0, 2005.0].map(f32::to_le_bytes);
    assert_eq!(std::fs::read(project.path("out.r32")).unwrap(), expected.as_flattened());
}

#[test]
fn a_png_spans_the_range_that_is_reported() {
    let project = Project::small(&elevation("10.0 + 20.0 * p.uv.x"), "");
    let build = project.run("export . -o deep/er/OUT.PNG --json").succeeds().json();
    assert_eq!((&stage(&build, "write")["low"], &stage(&build, "write")["high"]), (&10.into(), &30.into()));
    let levels = image::open(project.path("deep/er/OUT.PNG")).unwrap().into_luma16();
    assert_eq!([0, 2, 8].map(|x| levels[(x, 3)].0[0]), [0, 16384, 65535]);
}

#[test]
fn set_means_a_parameter_first_and_a_field_when_told() {
    let shader =
        format!("/// @range(0, 9)\nvar<private> seed: f32 = 1.0;\n{}", elevation("seed + 100.0 * f32(p.seed)"));
    let project = Project::small(&shader, "");
    assert_eq!(project.export("--set ground.seed=2.5").at(0, 0), 2.5);
    assert_eq!(project.export("--set ground.layer.seed=3").at(0, 0), 301.0);
    project.run("export . -o a.r32 --set ground.sead=1").fails_saying(&["did you mean `seed`"]);
    project.run("export . -o a.r32 --set grund.seed=1").fails_saying(&["did you mean `ground`"]);
    project.run("export . -o a.r32 --set ground.seed=1.0;}").fails_saying(&["expected a number"]);
}

#[test]
fn time_moves_the_land_unless_it_erodes() {
    let project =
        Project::small(&elevation("p.time + p.pos.x"), r#"(name: "rain", enabled: false, droplets: (droplets: 0)),"#);
    assert_eq!(project.export("--time 2 --set terrain.drift=10").at(4, 4), 22.0);
    assert_eq!(project.export("--time 2 --set terrain.drift=10 --set rain.enabled=true").at(4, 4), 0.0);
}

#[test]
fn no_erosion_leaves_the_passes_out() {
    let project = Project::of_template("valleys");
    let build = project.run("export . -o out.r32 --json").succeeds().json();
    assert!(stage(&build, "erosion")["steps"].as_u64().unwrap() > 1_000_000);
    let eroded = project.grid("out.r32");
    let bare = project.export("--no-erosion");
    assert_eq!(bare.range(), (0.0, 20.0));
    assert_ne!(eroded, bare);
}

#[test]
fn misuse_exits_with_2() {
    let project = Project::of_template("blank");
    let misuses = [
        "export .",
        "render . -o a.png --view nope",
        "render . -o a.png --frames 3",
        "export . -o a.r32 --set x",
        "check",
    ];
    for words in misuses {
        assert_eq!(project.run(words).code, Some(2), "{words}");
    }
}

#[test]
fn a_mistyped_command_is_put_right() {
    let outcome = Project::empty().run("rendr hills");
    assert!(outcome.code == Some(2) && outcome.stderr.contains("did you mean `render`"), "{}", outcome.stderr);
}

#[test]
fn bad_input_exits_with_1_and_writes_nothing() {
    let project = Project::of_template("blank");
    project.run("export . -o a.r32 --resolution 16386").fails_saying(&["16385"]);
    project.run("render . -o a.png --size 99999x9").fails_saying(&["65535"]);
    project.run("export . -o a.xyz").fails_saying(&["a.xyz", ".r32"]);
    project.run("export . -o a.r32 --map flw").fails_saying(&["did you mean `flow`"]);
    project.run("export . -o scene.ron/a.r32").fails_saying(&["cannot write"]);
    let build = project.run("export nowhere -o a.r32 --json").fails_saying(&["nowhere", "does not exist"]).json();
    assert_eq!(build["ok"], false);
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 4);
}

#[test]
fn a_mask_named_like_a_path_is_only_a_name() {
    let project = Project::small(&elevation("0.0"), r#"(name: "../../x", mask: ()),"#);
    project.run("export . -o out/a.r32 --map ../../x").succeeds();
    assert_eq!(project.grid("out/a.r32").range(), (1.0, 1.0));
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 3);
}

#[test]
fn there_is_a_version_examples_for_each_command_and_completions() {
    let project = Project::empty();
    assert_eq!(project.run("--version").succeeds().stdout.trim(), concat!("talweg ", env!("CARGO_PKG_VERSION")));
    for command in ["new", "check", "render", "export", "simulate", "info", "completions"] {
        let help = project.run(&format!("{command} --help")).succeeds().stdout;
        assert!(help.contains(&format!("Examples:\n  talweg {command} ")), "{help}");
    }
    if cfg!(windows) {
        assert!(project.run("completions powershell").succeeds().stdout.contains("talweg;export"));
        return;
    }
    project.write("complete.sh", project.run("completions bash").succeeds().stdout);
    let ask = "source complete.sh; COMP_WORDS=(talweg export --for un); COMP_CWORD=3; _talweg talweg un --for; echo ${COMPREPLY[*]}";
    let offered = Outcome::of(std::process::Command::new("bash").args(["-c", ask]).current_dir(project.path("")));
    assert_eq!(offered.succeeds().stdout.trim(), "unreal unity");
}

#[test]
fn a_copy_of_the_program_outside_the_checkout_has_all_that_it_needs() {
    let project = Project::empty();
    let program = project.path("talweg").with_extension(std::env::consts::EXE_EXTENSION);
    // A copy made by this process could still be open for writing in a child that another test is starting.
    if cfg!(unix) {
        Outcome::of(std::process::Command::new("cp").arg(env!("CARGO_BIN_EXE_talweg")).arg(&program)).succeeds();
    } else {
        std::fs::copy(env!("CARGO_BIN_EXE_talweg"), &program).unwrap();
    }
    for words in
        ["new a --template diorama", "render a -o a.png --size 32x32", "export a -o b --for godot --resolution 64"]
    {
        Outcome::of(std::process::Command::new(&program).args(words.split(' ')).current_dir(project.path("")))
            .succeeds();
    }
    assert!(project.path("a.png").exists() && project.path("b/height.exr").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_a_failure() {
    let project = Project::small(&elevation("0.0"), "");
    project.write("a.asc", "ncols 2\nnrows 2\ncellsize 5\n1 2 3 4");
    for words in ["info a.asc", "check . --json", "export . -o a.r32 --watch --json", "completions bash", "--version"] {
        let full_disk = std::fs::File::create("/dev/full").unwrap();
        Outcome::of(project.command(words).stdout(full_disk)).fails_saying(&["cannot write to standard output"]);
    }
}

#[test]
fn a_good_run_prints_no_error_without_a_runtime_folder() {
    let project = Project::small(&elevation("0.0"), "");
    let said = Outcome::of(project.command("export . -o a.r32").env_remove("XDG_RUNTIME_DIR")).succeeds().stderr;
    assert!(said.starts_with("Wrote") && said.lines().count() == 1, "{said}");
}
