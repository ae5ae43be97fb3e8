//! Agents that meet against a cell list and against Mesa, and a system against a query in Rust.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Context;
use glam::Vec2;
use talweg_gpu::Gpu;

use super::processes::STRIDES;
use super::stepping::Stepper;
use super::{Target, median_of, print_ratio, print_time, timed, yardsticks};
use crate::root;

const COUNT: u32 = 100_000;
/// Each boid has about 12 others within its radius of 1 m.
const BOIDS_PER_SQUARE_METER: f32 = 4.0;
const ROUNDS: usize = 5;
const REPEATS: usize = 4;

const MOVERS: &str = "/// @component
struct Body { pos: vec2f }
/// @component
struct Motion { velocity: vec2f }
/// @component
struct Source { count: u32 }
/// @entity(mover)
var<private> mover: Entity;
/// @system
fn populate(source: Source) { for (var k = 0u; k < source.count; k++) { spawn(mover, Place()); } despawn(); }
/// @system
fn advance(body: ptr<function, Body>, motion: Motion, n: Now) { (*body).pos += motion.velocity * n.dt; }";

pub fn run(gpu: &Gpu, peer_python: Option<&Path>) -> anyhow::Result<()> {
    println!("\nA step of boids that heed their 8 nearest, and a tick of a system; the median of {ROUNDS} rounds");
    let side_meters = side_meters(COUNT);
    let boid = |index: u32| {
        let [x, z] = STRIDES.map(|stride| index.wrapping_mul(stride) as f32 / 2_f32.powi(32) * side_meters);
        [x, z, (index as f32).cos(), (index as f32).sin()]
    };
    let cell_list =
        yardsticks::cell_list(gpu, side_meters.ceil() as u32, &Vec::from_iter((0..COUNT).map(boid)), REPEATS)?;
    let bare_secs = secs_of_one(|| Ok(cell_list()?))?;
    let flock_secs = flock_step_secs(gpu, COUNT)?;
    print_time(&format!("{COUNT} on a cell list in WGSL"), bare_secs);
    print_time("as many agents", flock_secs);
    print_ratio("the second over the first", flock_secs / bare_secs, Target::AtMost(2.0));
    print_ratio("ten times the agents", flock_step_secs(gpu, 10 * COUNT)? / flock_secs, Target::AtMost(12.0));
    if let Some(python) = peer_python {
        let count = COUNT / 10;
        let mesa_secs = mesa_step_secs(python, count)?;
        print_time(&format!("{count} in Mesa"), mesa_secs);
        print_ratio("Mesa over Talweg", mesa_secs / flock_step_secs(gpu, count)?, Target::AtLeast(100.0));
    }

    // One entity's loops have a budget, so several share the spawning.
    let sources = (0..100).map(|index| format!(r#"(name: "source {index}", Source: (count: {})),"#, COUNT / 100));
    let sources: String = sources.collect();
    let entities = format!(
        r#"(name: "terrain", terrain: (resolution: 9)), (name: "it", systems: (dt: 1), shader: "it.wgsl"),
        {sources} (name: "mover", enabled: false, Body: (), Motion: (velocity: (1, 2)))"#
    );
    let system_secs = tick_secs(gpu, &entities, MOVERS)?;
    let query_secs = query_secs()?;
    print_time(&format!("a hecs query over {COUNT} entities"), query_secs);
    print_time("a system that does the same", system_secs);
    print_ratio("the second over the first", system_secs / query_secs, Target::AtMost(5.0));
    Ok(())
}

fn side_meters(count: u32) -> f32 {
    (count as f32 / BOIDS_PER_SQUARE_METER).sqrt()
}

/// The seconds of one step, where `work` takes `REPEATS` of them. The first call warms up.
fn secs_of_one(mut work: impl FnMut() -> anyhow::Result<()>) -> anyhow::Result<f64> {
    work()?;
    median_of(ROUNDS, || {
        let (outcome, secs) = timed(&mut work);
        outcome.map(|()| secs / REPEATS as f64)
    })
}

fn flock_step_secs(gpu: &Gpu, count: u32) -> anyhow::Result<f64> {
    let side = side_meters(count);
    let shader = format!(
        "struct Agent {{ pos: vec2f, velocity: vec2f }}
        struct Other {{ velocity: vec2f }}
        /// @near(self, 1)
        var<private> others: array<Other, 8>;
        fn spawn(n: Now) -> Agent {{
            return Agent({side:?} * (vec2f(n.index * vec2u({}u, {}u)) / 4294967296.0 - 0.5), vec2f(cos(f32(n.index)), sin(f32(n.index))));
        }}
        fn behave(a: Agent, n: Now) -> Agent {{
            var sum = a.velocity;
            for (var k = 0; k < 8; k++) {{ sum += others[k].velocity; }}
            let velocity = normalize(sum + 1e-6);
            return Agent(a.pos + 0.01 * velocity, velocity);
        }}",
        STRIDES[0], STRIDES[1]
    );
    let entities = format!(
        r#"(name: "terrain", terrain: (size: {side}, resolution: 9)),
        (name: "it", agents: (count: {count}, capacity: {count}, steps: 0, live: true), shader: "it.wgsl")"#
    );
    tick_secs(gpu, &entities, &shader)
}

fn tick_secs(gpu: &Gpu, entities: &str, shader: &str) -> anyhow::Result<f64> {
    let mut stepper = Stepper::new(gpu, entities, shader)?;
    secs_of_one(|| stepper.step(REPEATS))
}

fn query_secs() -> anyhow::Result<f64> {
    struct Body(Vec2);
    struct Motion(Vec2);
    let mut world = hecs::World::new();
    world.extend((0..COUNT).map(|_| (Body(Vec2::ZERO), Motion(Vec2::new(1.0, 2.0)))));
    secs_of_one(|| {
        for _ in 0..REPEATS {
            let tick_secs = std::hint::black_box(1.0);
            for (body, motion) in std::hint::black_box(&mut world).query_mut::<(&mut Body, &Motion)>() {
                body.0 += motion.0 * tick_secs;
            }
        }
        Ok(())
    })
}

fn mesa_step_secs(python: &Path, count: u32) -> anyhow::Result<f64> {
    let arguments = [count.to_string(), side_meters(count).to_string()];
    let output = Command::new(python)
        .arg(root().join("xtask/mesa_flock.py"))
        .args(arguments)
        .stderr(Stdio::inherit())
        .output()?;
    String::from_utf8_lossy(&output.stdout).trim().parse().context("Mesa gave no time")
}
