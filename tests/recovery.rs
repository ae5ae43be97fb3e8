//! Autosaves, and taking their work back after the files have changed.

#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::json;
use talweg_core::paths;
use talweg_document::{Autosave, Document, RecoveredWork, UnsavedCode, UnsavedScene};
use talweg_platform::TextFile;
use talweg_scene::components::Sculpt;
use talweg_scene::schema::Described;
use talweg_scene::{Change, Edit};
use talweg_shader::Library;

use crate::editing::some_edits;
use crate::support::{Project, elevation, seeded};

fn open(project: &Project) -> Document {
    Document::open(&project.path("scene.ron"), &[], &Library::EMBEDDED)
}

fn left_behind(project: &Project) -> RecoveredWork {
    // A program that another test is starting holds the lock for a moment.
    let tries = std::iter::repeat_with(|| RecoveredWork::all_in(&project.path("autosaves")).pop());
    tries.take(1_000_000).flatten().next().unwrap()
}

/// The work that an editor leaves behind if it dies with `document` and `code` unsaved.
fn after_kill(project: &Project, document: &Document, code: &[&TextFile]) -> RecoveredWork {
    let code = code.iter().map(|file| UnsavedCode::of(file)).collect();
    Autosave::start(&project.path("autosaves")).note(Some((document.snapshot(), code)));
    left_behind(project)
}

fn reopened(project: &Project, work: &RecoveredWork) -> Document {
    let mut document = open(project);
    document.recover(&work.scene).unwrap();
    document
}

/// A scene whose file has a sea at 1, and a document of it with a seed of 7 and the sea at 2.
fn edited() -> (Project, Document) {
    let project = Project::small(&elevation("0.0"), r#"(name: "sea", sea: (level: 1)),"#);
    let mut document = open(&project);
    document.edit("", &[Edit::field("ground", "seed", &7_u32), Edit::field("sea", "level", &2.0_f32)], None).unwrap();
    (project, document)
}

fn conflicts(document: &Document) -> Vec<String> {
    document.conflicts().iter().map(ToString::to_string).collect()
}

#[track_caller]
fn assert_saves(project: &Project, document: &mut Document, parts: &[&str]) {
    document.save().unwrap();
    let text = project.read("scene.ron");
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn unsaved_work_is_offered_once_its_editor_is_gone_and_not_after_a_save() {
    let project = Project::small(&elevation("0.0"), "");
    let mut document = open(&project);
    let folder = project.path("autosaves");
    document.edit("add", &[Edit::new("hand", Change::Add(Sculpt::KIND, 2))], None).unwrap();
    let code = vec![UnsavedCode {
        path: project.path("elevation.wgsl"),
        text: "half typed".to_owned(),
        base_text: Some(elevation("0.0")),
    }];
    let mut autosave = Autosave::start(&folder);
    autosave.note(Some((document.snapshot(), code.clone())));
    let files = || std::fs::read_dir(&folder).into_iter().flatten().flatten();
    while !files().any(|file| paths::has_extension(&file.path(), "json")) {
        std::thread::yield_now();
    }
    assert!(RecoveredWork::all_in(&folder).is_empty());
    drop(autosave);

    let recovered = left_behind(&project);
    let again = reopened(&project, &recovered);
    assert!(again.has_unsaved_edits() && again.conflicts().is_empty() && recovered.code == code);
    assert_eq!(again.scene().edits_since(document.scene()), []);

    // An editor that dies before it has autosaved what it recovered leaves that work to be offered again.
    Autosave::start(&folder).take_over(recovered);
    let mut autosave = Autosave::start(&folder);
    autosave.take_over(left_behind(&project));
    autosave.note(Some((document.snapshot(), code)));
    autosave.note(None);
    drop(autosave);
    assert_eq!(files().count(), 0);
}

#[test]
fn what_the_file_has_gained_since_the_kill_is_merged_in() {
    let (project, document) = edited();
    let work = after_kill(&project, &document, &[]);
    project.replace("scene.ron", "level: 1)),", "level: 1, endless: true)),\n// Mine.\n(name: \"fog\", fog: ()),");
    let mut document = reopened(&project, &work);
    assert_saves(&project, &mut document, &["seed: 7", "level: 2, endless: true", "// Mine.", "fog: ()"]);
    document.undo().unwrap();
    assert_saves(&project, &mut document, &["layer: ()", "level: 1, endless: true", "fog: ()"]);
}

#[test]
fn a_value_that_both_have_changed_is_asked_about_even_after_a_second_kill() {
    let (project, document) = edited();
    let work = after_kill(&project, &document, &[]);
    project.replace("scene.ron", "level: 1", "level: 3");
    let mut document = reopened(&project, &work);
    assert!(document.save().unwrap_err().message.contains("changed on disk"));
    work.discard();

    let mut document = reopened(&project, &after_kill(&project, &document, &[]));
    assert_eq!(conflicts(&document), ["sea.level"]);
    document.resolve_conflicts(false);
    assert_saves(&project, &mut document, &["seed: 7", "level: 3"]);
}

#[test]
fn a_value_is_asked_about_though_its_entity_has_been_renamed() {
    let (project, mut document) = edited();
    document.edit("", &document.scene().edits().rename("sea", "ocean"), None).unwrap();
    project.replace("scene.ron", "level: 1", "level: 3");
    document.reload();
    assert_eq!(conflicts(&document), ["ocean.level"]);
    document.resolve_conflicts(false);
    assert_saves(&project, &mut document, &[r#"(name: "ocean", sea: (level: 3))"#]);
}

#[test]
fn work_on_a_file_that_is_broken_or_gone_is_kept_until_it_can_be_saved() {
    let (project, document) = edited();
    let work = after_kill(&project, &document, &[]);
    project.replace("scene.ron", "level: 1", "level: 1, endless: ture");
    let mut document = reopened(&project, &work);
    assert!(document.save().unwrap_err().message.contains("has an error"));
    project.replace("scene.ron", "ture", "true");
    assert_saves(&project, &mut document, &["seed: 7", "level: 2, endless: true"]);

    std::fs::remove_file(project.path("scene.ron")).unwrap();
    assert_saves(&project, &mut reopened(&project, &work), &["seed: 7", "level: 2", "size: 100"]);
}

#[test]
fn a_shader_that_has_changed_since_the_kill_is_never_overwritten_unasked() {
    let (project, document) = edited();
    let path = project.path("elevation.wgsl");
    let recovered = |work: RecoveredWork| {
        let mut file = TextFile::open(&path).unwrap();
        file.recover(&work.code[0].text, work.code[0].base_text.as_deref());
        work.discard();
        file
    };
    let mut file = TextFile::open(&path).unwrap();
    file.text = elevation("1.0");
    project.write("elevation.wgsl", elevation("0.0").replace('\n', "\r\n"));
    let file = recovered(after_kill(&project, &document, &[&file]));
    assert!(file.has_unsaved_edits() && !file.has_conflict());

    let work = after_kill(&project, &document, &[&file]);
    project.write("elevation.wgsl", elevation("2.0"));
    let mut file = recovered(work);
    assert!(file.save().is_err());
    let mut file = recovered(after_kill(&project, &document, &[&file]));
    assert!(file.save().is_err() && project.read("elevation.wgsl") == elevation("2.0"));
    file.resolve_conflict(true);
    file.save().unwrap();
    assert_eq!(project.read("elevation.wgsl"), elevation("1.0"));
}

#[test]
fn the_first_releases_autosave_is_recovered_and_each_difference_asked_about() {
    let project = Project::small(&elevation("0.0"), r#"(name: "sea", sea: (level: 3)),"#);
    let record = json!({
        "path": project.path("scene.ron"),
        "scene": project.read("scene.ron").replace("level: 3", "level: 2"),
        "code": [[project.path("elevation.wgsl"), "half typed"]],
    });
    project.write("autosaves/7.json", record.to_string());
    project.write("autosaves/7.lock", "");
    let work = left_behind(&project);
    assert!(work.code[0].text == "half typed" && work.code[0].base_text.is_none());
    let mut document = reopened(&project, &work);
    assert_eq!(conflicts(&document), ["sea.level"]);
    document.resolve_conflicts(true);
    assert_saves(&project, &mut document, &["level: 2"]);
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn recovery_gives_what_a_reload_would_have_and_without_a_base_either_side_whole(
        sides in prop::array::uniform2(prop::collection::vec((0..20_u8, any::<Index>(), any::<Index>(), 0.0..1.0, "[a-c]{1,2}"), 1..6)),
    ) {
        let project = Project::empty();
        project.write("scene.ron", include_str!("../scenes/river/scene.ron"));
        let [mut mine, mut theirs] = sides.map(|steps| {
            let mut document = open(&project);
            for step in &steps {
                _ = document.edit("", &some_edits(document.scene(), step), None);
            }
            document
        });
        let unsaved = mine.unsaved()?;
        theirs.save()?;

        let mut baseless = open(&project);
        baseless.recover(&UnsavedScene { base_text: None, ..mine.unsaved()? })?;
        let is_look = |edit: &Edit| edit.entity == "camera" && edit.slot().is_some();
        prop_assert!(baseless.scene().edits_since(mine.scene()).iter().all(is_look));
        baseless.resolve_conflicts(false);
        prop_assert_eq!(baseless.scene().edits_since(theirs.scene()), []);

        let mut recovered = open(&project);
        recovered.recover(&unsaved)?;
        mine.reload();
        prop_assert_eq!(recovered.scene().edits_since(mine.scene()), []);
        prop_assert_eq!(recovered.conflicts(), mine.conflicts());
    }
}
