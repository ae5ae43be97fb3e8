//! `talweg export --slurm`: the coarse levels, an array of tiles and the gathering, as three jobs that wait for each other.

mod jobs;
mod scripts;

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use jobs::{Jobs, Resources};
use scripts::{Scripts, Task};
use talweg_core::{Diagnostic, paths, text};
use talweg_exporter::WorldPlan;
use talweg_graph::{Context, StageReport};
use talweg_platform::disk;

use super::Printer;
use super::batch::Outcome;
use crate::cli::Export;

/// A task that is killed, as by a time limit or a node's failure, is submitted this often in all.
const ATTEMPTS: usize = 3;
/// Slurm's default `MaxArraySize` is 1,001, so a task may have several tiles.
const MAX_ARRAY_TASKS: usize = 1000;
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// The pause between queries of the queue, as a share of the time waited so far. It grows to spare the controller.
const QUERY_PAUSE_SHARE: f32 = 0.1;
const MIN_QUERY_PAUSE_SECS: f32 = 1.0;
const MAX_QUERY_PAUSE_SECS: f32 = 60.0;

pub fn build(world: &WorldPlan, arguments: &Export, context: Context, printer: Printer) -> Result<Outcome, Diagnostic> {
    let start = Instant::now();
    let refuse = |cause: String| Diagnostic::in_file(world.output(), cause);
    let unfinished = world.unfinished(world.places());
    world.check_space(&unfinished)?;
    let scripts =
        Scripts::new(&world.work_folder().join("slurm")).map_err(|cause| paths::cannot_write(world.output(), cause))?;
    let tiles: Vec<_> = unfinished.iter().copied().map(Task::Tile).collect();
    let mut rounds = vec![("coarse", vec![Task::Coarse]), ("tiles", tiles.clone())];
    if world.may_guess_wrongly() && !tiles.is_empty() {
        rounds.push(("measure", vec![Task::Measure]));
        rounds.push(("lakes", world.places().into_iter().map(Task::Amend).collect()));
    }
    rounds.push(("gather", vec![Task::Gather]));
    let tasks: Vec<_> = rounds.iter().flat_map(|(_, tasks)| tasks).copied().collect();

    let asked = Resources { cpus: arguments.cpus_per_task, memory_bytes: arguments.batch.build.memory };
    let resources = asked.with_usual_cpus();
    let mut submitted = 0;
    for _ in 0..ATTEMPTS {
        let mut jobs = Jobs::new(scripts.folder(), resources);
        let tiles_left = tiles.iter().filter(|&&task| !scripts.is_done(task)).count();
        for (name, tasks) in &rounds {
            let left: Vec<_> = tasks.iter().copied().filter(|&task| !scripts.is_done(task)).collect();
            if !left.is_empty() {
                let array: Vec<_> = left.chunks(left.len().div_ceil(MAX_ARRAY_TASKS)).collect();
                jobs.submit(name, &scripts.array_script(&array), array.len()).map_err(refuse)?;
            }
        }
        printer.note(format_args!("Submitted {tiles_left} tiles as Slurm jobs {}.", jobs.ids()));
        submitted += tiles_left;

        wait(&mut jobs, &scripts, &tasks, context).map_err(refuse)?;
        if scripts.is_done(Task::Gather) {
            // The next command on this machine may well read the export.
            refresh_folders(world);
            printer.note(read_log(&scripts.log_of(Task::Gather)).trim_end());
            let counts =
                [("built", tiles.len()), ("kept", world.places().len() - tiles.len()), ("submitted", submitted)];
            let counts = counts.map(|(name, count)| (name, count as f64));
            return Ok(Outcome {
                stages: vec![StageReport::took("tiles", start.elapsed()).with_counts(counts)],
                ..Outcome::default()
            });
        }
    }
    let killed = tasks.iter().find(|&&task| !scripts.is_done(task)).unwrap_or(&Task::Gather);
    Err(refuse(format!(
        "{killed} was killed {ATTEMPTS} times, perhaps for its time or memory; its log is {}",
        scripts.log_of(*killed).display()
    )))
}

/// Makes this machine see the tiles and receipts that others have written.
pub fn refresh_folders(world: &WorldPlan) {
    let work_folder = world.work_folder();
    disk::refresh_folder(paths::folder_of(&work_folder));
    disk::refresh_folder(&work_folder);
}

/// Waits until the jobs have left the queue, or one of their tasks has failed.
fn wait(jobs: &mut Jobs, scripts: &Scripts, tasks: &[Task], context: Context) -> Result<(), String> {
    let start = Instant::now();
    let mut asked_at = Instant::now();
    loop {
        std::thread::sleep(POLL_INTERVAL);
        context.cancel.check().map_err(|cause| cause.to_string())?;
        let pause_secs =
            (QUERY_PAUSE_SHARE * start.elapsed().as_secs_f32()).clamp(MIN_QUERY_PAUSE_SECS, MAX_QUERY_PAUSE_SECS);
        if asked_at.elapsed().as_secs_f32() < pause_secs {
            continue;
        }
        asked_at = Instant::now();
        let have_ended = jobs.have_ended();
        disk::refresh_folder(scripts.folder());
        if let Some(&task) = tasks.iter().find(|&&task| scripts.has_failed(task)) {
            let log = scripts.log_of(task);
            return Err(format!(
                "{task} failed; its log is {}, and says:\n{}",
                log.display(),
                read_log(&log).trim_end()
            ));
        }
        let done_count = tasks.iter().filter(|&&task| scripts.is_done(task)).count();
        (context.progress)("Slurm", done_count as f32 / tasks.len() as f32);
        if have_ended {
            return Ok(());
        }
    }
}

fn read_log(path: &Path) -> String {
    text::decode(&fs::read(path).unwrap_or_default())
}
