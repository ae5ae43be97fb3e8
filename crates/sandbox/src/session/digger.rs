//! The thread that runs the stack.

use std::sync::PoisonError;
use std::sync::mpsc::{Receiver, Sender};

use talweg_core::{CancelFlag, Key};
use talweg_erosion::{ErosionError, levels};
use talweg_gpu::Gpu;

use super::foreman::Message;
use super::{Options, Progress};
use crate::StageReport;
use crate::stack::{Built, Memory, Run, StackPlan, Step};
use crate::viewport::Preview;

pub struct Job {
    pub plan: StackPlan,
    pub cancel: CancelFlag,
}

pub struct Outcome {
    /// Of the job's plan.
    pub key: Key,
    pub result: Result<Built, ErosionError>,
    pub reports: Vec<StageReport>,
}

pub fn run(gpu: &Gpu, options: &Options, jobs: &Receiver<Job>, foreman: &Sender<Message>, progress: &Progress) {
    let mut memory = Memory::new(!options.watches && !options.is_interactive);
    let mut last_uneroded = None;
    let set_progress = |now| *progress.lock().unwrap_or_else(PoisonError::into_inner) = now;
    while let Ok(first) = jobs.recv() {
        let Job { plan, cancel } = jobs.try_iter().last().unwrap_or(first);
        let report_progress = |name: &str, share| set_progress(Some((name.to_owned(), share)));
        let mut run = Run {
            gpu,
            memory: &mut memory,
            cancel: &cancel,
            progress: &report_progress,
            reports: idle_reports(&plan),
            visited: Default::default(),
        };
        let show = |built| {
            let preview = Preview::default();
            _ = foreman.send(Message::Preview(built, preview.clone()));
            if gpu.is_software() {
                preview.wait_until_drawn(&cancel);
            }
        };
        let previewed =
            if options.is_interactive { preview(&mut run, &plan, &mut last_uneroded, show) } else { Ok(()) };
        let result = previewed.and_then(|()| run.build(&plan, None));
        let reports = run.reports;
        set_progress(None);
        memory.tidy(result.is_ok());
        _ = foreman.send(Message::Dug(Outcome { key: plan.key(), result, reports }));
    }
}

pub fn idle_reports(plan: &StackPlan) -> Vec<StageReport> {
    let steps = plan.steps.iter().map(|step| StageReport::idle(&step.name, step.kind));
    steps.chain(plan.routes_water().then(|| StageReport::idle("maps", "maps"))).collect()
}

/// Shows the land before erosion, if that has changed, and then each coarse level that had to be computed.
fn preview(
    run: &mut Run,
    plan: &StackPlan,
    last_uneroded: &mut Option<Key>,
    show: impl Fn(Built),
) -> Result<(), ErosionError> {
    let mut uneroded = plan.keeping(|_, step| !step.is_erosion());
    (uneroded.wants_flow, uneroded.surroundings.keeps_lakes) = (false, false);
    if last_uneroded.replace(uneroded.key()) != Some(uneroded.key()) && uneroded.steps.len() < plan.steps.len() {
        show(run.build(&uneroded, None)?);
    }
    let Some(last_climber) = plan.steps.iter().rposition(Step::climbs_levels) else { return Ok(()) };
    // Droplets would need the finest level first, so those that come later wait for it.
    let coarse = plan.keeping(|index, step| index <= last_climber || !step.is_erosion());
    for level in 0..levels(plan.lattice).len() - 1 {
        if !run.memory.has_change(coarse.keys()[last_climber + 1], level) {
            show(run.build(&coarse, Some(level))?);
        }
    }
    Ok(())
}
