//! `talweg export`.

use anyhow::ensure;
use clap::error::ErrorKind;
use talweg_core::{Diagnostic, components, limits};
use talweg_document::Document;
use talweg_export::{BakedExport, ExportRequest};
use talweg_fields::Dims;
use talweg_scene::scene_path;
use talweg_session::Goal;
use talweg_shader::Library;

use super::batch::{Bar, Builder, Outcome};
use super::{Printer, interrupt};
use crate::cli::{Cli, Export};

pub fn export(arguments: &Export, library: &Library, printer: Printer) -> anyhow::Result<bool> {
    for side in arguments.resolution.into_iter().flatten() {
        let most = limits::SAMPLES_A_SIDE;
        ensure!((2..=most.into()).contains(&side), "--resolution {side}: the limit is 2 to {most} samples a side");
    }
    if arguments.output.is_none() {
        let document = Document::open(&scene_path(&arguments.batch.scene), &arguments.batch.build.settings, library);
        if document.fault().is_none() && document.scene().single::<components::Export>().is_none() {
            Cli::misuse(ErrorKind::MissingRequiredArgument, "give --output <PATH>, or add an `export` to the scene");
        }
    }
    let request = ExportRequest {
        output: arguments.output.clone(),
        engine: arguments.engine,
        resolution: arguments.resolution.map(|[columns, rows]| Dims::new(columns as usize, rows as usize)),
        maps: arguments.maps.clone(),
        tiles: arguments.tiles,
        mesh_error_meters: arguments.mesh_error,
    };
    request.check_output()?;
    Builder::start(&arguments.batch, library, (Goal::Export(request), arguments.time), printer)?
        .write_each(|_, session| write(session.status().export().expect("a good build has its product"), printer))
}

pub fn write(export: &BakedExport, printer: Printer) -> Result<Outcome, Diagnostic> {
    let bar = Bar::new();
    let written = interrupt::deferred(|cancel| export.write(cancel, &move |share_done| bar.show("write", share_done)))?;
    printer.note(written.summary);
    Ok(Outcome { stages: vec![written.report], warnings: written.warnings, more: None })
}
