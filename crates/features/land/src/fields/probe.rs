//! What a mask, colour or water shader passes to `probe`. A layer writes its probe field itself.

use talweg_core::Diagnostic;
use talweg_fields::{Domain, FieldId, Grid};
use talweg_graph::{Access, Fields, Job, Operator, Planner, Result};
use talweg_scene::{Entity, Role};

use crate::bake::{Bake, bake, shader_access};
use crate::strips::Kernel;

/// Plans the field of probed values. Returns `None` if the entity's shader never calls `probe`.
pub fn plan_probe(planner: &mut Planner, entity: Entity, role: Role) -> Result<Option<FieldId>, Diagnostic> {
    let name = planner.scene().name(entity);
    let calls_probe = planner.loader.findings.shaders.get(&name).is_some_and(|shader| shader.usage.calls("probe"));
    if !calls_probe || !role.is_on_land {
        return Ok(None);
    }
    let id = FieldId::Probe(name.as_str().into());
    let kernel = planner.shader::<Bake>(Some(entity), role)?;
    planner.add_derived(&name, Probed { id: id.clone(), kernel });
    Ok(Some(id))
}

#[derive(Hash)]
struct Probed {
    id: FieldId,
    kernel: Kernel,
}

impl Operator for Probed {
    fn access(&self) -> Access {
        shader_access(&self.kernel).writing(self.id.clone())
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let values = bake(&self.kernel, true, domain, fields, job)?;
        fields.write(self.id.clone(), Grid::new(domain.dims(), values));
        Ok(())
    }
}
