//! The panels, worked by their labels.

mod clock;
mod code;
mod docks;
mod entities;
mod level;
mod rig;
mod running;
mod tutorial;
mod viewport;

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use rig::{UserActions, rig};
use talweg_scene::{Conflict, Edit, Slot};
use talweg_ui::Command;

#[test]
fn showing_every_panel_changes_nothing() {
    let mut rig = rig();
    rig.set_size(egui::vec2(1600.0, 900.0));
    for label in [
        "Code",
        "Plots",
        "Cross-section",
        "Water budget",
        "Totals",
        "rock",
        "erosion",
        "well",
        "camera",
        "terrain",
        "File",
    ] {
        rig.click(label);
    }
    assert_eq!((rig.state().history.labels(), &rig.state().commands[..]), ([None, None], &[][..]));
}

#[test]
fn the_bars_and_the_conflict_banner_give_their_commands() {
    let mut rig = rig();
    rig.state_mut().conflicts = vec![Conflict { entity: "coast".to_owned(), slot: None }];
    rig.run();
    for label in
        ["Cancel Building erosion", "Cancel Exporting", "Play", "Step", "Reset", "Keep", "Speed", "5×", "Keep mine"]
    {
        rig.click(label);
    }
    use Command::*;
    let expected = [
        Cancel,
        CancelJob(0),
        SetPlaying(true),
        Step,
        Reset,
        Keep,
        SetSpeed(5.0),
        ResolveConflicts { keep_mine: true },
    ];
    assert_eq!(rig.state().commands, expected);
}

#[test]
fn leaving_with_unsaved_edits_asks_first() {
    let mut rig = rig();
    for label in ["File", "Quit", "Cancel", "File", "New…", "New from blank"] {
        rig.click(label);
    }
    assert_eq!(rig.state().commands, []);
    rig.click("Discard");
    assert_eq!(rig.state().commands, [Command::New("blank")]);
}

#[test]
fn the_first_export_asks_and_is_kept_in_the_scene_and_the_next_does_not() {
    let mut rig = rig();
    rig.press(Modifiers::COMMAND, Key::E);
    for label in ["Unity", "Export"] {
        rig.click(label);
    }
    assert_eq!(rig.value("export", Slot::field("engine")), "\"unity\"");
    rig.press(Modifiers::COMMAND, Key::E);
    assert_eq!(rig.state().commands, [Command::Export, Command::Export]);
}

#[test]
fn an_import_carries_its_choices() {
    let mut rig = rig();
    rig.press(Modifiers::COMMAND, Key::I);
    rig.type_in("peak.png");
    for label in ["As a stamp", "Metres between samples", "Import"] {
        rig.click(label);
    }
    let [Command::Import(choice)] = &rig.state().commands[..] else { panic!("{:?}", rig.state().commands) };
    assert_eq!((choice.path.as_str(), choice.is_stamp, choice.cell_meters), ("peak.png", true, Some(1.0)));
}

#[test]
fn variations_ask_for_seeds_and_a_click_adopts_one() {
    let mut rig = rig();
    rig.press(Modifiers::NONE, Key::V);
    let seeds = (1..10_u32).map(|seed| Edit::field("ground", "seed", &seed)).collect();
    assert_eq!(rig.state().commands, [Command::Vary(seeds)]);
    rig.click("Adopt seed 4");
    assert_eq!(rig.value("ground", Slot::field("seed")), "4");
    for label in ["Vary", "ground.lift", "Adopt lift 7.5"] {
        rig.click(label);
    }
    assert_eq!(rig.value("ground", Slot::Parameter("lift".to_owned())), "7.5");
}

#[test]
fn the_shortcuts_are_listed() {
    let mut rig = rig();
    rig.press(Modifiers::NONE, Key::F1);
    assert!(["Duplicate", "Ctrl+D", "Zoom to the cursor"].iter().all(|label| rig.query_by_label(label).is_some()));
}

#[test]
fn the_palette_reaches_components_views_entities_and_actions() {
    let mut rig = rig();
    for query in ["add therm", "CLAY", "select coast", "delete"] {
        rig.press(Modifiers::COMMAND, Key::P);
        rig.type_in(query);
        rig.press(Modifiers::NONE, Key::Enter);
    }
    assert!(rig.names().starts_with("ground rock erosion thermal well"), "{}", rig.names());
    rig.press(Modifiers::COMMAND, Key::P);
    rig.type_in("show:");
    for key in [Key::ArrowDown, Key::ArrowDown, Key::ArrowUp, Key::Enter] {
        rig.press(Modifiers::NONE, key);
    }
    assert_eq!(rig.state().commands, ["clay", "lit"].map(|name| Command::SetView(name.to_owned())));
}

#[test]
fn the_export_dialog_lists_sizes_and_maps_and_says_what_it_will_write() {
    let mut rig = rig();
    rig.press(Modifiers::COMMAND, Key::E);
    for (list, item) in [("resolution", "2017 × 2017"), ("maps", "rock")] {
        rig.get_by_role_and_label(egui::Role::ComboBox, list).click();
        rig.run();
        rig.click(item);
    }
    let summary = rig.get_by_label_contains("Writes ").value().unwrap();
    assert!(["2017", "height.png", "mask_rock.png"].iter().all(|part| summary.contains(part)), "{summary}");
    assert!(rig.query_by_label("mesh error").is_none());
    rig.click("Blender");
    assert!(rig.query_all_by_label("mesh error").next().is_some());
}
