//! Dying, or running out of disk, half way through a write.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use talweg_document::Document;
use talweg_scene::Edit;
use talweg_shader::Library;

use super::{Dice, rounds};
use crate::support::{Outcome, Project, Running, elevation};

type Listing = std::collections::BTreeMap<String, Vec<u8>>;

/// The environment variable that names a scene for a child process to save in a loop.
const SAVER: &str = "TALWEG_TEST_SAVES";

/// A project whose scene has a long comment, so that a save takes a while.
fn project() -> Project {
    Project::small(&elevation("f32(p.seed) + sin(p.pos.x * p.pos.y)"), &"// Ballast.\n".repeat(40_000))
}

/// Sets the seed to 1 and 2 alternately, and saves, until a save fails.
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

/// A command that starts this test binary again, to run `save_for_ever` on the project's scene.
fn saver(project: &Project) -> Command {
    let mut command = Command::new(std::env::current_exe().expect("the test knows its own program"));
    command.args(["a_kill_during_a_save", "--nocapture"]).env(SAVER, project.path("scene.ron"));
    command
}

#[test]
fn a_kill_during_a_save_leaves_the_old_scene_or_the_new() {
    if let Some(scene) = std::env::var_os(SAVER) {
        save_for_ever(scene.as_ref());
    }
    let project = project();
    let mut dice = Dice(2);
    let wholes = [1, 2].map(|seed| project.read("scene.ron").replace("layer: ()", &format!("layer: (seed: {seed})")));
    for _ in 0..rounds(6, 100) {
        let saving = Running::start(&mut saver(&project));
        while saving.line() != "saved" {}
        sleep(Duration::from_micros(dice.below(80_000) as u64));
        drop(saving);
        assert!(wholes.contains(&project.read("scene.ron")));
    }
}

/// Sends a signal to exports that have begun to stage their files. Returns how many exports it cut short.
fn interrupt_exports(
    signal: &str,
    round_count: usize,
    check: impl Fn(&Listing, &[Listing; 2]),
) -> std::io::Result<usize> {
    let project = Project::small(&elevation("f32(p.seed) + sin(p.pos.x * p.pos.y)"), "");
    let mut dice = Dice(3);
    let words = |folder: &str, seed: usize| {
        format!("export . -o {folder} --for unity --tiles 4 --resolution 1025 --set ground.seed={seed}")
    };
    let wholes = [0, 1].map(|seed| {
        project.run(&words(&format!("whole_{seed}"), seed)).succeeds();
        project.listing(&format!("whole_{seed}"))
    });
    let is_writing = || {
        let entries = std::fs::read_dir(project.path("out")).into_iter().flatten().flatten();
        entries.filter_map(|entry| std::fs::read_dir(entry.path().join("files")).ok()).any(|files| files.count() > 1)
    };
    let mut cut_short = 0;
    for round in 0..round_count {
        project.run(&words("out", 0)).succeeds();
        assert!(project.listing("out") == wholes[0], "the next export clears what is left");
        let mut exporting = Running::start(&mut project.command(&words("out", 1)));
        while !is_writing() && exporting.child.try_wait()?.is_none() {}
        sleep(Duration::from_micros(dice.below(if round == 0 { 1 } else { 400_000 }) as u64));
        if exporting.child.try_wait()?.is_none() {
            crate::support::signal(&exporting.child, signal);
        }
        cut_short += usize::from(!exporting.child.wait()?.success());
        check(&project.listing("out"), &wholes);
    }
    Ok(cut_short)
}

#[test]
fn ctrl_c_during_an_export_leaves_the_old_folder_or_the_new_and_no_litter() {
    let cut_short =
        interrupt_exports("INT", rounds(4, 40), |found, wholes| assert!(wholes.contains(found), "{:?}", found.keys()));
    assert!(cut_short.unwrap() > 0);
}

#[test]
fn a_kill_during_an_export_never_leaves_a_record_beside_the_files_of_another() {
    let cut_short = interrupt_exports("KILL", rounds(4, 100), |found, wholes| {
        let visible = || found.iter().filter(|(name, _)| !name.starts_with('.'));
        assert!(visible().all(|(name, bytes)| wholes.iter().any(|whole| whole[name] == *bytes)));
        let is_of_one = wholes.iter().any(|whole| visible().all(|(name, bytes)| whole[name] == *bytes));
        assert!(is_of_one || !found.keys().any(|name| name.starts_with("import")), "{:?}", found.keys());
    });
    assert!(cut_short.unwrap() > 0);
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
