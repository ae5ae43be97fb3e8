//! What differs from one system to the next. `cargo xtask platforms` runs the Windows tests under Wine.

use crate::support::{Project, elevation};

#[test]
fn an_adapter_is_listed_and_chosen_by_number_or_by_words() {
    let project = Project::small(&elevation("1.0"), "");
    let first = project.run("adapters --json").succeeds().json()["adapters"][0].clone();
    let last =
        project.run("adapters --json").json()["adapters"].as_array().and_then(|all| all.last().cloned()).unwrap();
    for wish in [&last["number"].to_string(), &last["api"].as_str().unwrap().to_uppercase()] {
        project.run(&format!("export . -o out.r32 --adapter {wish}")).succeeds();
        assert_eq!(project.grid("out.r32").at(0, 0), 1.0);
    }
    project.run("export . -o a.r32 --adapter abacus").fails_saying(&["`abacus`", first["name"].as_str().unwrap()]);
}

#[cfg(windows)]
mod windows {
    use std::fs::File;
    use std::os::windows::fs::OpenOptionsExt;
    use std::time::Duration;

    use super::*;
    use crate::support::{Outcome, Running};

    /// Opens a file as a viewer does, so that other programs may only read it.
    fn held(project: &Project, name: &str) -> File {
        File::options().read(true).share_mode(1).open(project.path(name)).expect("it has been written")
    }

    #[test]
    fn a_watch_waits_for_a_file_that_is_held_briefly_and_outlives_one_that_is_held_for_long() {
        let project = Project::small(&elevation("1.0"), "");
        let watching = Running::start(&mut project.command("export . -o out.r32 --watch --json"));
        watching.build(true);
        let viewer = held(&project, "out.r32");
        project.write("elevation.wgsl", elevation("2.0"));
        assert!(watching.build(false).to_string().contains("another program has it open"));
        assert!(project.grid("out.r32").at(0, 0) == 1.0 && project.path("out.r32.json").exists());

        project.write("elevation.wgsl", elevation("3.0"));
        // The export removes its record just before it tries to replace the held file.
        let start = std::time::Instant::now();
        while project.path("out.r32.json").exists() && start.elapsed() < crate::support::PATIENCE {
            std::thread::sleep(Duration::from_millis(5));
        }
        std::thread::sleep(Duration::from_millis(200));
        drop(viewer);
        watching.build(true);
        assert_eq!(project.grid("out.r32").at(0, 0), 3.0);
    }

    #[test]
    fn a_scene_is_found_by_drive_letter_by_a_verbatim_path_and_in_any_case() {
        let project = Project::small(&elevation("nothing"), "");
        let plain = project.path("");
        let verbatim = project.path("").canonicalize().unwrap();
        for scene in [plain.to_string_lossy().to_uppercase().into(), plain, verbatim] {
            let outcome =
                Outcome::of(project.command("check").arg(scene)).fails_saying(&["elevation.wgsl:2:", "nothing"]);
            assert!(!outcome.stderr.contains(r"\\?\"), "{}", outcome.stderr);
        }
    }

    #[test]
    fn a_save_in_another_letter_case_is_seen_and_no_export_replaces_an_input_by_one() {
        let project = Project::small(&elevation("1.0"), "");
        project.replace("scene.ron", "elevation.wgsl", "ELEVATION.wgsl");
        let watching = Running::start(&mut project.command("export . -o out.r32 --watch --json"));
        watching.build(true);
        project.write("elevation.wgsl", elevation("2.0"));
        watching.build(true);
        assert_eq!(project.grid("out.r32").at(0, 0), 2.0);
        project.run("new copy --from out.r32").succeeds();
        project.run(r"export copy -o COPY\OUT.R32").fails_saying(&["the scene is built from it"]);
    }

    #[test]
    fn the_name_of_a_device_or_a_stream_is_refused() {
        let project = Project::small(&elevation("1.0"), "");
        for command in ["export . -o con.r32", "render . -o NUL.png --size 8x8", "export . -o scene.ron:a.r32"] {
            project.run(command).fails_saying(&["does not allow"]);
        }
    }
}
