//! Dying, or running out of disk, half way through a write.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use talweg_core::Edit;
use talweg_sandbox::Document;
use talweg_shader::Library;

use super::{Dice, rounds};
use crate::support::{Outcome, Project, Running, elevation};

const SAVER: &str = "TALWEG_TEST_SAVES";

/// With a long comment, so that a save takes a while.
fn project() -> Project {
    Project::small(&elevation("f32(p.seed) + sin(p.pos.x * p.pos.y)"), &"// Ballast.\n".repeat(40_000))
}

/// Sets the seed to 1 and 2 by turns, and saves, until that fails.
fn save_for_ever(scene: &Path) {
    let mut document = Document::open(scene, &[], &Library::EMBEDDED);
    let failure = [1_u32, 2].iter().cycle().find_map(|seed| {
        document.edit("seed", &[Edit::field("ground", "seed", seed)], None).expect("the edit is valid");
        let failure = document.save().err();
        _ = writeln!(std::io::stdout(), "\nsaved");
        failure
    });
    eprintln!("{failure:?}; unsaved: {}", document.has_unsaved_edits());
    std::process::exit(1);
}

/// This same program, running the first test below as `save_for_ever`.
fn saver(project: &Project) -> Command {
    let mut command = Command::new(std::env::current_exe().expect("the test knows its own program"));
    command.args(["a_kill_during_a_save", "--nocapture"]).env(SAVER, project.path("scene.ron"));
    command
}

#[test]
fn a_kill_during_a_save_leaves_the_old_scene_or_the_new() {
    std::env::var_os(SAVER).into_iter().for_each(|scene| save_for_ever(scene.as_ref()));
    let (project, mut dice) = (project(), Dice(2));
    let wholes = [1, 2].map(|seed| project.read("scene.ron").replace("layer: ()", &format!("layer: (seed: {seed})")));
    for _ in 0..rounds(6, 100) {
        let saving = Running::start(&mut saver(&project));
        while saving.line() != "saved" {}
        sleep(Duration::from_micros(dice.below(80_000) as u64));
        drop(saving);
        assert!(wholes.contains(&project.read("scene.ron")));
    }
}

#[test]
fn a_kill_during_an_export_leaves_each_file_old_or_new() {
    let (project, mut dice) = (Project::small(&elevation("f32(p.seed) + sin(p.pos.x * p.pos.y)"), ""), Dice(3));
    let words = |folder: &str, seed: usize| {
        format!("export . -o {folder} --for godot --resolution 512 --set ground.seed={seed}")
    };
    (0..2).for_each(|seed| _ = project.run(&words(&format!("whole_{seed}"), seed)).succeeds());
    project.run(&words("out", 1)).succeeds();
    let names = |folder: &str| {
        std::fs::read_dir(project.path(folder)).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap())
    };
    let mut cut_short = 0;
    for round in 0..rounds(4, 100) {
        let mut exporting = Running::start(&mut project.command(&words("out", round % 2)));
        // Writing has begun once there is a temporary file.
        while !names("out").any(|name| name.starts_with('.')) && exporting.child.try_wait().unwrap().is_none() {}
        sleep(Duration::from_micros(dice.below(if round == 0 { 1 } else { 150_000 }) as u64));
        drop(exporting);
        for name in names("whole_0") {
            assert!((0..2).any(|seed| project.bytes(&format!("whole_{seed}/{name}")) == project.bytes(&format!("out/{name}"))), "{name}");
        }
        for litter in names("out").filter(|name| name.starts_with('.')) {
            cut_short += 1;
            std::fs::remove_file(project.path("out").join(litter)).unwrap();
        }
    }
    println!("{cut_short} kills came half way through a file.");
}

#[test]
fn a_full_disk_is_reported_and_leaves_the_old_files_and_the_unsaved_edits() {
    let project = project();
    project.export("--resolution 400");
    let before = [project.bytes("scene.ron"), project.bytes("out.r32")];
    // A limit on the size of files fails a write half way, as a full disk does, and needs no privilege.
    let on_full_disk = |command: Command| Outcome::of(&mut project.limited("trap '' XFSZ; ulimit -f 256", &command));
    on_full_disk(project.command("export . -o out.r32 --resolution 400 --set ground.seed=1"))
        .fails_saying(&["out.r32", "cannot write"]);
    on_full_disk(saver(&project)).fails_saying(&["cannot save the scene", "unsaved: true"]);
    assert!(before == [project.bytes("scene.ron"), project.bytes("out.r32")]);
    assert!(
        std::fs::read_dir(project.path(""))
            .unwrap()
            .flatten()
            .all(|file| !file.file_name().to_string_lossy().starts_with('.'))
    );
}
