//! The panels, worked by their labels.

use std::collections::HashMap;
use std::path::Path;

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use talweg_core::file::SceneFile;
use talweg_core::{Edit, Slot, Value};
use talweg_ui::{Activity, Clock, Command, Panels, Shown};

type Action<'a> = &'a dyn Fn(&Harness<Vec<Command>>);

/// Does each action in turn to a scene with unsaved edits, and returns the commands that the panels gave.
fn commands_after(actions: &[Action]) -> Vec<Command> {
    let (path, text) = (Path::new("scene.ron"), r#"(version: 1, entities: [(name: "coast", sea: (level: 3))])"#);
    let (_, scene) = SceneFile::parse(path, text.as_bytes()).expect("the scene is valid");
    let (shaders, conflicts, mut panels) =
        (HashMap::new(), [talweg_core::Conflict { entity: "coast".to_owned(), slot: None }], Panels::default());
    let shown = Shown {
        scene: &scene,
        path: Some(path),
        has_unsaved_edits: true,
        conflicts: &conflicts,
        shaders: &shaders,
        diagnostics: &[],
        activity: Activity::Working { step: "erosion".to_owned(), share_done: 0.5 },
        clock: Clock { matters: true, ..Clock::default() },
        view_names: &["lit", "clay"],
        view: 0,
        picture: None,
        legend: None,
    };
    let mut harness =
        Harness::new_ui_state(|ui, commands: &mut Vec<Command>| commands.extend(panels.show(ui, &shown).0), Vec::new());
    for action in actions {
        action(&harness);
        harness.run();
    }
    harness.state().clone()
}

fn click(label: &str) -> impl Fn(&Harness<Vec<Command>>) {
    move |harness| harness.get_by_label_contains(label).click()
}

fn edit(slot: Slot, value: Option<Value>) -> Edit {
    Edit::set("coast", slot, value)
}

#[test]
fn showing_the_panels_changes_nothing() {
    assert_eq!(commands_after(&[&click("File")]), []);
}

#[test]
fn controls_give_edits() {
    let toggle =
        |harness: &Harness<Vec<Command>>| harness.get_by_role_and_label(egui::Role::CheckBox, "endless").click();
    let edits = [
        edit(Slot::field("endless"), Some(Value::Bool(true))),
        edit(Slot::field("level"), None),
        edit(Slot::Enabled, Some(Value::Bool(false))),
    ];
    assert_eq!(commands_after(&[&toggle, &click("Reset level"), &click("Enable coast")]), edits.map(Command::Edit));
}

#[test]
fn the_bars_and_the_conflict_banner_give_their_commands() {
    let expected = [Command::Cancel, Command::SetPlaying(true), Command::ResolveConflicts { keep_mine: true }];
    assert_eq!(commands_after(&[&click("Cancel"), &click("Play"), &click("Keep mine")]), expected);
}

#[test]
fn quitting_with_unsaved_edits_asks_first() {
    assert_eq!(commands_after(&[&click("File"), &click("Quit")]), []);
    assert_eq!(commands_after(&[&click("File"), &click("Quit"), &click("Discard")]), [Command::Quit]);
}
