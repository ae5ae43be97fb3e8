//! The fields `flow` and `lake`, which come from routing rain over the land.

use talweg_core::components::Fluvial;
use talweg_fields::{Domain, FLOW, Grid, HEIGHT, LAKE, Lattice};
use talweg_graph::registry::{self, ForEveryScene};
use talweg_graph::{Access, Fields, Global, Job, Operator, Planner, Reach, Result};

use super::Drainage;

registry::inventory::submit!(ForEveryScene(plan));

/// Without a pass that keeps lakes, nothing gives `lake`, and so reading it costs nothing.
fn plan(planner: &mut Planner) {
    let keeps_lakes = planner.options.erodes && planner.scene().all::<Fluvial>().iter().any(|pass| pass.lakes);
    planner.add_derived("maps", Routing { keeps_lakes });
}

#[derive(Hash)]
struct Routing {
    keeps_lakes: bool,
}

impl Operator for Routing {
    fn access(&self) -> Access {
        let access = Access::reading([HEIGHT], Reach::WholeMap).with_global(Global::SeaLevel).writing(FLOW);
        if self.keeps_lakes { access.writing(LAKE) } else { access }
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let heights = fields.read(&HEIGHT)?;
        let drainage = routed(domain.map, &heights, job.globals.sea_level_meters);
        if self.keeps_lakes {
            fields.write(LAKE, drainage.lake_depths(&heights));
        }
        fields.write(FLOW, drainage.into_areas());
        Ok(())
    }
}

/// Under even rain.
pub fn routed(lattice: Lattice, heights: &Grid, sea_level_meters: Option<f32>) -> Drainage {
    let mut drainage = Drainage::new(lattice);
    drainage.route(heights, sea_level_meters, None, 0);
    drainage
}
