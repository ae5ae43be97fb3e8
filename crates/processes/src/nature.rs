//! How the solvers that come with Talweg are run: on what grid, and in how many steps of what length.

use glam::Vec2;
use talweg_core::components::{Border, Coast, Dunes, Glacier, Snow, Solver, Terrain, Vegetation};
use talweg_core::{Bits, Diagnostic, Entity};
use talweg_graph::{Planner, operator};

use crate::operator::add_step;
use crate::plan::ProcessPlan;

const DAY_SECS: f32 = 86_400.0;
const YEAR_SECS: f32 = 365.25 * DAY_SECS;
/// A smaller terrain is treated as a scale model of one this wide. The value must match `nature/glacier.wgsl`.
const MIN_GLACIER_METERS: f32 = 8000.0;
/// The length of a glacier's step for each metre of a cell's width. In one step, ice may move 0.4 of a cell.
const GLACIER_YEARS_A_METER: f32 = 0.003;
/// A glacier takes at least this many steps however large its cells are, so that the ice keeps up with its slope.
const MIN_GLACIER_STEPS: f32 = 1000.0;
/// The steps in one storm, which must match `nature/dunes.wgsl`. Each storm ends in a calm, in which slip faces settle.
const STORM_STEPS: f32 = 48.0;

struct Schedule {
    cells: u32,
    steps: f32,
    step_secs: f32,
    /// How fast the solver runs during playback, when it is live.
    steps_a_second: f32,
    reach_samples: u32,
    border: Border,
}

impl Schedule {
    fn lasting(secs: f32, step_secs: f32, cells: u32) -> Self {
        Self {
            cells,
            steps: (secs / step_secs).round(),
            step_secs,
            steps_a_second: 4.0,
            reach_samples: 1,
            border: Border::Clamp,
        }
    }

    fn plan(self, planner: &mut Planner, entity: Entity) -> Result<(), Diagnostic> {
        let scene = planner.scene();
        let size = size_of_terrain(planner);
        let solver = Solver {
            steps: self.steps as u32,
            step_secs: self.step_secs,
            border: self.border,
            reach_samples: self.reach_samples,
            resolution: (size / size.max_element() * self.cells as f32).round().max(Vec2::splat(2.0)).as_uvec2() + 1,
            ..Solver::default()
        };
        let plan = ProcessPlan {
            clock_secs: Bits(self.steps_a_second.recip()),
            wind_meters_per_sec: Bits(scene.prevailing_wind()),
            ..ProcessPlan::of_solver(planner, entity, &solver)?
        };
        add_step(planner, entity, plan);
        Ok(())
    }
}

fn size_of_terrain(planner: &Planner) -> Vec2 {
    planner.scene().single::<Terrain>().unwrap_or_default().size_meters
}

operator!(Snow => |planner, entity, snow: Snow| {
    // Snow moves a cell in a step, so a finer grid needs shorter ones.
    let step_secs = 5.0 * DAY_SECS * (512.0 / snow.cells as f32).min(1.0);
    Schedule::lasting(snow.days * DAY_SECS, step_secs, snow.cells).plan(planner, entity)
});

operator!(Glacier => |planner: &mut Planner, entity, glacier: Glacier| {
    let width_meters = size_of_terrain(planner).max_element().max(MIN_GLACIER_METERS);
    let longest_years = GLACIER_YEARS_A_METER * width_meters / glacier.cells as f32;
    let step_years = longest_years.min(glacier.years.max(200.0) / MIN_GLACIER_STEPS);
    let schedule = Schedule::lasting(glacier.years * YEAR_SECS, step_years * YEAR_SECS, glacier.cells);
    Schedule { steps_a_second: 100.0, ..schedule }.plan(planner, entity)
});

operator!(Dunes => |planner, entity, dunes: Dunes| {
    let steps = STORM_STEPS * (4.0 * dunes.age).ceil();
    let schedule = Schedule::lasting(steps, 1.0, dunes.cells);
    Schedule { steps_a_second: 24.0, border: Border::Wrap, ..schedule }.plan(planner, entity)
});

operator!(Coast => |planner, entity, coast: Coast| {
    let schedule = Schedule::lasting(coast.years * YEAR_SECS, 50.0 * YEAR_SECS, coast.cells);
    Schedule { reach_samples: 256, ..schedule }.plan(planner, entity)
});

operator!(Vegetation => |planner, entity, vegetation: Vegetation| {
    Schedule::lasting(vegetation.years * YEAR_SECS, 10.0 * YEAR_SECS, vegetation.cells).plan(planner, entity)
});
