//! Steps of a solver and of agents against bare kernels, and how their cost grows.

use anyhow::Context;
use talweg_document::Document;
use talweg_engine::Goal;
use talweg_export::ExportRequest;
use talweg_fields::FieldId;
use talweg_gpu::{Gpu, LazyGpu};
use talweg_processes::{ProcessState, Runner};
use talweg_session::{Options, Session};

use super::{Target, median, print_ratio, print_time, timed, yardsticks};
use crate::library;

const SIDE: u32 = 1025;
const AGENTS: u32 = 1_000_000;
const ROUNDS: usize = 9;
const REPEATS: u64 = 16;
/// The steps of a sequence that covers a square evenly, in 32-bit fixed point.
pub const STRIDES: [u32; 2] = [3_242_174_889, 2_447_445_414];

const SOLVER: &str = "struct State { value: f32 }
fn start(c: Cell) -> State { return State(1.0); }
fn update(c: Cell) -> State {
    return State(0.2 * (state_at(0, 0).value + state_at(1, 0).value + state_at(-1, 0).value + state_at(0, 1).value + state_at(0, -1).value));
}";

pub fn run(gpu: &Gpu) -> anyhow::Result<()> {
    println!("\nA step of a solver and of agents, at {SIDE} a side; the median of {ROUNDS} rounds");
    let walkers = format!(
        "struct Agent {{ pos: vec2f }}
        struct Trace {{ mark: f32 }}
        fn spawn(n: Now) -> Agent {{ return Agent(vec2f(n.index * vec2u({}u, {}u)) / 4294967296.0 - 0.5); }}
        fn behave(a: Agent, n: Now) -> Agent {{ emit(a.pos, Trace(0.25)); return Agent(fract(a.pos + 0.501) - 0.5); }}",
        STRIDES[0], STRIDES[1]
    );
    let agents = |count: u32| runner(gpu, &format!("agents: (count: {count}, steps: 0, live: true)"), &walkers);
    let mut solver = runner(gpu, "solver: (steps: 0, live: true)", SOLVER)?;
    let mut many = agents(AGENTS)?;
    let mut few = agents(AGENTS / 10)?;
    let positions: Vec<_> =
        (0..AGENTS).map(|index| STRIDES.map(|stride| index.wrapping_mul(stride) as f32 / 2_f32.powi(32))).collect();
    let stencil = yardsticks::stencil(gpu, SIDE, REPEATS as usize)?;
    let emit = yardsticks::emit(gpu, SIDE, &positions, REPEATS as usize)?;

    let mut laps = [(); 6].map(|()| Vec::new());
    let read_before = gpu.bytes_read_back();
    let step = |runner: &mut Runner, steps| runner.run(steps, &|_| Ok(()));
    for _ in 0..ROUNDS {
        let round = [
            timed(|| Ok(stencil()?)),
            timed(|| step(&mut solver, REPEATS)),
            timed(|| step(&mut solver, 10 * REPEATS)),
            timed(|| Ok(emit()?)),
            timed(|| step(&mut many, REPEATS)),
            timed(|| step(&mut few, REPEATS)),
        ];
        for (laps, (outcome, secs)) in laps.iter_mut().zip(round) {
            laps.push(outcome.map(|()| secs / REPEATS as f64)?);
        }
    }
    let [stencil, solver, longer, emit, many, few] = laps.map(median);
    print_time("a bare stencil", stencil);
    print_time("a five-point solver", solver);
    print_ratio("the second over the first", solver / stencil, Target::AtMost(1.3));
    print_ratio("ten times the steps", longer / solver, Target::AtMost(12.0));
    print_time(&format!("a bare kernel of {AGENTS} agents that emit"), emit);
    print_time("as many agents", many);
    print_ratio("the second over the first", many / emit, Target::AtMost(1.5));
    print_ratio("over a tenth of the agents", many / few, Target::AtMost(12.0));
    let bytes_a_step = (gpu.bytes_read_back() - read_before) as f64 / (13 * REPEATS) as f64 / ROUNDS as f64;
    print_ratio("bytes read back by a step", bytes_a_step, Target::AtMost(SIDE.into()));
    super::playing::run(gpu)
}

fn runner(gpu: &Gpu, component: &str, shader: &str) -> anyhow::Result<Runner> {
    let folder = tempfile::tempdir()?;
    let options = Options::batch(&library());
    let path = folder.path().join("scene.ron");
    let entities = format!(
        r#"(name: "terrain", terrain: (size: 1, resolution: {SIDE})), (name: "it", {component}, shader: "it.wgsl")"#
    );
    std::fs::write(&path, format!("(version: 3, entities: [{entities}])"))?;
    std::fs::write(folder.path().join("it.wgsl"), shader)?;
    let goal =
        Goal::Export(ExportRequest { output: Some(folder.path().join("unwritten.r32")), ..ExportRequest::default() });
    let mut session =
        Session::start(&LazyGpu::from(gpu), Document::open(&path, &[], &options.library), &options, goal, 0.0, || {})?;
    let status = session.settle();
    let state = status.export().and_then(|export| export.maps.payload::<ProcessState>(&FieldId::State("it".into())));
    Ok(Runner::resume(
        gpu,
        &state.with_context(|| format!("`{component}` did not build: {:?}", status.diagnostics))?.value,
    )?)
}
