//! The fields `flow` and `lake`, which come from routing rain over the land.

use std::sync::Arc;

use talweg_compute::DeviceGrid;
use talweg_core::Keyed;
use talweg_fields::{Domain, FLOW, Grid, HEIGHT, LAKE, RIVER_WATER, Rebuild};
use talweg_graph::registry::ForEveryScene;
use talweg_graph::{Access, Checkpoint, Fields, Global, Job, Operator, Planner, Reach, Result, registry};
use talweg_scene::schema::ComponentKind;

use crate::drainage::{Boundary, CoarseRouting, Drainage};
use crate::fluvial::Fluvial;
use crate::river::River;
use crate::{GpuKernels, OnDevice, dams};

/// A tile's halo. Streams enter it from its surroundings, and have the rest of its width to find their beds in.
const HALO_CELLS: usize = 12;

impl Checkpoint for CoarseRouting {
    fn size_bytes(&self) -> usize {
        Self::size_bytes(self)
    }
}

registry::inventory::submit!(ForEveryScene(plan));

/// Without a river, a lake, a local edit, a glacier or a pass that keeps lakes, nothing gives `lake`, and so reading it costs nothing.
fn plan(planner: &mut Planner) {
    let scene = planner.scene();
    let fills_hollows = scene.any_enabled(|kind| kind.fills_hollows());
    let keeps_lakes = planner.options.erodes && (fills_hollows || scene.all::<Fluvial>().iter().any(|pass| pass.lakes));
    let mut kernels = None;
    if planner.options.drafts {
        match GpuKernels::load(&mut planner.loader) {
            Ok(loaded) => kernels = Some(loaded),
            Err(fault) => {
                planner.loader.findings.fail(fault);
            }
        }
    }
    planner.add_derived("maps", Routing { keeps_lakes, kernels });
    let is_local = |entity| scene.kinds(entity).step().is_some() && planner.is_local(entity);
    let has_water = !scene.all::<River>().is_empty() || scene.any_enabled(ComponentKind::is_built_last);
    if !keeps_lakes && (has_water || scene.enabled_entities().any(is_local)) {
        planner.add_derived("maps", RiversAndDams);
    }
}

/// The field `lake` on land whose hollows stay dry.
#[derive(Hash)]
struct RiversAndDams;

impl Operator for RiversAndDams {
    fn access(&self) -> Access {
        let access = Access::reading([HEIGHT, RIVER_WATER[0].clone()], Reach::Point);
        access.with_global(Global::SeaLevel).writing(LAKE).looking_further()
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let depths = match domain.rebuild {
            Some(Rebuild::Edited) => dams::lake_depths(domain, false, fields, job)?,
            _ => fields.read_unless_zero(&RIVER_WATER[0])?.map(|depths| depths.map(|depth| depth.max(0.0))),
        };
        if let Some(depths) = depths {
            fields.write(LAKE, depths);
        }
        Ok(())
    }
}

/// Whether `lake` has the water that stands in hollows, and not only that of rivers.
pub fn fills_hollows(graph: &talweg_graph::Graph) -> bool {
    graph.reach_of(&LAKE) == Some(&Reach::Far(HALO_CELLS))
}

/// The water that a part of the map gets from its surroundings.
fn boundary_of(domain: &Domain, fields: &mut Fields, sea_level_meters: Option<f32>) -> Result<Boundary> {
    if domain.is_whole() {
        return Ok(Boundary::default());
    }
    let (_, routing) = fields.surroundings(|around, fields| {
        let heights = fields.read(&HEIGHT)?;
        let mut drainage = Drainage::within(around, boundary_of(around, fields, sea_level_meters)?);
        drainage.route(&heights, sea_level_meters, None, 0);
        Ok(drainage.into_coarse(&heights))
    })?;
    Ok(routing.boundary_of(domain.region()))
}

#[derive(Hash)]
struct Routing {
    keeps_lakes: bool,
    kernels: Option<Keyed<Arc<GpuKernels>>>,
}

impl Routing {
    /// Routes the water again around local edits.
    fn rebuild(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let context = fields.rebuilding().context;
        let routed = context.window.overlap(domain.window).filter(|_| context.map == domain.map.dims);
        let routed = Domain { window: routed.unwrap_or(domain.window), ..*domain };
        let window = routed.window.within(domain.window);
        let mut flow = Grid::clone(&*fields.unedited(&FLOW, domain)?);
        let unedited = fields.unedited(&HEIGHT, &routed)?;
        let edited = fields.read(&HEIGHT)?.cropped(window);
        if edited != *unedited && window.dims.columns.min(window.dims.rows) > 2 {
            let rerouted =
                Drainage::rerouted(&routed, &unedited, &edited, &flow.cropped(window), job.globals.sea_level_meters);
            flow.merge_within(window, &rerouted, |_, rerouted| rerouted);
        }
        fields.write(FLOW, flow);
        if self.keeps_lakes {
            let depths = dams::lake_depths(domain, true, fields, job)?;
            fields.write(LAKE, depths.unwrap_or_else(|| Grid::zeros(domain.dims())));
        }
        Ok(())
    }

    fn run_on(
        &self,
        device: &OnDevice,
        heights: &DeviceGrid,
        boundary: &Boundary,
        sea_level_meters: Option<f32>,
        fields: &mut Fields,
    ) -> Result<()> {
        let receivers = device.receivers(heights, sea_level_meters, 0);
        let map = device.domain.map;
        if self.keeps_lakes {
            let mut depths = device.lake_depths(heights, &receivers, boundary)?;
            if let Some(rivers) = fields.shared_unless_zero(&RIVER_WATER[0])? {
                depths = device.greater(&depths, &device.of_shared(&rivers));
            }
            fields.write(LAKE, depths);
        }
        let sample_area = map.size_meters.element_product() / map.dims.samples() as f32;
        fields.write(FLOW, device.shifted_and_scaled(&device.discharge(&receivers, None, boundary), 0.0, sample_area));
        Ok(())
    }
}

impl Operator for Routing {
    fn access(&self) -> Access {
        let mut access = Access::reading([HEIGHT], Reach::Far(HALO_CELLS)).with_global(Global::SeaLevel).writing(FLOW);
        if self.keeps_lakes {
            access.reads.push(RIVER_WATER[0].clone());
            access = access.writing(LAKE);
        }
        access
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        if domain.rebuild.is_some() {
            return self.rebuild(domain, fields, job);
        }
        let heights = fields.shared(&HEIGHT)?;
        let sea_level_meters = job.globals.sea_level_meters;
        let boundary = boundary_of(domain, fields, sea_level_meters)?;
        if let Some(device) = job.device_for(domain.dims())
            && let Some(kernels) = self.kernels.as_deref()
            && boundary.suits_device()
        {
            return device.record("flow", |recorder| {
                self.run_on(
                    &OnDevice { recorder, kernels, domain: *domain },
                    &recorder.of_shared(&heights),
                    &boundary,
                    sea_level_meters,
                    fields,
                )
            });
        }
        let mut drainage = Drainage::within(domain, boundary);
        drainage.route(heights.read_back(), sea_level_meters, None, 0);
        if self.keeps_lakes {
            let mut depths = drainage.lake_depths(heights.read_back());
            if let Some(rivers) = fields.read_unless_zero(&RIVER_WATER[0])? {
                depths.merge(&rivers, f32::max);
            }
            fields.write(LAKE, depths);
        }
        fields.write(FLOW, drainage.into_areas());
        Ok(())
    }
}
