//! `raster`: a field from a file.

use talweg_assets::PlacedHeightmap;
use talweg_core::components::Raster;
use talweg_core::{Diagnostic, Entity};
use talweg_fields::{Domain, FieldId, Grid};
use talweg_graph::{Access, Fields, Job, Operator, Planner, Result, operator};

operator!(Raster => plan);

fn plan(planner: &mut Planner, entity: Entity, raster: Raster) -> Result<(), Diagnostic> {
    let name = planner.scene().name(entity);
    match planner.loader.heightmap(entity, raster.as_heightmap()) {
        Ok(Some(placed)) => planner.add_derived(&name, Resample { id: FieldId::Named(name.as_str().into()), placed }),
        Ok(None) => {}
        Err(fault) => planner.loader.findings.fail(fault),
    }
    Ok(())
}

#[derive(Hash)]
struct Resample {
    id: FieldId,
    placed: PlacedHeightmap,
}

impl Operator for Resample {
    fn access(&self) -> Access {
        Access::default().writing(self.id.clone())
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, _: &Job) -> Result<()> {
        let (uv_of, values) = (self.placed.uv_of_samples(domain), &self.placed.dem.values);
        let value = |column, row| uv_of(column, row).map_or(0.0, |uv| values.sample_linear(uv));
        fields.write(self.id.clone(), Grid::from_fn(domain.dims(), value));
        Ok(())
    }
}
