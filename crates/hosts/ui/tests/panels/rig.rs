//! The panels over a real scene, with their edits applied as the editor applies them.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Event, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::Vec2;
use talweg_core::Diagnostic;
use talweg_fields::{Dims, Grid, Land, Lattice};
use talweg_scene::{Bounds, Conflict, Edit, Eye, History, Role, Scene, Slot, Srgb};
use talweg_scene_file::SceneFile;
use talweg_shader::{Library, ShaderSources, UserShader};
use talweg_ui::{Activity, AppView, Clock, Command, Panels, Progress, SceneView, Template};

pub const SHADER: &str = "/// @range(0, 10)
var<private> lift: f32 = 1.0;
/// @gradient(#000000, #ffffff) @group(Ramps)
var<private> tones: Gradient;
/// @curve @group(Ramps)
var<private> profile: Curve;
fn elevation(p: Point) -> f32 {
    return lift;
}
";

const SCENE: &str = r#"(version: 3, entities: [
    (name: "ground", layer: (), shader: "ground.wgsl"),
    (name: "rock", mask: ()),
    (name: "erosion", fluvial: (hardness: "rock")),
    (name: "coast", sea: (level: -3)),
    (name: "well", spring: (position: (100, 0))),
    (name: "camera", camera: (azimuth: 180, elevation: 90, distance: 2000)),
])"#;

pub struct Editor {
    pub panels: Panels,
    pub scene: Scene,
    pub history: History,
    pub diagnostics: Vec<Diagnostic>,
    pub misfits: Vec<(&'static str, f32)>,
    pub frame: talweg_runtime::Frame,
    pub conflicts: Vec<Conflict>,
    /// The commands that the rig records instead of applying.
    pub commands: Vec<Command>,
    pub folder: tempfile::TempDir,
    /// Whether new shaders and saved code go to `folder`, and not to `commands`.
    pub writes_files: bool,
    pub shaders: HashMap<String, Arc<UserShader>>,
    pub land: Land,
    viewport: egui::Rect,
    has_theme: bool,
}

pub type Rig = Harness<'static, Editor>;

/// A rig over level land of 1,000 m at a height of 7, seen from above with north up.
pub fn rig() -> Rig {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let path = folder.path().join("ground.wgsl");
    let mut files = talweg_platform::files();
    std::fs::write(&path, SHADER).expect("the folder is writable");
    let content = files.read(&path, 1 << 20).expect("it has just been written");
    let shader = ShaderSources::read(&mut files, &Library::EMBEDDED, &content)
        .and_then(|sources| UserShader::new(sources, Role::ELEVATION));
    let lattice = Lattice { dims: Dims::square(9), size_meters: Vec2::splat(1000.0) };
    let editor = Editor {
        panels: Panels::default(),
        has_theme: false,
        scene: SceneFile::parse("scene.ron".as_ref(), SCENE.as_bytes(), &talweg_platform::storage())
            .expect("the scene is valid")
            .1,
        history: History::default(),
        diagnostics: Vec::new(),
        misfits: Vec::new(),
        frame: Default::default(),
        conflicts: Vec::new(),
        commands: Vec::new(),
        folder,
        writes_files: false,
        shaders: [("ground".to_owned(), Arc::new(shader.expect("the shader is valid")))].into(),
        land: Land::new(
            &talweg_fields::Domain::whole(lattice, glam::Vec2::ZERO),
            Grid::from_fn(lattice.dims, |_, _| 7.0),
        ),
        viewport: egui::Rect::from_min_size(Pos2::ZERO, egui::Vec2::splat(1.0)),
    };
    let mut rig = Harness::builder()
        .with_size([1280.0, 900.0])
        .with_max_steps(64)
        .build_ui_state(|ui, editor: &mut Editor| editor.frame(ui), editor);

    rig.run();
    rig
}

impl Editor {
    pub fn eye(&self) -> Eye {
        let bounds = Bounds::over(Vec2::splat(-500.0), Vec2::splat(500.0), (0.0, 7.0));
        Eye::new(
            &self.scene.single().unwrap_or_default(),
            [self.viewport.width() as u32, self.viewport.height() as u32],
            bounds,
        )
    }

    fn frame(&mut self, ui: &mut egui::Ui) {
        // The harness runs a frame as it is built, and fonts take effect only at the next.
        if !std::mem::replace(&mut self.has_theme, true) {
            return talweg_ui::apply_theme(ui.ctx());
        }
        let colour_at = Box::new(|_| Some(Srgb([0x12, 0x34, 0x56])));
        let eye = self.eye();
        let scene_view = SceneView {
            texture: Default::default(),
            before: None,
            eye,
            land: &self.land,
            flow: Some(&self.land.heights),
            colour_at,
            not_finite_pixels: 12,
        };
        let app = AppView {
            scene: &self.scene,
            folder: self.folder.path(),
            has_home: true,
            has_unsaved_edits: true,
            conflicts: &self.conflicts,
            history: self.history.labels(),
            shaders: &self.shaders,
            heightmap_sizes_meters: &HashMap::new(),
            diagnostics: &self.diagnostics,
            misfits: self.misfits.clone(),
            is_draft: false,
            activity: Activity::Working(Progress { what: "Building erosion".to_owned(), share_done: 0.5 }),
            stage_secs: &[("erosion".to_owned(), 0.25)],
            stage_counts: &[("site".to_owned(), vec![("cut".to_owned(), 1250.0)])].into(),
            jobs: vec![Progress { what: "Exporting".to_owned(), share_done: 0.1 }],
            clock: Clock {
                matters: true,
                simulates: true,
                has_moved_land: true,
                has_water: true,
                time_secs: 1.0,
                speed: 1.0,
                ..Clock::default()
            },
            running: Box::new(talweg_processes::Inspection(&self.frame)),
            budgets: &[],
            totals: &Default::default(),
            checkpoints_secs: &[0.0, 0.5, 4.0],
            keepable_field: Some("flow"),
            view_names: ["lit", "clay"].map(str::to_owned).into(),
            view: "lit",
            camera_mount: None,
            thumbnails: &[],
            presets: &[],
            scene_view: Some(scene_view),
            legend: None,
            outline_export: talweg_export::outline,
            templates: &[Template { name: "blank", description: "", picture: None }],
        };
        let panel_output = self.panels.show(ui, &app);
        drop(app);
        self.viewport = panel_output.viewport;
        for command in panel_output.commands {
            ui.ctx().request_repaint();
            self.apply_command(command).expect("the panels ask only for what can be done");
        }
    }

    fn apply_command(&mut self, command: Command) -> Result<(), String> {
        match command {
            Command::Edit { label, edits, gesture } => self.history.record(&label, self.scene.apply(&edits)?, gesture),
            Command::EditWithShader { label, mut edits, entity, role } if self.writes_files => {
                let file = format!("{entity}.wgsl");
                let path = self.folder.path().join(&file);
                std::fs::write(&path, Library::starter(role.name)).map_err(|cause| cause.to_string())?;
                edits.push(Edit::set(&entity, Slot::Shader, Some(file.as_str().into())));
                self.apply_command(Command::Edit { label, edits, gesture: None })?;
                self.apply_command(Command::OpenCode(path, None))?;
            }
            Command::Save if self.writes_files => {
                for file in &mut self.panels.code.files {
                    file.save().map_err(|fault| fault.message)?;
                }
            }
            Command::Look(edits) => _ = self.scene.apply(&edits)?,
            Command::Undo => self.history.undo(&mut self.scene)?,
            Command::Redo => self.history.redo(&mut self.scene)?,
            Command::OpenCode(path, place) => _ = self.panels.code.open(&path, place).map_err(|fault| fault.message)?,
            other => self.commands.push(other),
        }
        Ok(())
    }
}

/// Working the panels as a user does.
pub trait UserActions {
    fn click(&mut self, label: &str);
    fn press(&mut self, modifiers: Modifiers, key: egui::Key);
    fn type_in(&mut self, text: &str);
    fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2);
    fn middle_of(&self, label: &str) -> Pos2;
    /// A field or parameter as the scene would spell it, or "default".
    fn value(&self, entity: &str, slot: Slot) -> String;
    fn names(&self) -> String;
}

impl UserActions for Rig {
    #[track_caller]
    fn click(&mut self, label: &str) {
        // Menu items carry their shortcut or an arrow after the name.
        let exact = self.query_all_by_label(label).last();
        let by_prefix = || self.get_by(|node| node.label().is_some_and(|text| text.starts_with(&format!("{label} "))));
        exact.unwrap_or_else(by_prefix).click();
        self.run();
    }

    fn press(&mut self, modifiers: Modifiers, key: egui::Key) {
        self.key_press_modifiers(modifiers, key);
        self.run();
    }

    fn type_in(&mut self, text: &str) {
        self.event(Event::Text(text.to_owned()));
        self.run();
    }

    fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        let button_event = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        let moves = (1..=4).map(|step| Event::PointerMoved(from.lerp(to, step as f32 / 4.0)));
        for event in [Event::PointerMoved(from), button_event(from, true)]
            .into_iter()
            .chain(moves)
            .chain([button_event(to, false)])
        {
            self.event(event);
            self.step();
        }
        self.run();
    }

    #[track_caller]
    fn middle_of(&self, label: &str) -> Pos2 {
        self.get_by_label(label).rect().center()
    }

    #[track_caller]
    fn value(&self, entity: &str, slot: Slot) -> String {
        let scene = &self.state().scene;
        scene
            .value(scene.find(entity).expect("it is in the scene"), &slot)
            .map_or("default".to_owned(), |value| value.to_string())
    }

    fn names(&self) -> String {
        let scene = &self.state().scene;
        scene.entities().map(|entity| scene.name(entity)).collect::<Vec<_>>().join(" ")
    }
}
