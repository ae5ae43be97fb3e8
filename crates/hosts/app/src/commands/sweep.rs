//! `talweg sweep`.

use std::sync::Arc;

use anyhow::ensure;
use talweg_core::Diagnostic;
use talweg_document::Document;
use talweg_engine::{Engine, Goal, Request, Settings, SimulationRequest};
use talweg_gpu::LazyGpu;
use talweg_graph::StageReport;
use talweg_platform::disk::scene_path;
use talweg_scene::{Edit, Scene};
use talweg_shader::Library;

use super::Printer;
use super::batch::Bar;
use super::table::Table;
use crate::cli::{MAX_RUNS, SettingRange, Sweep};

pub fn sweep(arguments: &Sweep, library: &Library, printer: Printer) -> anyhow::Result<bool> {
    talweg_platform::on_big_stack(|| run_all(arguments, library, printer))
}

fn run_all(arguments: &Sweep, library: &Library, printer: Printer) -> anyhow::Result<bool> {
    let Sweep { ranges, seeds, .. } = arguments;
    let start = std::time::Instant::now();
    let run_count = ranges.iter().fold(*seeds as usize, |count, range| count.saturating_mul(range.values.len()));
    ensure!(run_count <= MAX_RUNS, "that is {run_count} runs, and the limit is {MAX_RUNS}");
    let path = scene_path(&arguments.scene);
    let open = |varied: Vec<_>| {
        let document = Document::open(&path, &[arguments.build.settings.clone(), varied].concat(), library);
        document.fault().cloned().map_or(Ok(document), Err)
    };
    // A mistake in the last value should not wait for all the runs before it.
    for (index, range) in ranges.iter().enumerate() {
        ensure!(ranges[..index].iter().all(|other| other.path != range.path), "`{}` is varied twice", range.path);
        for value in &range.values {
            open(vec![range.setting(value)])?;
        }
    }

    let options = arguments.build.options(library);
    let settings = Settings { builds_again: true, ..options.settings() };
    let mut engine = Engine::new(options.host(&LazyGpu::new(talweg_adapters::headless)), settings);
    let every_secs = arguments.every.unwrap_or(f64::from(arguments.seconds).max(1e-9));
    let goal = Goal::Simulation(SimulationRequest { export: None, every_secs: Some(every_secs) });
    let mut request = engine.open(&path, goal)?;
    request.frame.time_secs = arguments.seconds;
    let mut table = Table::new(ranges.iter().map(|range| range.path.clone()).chain(["seed".to_owned()]).collect());
    let mut diagnostics = Vec::<Diagnostic>::new();
    let bar = Bar::new();
    for run in 0..run_count {
        bar.show("sweep", run as f32 / run_count as f32);
        let seed = run as u32 % seeds;
        let mut labels = combination(ranges, run / *seeds as usize);
        let document = open(ranges.iter().zip(&labels).map(|(range, value)| range.setting(value)).collect())?;
        let scene = Arc::new(reseeded(document.scene(), seed).map_err(anyhow::Error::msg)?);
        request = Request { scene, revision: request.revision + 1, ..request };
        let report = engine.build_to_end(&request);
        for diagnostic in &report.diagnostics {
            if !diagnostics.contains(diagnostic) {
                diagnostics.push(diagnostic.clone());
            }
        }
        let Some(ran) = report.run.as_ref().filter(|_| !diagnostics.iter().any(Diagnostic::is_error)) else {
            let settings: String =
                ranges.iter().zip(&labels).map(|(range, value)| format!("{}={value} and ", range.path)).collect();
            printer.note(format_args!("The run with {settings}seed {seed} has failed."));
            // The runs before it may have taken hours.
            if run > 0 {
                table.write(&arguments.output)?;
                printer.note(format_args!("{} has the runs before it.", arguments.output.display()));
            }
            printer.build(&diagnostics, &[]);
            return Ok(false);
        };
        labels.push(seed.to_string());
        let rows = &ran.series.rows;
        table.add(&labels, &ran.series, if arguments.every.is_some() { rows } else { &rows[rows.len() - 1..] });
    }
    drop(bar);
    table.write(&arguments.output)?;
    printer.note(format_args!("Wrote {}", arguments.output.display()));
    Ok(printer
        .build(&diagnostics, &[StageReport::took("sweep", start.elapsed()).with_counts([("runs", run_count as f64)])]))
}

/// A value of each range. The last range changes fastest.
fn combination(ranges: &[SettingRange], mut index: usize) -> Vec<String> {
    let mut values = Vec::new();
    for range in ranges.iter().rev() {
        values.insert(0, range.values[index % range.values.len()].clone());
        index /= range.values.len();
    }
    values
}

fn reseeded(scene: &Scene, offset: u32) -> Result<Scene, String> {
    let mut edits = Vec::new();
    for entity in scene.entities() {
        for kind in scene.kinds(entity).iter().filter(|kind| kind.seeds_runs()) {
            let field = format!("{}.seed", kind.name);
            let seed: u32 = scene.field(entity, &field).unwrap_or_default();
            edits.push(Edit::field(&scene.name(entity), &field, &seed.wrapping_add(offset)));
        }
    }
    let mut scene = scene.clone();
    scene.apply(&edits)?;
    Ok(scene)
}
