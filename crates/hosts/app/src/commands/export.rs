//! `talweg export`.

use anyhow::ensure;
use clap::error::ErrorKind;
use talweg_core::{Diagnostic, limits};
use talweg_document::Document;
use talweg_engine::Goal;
use talweg_export::{BakedExport, ExportRequest};
use talweg_exporter::{WorldPlan, write_export};
use talweg_fields::Dims;
use talweg_gpu::LazyGpu;
use talweg_graph::Context;
use talweg_platform::disk::scene_path;
use talweg_scene::components;
use talweg_shader::Library;

use super::batch::{Bar, Builder, OnDevice, Outcome};
use super::{Printer, interrupt, slurm};
use crate::cli::{Cli, Destination, Export, SlurmJob};

pub fn export(arguments: &Export, library: &Library, printer: Printer) -> anyhow::Result<bool> {
    let engine = match arguments.destination {
        Some(Destination::Web) => return super::web_page::export_page(arguments, library, printer),
        Some(Destination::Engine(engine)) => Some(engine),
        None => None,
    };
    for side in arguments.resolution.into_iter().flatten() {
        let most = limits::SAMPLES_A_SIDE;
        let most_in_tiles = limits::WORLD_SAMPLES_A_SIDE;
        ensure!(
            (2..=most_in_tiles.into()).contains(&side),
            "--resolution {side}: the limit is 2 to {most} samples a side, or {most_in_tiles} in tiles"
        );
    }
    if arguments.output.is_none() {
        let document = Document::open(&scene_path(&arguments.batch.scene), &arguments.batch.build.settings, library);
        if document.fault().is_none() && document.scene().single::<components::Export>().is_none() {
            Cli::misuse(ErrorKind::MissingRequiredArgument, "give --output <PATH>, or add an `export` to the scene");
        }
    }
    let request = ExportRequest {
        output: arguments.output.clone(),
        engine,
        resolution: arguments.resolution.map(|[columns, rows]| Dims::new(columns as usize, rows as usize)),
        window: arguments.window,
        maps: arguments.maps.clone(),
        tiles: arguments.tiles,
        mesh_error_meters: arguments.mesh_error,
        builds_tiles_apart: arguments.batch.build.memory.is_some() || is_distributed(arguments),
    };
    request.check_output(&talweg_platform::storage())?;
    let mut builder = Builder::start(&arguments.batch, library, Goal::Export(request), arguments.time, printer)?;
    builder.write_each(|OnDevice { gpu, session, .. }| {
        if let Some(world) = session.status().world() {
            return write_world(world, gpu, arguments, printer);
        }
        if is_distributed(arguments) {
            let cause = "this export is one tile; --tile and --slurm need --tiles";
            return Err(Diagnostic::in_file(session.document().path(), cause));
        }
        write(session.status().export().expect("a good build has its product"), printer)
    })
}

/// Whether the export is divided among several processes.
fn is_distributed(arguments: &Export) -> bool {
    arguments.tile.is_some() || arguments.slurm || arguments.slurm_job.is_some()
}

fn write_world(world: &WorldPlan, gpu: &LazyGpu, arguments: &Export, printer: Printer) -> Result<Outcome, Diagnostic> {
    let bar = Bar::new();
    let places = world.places();
    slurm::refresh_folders(world);
    interrupt::deferred(|cancel| {
        let context = Context {
            gpu,
            clock: talweg_platform::CLOCK,
            cancel,
            progress: &|step, share_done| bar.show(step, share_done),
        };
        if arguments.slurm {
            return slurm::build(world, arguments, context, printer);
        }
        let tiles = match (arguments.tile, arguments.slurm_job) {
            (Some([x, y]), _) if !places.contains(&[x, y]) => {
                let [last_x, last_y] = places[places.len() - 1];
                return Err(Diagnostic::in_file(
                    world.output(),
                    format!("there is no tile {x},{y}; they go from 0,0 to {last_x},{last_y}"),
                ));
            }
            (Some(place), _) => vec![place],
            (None, Some(SlurmJob::Coarse)) => Vec::new(),
            (None, Some(SlurmJob::Measure)) => {
                world.write_tiles(Vec::new(), context)?.measure_whole_land()?;
                return Ok(Outcome::default());
            }
            (None, _) => {
                let (written, mut stages) = world.write(context)?;
                printer.note(written.summary);
                stages.push(written.report);
                return Ok(Outcome { stages, warnings: written.warnings, extra_json: None });
            }
        };
        let stages = world.write_tiles(tiles.clone(), context)?.reports;
        for [x, y] in tiles {
            printer.note(format_args!("Wrote tile {x},{y} of {}", world.output().display()));
        }
        Ok(Outcome { stages, ..Outcome::default() })
    })
}

pub fn write(export: &BakedExport, printer: Printer) -> Result<Outcome, Diagnostic> {
    let bar = Bar::new();
    let written =
        interrupt::deferred(|cancel| write_export(export, cancel, &move |share_done| bar.show("write", share_done)))?;
    printer.note(written.summary);
    Ok(Outcome { stages: vec![written.report], warnings: written.warnings, extra_json: None })
}
