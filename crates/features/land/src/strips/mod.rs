//! Driving `stack/strip.wgsl`, on the CPU for exact land and on the GPU for a draft.

pub mod on_cpu;
pub mod on_gpu;

use std::collections::BTreeMap;
use std::sync::Arc;

use talweg_fields::{Dims, Domain, FieldId, MAX_HEIGHT_METERS, SharedGrid};
use talweg_graph::Job;
use talweg_loader::{BoundShader, Portable};

use crate::atlas::Atlas;

pub const ENTRY_POINT: &str = "bake";
/// The largest side of the texture behind `below_at`. A larger grid is read from a coarser copy.
const MAX_SAMPLES_BELOW: usize = 8193;

/// A shader that is ready for `bake`.
pub type Kernel = BoundShader<Arc<Portable<wgpu::ComputePipeline>>>;

talweg_core::gpu_struct! {
    #[wgsl("stack/strip", Strip)]
    pub struct Strip {
        dims: [u32; 2],
        first_row: u32,
        map_stride: u32,
        map_dims: [u32; 2],
        first_sample: [u32; 2],
        size_meters: [f32; 2],
        offset_meters: [f32; 2],
        time_secs: f32,
        sea_level_meters: f32,
        flood_level_meters: f32,
        has_maps: u32,
        wants_probe: u32,
        _padding: [u32; 3],
        atlas: Atlas,
        _end: [u32; 2],
    }
}

/// All that a shader runs on.
pub struct StripInputs {
    pub kernel: Kernel,
    pub domain: Domain,
    /// What all the strips have in common.
    pub strip: Strip,
    /// The texels behind each `@map`, and behind `below_at`.
    pub mapped: BTreeMap<FieldId, SharedGrid>,
    pub below: SharedGrid,
    pub heights: Option<SharedGrid>,
    pub maps: [Option<SharedGrid>; 4],
}

impl StripInputs {
    fn has_maps(&self) -> bool {
        self.maps.iter().any(Option::is_some)
    }

    fn first_strip(&self, strip_rows: usize, wants_probe: bool) -> Strip {
        let map_stride = (strip_rows * self.domain.dims().columns) as u32;
        Strip { has_maps: self.has_maps().into(), wants_probe: wants_probe.into(), map_stride, ..self.strip }
    }

    fn dims_below(&self) -> Dims {
        self.below.dims().at_most(if self.strip.atlas.is_empty() { MAX_SAMPLES_BELOW } else { usize::MAX })
    }
}

impl Strip {
    pub fn of(domain: &Domain, atlas: Atlas, job: &Job) -> Self {
        Self {
            dims: domain.dims().into(),
            map_dims: domain.map.dims.into(),
            first_sample: [domain.window.first_column as u32, domain.window.first_row as u32],
            size_meters: domain.map.size_meters.to_array(),
            offset_meters: domain.offset_meters.to_array(),
            time_secs: job.globals.time_secs,
            sea_level_meters: job.globals.sea_level_meters.unwrap_or(0.0),
            flood_level_meters: job.globals.sea_level_meters.unwrap_or(-2.0 * MAX_HEIGHT_METERS),
            atlas,
            ..bytemuck::Zeroable::zeroed()
        }
    }
}
