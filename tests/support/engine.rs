//! Exporting through an `Engine` in this process, for tests that are about the land and not about the program.

use clap::Parser;
use talweg_document::Document;
use talweg_engine::{Engine, Goal, Request};
use talweg_export::ExportRequest;
use talweg_fields::{Dims, Grid};
use talweg_graph::Backend;
use talweg_runtime::Frame;
use talweg_scene::Setting;
use talweg_session::Options;
use talweg_shader::Library;

use super::{GPU, Project};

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
    #[arg(long, default_value = "0")]
    time: f32,
    #[arg(long, default_value = "auto", value_parser = ["auto", "cpu", "gpu"])]
    backend: String,
    #[arg(long)]
    no_erosion: bool,
}

impl Project {
    /// Writes `out.r32` as `talweg export` would with these flags, and returns its square grid.
    #[track_caller]
    pub fn export(&self, flags: &str) -> Grid {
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
            output: Some(self.path("out.r32")),
            resolution: flags.resolution.map(Dims::square),
            maps: flags.map,
            ..ExportRequest::default()
        });
        let request = Request {
            frame: Frame::at(flags.time),
            ..Request::new((*document.file).clone(), document.scene().clone(), goal)
        };
        let report = talweg_system::on_big_stack(|| {
            Engine::new(options.host(&GPU), options.settings()).build_to_end(&request).clone()
        });
        assert!(!report.diagnostics.iter().any(|diagnostic| diagnostic.is_error()), "{:?}", report.diagnostics);
        talweg_exporter::write_export(report.export().unwrap(), &Default::default(), &|_| {}).unwrap();
        self.grid("out.r32")
    }
}
