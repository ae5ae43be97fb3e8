//! `mask`: a field from 0 to 1, made by a shader and then painted over.

use std::sync::Arc;

use talweg_compute::DeviceGrid;
use talweg_core::{Bits, Diagnostic, Key};
use talweg_fields::{Domain, FieldId, Grid, SharedGrid};
use talweg_graph::{Access, BuildError, Fields, Job, Operator, Planner, Reach, Result, operator};
use talweg_scene::components::Mask;
use talweg_scene::schema::Described;
use talweg_scene::{Entity, Role, Stroke};

use crate::bake::{Bake, BakedGrid, bake_grid, find_defect, shader_access};
use crate::strips::Kernel;

/// The halo of a mask that has been smoothed by hand, in the overview's cells.
const SMOOTHED_CELLS: usize = 16;

operator!(Mask => plan);

fn plan(planner: &mut Planner, entity: Entity, mask: Mask) -> Result<(), Diagnostic> {
    let name = planner.scene().name(entity);
    let kernel = planner.shader::<Bake>(Some(entity), Role::MASK)?;
    let id = FieldId::Mask(name.as_str().into());
    let strokes = planner.loader.strokes(entity, Mask::KIND, &mask.strokes)?;
    planner.add_derived(&name, PaintedMask { id, kernel, base: Bits(mask.base), strokes });
    Ok(())
}

#[derive(Hash)]
struct PaintedMask {
    id: FieldId,
    kernel: Kernel,
    base: Bits<f32>,
    strokes: Vec<Stroke>,
}

impl PaintedMask {
    fn unpainted(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<SharedGrid> {
        if !domain.map.dims.wraps {
            return self.baked(domain, fields, job);
        }
        let mask = domain.cross_faded(|domain| self.baked(domain, fields, job).map(SharedGrid::into_grid))?;
        Ok(mask.mapped(|value| value.min(self.base.0)).into())
    }

    fn baked(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<SharedGrid> {
        let BakedGrid { values, is_within_limit: are_numbers } =
            bake_grid(&self.kernel, f32::INFINITY, domain, fields, job)?;
        if !are_numbers
            && let Some(defect) = find_defect(
                &self.kernel,
                domain,
                values.read_back().values(),
                |value| !value.is_nan(),
                "is not a number",
            )
        {
            return Err(BuildError::Bake(Key::of(&self.kernel), defect));
        }
        if let Some(remote) = values.remote::<DeviceGrid>() {
            return remote.device.record("masks", |recorder| {
                Ok(recorder.shifted_and_scaled(&recorder.clamped(remote, 0.0, 1.0), 0.0, self.base.0).into())
            });
        }
        let mut mask = values.into_grid();
        for value in mask.values_mut() {
            *value = self.base.0 * value.clamp(0.0, 1.0);
        }
        Ok(mask.into())
    }
}

impl Operator for PaintedMask {
    fn access(&self) -> Access {
        let access = shader_access(&self.kernel).writing(self.id.clone());
        match (&access.reach, Stroke::reach_meters_of(&self.strokes)) {
            (Reach::WholeMap(_), _) | (_, 0.0) => access,
            _ => Access { reach: Reach::Far(SMOOTHED_CELLS), ..access },
        }
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        if self.strokes.is_empty() && job.device_for(domain.dims()).is_some() {
            let mask = self.unpainted(domain, fields, job)?;
            fields.write(self.id.clone(), mask);
            return Ok(());
        }
        let paint = |mask: &mut Grid, stroke: &Stroke| {
            job.check_cancel_if_slow()?;
            stroke.apply(mask, domain);
            Ok(())
        };
        let settings = (&self.kernel, self.base);
        let mask = fields.fold(
            &settings,
            &self.strokes,
            |fields| self.unpainted(domain, fields, job).map(SharedGrid::into_local),
            paint,
        )?;
        let mask = if self.strokes.is_empty() { mask } else { Arc::new(mask.map(|value| value.clamp(0.0, 1.0))) };
        fields.write(self.id.clone(), mask);
        Ok(())
    }
}
