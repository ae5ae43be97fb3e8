//! Building a scene and writing the result: once, or after every save.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use talweg_core::Diagnostic;
use talweg_document::Document;
use talweg_engine::Goal;
use talweg_gpu::{Gpu, LazyGpu};
use talweg_graph::StageReport;
use talweg_platform::disk::scene_path;
use talweg_render::Renderer;
use talweg_session::{DeviceRetries, Options, Session};
use talweg_shader::Library;

use super::Printer;
use crate::cli::Batch;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// What a command adds to a build's report.
#[derive(Default)]
pub struct Outcome {
    pub stages: Vec<StageReport>,
    pub warnings: Vec<Diagnostic>,
    /// An extra key and value for the JSON report.
    pub extra_json: Option<(&'static str, serde_json::Value)>,
}

/// The state that belongs to one GPU device, and is replaced if that device is lost.
pub struct OnDevice {
    pub gpu: LazyGpu,
    pub session: Session,
    /// Made on first use, by a command that draws.
    pub renderer: Option<Renderer>,
}

pub struct Builder {
    /// `None` only while a lost device is being replaced.
    on_device: Option<OnDevice>,
    options: Options,
    printer: Printer,
    watches: bool,
    last_build: u64,
}

impl Builder {
    pub fn start(
        arguments: &Batch,
        library: &Library,
        goal: Goal,
        time_secs: f32,
        printer: Printer,
    ) -> anyhow::Result<Self> {
        let document = Document::open(&scene_path(&arguments.scene), &arguments.build.settings, library);
        if let Some(fault) = document.fault()
            && !arguments.watch
        {
            return Err(fault.clone().into());
        }
        let options = Options { watches: arguments.watch, ..arguments.build.options(library) };
        let gpu = LazyGpu::new(talweg_adapters::headless);
        // An adapter that is asked for by name must exist, even if this build turns out to need none.
        if !matches!(goal, Goal::Export(_))
            || options.backend == talweg_graph::Backend::Gpu
            || talweg_adapters::is_chosen()
        {
            gpu.get()?;
        }
        let session = Session::start(&gpu, document, &options, goal, time_secs, || {})?;
        Ok(Self {
            on_device: Some(OnDevice { gpu, session, renderer: None }),
            options,
            printer,
            watches: arguments.watch,
            last_build: 0,
        })
    }

    pub fn on_device(&mut self) -> &mut OnDevice {
        self.on_device.as_mut().expect("a failure to make a device ends the command")
    }

    /// Waits for the build, calls `write` if it is good, and reports both.
    /// With `--watch`, repeats this after every save.
    pub fn write_each(
        &mut self,
        mut write: impl FnMut(&mut OnDevice) -> Result<Outcome, Diagnostic>,
    ) -> anyhow::Result<bool> {
        let mut retries = DeviceRetries::default();
        let mut has_reported = false;
        loop {
            self.wait();
            self.last_build = self.on_device().session.status().build_number;
            let on_device = self.on_device();
            let status = on_device.session.status();
            let mut diagnostics = status.diagnostics.clone();
            let mut stages = status.stages.clone();
            // In a world, the stages of the steps are reported with the tiles.
            if status.world().is_some() {
                stages.truncate(1);
            }
            let shortfall = status.run.as_ref().and_then(|run| run.budget?.shortfall());
            if let Some(cause) = shortfall {
                diagnostics.push(Diagnostic::in_file(on_device.session.document().path(), cause).into_warning());
            }
            // A picture with a texture missing is worth having, but not in place of a good one.
            let would_replace_good_output = has_reported && diagnostics.iter().any(Diagnostic::is_error);
            let mut extra_json = None;
            if !status.is_broken && !would_replace_good_output {
                match write(on_device) {
                    Ok(outcome) => {
                        stages.extend(outcome.stages);
                        diagnostics.extend(outcome.warnings);
                        extra_json = outcome.extra_json;
                    }
                    Err(fault) => diagnostics.push(fault),
                }
            }
            if diagnostics.iter().any(Diagnostic::is_error) && self.retry(&mut retries)? {
                continue;
            }
            retries = DeviceRetries::default();
            has_reported = true;
            let is_ok = self.printer.build_with(&diagnostics, &stages, extra_json);
            if !self.watches {
                return Ok(is_ok);
            }
            if is_ok {
                self.retry(&mut retries)?;
            }
            self.on_device().gpu.opened().map_or(Ok(()), Gpu::health)?;
        }
    }

    /// Restarts the build on a new device if the old one is lost and a retry is worthwhile. Returns whether it restarted.
    fn retry(&mut self, retries: &mut DeviceRetries) -> anyhow::Result<bool> {
        let Some(cause) = self.on_device().gpu.opened().and_then(Gpu::loss) else { return Ok(false) };
        let Some(note) = retries.after(&cause, &mut self.options) else { return Ok(false) };
        self.printer.note(note);
        // Direct3D 12 gives no new device while anything of the lost one is held.
        let restart =
            self.on_device.take().map(|on_device| on_device.session.restarter()).expect("there has been a device");
        let gpu = LazyGpu::new(talweg_adapters::headless);
        let session = restart(&gpu, &self.options)?;
        self.on_device = Some(OnDevice { gpu, session, renderer: None });
        self.last_build = 0;
        Ok(true)
    }

    fn wait(&mut self) {
        let bar = Bar::new();
        let awaited_after = self.watches.then_some(self.last_build);
        let session = &mut self.on_device().session;
        while !session.is_settled() || awaited_after == Some(session.status().build_number) {
            session.poll(PROGRESS_INTERVAL);
            if let Some((step, share_done)) = session.progress() {
                bar.show(&step, share_done);
            }
        }
    }
}

/// A progress bar that shows only on a terminal, and clears itself when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:12} {bar:40} {percent:>3}%").expect("the template is valid");
        Self(ProgressBar::new(1000).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, step: &str, share_done: f32) {
        self.0.set_message(step.to_owned());
        self.0.set_position((share_done * 1000.0) as u64);
    }
}
