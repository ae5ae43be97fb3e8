//! `raster`: a field from a file.

use talweg_core::Diagnostic;
use talweg_fields::{Domain, FieldId, Interpolation};
use talweg_formats::PlacedHeightmap;
use talweg_graph::{Access, BuildError, Fields, Job, Operator, Planner, Result, operator};
use talweg_scene::Entity;
use talweg_scene::components::Raster;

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

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let values = self.placed.sampled::<BuildError>(domain, Interpolation::Linear, job.cancel)?;
        fields.write(self.id.clone(), values.map(|value| if value.is_nan() { 0.0 } else { value }));
        Ok(())
    }
}
