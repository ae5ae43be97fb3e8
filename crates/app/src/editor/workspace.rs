//! One open scene: what the panels are shown, what their commands do, and when the picture is redrawn.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use talweg_core::components::Camera;
use talweg_core::{Diagnostic, disk};
use talweg_gpu::Gpu;
use talweg_render::{DrawError, Quality, Shot, View};
use talweg_sandbox::{Document, Goal, Options, Session, Viewport};
use talweg_ui::{Activity, Clock, Command, FilePurpose, Framing, Panels, Prompt, Shown};
use winit::event_loop::EventLoopProxy;

use super::Wake;
use super::screen::Screen;
use crate::commands::Printer;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
/// A larger picture is drawn at a whole fraction of its size, since its targets take some 60 bytes a pixel.
const MOST_PICTURE_PIXELS: f32 = 9e6;

pub struct Workspace {
    gpu: Gpu,
    options: Options,
    proxy: EventLoopProxy<Wake>,
    /// The temporary folder that the showcase starts in.
    scratch: Option<PathBuf>,
    session: Session,
    viewport: Viewport,
    pub panels: Panels,
    view: View,
    picture_pixels: [u32; 2],
    time_secs: f32,
    /// The user's choice, once they have made one.
    is_playing: Option<bool>,
    last_tick: Option<Instant>,
    last_build: String,
    printed: Vec<Diagnostic>,
    title: String,
    pub wants_to_quit: bool,
}

impl Workspace {
    pub fn new(
        gpu: &Gpu,
        document: Document,
        options: &Options,
        scratch: Option<PathBuf>,
        proxy: EventLoopProxy<Wake>,
    ) -> anyhow::Result<Self> {
        let waker = proxy.clone();
        let wake = move || _ = waker.send_event(Wake::SessionHasNews);
        Ok(Self {
            session: Session::start(gpu, document, options, (Goal::Picture(View::Lit), 0.0), wake)?,
            viewport: Viewport::new(gpu),
            gpu: gpu.clone(),
            options: options.clone(),
            proxy,
            scratch,
            panels: Panels::default(),
            view: View::Lit,
            picture_pixels: [1, 1],
            time_secs: 0.0,
            is_playing: None,
            last_tick: None,
            last_build: String::new(),
            printed: Vec::new(),
            title: String::new(),
            wants_to_quit: false,
        })
    }

    pub fn document(&self) -> &Document {
        self.session.document()
    }

    fn home(&self) -> Option<&Path> {
        Some(self.document().path())
            .filter(|path| self.scratch.as_ref().is_none_or(|scratch| !path.starts_with(scratch)))
    }

    /// Diagnostics also go to the terminal, where an editor can follow them to the line.
    pub fn take_news(&mut self) {
        if !self.session.poll(Duration::ZERO) {
            return;
        }
        let status = self.session.status();
        let unprinted = status.diagnostics.iter().filter(|diagnostic| !self.printed.contains(diagnostic));
        unprinted.for_each(|diagnostic| Printer { wants_json: false }.note(diagnostic));
        self.printed.clone_from(&status.diagnostics);
        let worked = status.stages.iter().filter(|stage| !stage.cached && stage.kind != "finish");
        let timings: Vec<_> = worked.map(|stage| format!("{} {:.0} ms", stage.name, stage.seconds * 1e3)).collect();
        if !timings.is_empty() {
            self.last_build = timings.join("    ");
        }
    }

    /// Draws one frame, and returns how soon another is due with nothing changed.
    pub fn frame(&mut self, screen: &mut Screen) -> anyhow::Result<Option<Duration>> {
        let Some(size_pixels) = screen.size_pixels() else { return Ok(None) };
        let is_running = self.tick();
        let (mut commands, mut rect) = (Vec::new(), egui::Rect::ZERO);
        let mut panels = std::mem::take(&mut self.panels);
        let shown = self.shown(screen.picture());
        let output = screen.run_panels(|ui| {
            let (given, left) = panels.show(ui, &shown);
            commands.extend(given);
            rect = left;
        });
        self.panels = panels;

        let has_commands = !commands.is_empty();
        for command in commands {
            if let Err(failure) = self.obey(command) {
                self.panels.prompt = Some(Prompt::Failure(failure.to_string()));
            }
        }
        let wanted = rect.size() * output.pixels_per_point;
        let shrink = (wanted.x * wanted.y / MOST_PICTURE_PIXELS).sqrt().ceil().max(1.0);
        self.picture_pixels = [wanted.x, wanted.y].map(|side| (side / shrink).round().clamp(1.0, 8192.0) as u32);
        let had_picture = screen.picture().is_some();
        self.draw_picture(screen);
        self.set_title(screen);
        let panels_due_in = screen.present(output, size_pixels)?;

        let is_busy = !self.session.is_settled();
        let is_stale = has_commands || had_picture != screen.picture().is_some() || (is_running && !is_busy);
        let soonest = [
            Some(panels_due_in),
            is_stale.then_some(Duration::ZERO),
            is_busy.then_some(PROGRESS_INTERVAL),
            self.viewport.refines_in().filter(|_| !(is_busy && self.gpu.is_software())),
        ];
        Ok(soonest.into_iter().flatten().min())
    }

    fn clock(&self) -> Clock {
        let status = self.session.status();
        // Ripples alone are not worth keeping a software adapter at draft quality for.
        let is_playing = self.is_playing.unwrap_or(status.land_moves || !self.gpu.is_software());
        let matters = status.land_moves || status.look_moves;
        Clock { time_secs: self.time_secs, is_playing, matters, land_is_held: status.land_is_held }
    }

    /// Moves time on, and returns whether it is running.
    fn tick(&mut self) -> bool {
        let (clock, now) = (self.clock(), Instant::now());
        let is_running = clock.is_playing && clock.matters;
        let last_tick = std::mem::replace(&mut self.last_tick, is_running.then_some(now));
        self.time_secs += last_tick.map_or(0.0, |last| (now - last).as_secs_f32().min(0.5));
        // Each moment is built to its end, or a slow shader would only ever be cancelled.
        if self.session.is_settled() {
            self.session.set_time(self.time_secs);
        }
        is_running
    }

    fn camera(&self) -> Camera {
        self.document().scene().single().unwrap_or_default()
    }

    fn shown(&self, picture: Option<egui::TextureId>) -> Shown<'_> {
        let (document, status) = (self.document(), self.session.status());
        let stage = status.staged().map(|staged| &staged.stage);
        let framing = stage.map(|stage| stage.eye(&self.camera(), self.picture_pixels));
        let framing = framing.map(|eye| Framing { target_meters: eye.target, distance_meters: eye.distance_meters() });
        let activity = match self.session.progress() {
            _ if status.is_cancelled => Activity::Cancelled,
            Some((step, share_done)) if !(status.land_moves && self.clock().is_playing) => {
                Activity::Working { step, share_done }
            }
            _ if stage.is_none() => Activity::Idle("Compiling shaders…".to_owned()),
            _ => Activity::Idle(self.last_build.clone()),
        };
        Shown {
            scene: document.scene(),
            path: self.home(),
            has_unsaved_edits: document.has_unsaved_edits(),
            conflicts: document.conflicts(),
            shaders: &status.shaders,
            diagnostics: &status.diagnostics,
            activity,
            clock: self.clock(),
            view_names: &View::NAMES,
            view: self.view as usize,
            picture: picture.zip(framing),
            legend: stage.and_then(|stage| self.view.legend(&stage.ground)),
        }
    }

    fn obey(&mut self, command: Command) -> anyhow::Result<()> {
        match command {
            Command::Edit(edit) => {
                self.session.change(|document| document.edit("edit", &[edit], None)).map_err(anyhow::Error::msg)?
            }
            Command::Open(path) => {
                let document = Document::open(&path, &[], &self.options.library);
                *self = Self::new(&self.gpu, document, &self.options, self.scratch.clone(), self.proxy.clone())?;
            }
            Command::Save => self.session.change(Document::save)?,
            Command::SaveAs(path) => self.session.change(|document| document.save_as(&path))?,
            Command::Browse(purpose) => self.browse(purpose),
            Command::Quit => self.wants_to_quit = true,
            Command::ResolveConflicts { keep_mine } => {
                self.session.change(|document| document.resolve_conflicts(keep_mine))
            }
            Command::SetView(index) => {
                self.view = View::ALL[index];
                self.session.set_goal(Goal::Picture(self.view));
            }
            Command::SetPlaying(is_playing) => self.is_playing = Some(is_playing),
            Command::Rewind => self.time_secs = 0.0,
            Command::Cancel => self.session.cancel(),
            Command::Resume => self.session.resume(),
        }
        Ok(())
    }

    /// macOS wants the dialog made on this thread. Another waits for it, so that the window stays alive.
    fn browse(&self, purpose: FilePurpose) {
        let folder = self.home().and_then(|path| std::path::absolute(path).ok()).unwrap_or_default();
        let dialog =
            rfd::AsyncFileDialog::new().add_filter("Talweg scene", &["ron"]).set_directory(disk::folder_of(&folder));
        let choice: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match purpose {
            FilePurpose::Open => Box::pin(dialog.pick_file()),
            FilePurpose::SaveAs => Box::pin(dialog.set_file_name("scene.ron").save_file()),
        };
        let proxy = self.proxy.clone();
        std::thread::spawn(move || {
            pollster::block_on(choice).map(|file| _ = proxy.send_event(Wake::PathChosen(file.into())))
        });
    }

    fn draw_picture(&mut self, screen: &mut Screen) {
        let status = self.session.status();
        let Some(staged) = status.staged() else { return };
        // Moving land is drawn at the moment that it was built for, so that its colours keep step with it.
        let time_secs = if status.land_moves { staged.time_secs } else { self.time_secs };
        let shot = Shot {
            camera: self.camera(),
            size_pixels: self.picture_pixels,
            time_secs,
            view: self.view,
            quality: Quality::Full,
        };
        match self.viewport.update(staged, &shot, !self.session.is_settled()) {
            Ok(picture) => picture.iter().for_each(|picture| screen.set_picture(picture)),
            Err(DrawError::Loop(role, why)) => self.session.reject(staged, role, why),
            Err(DrawError::Gpu(_)) if self.gpu.is_lost() => screen.window.request_redraw(),
            Err(DrawError::Gpu(error)) => {
                self.is_playing = Some(false);
                self.panels.prompt.get_or_insert(Prompt::Failure(format!("Cannot draw the scene: {error}")));
            }
        }
    }

    fn set_title(&mut self, screen: &Screen) {
        let name = self.home().map_or_else(|| "Showcase".to_owned(), |path| path.display().to_string());
        let title = format!("{}{name} - Talweg", if self.document().has_unsaved_edits() { "* " } else { "" });
        if title != self.title {
            screen.window.set_title(&title);
            self.title = title;
        }
    }
}
