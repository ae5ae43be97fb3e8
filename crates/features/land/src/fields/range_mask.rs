//! `range_mask`

use talweg_core::Diagnostic;
use talweg_fields::{Domain, FieldId, Grid};
use talweg_graph::{Access, Fields, Job, Operator, Planner, Reach, Result, operator};
use talweg_scene::Entity;
use talweg_scene::no_code::RangeMask;

operator!(RangeMask => plan);

fn plan(planner: &mut Planner, entity: Entity, settings: RangeMask) -> Result<(), Diagnostic> {
    let source = planner.field_in::<RangeMask>(entity, "source")?;
    let within = planner.field_in::<RangeMask>(entity, "within")?;
    let name = planner.scene().name(entity);
    planner.add_derived(&name, InRange { id: FieldId::Mask(name.as_str().into()), source, within, settings });
    Ok(())
}

#[derive(Hash)]
struct InRange {
    id: FieldId,
    source: Option<FieldId>,
    within: Option<FieldId>,
    settings: RangeMask,
}

impl Operator for InRange {
    fn access(&self) -> Access {
        Access::reading(self.source.iter().chain(&self.within).cloned(), Reach::Point).writing(self.id.clone())
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, _: &Job) -> Result<()> {
        let [source, within] = [&self.source, &self.within].map(|id| id.as_ref().map(|id| fields.read(id)));
        let source = source.transpose()?;
        let within = within.transpose()?;
        let value = |x, y| {
            let share = within.as_ref().map_or(1.0, |within| within.at(x, y));
            (self.settings.value_at(source.as_ref().map_or(0.0, |source| source.at(x, y))) * share).clamp(0.0, 1.0)
        };
        fields.write(self.id.clone(), Grid::from_fn(domain.dims(), value));
        Ok(())
    }
}
