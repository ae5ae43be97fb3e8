//! Exporting through an `Engine` in this process, for tests that are about the land and not about the program.

use std::sync::Mutex;

use clap::Parser;
use glam::DVec2;
use talweg_document::Document;
use talweg_engine::{Engine, Goal, Request, Settings};
use talweg_export::ExportRequest;
use talweg_fields::{Dims, Grid, WindowExtent};
use talweg_graph::Backend;
use talweg_runtime::Frame;
use talweg_scene::Setting;
use talweg_session::Options;
use talweg_shader::Library;

use super::{Project, lazy_gpu};

/// The flags of `talweg export` that choose the land.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[arg(long)]
    set: Vec<Setting>,
    #[arg(long)]
    map: Vec<String>,
    #[arg(long)]
    resolution: Option<usize>,
    #[arg(long, value_delimiter = ',')]
    window: Vec<f64>,
    #[arg(long, default_value = "0")]
    time: f32,
    #[arg(long, default_value = "auto", value_parser = ["auto", "cpu", "gpu"])]
    backend: String,
    #[arg(long)]
    no_erosion: bool,
}

/// An engine, and the flags that it was made for.
#[derive(Default)]
pub struct KeptEngine {
    engine: Option<(Backend, bool, Engine)>,
    revision: u64,
}

impl Project {
    /// Makes `export` reuse what the last one built, for a test that looks at several maps of slow land. A test that
    /// compares two builds of the same land must do without.
    pub fn keeping_results(self) -> Self {
        Self { kept_engine: Some(Mutex::default()), ..self }
    }

    /// Writes `out.r32` as `talweg export` would with these flags, and returns its grid.
    #[track_caller]
    pub fn export(&self, flags: &str) -> Grid {
        Grid::new(self.export_to("out.r32", flags), self.floats("out.r32"))
    }

    /// Like `export`, to any file. Returns the size of the land's grid.
    #[track_caller]
    pub fn export_to(&self, name: &str, flags: &str) -> Dims {
        let flags = Flags::try_parse_from(flags.split_whitespace()).unwrap();
        let backend = match flags.backend.as_str() {
            "cpu" => Backend::Cpu,
            "gpu" => Backend::Gpu,
            _ => Backend::Auto,
        };
        let options = Options { backend, erodes: !flags.no_erosion, ..Options::batch(&Library::EMBEDDED) };
        let document = Document::open(&self.path("scene.ron"), &flags.set, &options.library);
        assert_eq!(document.fault(), None);
        let goal = Goal::Export(ExportRequest {
            output: Some(self.path(name)),
            resolution: flags.resolution.map(Dims::square),
            window: flags
                .window
                .as_array()
                .map(|&[x, z, side_meters]| WindowExtent { middle_meters: DVec2::new(x, z), side_meters }),
            maps: flags.map,
            ..ExportRequest::default()
        });
        let unkept = Mutex::default();
        let kept = &mut *self.kept_engine.as_ref().unwrap_or(&unkept).lock().unwrap();
        kept.revision += 1;
        let request = Request {
            frame: Frame::at(flags.time),
            revision: kept.revision,
            ..Request::new((*document.file).clone(), document.scene().clone(), goal)
        };
        kept.engine.take_if(|(backend, erodes, _)| (*backend, *erodes) != (options.backend, options.erodes));
        let (.., engine) = kept.engine.get_or_insert_with(|| {
            let settings = Settings { builds_again: self.kept_engine.is_some(), ..options.settings() };
            (options.backend, options.erodes, Engine::new(options.host(&lazy_gpu()), settings))
        });
        let files = std::fs::read_dir(self.path("")).unwrap().flatten().map(|file| file.path());
        engine.forget_files(&files.collect::<Vec<_>>());
        let report = talweg_platform::on_big_stack(|| engine.build_to_end(&request).clone());
        assert!(!report.diagnostics.iter().any(|diagnostic| diagnostic.is_error()), "{:?}", report.diagnostics);
        let export = report.export().unwrap();
        talweg_exporter::write_export(export, &Default::default(), &|_| {}).unwrap();
        export.plan.dims()
    }
}
