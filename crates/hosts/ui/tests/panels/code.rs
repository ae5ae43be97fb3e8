//! The code editor, on real files.

use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};
use talweg_core::Diagnostic;
use talweg_ui::Command;

use crate::rig::{Rig, SHADER, UserActions, rig};

fn text(rig: &Rig) -> &str {
    &rig.state().panels.code.files[0].text
}

/// A rig whose shader has an error at `return`, after a click on that error's link.
fn at_an_error() -> Rig {
    let mut rig = rig();
    let path = rig.state().folder.path().join("ground.wgsl");
    let at = SHADER.find("return").expect("it returns");
    rig.state_mut().diagnostics = vec![Diagnostic::at(&path, SHADER, at..at + 6, "no good")];
    rig.run();
    rig.click("ground.wgsl:8:5");
    rig
}

#[test]
fn a_diagnostic_leads_to_its_marked_line_where_typing_keeps_the_indentation() {
    let mut rig = at_an_error();
    assert!(rig.query_by_label("error on line 8").is_some());
    rig.type_in("let 3d = 1.0;");
    rig.press(Modifiers::NONE, Key::Enter);
    assert_eq!(text(&rig), SHADER.replace("return", "let 3d = 1.0;\n    return"));
    rig.press(Modifiers::COMMAND, Key::S);
    assert_eq!(rig.state().commands, [Command::Save]);
}

#[test]
fn a_closing_brace_goes_back_to_its_block_however_fast_it_is_typed() {
    let typed = "if a { // }\nif b {\nc();\n}\n} else {\nd({});\n}";
    let expected = "if a { // }\n    if b {\n        c();\n    }\n    } else {\n        d({});\n    }";
    for keys_per_frame in [1, 3, 100] {
        let mut rig = at_an_error();
        for (index, letter) in typed.chars().enumerate() {
            let enter = Event::Key {
                key: Key::Enter,
                physical_key: None,
                pressed: true,
                repeat: false,
                modifiers: Modifiers::NONE,
            };
            rig.input_mut().events.push(if letter == '\n' { enter } else { Event::Text(letter.into()) });
            if (index + 1) % keys_per_frame == 0 {
                rig.step();
            }
        }
        rig.run();
        assert_eq!(text(&rig), SHADER.replace("return", &format!("{expected}return")));
    }
}

#[test]
fn adding_an_entity_opens_no_other_entitys_shader() {
    let mut rig = rig();
    rig.set_size(egui::vec2(1600.0, 900.0));
    for label in ["coast", "Code", "Add", "Erosion", "Thermal"] {
        rig.click(label);
    }
    assert!(rig.state().panels.code.files.is_empty());
    rig.click("ground");
    assert_eq!(text(&rig), SHADER);
}

#[test]
fn find_goes_from_match_to_match_and_leaves_the_last_selected() {
    let mut rig = rig();
    for label in ["Edit code", "Find"] {
        rig.click(label);
    }
    rig.type_in("LIFT");
    rig.press(Modifiers::NONE, Key::Enter);
    assert!(rig.query_by_label("2 of 2").is_some());
    rig.press(Modifiers::NONE, Key::Escape);
    rig.type_in("2.0");
    assert_eq!(text(&rig), SHADER.replace("return lift", "return 2.0"));
}

#[test]
fn an_outside_save_is_followed_unless_it_clashes_and_then_the_user_chooses() {
    let mut rig = at_an_error();
    let save_outside = |rig: &mut Rig, text: &str| {
        std::fs::write(rig.state().folder.path().join("ground.wgsl"), text).unwrap();
        rig.state_mut().panels.code.files[0].refresh();
        rig.run();
    };
    save_outside(&mut rig, "one");
    assert_eq!(text(&rig), "one");
    rig.type_in("!");
    save_outside(&mut rig, "two");
    assert!(text(&rig).contains('!') && rig.state_mut().panels.code.files[0].save().is_err());
    rig.click("Load the file");
    assert_eq!(text(&rig), "two");
}

#[test]
fn the_library_is_searched_by_name_and_by_meaning() {
    let mut rig = rig();
    for label in ["Code", "Library", "Search the library"] {
        rig.click(label);
    }
    rig.type_in("treads cliffs");
    assert!(
        rig.query_by_label("import talweg::shape::{terrace};").is_some()
            && rig.query_by_label_contains("fbm2").is_none()
    );
}

fn is_offered(rig: &Rig, name: &str) -> bool {
    rig.query_all_by_label_contains(name).any(|node| node.accesskit_node().role() == egui::Role::Button)
}

#[test]
fn typing_offers_members_and_names_and_a_name_from_the_library_brings_its_import() {
    let mut rig = at_an_error();
    rig.type_in("let a = p.");
    assert!(is_offered(&rig, "below") && is_offered(&rig, "cell"));
    rig.press(Modifiers::NONE, Key::ArrowDown);
    rig.press(Modifiers::NONE, Key::Enter);
    rig.type_in(".x + signed_p");
    rig.press(Modifiers::NONE, Key::Tab);
    rig.type_in("(li");
    assert!(rig.query_by_label("signed_pow(x: f32, power: f32) -> f32").is_some());
    rig.press(Modifiers::NONE, Key::Escape);
    rig.press(Modifiers::NONE, Key::Enter);
    let typed = SHADER.replace("return", "let a = p.uv.x + signed_pow(li\n    return");
    assert_eq!(text(&rig).trim_start(), format!("import talweg::shape::{{signed_pow}};\n\n{}", typed.trim_start()));
}

#[test]
fn lines_are_commented_out_and_in_and_a_name_leads_to_its_definition() {
    let mut rig = at_an_error();
    rig.press(Modifiers::COMMAND, Key::Slash);
    assert_eq!(text(&rig), SHADER.replace("return", "// return"));
    rig.press(Modifiers::COMMAND, Key::Slash);
    rig.press(Modifiers::NONE, Key::ArrowLeft);
    rig.press(Modifiers::COMMAND, Key::G);
    rig.type_in(" ");
    assert_eq!(text(&rig), SHADER.replace("> lift", ">  lift"));
}

/// A rig whose code page holds one line, and the middle of its first character.
fn page_of(line: &str) -> (Rig, egui::Pos2) {
    let mut rig = rig();
    rig.click("Edit code");
    line.clone_into(&mut rig.state_mut().panels.code.files[0].text);
    rig.run();
    let start = rig.get_by_label("Source").rect().left_top() + egui::vec2(4.0, 8.0);
    (rig, start)
}

#[test]
fn dragging_a_number_changes_it_and_saves_the_file() {
    let (mut rig, start) = page_of("250.0 * x");
    rig.event(egui::Event::ModifiersChanged(Modifiers::ALT));
    rig.event(egui::Event::PointerMoved(start));
    rig.run();
    rig.drag(egui::PointerButton::Primary, start, start + egui::vec2(41.0, 0.0));
    assert_eq!(std::fs::read_to_string(&rig.state().panels.code.files[0].path).unwrap(), "350.0 * x");
}

#[test]
fn a_colour_has_a_swatch_a_name_has_its_docs_and_long_lines_can_be_wrapped() {
    let (mut rig, start) = page_of(&format!("probe(hex(0x85d534).x){}", " + 1.0".repeat(900)));
    rig.event(egui::Event::PointerMoved(start));
    rig.run();
    assert!(rig.query_by_label_contains("under the editor's cursor").is_some());
    let across = rig.middle_of("Colour #85d534").x;
    rig.click("Wrap");
    assert!(across > 5000.0 && rig.middle_of("Colour #85d534").x < 1280.0);
}
