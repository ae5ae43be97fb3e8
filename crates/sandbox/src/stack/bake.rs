//! Running an elevation, mask or colour shader over a grid, a strip of rows at a time.

use std::collections::HashMap;
use std::sync::Arc;

use talweg_core::{CancelFlag, Diagnostic, Key, Picture, Role};
use talweg_erosion::ErosionError;
use talweg_fields::{Dims, Grid, Land, Probe};
use talweg_gpu::{Binding, Gpu};
use talweg_render::{UserBinder, UserInputs, map_texture};
use wgpu::BufferUsages;

use super::HIGHEST_METERS;
use super::plan::{BoundShader, Kernel, Surroundings, TextureInput};

/// The bindings of `stack/strip.wgsl`.
pub const STRIP_BINDINGS: &[Binding] = &[Binding::Uniform, Binding::Input, Binding::Input, Binding::Storage];
/// Small enough to bind anywhere, and to let frames and a cancellation in between.
const STRIP_SAMPLES: usize = 1_100_000;
/// A shader with loops can take thousands of times as long for each sample, and a driver resets a slow dispatch.
const STRIP_SAMPLES_WITH_LOOPS: usize = 1 << 16;
/// `below_at` reads a coarser copy of a larger grid.
const MAX_SAMPLES_BELOW: usize = 8193;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Strip {
    dims: [u32; 2],
    first_row: u32,
    rows: u32,
    size_meters: [f32; 2],
    offset_meters: [f32; 2],
    time_secs: f32,
    sea_level_meters: f32,
    flood_level_meters: f32,
    has_maps: u32,
    wants_probe: u32,
    padding: u32,
}

/// What a colour shader gives an export.
pub struct Paint {
    /// sRGB, with roughness in alpha.
    pub albedo: Picture,
    /// Layers 1 to 4, and 5 to 8. A sample's eight weights add up to 255.
    pub splats: [Picture; 2],
}

/// Runs shaders on one land, and each mask only once.
pub struct Baker<'a> {
    gpu: &'a Gpu,
    land: Land,
    surroundings: Surroundings,
    cancel: &'a CancelFlag,
    masks: HashMap<Key, Arc<Grid>>,
}

impl<'a> Baker<'a> {
    pub fn new(gpu: &'a Gpu, land: Land, surroundings: Surroundings, cancel: &'a CancelFlag) -> Self {
        Self { gpu, land, surroundings, cancel, masks: HashMap::new() }
    }

    /// The land with this layer on it. Samples without a height keep the one below and are marked as flaws.
    pub fn layer(mut self, kernel: &Kernel) -> Result<(Land, Option<Diagnostic>), ErosionError> {
        let mut heights = Grid::new(self.land.lattice.dims, self.run(kernel)?);
        let is_sound = |height: f32| height.abs() <= HIGHEST_METERS;
        let flaw =
            self.first_flaw(kernel, heights.values(), |&height| is_sound(height), "is not finite, or is past 1e9 m,");
        let probe = if self.surroundings.keeps_probes { self.probe(kernel)? } else { None };
        let mut land = Land { probe: probe.or(self.land.probe), ..self.land };
        if flaw.is_some() {
            land.non_finite = Some(Arc::new(heights.map(|height| f32::from(u8::from(!is_sound(height))))));
            heights.merge(&land.heights, |height, below| if is_sound(height) { height } else { below });
        }
        Ok((Land { heights: Arc::new(heights), flow: None, lakes: None, ..land }, flaw))
    }

    pub fn mask(&mut self, kernel: &Kernel) -> Result<Arc<Grid>, ErosionError> {
        if let Some(mask) = self.masks.get(&kernel.key) {
            return Ok(Arc::clone(mask));
        }
        let mut mask = Grid::new(self.land.lattice.dims, self.run(kernel)?);
        if let Some(flaw) = self.first_flaw(kernel, mask.values(), |value| !value.is_nan(), "is not a number") {
            return Err(flaw.into());
        }
        let base = kernel.paint.as_ref().map_or(1.0, |paint| paint.base);
        mask.values_mut().iter_mut().for_each(|value| *value = base * value.clamp(0.0, 1.0));
        if let Some(paint) = kernel.paint.as_ref().filter(|paint| paint.strokes != Default::default()) {
            paint.strokes.iter().for_each(|stroke| stroke.apply(&mut mask, &self.land));
            mask = mask.map(|value| value.clamp(0.0, 1.0));
        }
        Ok(Arc::clone(self.masks.entry(kernel.key).or_insert(Arc::new(mask))))
    }

    /// What the shader passes to `probe`, if it does.
    pub fn probe(&mut self, kernel: &Kernel) -> Result<Option<Arc<Probe>>, ErosionError> {
        if !kernel.shader.mentions("probe") {
            return Ok(None);
        }
        let values = Grid::new(self.land.lattice.dims, self.run_for(kernel, true)?);
        let file = kernel.shader.path().file_name().unwrap_or_default().display();
        Ok(Probe::new(format!("Probe in {file}"), values).map(Arc::new))
    }

    pub fn paint(&mut self, kernel: &Kernel) -> Result<Paint, ErosionError> {
        let samples: Vec<[[u8; 4]; 4]> = self.run(kernel)?;
        if let Some(flaw) = self.first_flaw(kernel, &samples, |sample| sample[3] == [0; 4], "is not finite") {
            return Err(flaw.into());
        }
        let Dims { columns, rows } = self.land.lattice.dims;
        let part = |part: usize| Picture::from_fn(columns, rows, |column, row| samples[row * columns + column][part]);
        Ok(Paint { albedo: part(0), splats: [part(1), part(2)] })
    }

    /// A shader's inputs, with the masks that it reads computed.
    pub fn inputs<Pipeline>(&mut self, tuned: &BoundShader<Pipeline>) -> Result<UserInputs, ErosionError> {
        let texture = |input: &TextureInput| match input {
            TextureInput::Image(view) => Ok(view.clone()),
            TextureInput::Map(mask) => self.mask(mask).map(|mask| map_texture(self.gpu, &mask)),
        };
        let textures = tuned.textures.iter().map(texture).collect::<Result<_, _>>()?;
        let BoundShader { shader, values, seed, loop_budget, .. } = tuned;
        Ok(UserInputs {
            shader: Arc::clone(shader),
            values: values.clone(),
            textures,
            seed: *seed,
            loop_budget: *loop_budget,
        })
    }

    fn first_flaw<T>(
        &self,
        kernel: &Kernel,
        samples: &[T],
        is_sound: impl Fn(&T) -> bool,
        fault: &str,
    ) -> Option<Diagnostic> {
        // Counting is vectorised, and searching is not.
        let count = Some(samples.iter().filter(|sample| !is_sound(sample)).count()).filter(|&count| count > 0)?;
        let first = samples.iter().position(|sample| !is_sound(sample))?;
        let (place, columns) = (self.land.lattice.position_meters(first), self.land.lattice.dims.columns);
        Some(kernel.shader.error(format!(
            "the result {fault} at {count} of {} samples, first at x = {:.2} m, z = {:.2} m (column {}, row {}); look for a \
             division by zero, or `pow`, `sqrt` or `log` of a negative number",
            samples.len(), place.x, place.y, first % columns, first / columns,
        )))
    }

    fn run<T: bytemuck::Pod>(&mut self, kernel: &Kernel) -> Result<Vec<T>, ErosionError> {
        self.run_for(kernel, false)
    }

    fn run_for<T: bytemuck::Pod>(&mut self, kernel: &Kernel, wants_probe: bool) -> Result<Vec<T>, ErosionError> {
        if kernel.shader.role != Role::Elevation && kernel.reads_water() && self.land.flow.is_none() {
            let Surroundings { sea_level_meters, keeps_lakes, .. } = self.surroundings;
            self.land = crate::maps::with_water(&self.land, sea_level_meters, keeps_lakes);
        }
        let inputs = self.inputs(kernel)?;
        self.gpu.scoped(|| self.run_strips(kernel, &inputs, wants_probe))?
    }

    fn run_strips<T: bytemuck::Pod>(
        &self,
        kernel: &Kernel,
        inputs: &UserInputs,
        wants_probe: bool,
    ) -> Result<Vec<T>, ErosionError> {
        let (gpu, land, shader) = (self.gpu, &self.land, &kernel.shader);
        let Dims { columns, rows } = land.lattice.dims;
        let sees_surface = shader.role != Role::Elevation;
        let has_maps = shader.role == Role::Water
            || sees_surface && [".flow", ".wear", ".deposit", ".water_depth"].iter().any(|word| shader.mentions(word));
        let strip_samples = if shader.has_loops() { STRIP_SAMPLES_WITH_LOOPS } else { STRIP_SAMPLES };
        let strip_rows = (strip_samples.min(gpu.largest_binding_bytes() / 16) / columns).clamp(1, rows);
        let storage = |floats: usize| gpu.buffer(BufferUsages::STORAGE, floats * size_of::<f32>());
        let buffers = [
            gpu.buffer(BufferUsages::UNIFORM, size_of::<Strip>()),
            storage((strip_rows + 2) * columns),
            storage(usize::from(has_maps) * 4 * strip_rows * columns),
            storage(strip_rows * columns * size_of::<T>() / size_of::<f32>()),
        ];
        let [strip_buffer, heights_buffer, maps_buffer, results_buffer] = &buffers;
        let binder = UserBinder::new(gpu);
        let groups = [
            gpu.bind(STRIP_BINDINGS, &buffers.each_ref().map(wgpu::Buffer::as_entire_binding)),
            binder.bind(inputs, land, &self.below(kernel)),
        ];

        let mut results = bytemuck::zeroed_vec(columns * rows);
        for (values, first_row) in results.chunks_mut(strip_rows * columns).zip((0..).step_by(strip_rows)) {
            // A small grid always finishes, so that dragging a slider shows land and not a string of cancellations.
            if first_row * columns >= STRIP_SAMPLES / 2 {
                self.cancel.check()?;
            }
            let strip =
                Strip { wants_probe: wants_probe.into(), ..self.strip(first_row, values.len() / columns, has_maps) };
            gpu.queue.write_buffer(strip_buffer, 0, bytemuck::bytes_of(&strip));
            if sees_surface || shader.mentions(".below") {
                let with_halo = first_row.saturating_sub(1) * columns..(first_row + strip_rows + 1).min(rows) * columns;
                let offset_bytes = if first_row == 0 { columns * size_of::<f32>() } else { 0 };
                gpu.queue.write_buffer(
                    heights_buffer,
                    offset_bytes as u64,
                    bytemuck::cast_slice(&land.heights.values()[with_halo]),
                );
            }
            if has_maps {
                let maps = [&land.flow, &land.wear, &land.deposit, &land.lakes];
                let at = |sample: usize| maps.map(|map| map.as_ref().map_or(0.0, |map| map.values()[sample]));
                let texels: Vec<_> = (first_row * columns..).take(values.len()).map(at).collect();
                gpu.queue.write_buffer(maps_buffer, 0, bytemuck::cast_slice(&texels));
            }
            let mut encoder = gpu.encoder();
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&kernel.pipeline);
            groups.iter().zip(0..).for_each(|(group, index)| pass.set_bind_group(index, group, &[]));
            pass.dispatch_workgroups(strip.dims[0].div_ceil(64), strip.rows, 1);
            drop(pass);
            gpu.read_buffer(encoder, results_buffer, values)?;
            if shader.has_loops()
                && let Some(fault) = binder.loop_fault(gpu.encoder())?
            {
                return Err(shader.explain(fault, kernel.loop_budget).into());
            }
        }
        Ok(results)
    }

    fn strip(&self, first_row: usize, rows: usize, has_maps: bool) -> Strip {
        let (lattice, sea_level) = (self.land.lattice, self.surroundings.sea_level_meters);
        Strip {
            dims: [lattice.dims.columns as u32, lattice.dims.rows as u32],
            first_row: first_row as u32,
            rows: rows as u32,
            size_meters: lattice.size_meters.to_array(),
            offset_meters: self.land.offset_meters.to_array(),
            time_secs: self.surroundings.time_secs,
            sea_level_meters: sea_level.unwrap_or(0.0),
            flood_level_meters: sea_level.unwrap_or(-2.0 * HIGHEST_METERS),
            has_maps: has_maps.into(),
            wants_probe: 0,
            padding: 0,
        }
    }

    fn below(&self, kernel: &Kernel) -> wgpu::TextureView {
        let largest = MAX_SAMPLES_BELOW.min(self.gpu.device.limits().max_texture_dimension_2d as usize);
        let heights = match kernel.shader.mentions("below_at") {
            true => self.land.at_most(largest).heights,
            false => Arc::new(Grid::zeros(Dims::square(2))),
        };
        let size = [heights.dims().columns as u32, heights.dims().rows as u32];
        self.gpu.texture_of(size, wgpu::TextureFormat::R32Float, &[bytemuck::cast_slice(heights.values())])
    }
}
