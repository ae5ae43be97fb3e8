//! Follows the tutorials by reading them. Each phrase in bold is acted on as the last verb before it says, and each
//! block of WGSL replaces the code that is showing. The integration tests build the resulting scene.

#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use std::path::Path;

use egui::{Event, Key, Modifiers, PointerButton, Role, vec2};
use egui_kittest::kittest::Queryable;
use talweg_scene::Scene;
use talweg_scene_file::SceneFile;
use talweg_ui::{Command, Prompt};

use crate::rig::{Rig, UserActions, rig};

const TUTORIAL: &str = include_str!("../../../../../docs/tutorial.md");
const SECOND_TUTORIAL: &str = include_str!("../../../../../docs/village.md");
const VERBS: [&str; 8] = ["press", "choose", "select", "click", "right-click", "drag", "type", "set"];

/// A rig on the scene that `talweg new` makes.
fn rig_on(template: &str, size_points: [f32; 2]) -> Rig {
    let mut rig = rig();
    let template = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../scenes").join(template);
    for file in template.read_dir().unwrap().flatten() {
        std::fs::copy(file.path(), rig.state().folder.path().join(file.file_name())).unwrap();
    }
    rig.state_mut().scene = SceneFile::open(&template.join("scene.ron"), &talweg_platform::storage()).unwrap().1;
    rig.state_mut().writes_files = true;
    rig.set_size(size_points.into());
    rig.run();
    rig
}

fn follow_prose(rig: &mut Rig, prose: &str) {
    let parts: Vec<_> = prose.split("**").collect();
    for [lead, phrase] in parts.as_chunks().0 {
        let verb = lead.split_whitespace().map(str::to_lowercase).rfind(|word| VERBS.contains(&word.as_str()));
        let phrase = phrase.replace('\n', " ");
        println!("{verb:?} {phrase}");
        act(rig, &verb.expect("a phrase in bold follows a verb"), &phrase);
    }
    for plain in parts.iter().step_by(2) {
        assert!(!plain.contains("Add, ") && !plain.to_lowercase().contains("press f"), "not in bold: {plain}");
    }
}

fn act(rig: &mut Rig, verb: &str, phrase: &str) {
    let middle = rig.middle_of("Viewport");
    match verb {
        "press" => press(rig, phrase),
        "choose" | "select" => {
            for label in phrase.split(", ") {
                rig.click(label);
            }
        }
        "click" => rig.get_all_by_label_contains(phrase).next().expect("it is showing").click(),
        "type" => rig.type_in(phrase),
        "drag" => rig.drag(PointerButton::Primary, middle, middle + vec2(60.0, 0.0)),
        "right-click" => {
            // What was added last has its mark where that click was.
            let place = middle + vec2(0.0, phrase.len() as f32 * 2.0);
            rig.drag(PointerButton::Secondary, place, place);
        }
        _ => {
            let (setting, value) = phrase.split_once(": ").expect("it names a setting and a value");
            rig.get_by_role_and_label(Role::ComboBox, setting).scroll_to_me();
            rig.run();
            rig.get_by_role_and_label(Role::ComboBox, setting).click();
            rig.run();
            rig.click(value);
        }
    }
    rig.run();
}

/// Presses a key. As on a keyboard, a key that has a character also sends it as text.
fn press(rig: &mut Rig, keys: &str) {
    let (modifiers, name) = match keys.strip_prefix("Ctrl+") {
        Some(name) => (Modifiers::COMMAND, name),
        None => (Modifiers::NONE, keys),
    };
    rig.key_press_modifiers(modifiers, Key::from_name(name).expect("there is such a key"));
    if modifiers.is_none() && (name.len() == 1 || name == "Space") {
        rig.event(Event::Text(name.replace("Space", " ").to_lowercase()));
    }
}

fn assert_has_all_of(made: &Scene, listed: &Scene) {
    for entity in listed.entities() {
        let name = listed.name(entity);
        let made_entity = made.find(&name).unwrap();
        assert_eq!(made.kinds(made_entity).to_string(), listed.kinds(entity).to_string());
        // The editor spells out lengths that suit the terrain, and the spring is wherever it was put.
        for slot in listed.slots(entity).iter().filter(|slot| slot.to_string() != "position") {
            if let Some(value) = listed.value(entity, slot) {
                assert_eq!(made.value(made_entity, slot), Some(value), "{name}.{slot}");
            }
        }
    }
    // The listing leaves out the sculpt, and implies the rest after its own entities.
    let is_listed = |name: &String| !["sculpt", "sun", "sky", "camera"].contains(&name.as_str());
    let names = |scene: &Scene| Vec::from_iter(scene.entities().map(|entity| scene.name(entity)).filter(is_listed));
    assert_eq!(names(made), names(listed));
}

#[test]
fn the_tutorial_can_be_followed_to_its_last_listing_in_a_small_window_and_a_large() {
    for size_points in [[1280.0, 720.0], [1920.0, 1080.0]] {
        let mut rig = rig_on("blank", size_points);
        let mut shaders = Vec::new();
        for (index, part) in TUTORIAL.split("```").enumerate() {
            match part.split_once('\n') {
                _ if index % 2 == 0 => follow_prose(&mut rig, part),
                Some(("wgsl", code)) => {
                    let corner = rig.get_by_label("Source").rect().left_top() + vec2(20.0, 20.0);
                    rig.drag(PointerButton::Primary, corner, corner);
                    rig.press(Modifiers::COMMAND, Key::A);
                    rig.event(Event::Paste(code.to_owned()));
                    rig.run();
                    shaders.push(code);
                }
                Some(("ron", text)) => {
                    let listed =
                        SceneFile::parse("scene.ron".as_ref(), text.as_bytes(), &talweg_platform::storage()).unwrap().1;
                    assert_has_all_of(&rig.state().scene, &listed);
                }
                _ => {}
            }
        }
        let editor = rig.state();
        for code in shaders {
            let name = code.lines().next().unwrap().trim_start_matches("// ");
            assert_eq!(std::fs::read_to_string(editor.folder.path().join(name)).unwrap(), code);
        }
        assert!(editor.scene.has_entity("sculpt") && editor.commands.contains(&Command::SetPlaying(true)));
        assert!(matches!(editor.panels.state.prompt, Some(Prompt::Export(_))));
    }
}

#[test]
fn the_second_tutorial_takes_the_level_out_of_its_template_and_builds_another() {
    let mut rig = rig_on("village", [1920.0, 1080.0]);
    for prose in SECOND_TUTORIAL.split("```").step_by(2) {
        follow_prose(&mut rig, prose);
    }
    let names = rig.names();
    let has = |name| names.split(' ').any(|other| other == name);
    assert!(["site", "lake", "road", "sculpt", "sightline"].into_iter().all(has) && !has("highway"), "{names}");
}
