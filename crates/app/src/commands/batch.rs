//! Building a scene and writing the result: once, or after every save.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use talweg_core::Diagnostic;
use talweg_document::Document;
use talweg_gpu::Gpu;
use talweg_graph::StageReport;
use talweg_scene::scene_path;
use talweg_session::{Goal, Options, Session};
use talweg_shader::Library;

use super::Printer;
use crate::cli::Batch;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// New devices that one build may have. A scene that hangs the GPU would lose every one.
const DEVICE_RETRIES: usize = 2;

/// What a command adds to a build's report.
#[derive(Default)]
pub struct Outcome {
    pub stages: Vec<StageReport>,
    pub warnings: Vec<Diagnostic>,
    /// One more key for the JSON.
    pub more: Option<(&'static str, serde_json::Value)>,
}

pub struct Builder {
    gpu: Gpu,
    pub session: Session,
    options: Options,
    printer: Printer,
    watches: bool,
    last_build: u64,
}

impl Builder {
    pub fn start(arguments: &Batch, library: &Library, goal: (Goal, f32), printer: Printer) -> anyhow::Result<Self> {
        let document = Document::open(&scene_path(&arguments.scene), &arguments.build.settings, library);
        if let Some(fault) = document.fault().filter(|_| !arguments.watch) {
            return Err(fault.clone().into());
        }
        let gpu = Gpu::headless()?;
        let options = Options { watches: arguments.watch, ..arguments.build.options(library) };
        let session = Session::start(&gpu, document, &options, goal, || {})?;
        Ok(Self { gpu, session, options, printer, watches: arguments.watch, last_build: 0 })
    }

    /// Waits for the build, calls `write` if it is good, and reports both.
    /// When watching, it does so for ever.
    pub fn write_each(
        &mut self,
        mut write: impl FnMut(&Gpu, &Session) -> Result<Outcome, Diagnostic>,
    ) -> anyhow::Result<bool> {
        let (mut retries, mut has_reported) = (0, false);
        loop {
            self.wait();
            let status = self.session.status();
            let (mut diagnostics, mut stages) = (status.diagnostics.clone(), status.stages.clone());
            // Those of a world's steps come with its tiles.
            stages.truncate(if status.world().is_some() { 1 } else { usize::MAX });
            let shortfall = status.run.as_ref().and_then(|run| run.budget?.shortfall());
            diagnostics.extend(
                shortfall.map(|cause| Diagnostic::in_file(self.session.document().path(), cause).into_warning()),
            );
            // A picture with a texture missing is worth having, but not in place of a good one.
            let spoils_last = has_reported && diagnostics.iter().any(Diagnostic::is_error);
            let mut more = None;
            if !status.is_broken && !spoils_last {
                match write(&self.gpu, &self.session) {
                    Ok(outcome) => {
                        stages.extend(outcome.stages);
                        diagnostics.extend(outcome.warnings);
                        more = outcome.more;
                    }
                    Err(fault) => diagnostics.push(fault),
                }
            }
            self.last_build = status.build_number;
            if diagnostics.iter().any(Diagnostic::is_error) && self.gpu.is_lost() && retries < DEVICE_RETRIES {
                retries += 1;
                self.replace_device()?;
                continue;
            }
            (retries, has_reported) = (0, true);
            let is_ok = self.printer.build_with(&diagnostics, &stages, more);
            if !self.watches {
                return Ok(is_ok);
            }
            if self.gpu.is_lost() && is_ok {
                self.replace_device()?;
            }
            self.gpu.health()?;
        }
    }

    fn replace_device(&mut self) -> anyhow::Result<()> {
        self.printer.note("The graphics device was lost; building again on a new one.");
        self.gpu = Gpu::headless()?;
        (self.session, self.last_build) = (self.session.restarted(&self.gpu, &self.options)?, 0);
        Ok(())
    }

    fn wait(&mut self) {
        let bar = Bar::new();
        while !self.session.is_settled() || (self.watches && self.session.status().build_number == self.last_build) {
            self.session.poll(PROGRESS_INTERVAL);
            if let Some((step, share_done)) = self.session.progress() {
                bar.show(&step, share_done);
            }
        }
    }
}

/// Shows on a terminal only, and clears itself.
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
