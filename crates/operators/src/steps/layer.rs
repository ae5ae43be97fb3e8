//! `layer`: heights from an elevation shader.

use talweg_core::components::Layer;
use talweg_core::{Bits, Diagnostic, Entity, Role};
use talweg_fields::{Dims, Domain, FieldId, Grid, HEIGHT, MAX_HEIGHT_METERS, NON_FINITE};
use talweg_graph::{Access, Checkpoint, Fields, Job, Operator, Planner, Reach, Result, operator};

use crate::bake::{Bake, Kernel, bake, find_defect, shader_access};

operator!(Layer => plan);

fn plan(planner: &mut Planner, entity: Entity, layer: Layer) -> Result<(), Diagnostic> {
    let kernel = planner.shader::<Bake>(Some(entity), Role::Elevation)?;
    let probe = kernel.shader.usage.calls("probe").then(|| FieldId::Probe(planner.scene().name(entity).into()));
    planner.add_step(entity, Elevation { kernel, probe });
    if layer.normalise_meters > 0.0 {
        planner
            .add_step(entity, Normalise { height_meters: Bits(layer.normalise_meters), own_grid: planner.own_grid() });
    }
    Ok(())
}

#[derive(Hash)]
struct Elevation {
    kernel: Kernel,
    probe: Option<FieldId>,
}

impl Operator for Elevation {
    fn access(&self) -> Access {
        let mut access = shader_access(&self.kernel).writing(HEIGHT);
        access.reads.push(HEIGHT);
        access.writes.extend(self.probe.clone());
        Access { updates: vec![NON_FINITE], ..access }
    }

    /// A sample without a sound height keeps the one below, so that there is land to show the fault on.
    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let mut heights = Grid::new(domain.dims(), bake(&self.kernel, false, domain, fields, job)?);
        job.count("samples", domain.dims().samples() as f64);
        let (is_sound, fault) = (|height: f32| height.abs() <= MAX_HEIGHT_METERS, "is not finite, or is past 1e9 m,");
        if let Some(defect) = find_defect(&self.kernel, domain, heights.values(), |&height| is_sound(height), fault) {
            fields.report_defect(defect);
            if fields.wants(&NON_FINITE) {
                fields.write(NON_FINITE, heights.map(|height| f32::from(u8::from(!is_sound(height)))));
            }
            heights.merge(&*fields.read(&HEIGHT)?, |height, below| if is_sound(height) { height } else { below });
        }
        fields.write(HEIGHT, heights);
        if let Some(probe) = self.probe.clone().filter(|probe| fields.wants(probe)) {
            let values = Grid::new(domain.dims(), bake(&self.kernel, true, domain, fields, job)?);
            fields.write(probe, values);
        }
        Ok(())
    }
}

/// Stretches heights by their range on the scene's own grid, so that every resolution is stretched alike.
#[derive(Hash)]
struct Normalise {
    height_meters: Bits<f32>,
    own_grid: Dims,
}

struct Range((f32, f32));

impl Checkpoint for Range {}

impl Operator for Normalise {
    fn access(&self) -> Access {
        Access::changing(HEIGHT, Reach::OwnGrid(self.own_grid))
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, _: &Job) -> Result<()> {
        let own = domain.on_grid(self.own_grid);
        let Range((low, high)) =
            *fields.checkpoint(0, |fields| fields.on(&own, |own| Ok(Range(own.read(&HEIGHT)?.range()))))?;
        let scale = if high > low { self.height_meters.0 / (high - low) } else { 0.0 };
        let heights = fields.read(&HEIGHT)?.map(|height| (height - low) * scale);
        fields.write(HEIGHT, heights);
        Ok(())
    }
}
