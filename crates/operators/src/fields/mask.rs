//! `mask`: a field from 0 to 1, made by a shader and then painted over.

use std::sync::Arc;

use talweg_core::components::Mask;
use talweg_core::{Bits, Diagnostic, Entity, Key, Role, Stroke};
use talweg_fields::{Domain, FieldId, Grid};
use talweg_graph::{Access, BuildError, Fields, Job, Operator, Planner, Reach, Result, operator};

use crate::bake::{Bake, Kernel, bake, find_defect, shader_access};

/// The halo of a mask that has been smoothed by hand, in the overview's cells.
const SMOOTHED_CELLS: usize = 16;

operator!(Mask => plan);

fn plan(planner: &mut Planner, entity: Entity, mask: Mask) -> Result<(), Diagnostic> {
    let (name, kernel) = (planner.scene().name(entity), planner.shader::<Bake>(Some(entity), Role::Mask)?);
    let (id, strokes) = (FieldId::Mask(name.as_str().into()), mask.strokes.iter().collect());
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
    fn unpainted(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<Arc<Grid>> {
        let mut values: Vec<f32> = bake(&self.kernel, false, domain, fields, job)?;
        if let Some(defect) = find_defect(&self.kernel, domain, &values, |value| !value.is_nan(), "is not a number") {
            return Err(BuildError::Bake(Key::of(&self.kernel), defect));
        }
        values.iter_mut().for_each(|value| *value = self.base.0 * value.clamp(0.0, 1.0));
        Ok(Arc::new(Grid::new(domain.dims(), values)))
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
        let paint = |mask: &mut Grid, stroke: &Stroke| {
            job.check_cancel_if_slow()?;
            stroke.apply(mask, domain);
            Ok(())
        };
        let settings = (&self.kernel, self.base);
        let mask = fields.fold((&settings, &self.strokes), |fields| self.unpainted(domain, fields, job), paint)?;
        let mask = if self.strokes.is_empty() { mask } else { Arc::new(mask.map(|value| value.clamp(0.0, 1.0))) };
        fields.write(self.id.clone(), mask);
        Ok(())
    }
}
