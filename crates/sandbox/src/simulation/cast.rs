//! The things that move with the water and the wind: from entities to launches, and from poses to flocks.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use talweg_core::components::{Floater, Terrain};
use talweg_core::{Scene, Shower};
use talweg_erosion::water::{Launch, Pose};
use talweg_fields::Land;
use talweg_gpu::Gpu;
use talweg_render::{InstanceBatch, Model};

/// Of a floater's length.
const DRAUGHT: f32 = 0.1;

#[derive(Default)]
pub struct Cast {
    /// Floaters that look alike are drawn at once: one of them, and the poses of all.
    rafts: Vec<(Floater, Range<u32>)>,
    models: BTreeMap<&'static str, Arc<Model>>,
}

impl Cast {
    pub fn gather(&mut self, scene: &Scene) -> Vec<Launch> {
        let pan_meters = scene.single::<Terrain>().unwrap_or_default().pan_meters;
        let look = |floater: &Floater| (floater.hull as usize, floater.size_meters.to_bits(), floater.colour.0);
        let (mut floaters, mut launches) = (scene.all::<Floater>(), Vec::new());
        floaters.sort_by_key(look);
        self.rafts.clear();
        for alike in floaters.chunk_by(|a, b| look(a) == look(b)) {
            let (first, draught_meters) = (launches.len() as u32, DRAUGHT * alike[0].size_meters);
            let launch =
                |(start, heading_radians)| Launch { xz_meters: start - pan_meters, heading_radians, draught_meters };
            launches.extend(alike.iter().flat_map(|floater| floater.starts(floater.position_meters)).map(launch));
            self.rafts.push((alike[0].clone(), first..launches.len() as u32));
        }
        launches
    }

    pub fn batches(
        &mut self,
        gpu: &Gpu,
        poses: Option<&wgpu::Buffer>,
        showers: &[Shower],
        land: &Land,
    ) -> Vec<InstanceBatch> {
        let mut batches = Vec::new();
        for ((floater, range), poses) in self.rafts.iter().zip(poses.into_iter().cycle()) {
            let model =
                self.models.entry(floater.hull.name()).or_insert_with(|| Arc::new(Model::floater(gpu, floater.hull)));
            batches.push(InstanceBatch::posed(
                gpu,
                Arc::clone(model),
                (floater.size_meters, floater.colour.linear()),
                poses,
                range.start
                    ..range.start
                        + range.len().min(InstanceBatch::max_drawn(floater.size_meters, land.lattice.size_meters))
                            as u32,
            ));
        }
        let highest_meters = if showers.is_empty() { 0.0 } else { land.heights.range().1 };
        for shower in showers {
            let model = Arc::clone(self.models.entry("cloud").or_insert_with(|| Arc::new(Model::rain_cloud(gpu))));
            let height_meters = highest_meters + shower.clearance_meters;
            let pose = Pose { xz_meters: shower.centre_meters, height_meters, heading_radians: shower.radius_meters };
            let poses = gpu.buffer_of(wgpu::BufferUsages::VERTEX, &[pose]);
            batches.push(
                InstanceBatch::posed(gpu, model, (shower.radius_meters, Vec3::ONE), &poses, 0..1)
                    .airborne(shower.clearance_meters),
            );
        }
        batches
    }
}
