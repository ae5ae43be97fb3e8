//! Builds of their own that the editor asks for beside its live one. Each blocks, and so belongs on another thread.

use std::path::Path;

use talweg_core::{CancelFlag, Diagnostic, Picture};
use talweg_document::Document;
use talweg_engine::Goal;
use talweg_export::ExportRequest;
use talweg_exporter::{Written, write_export};
use talweg_gpu::Gpu;
use talweg_graph::Context;
use talweg_render::{FrameParams, Quality, Renderer, View};
use talweg_runtime::Frame;
use talweg_scene::Edit;
use talweg_scene::components::{Camera, Terrain};

use crate::{DeviceRetries, Options, Session};

/// Coarser grids show the same land, and are far quicker.
const THUMBNAIL_SAMPLES_A_SIDE: usize = 257;

/// What the editor's clock shows.
#[derive(Clone)]
pub enum Moment {
    /// The time of a scene in which nothing has been simulated.
    TimeSecs(f32),
    /// A frame that is taken as it is: running the scene again would lack what was painted or edited on the way.
    Run(Box<Frame>),
}

#[derive(Clone, Copy)]
pub struct BackgroundJob<'a> {
    pub gpu: &'a Gpu,
    pub options: &'a Options,
    pub cancel: &'a CancelFlag,
    /// Takes the name of what is being done, and the share of it that is done.
    pub progress: &'a dyn Fn(&str, f32),
}

impl Moment {
    /// The moment of a frame that a player has captured.
    pub fn of(frame: Frame) -> Self {
        if frame.time_secs == 0.0 && !frame.has_moved_on() { Self::TimeSecs(0.0) } else { Self::Run(Box::new(frame)) }
    }

    pub fn time_secs(&self) -> f32 {
        match self {
            Self::TimeSecs(time_secs) => *time_secs,
            Self::Run(frame) => frame.time_secs,
        }
    }
}

impl BackgroundJob<'_> {
    fn session(&self, document: Document, goal: Goal, moment: &Moment) -> Result<Session, Diagnostic> {
        let path = document.path().to_owned();
        let options = Options { watches: false, is_interactive: false, ..self.options.clone() };
        let started = match moment {
            Moment::TimeSecs(time_secs) => {
                Session::start(&self.gpu.into(), document, &options, goal, *time_secs, || {})
            }
            Moment::Run(frame) => {
                Session::start_on_frame(&self.gpu.into(), document, &options, goal, (**frame).clone())
            }
        };
        started.map_err(|cause| Diagnostic::in_file(&path, cause))
    }

    /// Does `work` on a device of its own, and on another if that is lost. A job that runs out of memory then takes
    /// nothing down with it. Also returns what the user should know of the last retry.
    pub fn on_own_device<T>(
        &self,
        scene_path: &Path,
        work: impl Fn(&BackgroundJob) -> Result<T, Diagnostic>,
    ) -> Result<(T, Option<&'static str>), Diagnostic> {
        let mut options = self.options.clone();
        let mut retries = DeviceRetries::default();
        let mut note = None;
        loop {
            let gpu = talweg_adapters::headless().map_err(|cause| Diagnostic::in_file(scene_path, cause))?;
            let fault = match work(&BackgroundJob { gpu: &gpu, options: &options, ..*self }) {
                Ok(result) => return Ok((result, note)),
                Err(fault) => fault,
            };
            note = gpu.loss().and_then(|cause| retries.after(&cause, &mut options));
            if note.is_none() || self.cancel.check().is_err() {
                return Err(fault);
            }
        }
    }

    /// Writes what the scene's own `export` says, as of `moment`.
    pub fn export(&self, document: Document, moment: &Moment) -> Result<Written, Diagnostic> {
        let path = document.path().to_owned();
        let mut session = self.session(document, Goal::Export(ExportRequest::default()), moment)?;
        let status =
            session.settle_unless(self.cancel, self.progress).map_err(|cause| Diagnostic::in_file(&path, cause))?;
        let mut written = match (status.world(), status.export()) {
            (Some(_), _) if !status.is_broken && matches!(moment, Moment::Run(_)) => {
                let cause = "a run is of the whole map, and cannot be built in tiles; Keep it, Reset, and export that";
                return Err(Diagnostic::in_file(&path, cause));
            }
            (Some(world), _) if !status.is_broken => {
                let Self { gpu, cancel, progress, .. } = *self;
                let (written, _) =
                    world.write(Context { gpu: &gpu.into(), clock: talweg_platform::CLOCK, cancel, progress })?;
                written
            }
            (_, Some(export)) if !status.is_broken => {
                write_export(export, self.cancel, &|share_done| (self.progress)("files", share_done))?
            }
            _ => {
                let error = status.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).cloned();
                return Err(error.unwrap_or_else(|| Diagnostic::in_file(&path, "the scene did not build")));
            }
        };
        written.warnings.extend(status.diagnostics.iter().cloned());
        Ok(written)
    }

    /// Draws the scene with each edit in turn. `deliver` takes its position, and `None` if it did not build.
    pub fn variations(
        &self,
        mut document: Document,
        edits: &[Edit],
        size_pixels: [u32; 2],
        deliver: &dyn Fn(usize, Option<Picture>),
    ) -> Result<(), Diagnostic> {
        let scene = document.scene();
        // Droplets are measured in samples, and would cut other land on another grid.
        let terrain = scene.each::<Terrain>().filter(|_| !scene.any_enabled(|kind| kind.is_measured_in_samples()));
        let coarser = |(entity, terrain): (_, Terrain)| {
            let cells = terrain.lattice().dims.at_most(THUMBNAIL_SAMPLES_A_SIDE).cells();
            Edit::field(&scene.name(entity), "resolution", &(cells.as_uvec2() + 1))
        };
        let coarser: Vec<_> = terrain.map(coarser).chain(edits.first().cloned()).collect();
        _ = document.edit("", &coarser, None);

        let mut session = self.session(document, Goal::Picture(View::Lit), &Moment::TimeSecs(0.0))?;
        let mut renderer = Renderer::new(self.gpu);
        for (index, edit) in edits.iter().enumerate() {
            (self.progress)("thumbnails", index as f32 / edits.len() as f32);
            let is_valid = session.change(|document| document.edit("", std::slice::from_ref(edit), None)).is_ok();
            let Ok(status) = session.settle_unless(self.cancel, &|_, _| {}) else { break };
            let picture = status.drawable().filter(|_| is_valid && !status.is_broken).and_then(|drawable| {
                let camera = drawable.scene.single::<Camera>().unwrap_or_default();
                let quality = if self.gpu.is_software() { Quality::Draft } else { Quality::Full };
                let params = FrameParams { camera, size_pixels, time_secs: 0.0, view: View::Lit, quality };
                let mut draw = |sample| renderer.draw(&drawable.gpu_scene, &params, sample, None).ok();
                let output = draw(0).and(draw(1)).and(draw(2))?;
                renderer.read(&output).ok()
            });
            self.gpu.check_not_lost().map_err(|cause| Diagnostic::in_file(session.document().path(), cause))?;
            deliver(index, picture);
        }
        Ok(())
    }
}
