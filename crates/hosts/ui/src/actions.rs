//! Everything that has a menu item or a key. Menus, shortcuts and the list of shortcuts all read one table.

use egui::{Button, Key, KeyboardShortcut, Modifiers, Ui};
use talweg_scene::components::{Camera, Export};
use talweg_scene::schema::Described;
use talweg_scene::{Change, Edit};

use crate::{AppView, Command, FilePurpose, Pane, Panels, Prompt, Variations, outliner, selection, viewport};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Start,
    Open,
    Save,
    SaveAs,
    Import,
    Export,
    ExportAs,
    Screenshot,
    Share,
    Palette,
    Quit,
    Undo,
    Redo,
    Duplicate,
    Rename,
    MoveUp,
    MoveDown,
    Delete,
    Variations,
    SavePreset,
    FrameAll,
    FrameSelected,
    Walk,
    Wipe,
    SaveCamera,
    Code,
    Plots,
    Map,
    Outliner,
    Inspector,
    ResetPanes,
    Play,
    Step,
    Reset,
    Shortcuts,
}

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);

/// Each action's menu label and shortcut, in the order of `Action`, which indexes the table.
const ACTIONS: [(Action, &str, Modifiers, Key); 35] = [
    (Action::Start, "New…", CTRL, Key::N),
    (Action::Open, "Open…", CTRL, Key::O),
    (Action::Save, "Save", CTRL, Key::S),
    (Action::SaveAs, "Save As…", CTRL_SHIFT, Key::S),
    (Action::Import, "Import Heightmap…", CTRL, Key::I),
    (Action::Export, "Export", CTRL, Key::E),
    (Action::ExportAs, "Export As…", CTRL_SHIFT, Key::E),
    (Action::Screenshot, "Screenshot…", PLAIN, Key::F12),
    (Action::Share, "Share", CTRL_SHIFT, Key::L),
    (Action::Palette, "Find a Command…", CTRL, Key::P),
    (Action::Quit, "Quit", CTRL, Key::Q),
    (Action::Undo, "Undo", CTRL, Key::Z),
    (Action::Redo, "Redo", CTRL_SHIFT, Key::Z),
    (Action::Duplicate, "Duplicate", CTRL, Key::D),
    (Action::Rename, "Rename", PLAIN, Key::F2),
    (Action::MoveUp, "Move Up", CTRL, Key::ArrowUp),
    (Action::MoveDown, "Move Down", CTRL, Key::ArrowDown),
    (Action::Delete, "Delete", PLAIN, Key::Delete),
    (Action::Variations, "Variations…", PLAIN, Key::V),
    (Action::SavePreset, "Save as Preset…", CTRL_SHIFT, Key::D),
    (Action::FrameAll, "Frame All", PLAIN, Key::Home),
    (Action::FrameSelected, "Frame Selected", PLAIN, Key::F),
    (Action::Walk, "Walk", Modifiers::SHIFT, Key::F),
    (Action::Wipe, "Before and After Erosion", PLAIN, Key::B),
    (Action::SaveCamera, "Save Camera", CTRL, Key::B),
    (Action::Code, "Code", PLAIN, Key::F3),
    (Action::Plots, "Plots", PLAIN, Key::F4),
    (Action::Map, "Map", PLAIN, Key::F5),
    (Action::Outliner, "Outliner", PLAIN, Key::F6),
    (Action::Inspector, "Inspector", PLAIN, Key::F7),
    (Action::ResetPanes, "Reset Panes", PLAIN, Key::F8),
    (Action::Play, "Play or Pause", PLAIN, Key::Space),
    (Action::Step, "Step", PLAIN, Key::Period),
    (Action::Reset, "Reset", Modifiers::SHIFT, Key::Space),
    (Action::Shortcuts, "Shortcuts", PLAIN, Key::F1),
];

impl Action {
    /// Each action with its label. A page is closed by its browser, and so has no Quit.
    pub fn offered() -> impl Iterator<Item = (Self, &'static str)> {
        let all = ACTIONS.into_iter().map(|(action, name, ..)| (action, name));
        all.filter(|(action, _)| *action != Self::Quit || !cfg!(target_family = "wasm"))
    }

    pub fn keys(self) -> KeyboardShortcut {
        let (.., modifiers, key) = ACTIONS[self as usize];
        KeyboardShortcut::new(modifiers, key)
    }

    /// Whether the shortcut works in a text field, where many keys mean something else.
    fn works_while_typing(self) -> bool {
        self as usize <= Self::Quit as usize
            || self.pane().is_some()
            || matches!(self, Self::ResetPanes | Self::Shortcuts | Self::Rename)
    }

    /// The pane that this action opens and closes.
    fn pane(self) -> Option<Pane> {
        match self {
            Self::Code => Some(Pane::Code),
            Self::Plots => Some(Pane::Plots),
            Self::Map => Some(Pane::Map),
            Self::Outliner => Some(Pane::Outliner),
            Self::Inspector => Some(Pane::Inspector),
            _ => None,
        }
    }
}

impl Panels {
    pub(crate) fn take_shortcuts(&self, ui: &Ui) -> Vec<Action> {
        if self.state.prompt.is_some() || self.palette.is_some() {
            return Vec::new();
        }
        let is_typing = ui.ctx().egui_wants_keyboard_input();
        let mut keys = Vec::from_iter(Action::offered().map(|(action, _)| (action, action.keys())));
        keys.push((Action::Redo, KeyboardShortcut::new(CTRL, Key::Y)));
        // A Mac's keyboard labels Backspace as Delete.
        if ui.ctx().os().is_mac() {
            keys.push((Action::Delete, KeyboardShortcut::new(PLAIN, Key::Backspace)));
        }
        keys.retain(|(action, _)| !is_typing || action.works_while_typing());
        // A shortcut also matches with Shift held, so shortcuts that include Shift are checked first.
        keys.sort_by_key(|(_, keys)| !keys.modifiers.shift);
        let mut actions = Vec::new();
        for (action, shortcut) in keys {
            let presses = ui.input_mut(|input| input.count_and_consume_key(shortcut.modifiers, shortcut.logical_key));
            // After one action the panels' scene is a frame old, so only actions that do not read it may repeat.
            let can_repeat = matches!(action, Action::Undo | Action::Redo | Action::Step);
            let count = if can_repeat { presses } else { presses.min(1) };
            actions.extend(std::iter::repeat_n(action, count));
        }
        actions
    }

    pub(crate) fn menu_items(&mut self, ui: &mut Ui, app: &AppView, actions: &[Action]) {
        for &action in actions {
            let name = ACTIONS[action as usize].1;
            let [undo, redo] = app.history;
            let step = match action {
                Action::Undo => undo,
                Action::Redo => redo,
                _ => None,
            };
            let label = match step {
                Some(step) => format!("{name} {step}"),
                None => name.to_owned(),
            };
            let is_enabled = step.is_some() || !matches!(action, Action::Undo | Action::Redo);
            let is_on = match action {
                Action::Wipe => self.viewport.wipe.is_some(),
                Action::Walk => self.viewport.is_walking,
                _ => action.pane().is_some_and(|pane| self.layout.shows(pane)),
            };
            let button = Button::new(label).selected(is_on).shortcut_text(ui.ctx().format_shortcut(&action.keys()));
            if ui.add_enabled(is_enabled, button).clicked() {
                self.perform(action, app);
            }
        }
    }

    pub(crate) fn perform(&mut self, action: Action, app: &AppView) {
        let state = &mut self.state;
        let scene = app.scene;
        let ask_for = |purpose| Some(Prompt::for_file(purpose, app));
        match (action, state.selection) {
            (Action::Start, _) => state.prompt = Some(Prompt::Start),
            (Action::Open, _) => state.prompt = ask_for(FilePurpose::Open),
            // Code is saved to see each change, so saving it must not ask for a draft's folder every time.
            (Action::Save, _) if app.has_home || self.code.has_unsaved_edits() => state.send(Command::Save),
            (Action::Save | Action::SaveAs, _) => state.prompt = ask_for(FilePurpose::SaveAs),
            (Action::Import, _) => state.prompt = Some(Prompt::Import(Box::default())),
            (Action::Export, _) if scene.single::<Export>().is_some() => state.send(Command::Export),
            (Action::Export | Action::ExportAs, _) => state.prompt = Some(Prompt::for_export(app)),
            (Action::Screenshot, _) => state.prompt = ask_for(FilePurpose::Screenshot),
            (Action::Share, _) => state.send(Command::Share),
            (Action::Palette, _) => self.palette = Some(Default::default()),
            (Action::Quit, _) => state.prompt = Some(Prompt::Leave(Command::Quit)),
            (Action::Undo, _) => state.send(Command::Undo),
            (Action::Redo, _) => state.send(Command::Redo),
            (Action::Duplicate, _) => selection::duplicate(scene, state),
            (Action::Rename, Some(entity)) => {
                self.layout.reveal(Pane::Outliner);
                self.outliner.begin_rename(scene.name(entity));
            }
            (Action::MoveUp, Some(entity)) => outliner::shift(scene, entity, -1, state),
            (Action::MoveDown, Some(entity)) => outliner::shift(scene, entity, 1, state),
            (Action::Delete, _) => selection::delete(scene, state),
            (Action::Variations, _) if self.variations.is_some() => {
                self.variations = None;
                state.send(Command::Vary(Vec::new()));
            }
            (Action::Variations, Some(entity)) => self.variations = Variations::of(app, entity, state),
            (Action::FrameAll, _) => self.viewport.frame(app, None, state),
            (Action::FrameSelected, selected) => self.viewport.frame(app, selected, state),
            (Action::Walk, _) => self.viewport.toggle_walking(app, state),
            (Action::Wipe, _) => self.viewport.wipe = self.viewport.wipe.xor(Some(0.5)),
            (Action::SaveCamera, _) => {
                let name = scene.free_name("view");
                let pose = viewport::posing(&name, &app.camera());
                let added = [
                    Edit::new(&name, Change::Add(Camera::KIND, scene.place_for(Camera::KIND))),
                    Edit::enable(&name, false),
                ];
                state.edit("saving the camera", added.into_iter().chain(pose));
            }
            (Action::Code | Action::Plots | Action::Map | Action::Outliner | Action::Inspector, _) => {
                if let Some(pane) = action.pane() {
                    self.layout.toggle(pane);
                }
            }
            (Action::ResetPanes, _) => self.layout.reset_panes(),
            (Action::SavePreset, Some(entity)) => {
                state.prompt = Some(Prompt::Preset { name: scene.name(entity), is_new: true })
            }
            (Action::Play, _) => state.send(Command::SetPlaying(!app.clock.is_playing)),
            (Action::Step, _) => state.send(Command::Step),
            (Action::Reset, _) => state.send(Command::Reset),
            (Action::Shortcuts, _) => state.prompt = Some(Prompt::Shortcuts),
            (_, None) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_order_and_no_two_actions_share_keys() {
        for (index, (action, name, ..)) in ACTIONS.into_iter().enumerate() {
            assert_eq!(action as usize, index, "{name}");
            assert_eq!(ACTIONS.iter().filter(|other| other.0.keys() == action.keys()).count(), 1, "{name}");
        }
    }
}
