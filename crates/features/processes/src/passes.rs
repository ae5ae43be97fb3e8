//! The passes that make up a run, and what each is told. The CPU and the GPU follow the same schedule.

use talweg_fields::{Dims, MAX_HEIGHT_METERS};

use crate::plan::ProcessPlan;
use crate::state::Surroundings;

/// Sums that no agent senses are still converted this often, which is when their size is checked.
const STEPS_BETWEEN_CHECKS: u64 = 16;
/// The level of a sea that is not there.
pub const NO_SEA_METERS: f32 = -2.0 * MAX_HEIGHT_METERS;

talweg_core::gpu_struct! {
    #[wgsl("contract/process", Dispatch)]
    pub struct Dispatch {
        pub dims: [u32; 2],
        pub spacing_meters: [f32; 2],
        pub wind_meters_per_sec: [f32; 2],
        pub first: u32,
        pub end: u32,
        pub agent_count: u32,
        pub step: u32,
        pub time_secs: f32,
        pub step_secs: f32,
        pub number: u32,
        pub reach: i32,
        pub border: u32,
        pub flood_level_meters: f32,
        pub wants_probe: u32,
        pub wants_moves: u32,
        pub sea_level_meters: f32,
        pub _padding: u32,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PassKind {
    /// Runs one of the user's functions.
    Function,
    /// Runs one of the user's functions, and keeps what it gives to `probe`.
    ProbedFunction,
    /// Converts the sums of agents' traces to floats.
    Publish,
}

#[derive(Clone, Copy)]
pub struct Pass {
    /// An index into `ProcessLayout::functions`. For `PassKind::Publish`, the function that has just run.
    pub function: usize,
    pub kind: PassKind,
}

/// The passes that make the first state.
pub const START: [Pass; 2] =
    [Pass { function: 0, kind: PassKind::ProbedFunction }, Pass { function: 0, kind: PassKind::Publish }];

/// The passes of a step, when `steps_after` more are to follow it.
pub fn of_step(plan: &ProcessPlan, steps_after: u64) -> impl Iterator<Item = Pass> + use<> {
    let usage = &plan.kernel.shader.usage;
    let senses_traces = usage.calls("trace_at") || (usage.calls("height_at") && plan.height_field().is_some());
    let publishes = senses_traces || steps_after.is_multiple_of(STEPS_BETWEEN_CHECKS);
    let kind = if steps_after == 0 { PassKind::ProbedFunction } else { PassKind::Function };
    let functions = (1..plan.layout().functions.len()).map(move |function| Pass { function, kind });
    functions.chain(publishes.then_some(Pass { function: 1, kind: PassKind::Publish }))
}

impl Pass {
    /// How many rows or agents the pass goes over, and the threads that each takes.
    pub fn extent(self, plan: &ProcessPlan) -> (usize, usize) {
        let Dims { columns, rows, .. } = plan.dims;
        if self.kind == PassKind::Publish {
            (rows, columns * plan.trace_numbers())
        } else if plan.layout().is_solver {
            (rows, columns)
        } else {
            (plan.record_count(), 1)
        }
    }

    /// What the whole pass is told. `flood_level_meters` is the sea's, unless the water's texture has the sea in it.
    pub fn dispatch(
        self,
        plan: &ProcessPlan,
        surroundings: &Surroundings,
        flood_level_meters: Option<f32>,
        step: u64,
    ) -> Dispatch {
        Dispatch {
            dims: plan.dims.into(),
            spacing_meters: surroundings.domain.map.cell_meters().to_array(),
            wind_meters_per_sec: plan.wind_meters_per_sec.0.to_array(),
            first: 0,
            end: self.extent(plan).0 as u32,
            agent_count: plan.agent_count,
            step: step as u32,
            time_secs: (step as f64 * f64::from(plan.step_secs.0)) as f32,
            step_secs: plan.step_secs.0,
            number: 0,
            reach: plan.reach_samples.cast_signed(),
            border: plan.border as u32,
            flood_level_meters: flood_level_meters.unwrap_or(NO_SEA_METERS),
            wants_probe: u32::from(self.kind == PassKind::ProbedFunction && plan.probes()),
            wants_moves: plan.wants_moves.into(),
            sea_level_meters: surroundings.sea_level_meters.unwrap_or(NO_SEA_METERS),
            _padding: 0,
        }
    }
}
