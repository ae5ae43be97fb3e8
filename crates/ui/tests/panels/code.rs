//! The code editor, on real files.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use talweg_core::Diagnostic;
use talweg_ui::Command;

use crate::rig::{Hands, Rig, SHADER, rig};

fn text(rig: &Rig) -> &str {
    &rig.state().panels.code.files[0].text
}

/// With an error at `return`, which has been clicked.
fn at_an_error() -> Rig {
    let mut rig = rig();
    let (path, at) = (rig.state().folder.path().join("ground.wgsl"), SHADER.find("return").expect("it returns"));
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
fn adding_an_entity_opens_no_other_entitys_shader() {
    let mut rig = rig();
    ["coast", "Code", "Add", "Erosion", "Thermal"].into_iter().for_each(|label| rig.click(label));
    assert!(rig.state().panels.code.files.is_empty());
    rig.click("ground");
    assert_eq!(text(&rig), SHADER);
}

#[test]
fn find_goes_from_match_to_match_and_leaves_the_last_selected() {
    let mut rig = rig();
    ["Edit code", "Find"].into_iter().for_each(|label| rig.click(label));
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
    ["Code", "Library", "Search the library"].into_iter().for_each(|label| rig.click(label));
    rig.type_in("treads cliffs");
    assert!(
        rig.query_by_label("import talweg::shape::{terrace};").is_some()
            && rig.query_by_label_contains("fbm2").is_none()
    );
}
