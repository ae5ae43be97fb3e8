//! Driving `stack/scatter.wgsl`, which runs a scatter's shader for each copy.

use glam::Vec2;
use talweg_core::Diagnostic;
use talweg_fields::{Domain, SharedGrid};
use talweg_gpu::Gpu;
use talweg_graph::{Fields, Job, Result};
use talweg_scatter::{Choice, Instance, Styling};

use crate::bake::{FROM_NEIGHBOURS, strip_inputs};
use crate::strips::{Kernel, StripInputs, on_cpu, on_gpu};

const COPIES_A_DISPATCH: usize = 1 << 18;
/// Runs a scatter's shader. A styler owns all of its inputs, so it can run long after the build, as ground cover needs.
pub struct Styler {
    inputs: StripInputs,
    processor: Processor,
}

enum Processor {
    Cpu(on_cpu::Runner),
    Gpu(Gpu, on_gpu::Uploaded),
}

impl Styler {
    /// Gathers the shader's inputs. The caller must declare `shader_access`.
    pub fn new(kernel: &Kernel, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<Self> {
        let inputs = strip_inputs(kernel, domain, fields, job)?;
        let processor = if job.is_draft() {
            let gpu = job.gpu.get()?;
            Processor::Gpu(gpu.clone(), on_gpu::Uploaded::new(&inputs, gpu)?)
        } else {
            Processor::Cpu(on_cpu::Runner::new(&inputs))
        };
        Ok(Self { inputs, processor })
    }

    /// The ground under each copy, in the layout that `surface_under` in `stack/scatter.wgsl` reads.
    fn surfaces(&self, copies: &[Instance]) -> Vec<[f32; 10]> {
        let Domain { map, window, .. } = &self.inputs.domain;
        let StripInputs { heights, maps, kernel, .. } = &self.inputs;
        let uvs: Vec<_> = copies.iter().map(|copy| copy.xz / map.size_meters + 0.5).collect();
        let values = |grid: Option<&SharedGrid>, cells_away: Vec2| {
            let in_window = |uv: &Vec2| (uv * map.dims.cells() + cells_away - window.corner()) / window.dims.cells();
            match grid {
                Some(grid) => grid.sample_each(&Vec::from_iter(uvs.iter().map(in_window))),
                None => vec![0.0; uvs.len()],
            }
        };
        let around = heights.as_ref().filter(|_| kernel.shader.usage.reads_any(FROM_NEIGHBOURS));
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
}

impl Styling for Styler {
    fn choose(&self, copies: &[Instance]) -> Result<Vec<Choice>, Diagnostic> {
        let mut choices = Vec::from_iter(copies.iter().map(Choice::usual));
        for (copies, choices) in copies.chunks(COPIES_A_DISPATCH).zip(choices.chunks_mut(COPIES_A_DISPATCH)) {
            let surfaces = self.surfaces(copies);
            let choices: &mut [[u32; 4]] = bytemuck::cast_slice_mut(choices);
            match &self.processor {
                Processor::Cpu(runner) => {
                    runner.run_list(&self.inputs, copies.len(), surfaces.as_flattened(), choices.as_flattened_mut())?;
                }
                Processor::Gpu(gpu, uploaded) => uploaded.run_copies(&self.inputs, gpu, &surfaces, choices)?,
            }
        }
        let Some((copy, _)) = copies.iter().zip(&choices).find(|(_, choice)| choice.style.scale() < 0.0) else {
            return Ok(choices);
        };
        Err(self.inputs.kernel.shader.error(format!(
            "the result is not finite for the copy at x = {:.2} m, z = {:.2} m; look for a division by zero, or `pow`, \
             `sqrt` or `log` of a negative number",
            copy.xz.x, copy.xz.y
        )))
    }
}
