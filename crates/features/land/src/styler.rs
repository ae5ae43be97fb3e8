//! Driving `stack/scatter.wgsl`, which runs a scatter's shader for each copy.

use glam::Vec2;
use talweg_core::Diagnostic;
use talweg_fields::{Domain, SharedGrid};
use talweg_gpu::Gpu;
use talweg_graph::{Fields, Job, Result};
use talweg_loader::UserBinder;
use talweg_scatter::{Choice, Instance, Styling};
use wgpu::BufferUsages;

use crate::bake::{FROM_NEIGHBOURS, Kernel, strip_inputs};
use crate::strips::{STRIP_BINDINGS, Strip, StripInputs};

const COPIES_A_DISPATCH: usize = 1 << 18;
/// The fewest copies that a dispatch is sized for, which sets the loop budget of each.
const LEAST_COPIES: usize = 1024;

/// Runs a scatter's shader. A styler owns all of its inputs, so it can run long after the build, as ground cover needs.
pub struct Styler {
    gpu: Gpu,
    domain: Domain,
    inputs: StripInputs,
    strip: Strip,
}

impl Styler {
    /// Gathers the shader's inputs. The caller must declare `shader_access`.
    pub fn new(kernel: &Kernel, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<Self> {
        let inputs = strip_inputs(kernel, domain, fields, job)?;
        Ok(Self { gpu: job.gpu.clone(), domain: *domain, strip: Strip::of(domain, inputs.atlas, job), inputs })
    }

    /// The ground under each copy, in the layout that `surface_under` in `stack/scatter.wgsl` reads.
    fn surfaces(&self, copies: &[Instance]) -> Vec<[f32; 10]> {
        let Domain { map, window, .. } = &self.domain;
        let StripInputs { heights, maps, user, .. } = &self.inputs;
        let uvs: Vec<_> = copies.iter().map(|copy| copy.xz / map.size_meters + 0.5).collect();
        let values = |grid: Option<&SharedGrid>, cells_away: Vec2| {
            let in_window = |uv: &Vec2| (uv * map.dims.cells() + cells_away - window.corner()) / window.dims.cells();
            match grid {
                Some(grid) => grid.sample_each(&Vec::from_iter(uvs.iter().map(in_window))),
                None => vec![0.0; uvs.len()],
            }
        };
        let around = heights.as_ref().filter(|_| user.shader.usage.reads_any(FROM_NEIGHBOURS));
        let [west, north, east, south] = [Vec2::NEG_X, Vec2::NEG_Y, Vec2::X, Vec2::Y].map(|way| values(around, way));
        let heights = values(heights.as_ref(), Vec2::ZERO);
        let cell = map.cell_meters();
        let [flow, wear, deposit, lake] = maps.each_ref().map(|map| values(map.as_ref(), Vec2::ZERO));
        let surface = |(at, uv): (usize, &Vec2)| {
            let behind = Vec2::new(west[at], north[at]);
            let ahead = Vec2::new(east[at], south[at]);
            // Past the edge the height is the edge's, so the two samples are closer there.
            let cells_apart = (uv * map.dims.cells()).min(Vec2::ONE) + ((1.0 - uv) * map.dims.cells()).min(Vec2::ONE);
            let gradient = (ahead - behind) / (cells_apart * cell);
            let bend =
                Vec2::select(cells_apart.cmpeq(Vec2::splat(2.0)), 2.0 * heights[at] - ahead - behind, Vec2::ZERO);
            let curvature = (bend / (cell * cell)).element_sum();
            [uv.x, uv.y, heights[at], gradient.x, gradient.y, curvature, flow[at], wear[at], deposit[at], lake[at]]
        };
        uvs.iter().enumerate().map(surface).collect()
    }

    fn dispatch(
        &self,
        copies: &[Instance],
        choices: &mut [Choice],
        iterations: u32,
    ) -> Result<Option<Diagnostic>, talweg_gpu::GpuError> {
        let gpu = &self.gpu;
        let StripInputs { pipeline, user, below, .. } = &self.inputs;
        let mut strip = self.strip;
        let binder = UserBinder::new(gpu);
        strip.dims = [copies.len() as u32, 1];
        let surfaces = gpu.buffer_of("surfaces of copies", BufferUsages::STORAGE, &self.surfaces(copies));
        let results = gpu.buffer("choices", BufferUsages::STORAGE, size_of_val(choices));
        gpu.queue.write_buffer(&results, 0, bytemuck::cast_slice(choices));
        let strip = gpu.uniform("strip", &strip);
        let buffers = [&strip, &surfaces, &surfaces, &results].map(wgpu::Buffer::as_entire_binding);
        let groups = [gpu.bind("strip", STRIP_BINDINGS, &buffers), binder.bind(user, iterations, &self.domain, below)];

        let mut encoder = gpu.encoder("scatter");
        let mut pass = talweg_gpu::begin_compute("scatter", &mut encoder);
        pass.set_pipeline(pipeline);
        for (index, group) in groups.iter().enumerate() {
            pass.set_bind_group(index as u32, group, &[]);
        }
        pass.dispatch_workgroups(copies.len().div_ceil(64) as u32, 1, 1);
        drop(pass);
        gpu.read_buffer::<u32>(encoder, &results, bytemuck::cast_slice_mut(choices))?;
        let fault = if user.shader.has_loops() { binder.loop_fault(gpu.encoder("loop fault"))? } else { None };
        Ok(fault.map(|fault| user.explain(fault, iterations)))
    }
}

impl Styling for Styler {
    fn choose(&self, copies: &[Instance]) -> Result<Vec<Choice>, Diagnostic> {
        let user = &self.inputs.user;
        let mut choices = Vec::from_iter(copies.iter().map(Choice::usual));
        let iterations = user.iterations_for(LEAST_COPIES);
        let count = user.threads_for(iterations).clamp(LEAST_COPIES, COPIES_A_DISPATCH);
        for (copies, choices) in copies.chunks(count).zip(choices.chunks_mut(count)) {
            let outcome = self.gpu.scoped(|| self.dispatch(copies, choices, iterations)).flatten();
            if let Some(loop_fault) = outcome.map_err(|error| user.shader.error(error.to_string()))? {
                return Err(loop_fault);
            }
        }
        let Some((copy, _)) = copies.iter().zip(&choices).find(|(_, choice)| choice.style.scale() < 0.0) else {
            return Ok(choices);
        };
        Err(user.shader.error(format!(
            "the result is not finite for the copy at x = {:.2} m, z = {:.2} m; look for a division by zero, or `pow`, \
             `sqrt` or `log` of a negative number",
            copy.xz.x, copy.xz.y
        )))
    }
}
