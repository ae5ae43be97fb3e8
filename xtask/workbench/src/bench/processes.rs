//! Steps of a solver and of agents against bare kernels, and how their cost grows.

use talweg_gpu::Gpu;

use super::stepping::Stepper;
use super::{Target, median, print_ratio, print_time, timed, yardsticks};

const SIDE: u32 = 1025;
const AGENTS: u32 = 1_000_000;
const ROUNDS: usize = 9;
const REPEATS: usize = 16;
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
    let agents = |count: u32| stepper(gpu, &format!("agents: (count: {count}, steps: 0, live: true)"), &walkers);
    let mut solver = stepper(gpu, "solver: (steps: 0, live: true)", SOLVER)?;
    let mut many = agents(AGENTS)?;
    let mut few = agents(AGENTS / 10)?;
    let positions: Vec<_> =
        (0..AGENTS).map(|index| STRIDES.map(|stride| index.wrapping_mul(stride) as f32 / 2_f32.powi(32))).collect();
    let stencil = yardsticks::stencil(gpu, SIDE, REPEATS)?;
    let emit = yardsticks::emit(gpu, SIDE, &positions, REPEATS)?;

    let mut laps = [(); 6].map(|()| Vec::new());
    let read_before = gpu.bytes_read_back();
    for _ in 0..ROUNDS {
        let round = [
            timed(|| Ok(stencil()?)),
            timed(|| solver.step(REPEATS)),
            timed(|| solver.step(10 * REPEATS)),
            timed(|| Ok(emit()?)),
            timed(|| many.step(REPEATS)),
            timed(|| few.step(REPEATS)),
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

fn stepper(gpu: &Gpu, component: &str, shader: &str) -> anyhow::Result<Stepper> {
    let entities = format!(
        r#"(name: "terrain", terrain: (size: 1, resolution: {SIDE})), (name: "it", {component}, shader: "it.wgsl")"#
    );
    Stepper::new(gpu, &entities, shader)
}
