//! A sky that has a shader. The backdrop runs that for each pixel, and the light on the land comes from a small panorama
//! of it, which is made here.

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use talweg_core::{Bits, Keyed};
use talweg_graph::{Global, Result};
use talweg_land::{Kernel, PointRunner, shader_access};
use talweg_loader::BoundShader;
use talweg_render::{Environment, Scenery};

use super::uploader::FieldUploader;

/// The brightest that a half float holds.
const MAX_LIGHT: f32 = 60_000.0;

pub(super) struct SkyPlan {
    pub backdrop: BoundShader<wgpu::RenderPipeline>,
    pub panorama: Kernel,
}

impl SkyPlan {
    /// `clear` as the shader paints it.
    pub fn environment(
        &self,
        clear: &Keyed<Arc<Environment>>,
        scenery: &Scenery,
        time_secs: f32,
        uploader: &mut FieldUploader,
    ) -> Result<Keyed<Arc<Environment>>> {
        let access = shader_access(&self.panorama);
        let maps = access.reads.iter().map(|id| uploader.shared(id)).collect::<Result<Vec<_>>>()?;
        let time_secs = access.globals.contains(&Global::Time).then_some(Bits(time_secs));
        let (toward_sun, sunlight) = scenery.sunlight(clear);
        let turn_degrees = scenery.sky_turn_degrees(clear);
        // The renderer multiplies the panorama by this, and the shader is to see the light as it is drawn.
        let intensity = scenery.sky.as_ref().map_or(1.0, |sky| sky.intensity).max(1e-3);
        let inputs =
            (&self.panorama, clear, maps, time_secs, Bits([toward_sun, sunlight]), Bits([turn_degrees, intensity]));
        // Filled outside the memo, which would keep a failure too.
        let Keyed { key, value: (gpu, slot) } =
            uploader.memo.get(inputs, |gpu, _| (gpu.clone(), Arc::new(OnceLock::new())));
        if let Some(known) = slot.get() {
            return Ok(Keyed { key, value: Arc::clone(known) });
        }
        let mut list = [&toward_sun.to_array()[..], &sunlight.to_array(), &[clear.ray_radians()]].concat();
        let mut count = 0;
        for [direction, light] in clear.rays(turn_degrees) {
            list.extend(direction.to_array());
            list.extend((light * intensity).to_array());
            count += 1;
        }
        let runner = PointRunner::new(&self.panorama, &mut uploader.fields, uploader.evaluator)?;
        // The backdrop shows where the result is not finite. One such pixel here would spoil all the light.
        let sound = |light: Vec3| {
            if light.is_finite() { (light / intensity).clamp(Vec3::ZERO, Vec3::splat(MAX_LIGHT)) } else { Vec3::ZERO }
        };
        let lights = runner.run::<Vec3>(count, &list)?.into_iter().map(sound).collect();
        Ok(Keyed { key, value: Arc::clone(slot.get_or_init(|| Arc::new(clear.repainted(&gpu, lights)))) })
    }
}
