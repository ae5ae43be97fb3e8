//! How the solvers that come with Talweg are run: on what grid, and in how many steps of what length.

use glam::Vec2;
use talweg_core::components::{Border, Coast, Dunes, Glacier, Snow, Solver, Terrain, Vegetation};
use talweg_core::{Bits, Diagnostic, Entity};
use talweg_graph::{Planner, operator};

use crate::operator::add_step;
use crate::plan::ProcessPlan;

const DAY_SECS: f32 = 86_400.0;
const YEAR_SECS: f32 = 365.25 * DAY_SECS;
/// As `nature/glacier.wgsl` has it: a smaller terrain is taken for a model of one this wide.
const LEAST_GLACIER_METERS: f32 = 8000.0;
/// A step is this long for each metre of a cell, in which ice may go 0.4 of a cell.
const GLACIER_YEARS_A_METER: f32 = 0.003;
/// However large the cells are, so that the ice keeps up with its slope.
const LEAST_GLACIER_STEPS: f32 = 1000.0;
/// As `nature/dunes.wgsl` has it. Each storm ends in a calm, in which slip faces settle.
const STORM_STEPS: f32 = 48.0;

struct Run {
    cells: u32,
    steps: f32,
    step_secs: f32,
    /// Under Play.
    steps_a_second: f32,
    reach_samples: u32,
    border: Border,
}

impl Run {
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
    Run::lasting(snow.days * DAY_SECS, 5.0 * DAY_SECS * (512.0 / snow.cells as f32).min(1.0), snow.cells).plan(planner, entity)
});

operator!(Glacier => |planner: &mut Planner, entity, glacier: Glacier| {
    let longest_years = GLACIER_YEARS_A_METER * size_of_terrain(planner).max_element().max(LEAST_GLACIER_METERS) / glacier.cells as f32;
    let step_years = longest_years.min(glacier.years.max(200.0) / LEAST_GLACIER_STEPS);
    Run { steps_a_second: 100.0, ..Run::lasting(glacier.years * YEAR_SECS, step_years * YEAR_SECS, glacier.cells) }.plan(planner, entity)
});

operator!(Dunes => |planner, entity, dunes: Dunes| {
    let steps = STORM_STEPS * (4.0 * dunes.age).ceil();
    Run { steps_a_second: 24.0, border: Border::Wrap, ..Run::lasting(steps, 1.0, dunes.cells) }.plan(planner, entity)
});

operator!(Coast => |planner, entity, coast: Coast| {
    Run { reach_samples: 256, ..Run::lasting(coast.years * YEAR_SECS, 50.0 * YEAR_SECS, coast.cells) }.plan(planner, entity)
});

operator!(Vegetation => |planner, entity, vegetation: Vegetation| {
    Run::lasting(vegetation.years * YEAR_SECS, 10.0 * YEAR_SECS, vegetation.cells).plan(planner, entity)
});
