//! The timeline and Keep.

use egui::PointerButton::Primary;
use egui::accesskit::Role;
use egui_kittest::kittest::Queryable;
use talweg_ui::Command;

use crate::rig::{UserActions, rig};

#[test]
fn dragging_the_timeline_seeks_and_keep_takes_the_land_or_the_shown_field() {
    let mut rig = rig();
    let rail = rig.get_by_role_and_label(Role::Slider, "Timeline").rect();
    rig.drag(Primary, rail.center(), rail.lerp_inside(egui::vec2(0.75, 0.5)));
    let last = rig.state_mut().commands.drain(..).next_back();
    assert!(matches!(last, Some(Command::Seek(secs)) if (secs - 3.0).abs() < 0.05), "{last:?}");

    rig.click("Keep");
    rig.click("Keep field");
    assert_eq!(rig.state().commands, [Command::Keep, Command::KeepField("flow".to_owned())]);
}
