//! `layer`: heights from an elevation shader.

use talweg_compute::DeviceGrid;
use talweg_core::{Bits, Diagnostic};
use talweg_fields::{Dims, Domain, FieldId, Grid, HEIGHT, MAX_HEIGHT_METERS, NON_FINITE, SharedGrid};
use talweg_graph::{Access, Checkpoint, CoverRule, Fields, Job, Operator, Planner, Reach, Result, operator};
use talweg_scene::components::Layer;
use talweg_scene::{Entity, Role};

use crate::bake::{Bake, BakedGrid, bake, bake_grid, find_defect, shader_access};
use crate::strips::Kernel;

operator!(Layer => plan);

fn plan(planner: &mut Planner, entity: Entity, layer: Layer) -> Result<(), Diagnostic> {
    let kernel = planner.shader::<Bake>(Some(entity), Role::ELEVATION)?;
    let probe = kernel.shader.usage.calls("probe").then(|| FieldId::Probe(planner.scene().name(entity).into()));
    planner.add_step(entity, Elevation { kernel, probe });
    if layer.normalise_meters > 0.0 {
        planner.add_step(
            entity,
            Normalise { height_meters: Bits(layer.normalise_meters), scene_grid: planner.scene_grid() },
        );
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
        let cover_rule = if access.reads.contains(&HEIGHT) { CoverRule::Carries } else { CoverRule::Clears };
        access.reads.push(HEIGHT);
        access.writes.extend(self.probe.clone());
        Access { updates: vec![NON_FINITE], cover_rule, ..access }
    }

    /// A sample without a sound height keeps the one below, so that there is land to show the fault on.
    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let BakedGrid { values: mut heights, is_within_limit } =
            bake_grid(&self.kernel, MAX_HEIGHT_METERS, domain, fields, job)?;
        job.count("samples", domain.dims().samples() as f64);
        let is_sound = |height: f32| height.abs() <= MAX_HEIGHT_METERS;
        let fault = "is not finite, or is past 1e9 m,";
        if !is_within_limit
            && let Some(defect) =
                find_defect(&self.kernel, domain, heights.read_back().values(), |&height| is_sound(height), fault)
        {
            fields.report_defect(defect);
            if fields.wants(&NON_FINITE) {
                fields.write(NON_FINITE, heights.read_back().map(|height| f32::from(u8::from(!is_sound(height)))));
            }
            heights = with_sound_heights(heights, fields)?;
        }
        fields.write(HEIGHT, heights);
        if let Some(probe) = self.probe.clone().filter(|probe| fields.wants(probe)) {
            let values = Grid::new(domain.dims(), bake(&self.kernel, true, domain, fields, job)?);
            fields.write(probe, values);
        }
        Ok(())
    }
}

/// Replaces each height that is not finite, or is out of range, with the height from the steps below.
pub fn with_sound_heights(heights: SharedGrid, fields: &mut Fields) -> Result<SharedGrid> {
    let mut heights = heights.into_grid();
    heights
        .merge(&*fields.read(&HEIGHT)?, |height, below| if height.abs() <= MAX_HEIGHT_METERS { height } else { below });
    Ok(heights.into())
}

/// Stretches heights by their range on the scene's own grid, so that every resolution is stretched alike.
#[derive(Hash)]
struct Normalise {
    height_meters: Bits<f32>,
    scene_grid: Dims,
}

struct HeightRange {
    low: f32,
    high: f32,
}

impl Checkpoint for HeightRange {}

fn range_of(grid: &SharedGrid) -> Result<HeightRange> {
    let (low, high) = match grid.remote::<DeviceGrid>() {
        Some(remote) => remote.device.record("shaders", |recorder| recorder.range(remote))?,
        None => grid.read_back().range(),
    };
    Ok(HeightRange { low, high })
}

impl Operator for Normalise {
    fn access(&self) -> Access {
        Access::changing(HEIGHT, Reach::OwnGrid(self.scene_grid))
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, _: &Job) -> Result<()> {
        let scene_domain = domain.on_grid(self.scene_grid);
        let HeightRange { low, high } = *fields.checkpoint((), |fields| {
            fields.on(&scene_domain, |scene_fields| range_of(&scene_fields.shared(&HEIGHT)?))
        })?;
        let scale = if high > low { self.height_meters.0 / (high - low) } else { 0.0 };
        let heights = fields.shared(&HEIGHT)?;
        let heights: SharedGrid = match heights.remote::<DeviceGrid>() {
            Some(remote) => remote.device.record("shaders", |recorder| {
                Result::<_>::Ok(recorder.shifted_and_scaled(remote, -low, scale).into())
            })?,
            None => heights.read_back().map(|height| (height - low) * scale).into(),
        };
        fields.write(HEIGHT, heights);
        Ok(())
    }
}
