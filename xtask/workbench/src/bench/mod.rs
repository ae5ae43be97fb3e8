//! `cargo xtask bench`, which prints each figure with its target and whether that was met.
//!
//! Times on a shared machine vary, so nearly every target is a ratio of two things measured in the same run. The times
//! that a rebuild and a frame should take on a hardware GPU are printed by `talweg bench` instead.

mod erosion;
mod interpreter;
mod level;
mod libraries;
mod live_loop;
mod playing;
mod processes;
mod render;
mod sandbox;
mod scaling;
mod solids;
mod stepping;
mod water;
mod worlds;
mod yardsticks;

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, bail, ensure};
use talweg_document::Document;
use talweg_engine::Goal;
use talweg_gpu::{Gpu, LazyGpu};
use talweg_render::View;
use talweg_session::{Options, Session};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Topic {
    Loop,
    Shaders,
    Erosion,
    Level,
    Nature,
    Render,
    Solids,
    Water,
    Processes,
    Sandbox,
    Scaling,
    Worlds,
    Libraries,
}

pub fn run(topics: &[Topic], peer_python: Option<&Path>, package_python: Option<&Path>) -> anyhow::Result<()> {
    let gpu = talweg_adapters::headless()?;
    println!("Adapter: {}. Threads: {}.", gpu.name(), rayon::current_num_threads());
    let wants = |topic| topics.is_empty() || topics.contains(&topic);
    if wants(Topic::Loop) {
        live_loop::run(&gpu)?;
    }
    if wants(Topic::Shaders) {
        interpreter::run()?;
    }
    if wants(Topic::Nature) {
        erosion::nature()?;
    }
    if wants(Topic::Erosion) {
        erosion::run(&gpu, peer_python)?;
    }
    if wants(Topic::Level) {
        level::run(&gpu)?;
    }
    if wants(Topic::Render) {
        render::run(&gpu)?;
    }
    if wants(Topic::Solids) {
        solids::run(&gpu)?;
    }
    if wants(Topic::Water) {
        water::run(&gpu)?;
    }
    if wants(Topic::Processes) {
        processes::run(&gpu)?;
    }
    if wants(Topic::Sandbox) {
        sandbox::run(&gpu, peer_python)?;
    }
    if wants(Topic::Scaling) {
        scaling::run()?;
    }
    if wants(Topic::Worlds) {
        worlds::run()?;
    }
    if wants(Topic::Libraries) {
        libraries::run(package_python.context("this topic needs --package-python")?)?;
    }
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn median_of(runs: usize, mut measure: impl FnMut() -> anyhow::Result<f64>) -> anyhow::Result<f64> {
    (0..runs).map(|_| measure()).collect::<Result<_, _>>().map(median)
}

fn print_time(what: &str, secs: f64) {
    println!("  {what:<58} {:>9.1} ms", secs * 1e3);
}

enum Target {
    None,
    AtMost(f64),
    AtLeast(f64),
}

fn print_ratio(what: &str, ratio: f64, target: Target) {
    let (is_met, wording) = match target {
        Target::None => return println!("  {what:<58} {ratio:>9.2}"),
        Target::AtMost(most) => (ratio <= most, format!("at most {most}")),
        Target::AtLeast(least) => (ratio >= least, format!("at least {least}")),
    };
    println!("  {what:<58} {ratio:>9.2}    {wording}: {}", if is_met { "met" } else { "MISSED" });
}

/// Opens the scene in `folder`, and waits until its first picture is ready to draw.
fn open(gpu: &Gpu, folder: &Path, settings: &[&str], options: &Options) -> anyhow::Result<Session> {
    let settings: Vec<_> =
        settings.iter().map(|text| text.parse()).collect::<Result<_, _>>().map_err(anyhow::Error::msg)?;
    let document = Document::open(&folder.join("scene.ron"), &settings, &options.library);
    let mut session = Session::start(&LazyGpu::from(gpu), document, options, Goal::Picture(View::Lit), 0.0, || {})?;
    if let Some(fault) = session.settle().diagnostics.first() {
        bail!("{fault}");
    }
    ensure!(session.status().drawable().is_some(), "{} did not build", folder.display());
    Ok(session)
}
