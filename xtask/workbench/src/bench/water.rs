//! A step of running water against a bare stencil, and what floaters add to a tick.

use std::fmt::Write;

use talweg_core::CancelFlag;
use talweg_document::templates;
use talweg_gpu::Gpu;
use talweg_graph::Context;
use talweg_runtime::Runtime;
use talweg_session::Options;
use talweg_water::RunningWater;
use talweg_water::solver::{Part, Water};

use super::{Target, median, open, print_ratio, print_time, timed, yardsticks};
use crate::library;

const SIDE: u32 = 1025;
const FLOATERS: usize = 10_000;
/// Each round times everything once, so that other load on the machine affects all alike.
const ROUNDS: usize = 15;
const REPEATS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Momentum {
    On,
    Off,
}

pub fn run(gpu: &Gpu) -> anyhow::Result<()> {
    println!("\nRunning water on river at {SIDE} a side; the median of {ROUNDS} rounds");
    let mut empty = river(gpu, 0, Momentum::On)?;
    let mut crowded = river(gpu, FLOATERS, Momentum::On)?;
    let plain = river(gpu, 0, Momentum::Off)?;
    let stencil = yardsticks::stencil(gpu, SIDE, REPEATS)?;
    let mut laps = [(); 6].map(|()| Vec::new());
    let read_before = gpu.bytes_read_back();
    for _ in 0..ROUNDS {
        let round = [
            timed(|| Ok(stencil()?)),
            timed(|| Ok(water_of(&plain).repeat(Part::Flow, REPEATS)?)),
            timed(|| Ok(water_of(&empty).repeat(Part::Flow, REPEATS)?)),
            timed(|| Ok(water_of(&empty).repeat(Part::Sediment, REPEATS)?)),
            timed(|| run_tick(gpu, &mut empty)),
            timed(|| run_tick(gpu, &mut crowded)),
        ];
        for (laps, (outcome, secs)) in laps.iter_mut().zip(round) {
            laps.push(outcome.map(|()| secs)?);
        }
    }
    let [stencil, plain_flow, flow, sediment, tick, crowded_tick] = laps.map(median);
    for (what, secs) in [("a bare stencil", stencil), ("a water step", flow), ("a sediment step", sediment)] {
        print_time(what, secs / REPEATS as f64);
    }
    print_ratio("a water step, in stencils", flow / stencil, Target::AtMost(8.0));
    print_ratio("the same without momentum", plain_flow / stencil, Target::AtMost(8.0));
    print_ratio("a sediment step, in stencils", sediment / stencil, Target::None);
    print_time("a tick with nothing afloat", tick);
    print_time(&format!("a tick with {FLOATERS} floating entities"), crowded_tick);
    print_ratio("the second over the first", crowded_tick / tick, Target::AtMost(1.25));
    let bytes_a_tick = (gpu.bytes_read_back() - read_before) as f64 / (2 * ROUNDS) as f64;
    print_ratio("bytes read back by a tick", bytes_a_tick, Target::AtMost(SIDE.into()));
    Ok(())
}

/// Simulates the `river` template, with its floaters replaced by `floaters` new ones that are each an entity.
fn river(gpu: &Gpu, floaters: usize, momentum: Momentum) -> anyhow::Result<Runtime> {
    let folder = tempfile::tempdir()?;
    let path = templates::create(&library(), "river", folder.path())?;
    let mut entities = "entities: [\n".to_owned();
    for number in 0..floaters {
        let x = number % 100 * 2;
        let z = number / 100 * 8;
        writeln!(entities, "(name: \"{number}\", floater: (position: ({}, {}))),", x as f32 - 100.0, z as f32 - 400.0)?;
    }
    std::fs::write(&path, std::fs::read_to_string(&path)?.replacen("entities: [", &entities, 1))?;
    let settings = [
        &*format!("terrain.resolution={SIDE}"),
        &format!("simulation.momentum={}", momentum == Momentum::On),
        "logs.enabled=false",
        "boats.enabled=false",
    ];
    let session = open(gpu, folder.path(), &settings, &Options::batch(&library()))?;
    let mut runtime = Runtime::new(gpu, &session.status().simulation)?;
    run_tick(gpu, &mut runtime)?;
    Ok(runtime)
}

fn water_of(runtime: &Runtime) -> &Water {
    &runtime.part::<RunningWater>().expect("river has running water").water
}

fn run_tick(gpu: &Gpu, runtime: &mut Runtime) -> talweg_graph::Result<()> {
    let context = Context {
        gpu: &gpu.into(),
        clock: talweg_platform::CLOCK,
        cancel: &CancelFlag::default(),
        progress: &|_, _| {},
    };
    runtime.run_until(runtime.next_tick_secs(), None, context)
}
