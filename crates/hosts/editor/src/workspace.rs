//! The window's state that outlasts any one scene, and each frame's work: show the panels, apply their commands, draw.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use talweg_core::{Diagnostic, Key, paths};
use talweg_document::sharing::Shared;
use talweg_document::{Autosave, Document, RecoveredWork, UnsavedCode, templates};
use talweg_session::BackgroundJob;
use talweg_ui::{Activity, AppView, Command, ImportChoice, Layout, Panels, Prompt, Template};

use crate::drafts::ChangeTracker;
use crate::events::EventSender;
use crate::jobs::BackgroundJobs;
use crate::losses::DeviceLosses;
use crate::open_scene::OpenScene;
use crate::screen::Screen;
use crate::window::Window;
use crate::{drafts, places};

pub struct Workspace {
    pub window: Rc<dyn Window>,
    /// Text that the next frame puts on the clipboard.
    pub copied: Option<String>,
    pub open_scene: OpenScene,
    pub jobs: BackgroundJobs,
    pub events: EventSender<Self>,
    pub panels: Panels,
    templates: Vec<Template>,
    pub presets: Vec<String>,
    /// The path and values of the image that shapes the current stroke.
    pub brush_image: Option<(std::path::PathBuf, talweg_core::Keyed<std::sync::Arc<talweg_fields::Grid>>)>,
    pub autosave: Autosave,
    /// The key of the work that the autosave was last given.
    pub autosaved_key: Option<Key>,
    /// The work that the user is being asked about.
    pub recovered: Option<RecoveredWork>,
    draft: ChangeTracker,
    printed: Vec<Diagnostic>,
    /// The title and the path that the window was last given.
    shown: (String, PathBuf),
    pub wants_to_quit: bool,
    pub losses: DeviceLosses,
}

/// Which scenes' autosaves to offer for recovery.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RecoveryScope {
    OpenScene,
    AnyScene,
}

impl Workspace {
    pub fn new(
        window: Rc<dyn Window>,
        document: Document,
        jobs: BackgroundJobs,
        events: EventSender<Self>,
        layout: Layout,
    ) -> std::io::Result<Self> {
        let template =
            |name| Template { name, description: templates::description(name), picture: templates::picture(name) };
        let mut names = templates::names();
        names.sort_by_key(|name| ![templates::SHOWCASE, "blank"].contains(name));
        let mut panels = Panels::default();
        panels.layout = layout;
        let losses = DeviceLosses::new(&jobs.options);
        let mut workspace = Self {
            window,
            copied: None,
            open_scene: OpenScene::new(document, &jobs)?,
            jobs,
            events,
            panels,
            templates: names.into_iter().map(template).collect(),
            presets: talweg_document::preset_names(&places::presets()),
            brush_image: None,
            autosave: Autosave::start(&places::autosaves()),
            autosaved_key: None,
            recovered: None,
            draft: ChangeTracker::default(),
            printed: Vec::new(),
            shown: Default::default(),
            wants_to_quit: false,
            losses,
        };
        // With no scene asked for, any work that was left behind is of interest.
        let is_showcase = !workspace.has_home() && !drafts::is_shared(workspace.document().path());
        workspace.panels.state.prompt = is_showcase.then_some(Prompt::Start);
        workspace.offer_recovery(if is_showcase { RecoveryScope::AnyScene } else { RecoveryScope::OpenScene });
        Ok(workspace)
    }

    /// Moves the workspace to the device that `open` makes. Everything on the old device is dropped first, since
    /// Direct3D 12 gives no new device until then.
    pub fn on_new_device(mut self, open: impl FnOnce() -> anyhow::Result<Screen>) -> anyhow::Result<(Self, Screen)> {
        let document = self.document().clone();
        let options = self.jobs.options.clone();
        let chosen_view = self.open_scene.chosen_view.clone();
        self.panels.forget_pictures();
        drop((self.open_scene, self.jobs));
        let screen = open()?;
        let jobs = BackgroundJobs::new(&screen.scene_gpu, &options, self.events.waker());
        let mut open_scene = OpenScene::new(document, &jobs)?;
        open_scene.chosen_view = chosen_view;
        Ok((Self { open_scene, jobs, ..self }, screen))
    }

    pub fn document(&self) -> &Document {
        self.open_scene.session.document()
    }

    /// Starts a background job that can hand its result back.
    pub fn start_job(
        &mut self,
        title: Option<&'static str>,
        work: impl FnOnce(&BackgroundJob, &EventSender<Self>) + Send + 'static,
    ) {
        let events = self.events.clone();
        self.jobs.start(title, move |job| work(job, &events));
    }

    /// Whether the scene has a place that the user chose, unlike a draft.
    pub fn has_home(&self) -> bool {
        !drafts::is_draft(self.document().path())
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.document().has_unsaved_edits() || self.panels.code.has_unsaved_edits() || self.draft.is_changed
    }

    pub fn refresh_draft(&mut self) {
        self.draft.refresh(&self.jobs.options.library, self.open_scene.session.document().path());
    }

    /// Takes in the workers' results. New diagnostics are also printed, so that a text editor can jump to their lines.
    pub fn poll_workers(&mut self) {
        if !self.open_scene.poll_workers() {
            return;
        }
        for file in &mut self.panels.code.files {
            file.refresh();
        }
        let diagnostics = &self.open_scene.session.status().diagnostics;
        for diagnostic in diagnostics {
            if !self.printed.contains(diagnostic) {
                self.window.note(diagnostic);
            }
        }
        self.printed.clone_from(diagnostics);
    }

    pub fn take_dropped(&mut self, path: &Path) {
        let is_scene = talweg_platform::storage().is_folder(path) || paths::has_extension(path, "ron");
        self.panels.state.prompt = Some(if Shared::is_meant_by(path) {
            Prompt::Leave(Command::Open(path.to_owned()))
        } else if is_scene {
            Prompt::Leave(Command::Open(talweg_platform::disk::scene_path(path)))
        } else {
            Prompt::Import(Box::new(ImportChoice { path: path.display().to_string(), ..ImportChoice::default() }))
        });
    }

    pub fn report(&mut self, outcome: anyhow::Result<()>) {
        if let Err(failure) = outcome {
            self.panels.state.prompt = Some(Prompt::Failure(failure.to_string()));
        }
    }

    /// Draws one frame, and returns how soon another is due if nothing changes.
    pub fn frame(&mut self, screen: &mut Screen) -> anyhow::Result<Option<Duration>> {
        let Some(size_pixels) = screen.size_pixels() else { return Ok(None) };
        self.refresh_draft();
        let has_unsaved_edits = self.has_unsaved_edits();
        let mut panels = std::mem::take(&mut self.panels);
        let mut commands = Vec::new();
        let mut last_output = None;
        if let Some(text) = self.copied.take() {
            screen.context.copy_text(text);
        }
        let app_view = AppView { has_unsaved_edits, ..self.app_view(screen) };
        let output = screen.run_panels(|ui| {
            let mut panel_output = panels.show(ui, &app_view);
            commands.append(&mut panel_output.commands);
            last_output = Some(panel_output);
        });
        drop(app_view);
        self.panels = panels;
        self.panels.layout.window_points = size_pixels.map(|side| side as f32 / self.window.pixels_per_point());

        let has_commands = !commands.is_empty();
        for command in commands {
            let outcome = self.apply_command(command);
            self.report(outcome);
        }
        let updated = match last_output {
            Some(panel_output) => {
                self.open_scene.update(&panel_output, output.pixels_per_point, screen, &mut self.jobs)
            }
            None => Ok(None),
        };
        let live_due_in = updated.unwrap_or_else(|failure| {
            self.open_scene.time.is_playing = Some(false);
            if !screen.scene_gpu.is_known_lost() {
                self.panels.state.prompt.get_or_insert(Prompt::Failure(format!("Cannot draw the scene: {failure}")));
            }
            Some(Duration::from_secs(1))
        });
        if self.open_scene.is_complete() {
            self.losses.forget_old();
        }
        self.note_unsaved_work();
        self.set_title();
        // A lost device is made anew at the next frame.
        let panels_due_in =
            screen.gpu.clone().unless_lost(|| screen.present(output, size_pixels)).unwrap_or(Ok(Duration::ZERO))?;
        let is_stale = has_commands || (screen.scene_gpu.is_known_lost() && !self.losses.is_halted);
        Ok([Some(panels_due_in), is_stale.then_some(Duration::ZERO), live_due_in].into_iter().flatten().min())
    }

    fn app_view(&self, screen: &Screen) -> AppView<'_> {
        let open_scene = &self.open_scene;
        let document = self.document();
        let status = self.open_scene.session.status();
        AppView {
            scene: document.scene(),
            folder: paths::folder_of(document.path()),
            has_home: self.has_home(),
            has_unsaved_edits: document.has_unsaved_edits(),
            conflicts: document.conflicts(),
            history: document.history().labels(),
            shaders: &status.shaders,
            heightmap_sizes_meters: &status.heightmap_sizes_meters,
            diagnostics: &status.diagnostics,
            misfits: status.misfits.iter().map(|misfit| (&*misfit.entity, misfit.reach_meters)).collect(),
            is_draft: open_scene.session.status().is_draft,
            activity: if self.losses.is_halted { Activity::Cancelled } else { open_scene.activity() },
            stage_secs: &open_scene.timings,
            stage_counts: &open_scene.counts,
            thumbnails: &open_scene.thumbnails,
            presets: &self.presets,
            jobs: self.jobs.progress(),
            clock: open_scene.clock(),
            running: Box::new(talweg_processes::Inspection(open_scene.time.frame())),
            budgets: &open_scene.time.playback.budgets,
            totals: &open_scene.time.playback.totals,
            checkpoints_secs: &open_scene.time.playback.checkpoints_secs,
            keepable_field: open_scene.keepable_field(),

            view_names: open_scene.view_names(),
            view: &open_scene.chosen_view,
            camera_mount: open_scene.drawable().and_then(|drawable| Some(drawable.gpu_scene.camera_mount?.0)),
            scene_view: open_scene.scene_view(screen),
            legend: open_scene.legend.clone(),
            templates: &self.templates,
            outline_export: talweg_export::outline,
        }
    }

    pub fn unsaved_code(&self) -> Vec<UnsavedCode> {
        self.panels.code.files.iter().filter(|file| file.has_unsaved_edits()).map(UnsavedCode::of).collect()
    }

    fn note_unsaved_work(&mut self) {
        let code = self.unsaved_code();
        let is_at_risk = self.has_unsaved_edits() && !self.wants_to_quit;
        let key = is_at_risk.then(|| Key::of(&(self.document().path(), self.open_scene.session.revision(), &code)));
        if std::mem::replace(&mut self.autosaved_key, key) != key {
            self.autosave.note(is_at_risk.then(|| (self.document().snapshot(), code)));
        }
        if let Some(failure) = self.autosave.failure() {
            self.panels.state.notice = Some(format!("Autosave has failed. {failure}"));
        }
    }

    fn set_title(&mut self) {
        let name = if self.has_home() { self.document().path().display().to_string() } else { "Untitled".to_owned() };
        let title = format!("{}{name} - Talweg", if self.has_unsaved_edits() { "* " } else { "" });
        let wanted = (title, self.document().path().to_owned());
        if wanted != self.shown {
            self.window.show_scene(&wanted.0, &wanted.1);
            self.shown = wanted;
        }
    }
}
