//! How the solvers that come with Talweg are run: on what grid, and in how many steps of what length.

mod coast;
mod dunes;
mod glacier;
mod snow;
mod vegetation;

use glam::Vec2;
use talweg_core::{Bits, Diagnostic};
use talweg_graph::Planner;
use talweg_scene::Entity;
use talweg_scene::components::{Terrain, Wind};

use crate::operator::add_step;
use crate::plan::ProcessPlan;
use crate::{Border, Solver};

const DAY_SECS: f32 = 86_400.0;
const YEAR_SECS: f32 = 365.25 * DAY_SECS;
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
            wind_meters_per_sec: Bits(Wind::prevailing(scene.each().map(|(_, wind)| wind))),
            ..ProcessPlan::of_solver(planner, entity, &solver)?
        };
        add_step(planner, entity, plan);
        Ok(())
    }
}

fn size_of_terrain(planner: &Planner) -> Vec2 {
    planner.scene().single::<Terrain>().unwrap_or_default().size_meters
}
