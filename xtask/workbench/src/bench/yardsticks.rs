//! Minimal kernels, as baselines for the benchmarks. Each function returns a closure that runs its kernel `repeats` times
//! and waits for the device.

use talweg_gpu::{Binding, Gpu, GpuError};
use talweg_loader::engine_modules;
use wgpu::BufferUsages;

pub fn stencil(gpu: &Gpu, side: u32, repeats: usize) -> anyhow::Result<impl Fn() -> Result<(), GpuError>> {
    const BINDINGS: &[Binding] = &[Binding::Uniform, Binding::Input, Binding::Storage];
    let [module] = engine_modules(gpu, ["bench/stencil"])?;
    let dims = gpu.buffer_of("stencil", BufferUsages::UNIFORM, &[side; 2]);
    let grids =
        [(); 2].map(|()| gpu.buffer_of("stencil", BufferUsages::STORAGE, &vec![1.0_f32; (side * side) as usize]));
    let ping_pong_groups = [[0, 1], [1, 0]].map(|[from, to]| {
        gpu.bind("stencil", BINDINGS, &[&dims, &grids[from], &grids[to]].map(wgpu::Buffer::as_entire_binding))
    });
    Ok(repeated(
        gpu,
        gpu.compute_pipeline(&module, "stencil", &[BINDINGS]),
        ping_pong_groups.into(),
        [side.div_ceil(64), side],
        repeats,
    ))
}

/// The baseline for agents that emit. `positions` are from 0 to 1.
pub fn emit(
    gpu: &Gpu,
    side: u32,
    positions: &[[f32; 2]],
    repeats: usize,
) -> anyhow::Result<impl Fn() -> Result<(), GpuError> + use<>> {
    const BINDINGS: &[Binding] = &[Binding::Uniform, Binding::Storage, Binding::Storage];
    let [module] = engine_modules(gpu, ["bench/emit"])?;
    let buffers = [
        gpu.buffer_of("emit", BufferUsages::UNIFORM, &[side; 2]),
        gpu.buffer_of("positions", BufferUsages::STORAGE, positions),
        gpu.buffer("sums", BufferUsages::STORAGE, 8 * (side * side) as usize),
    ];
    let group = gpu.bind("emit", BINDINGS, &buffers.each_ref().map(wgpu::Buffer::as_entire_binding));
    Ok(repeated(
        gpu,
        gpu.compute_pipeline(&module, "walk", &[BINDINGS]),
        vec![group],
        [positions.len().div_ceil(64) as u32, 1],
        repeats,
    ))
}

/// The baseline for agents that meet. Each of `boids` is a position in cells and a velocity.
pub fn cell_list(
    gpu: &Gpu,
    side_cells: u32,
    boids: &[[f32; 4]],
    repeats: usize,
) -> anyhow::Result<impl Fn() -> Result<(), GpuError> + use<>> {
    const BINDINGS: &[Binding] =
        &[Binding::Uniform, Binding::Input, Binding::Storage, Binding::Storage, Binding::Storage];
    let [module] = engine_modules(gpu, ["bench/cell_list"])?;
    let dims = gpu.buffer_of("cells", BufferUsages::UNIFORM, &[side_cells; 2]);
    let states = [(); 2].map(|()| gpu.buffer_of("boids", BufferUsages::STORAGE, boids));
    let heads = gpu.buffer("heads", BufferUsages::STORAGE | BufferUsages::COPY_DST, 4 * side_cells.pow(2) as usize);
    let links = gpu.buffer("links", BufferUsages::STORAGE, 4 * boids.len());
    let groups = [[0, 1], [1, 0]].map(|[from, to]| {
        gpu.bind(
            "boids",
            BINDINGS,
            &[&dims, &states[from], &states[to], &heads, &links].map(wgpu::Buffer::as_entire_binding),
        )
    });
    let pipelines = ["bin", "steer"].map(|entry| gpu.compute_pipeline(&module, entry, &[BINDINGS]));
    let workgroups = boids.len().div_ceil(64) as u32;
    let gpu = gpu.clone();
    Ok(move || {
        let mut encoder = gpu.encoder("yardstick");
        for group in groups.iter().cycle().take(repeats) {
            encoder.clear_buffer(&heads, 0, None);
            let mut pass = talweg_gpu::begin_compute("yardstick", &mut encoder);
            pass.set_bind_group(0, group, &[]);
            for pipeline in &pipelines {
                pass.set_pipeline(pipeline);
                pass.dispatch_workgroups(workgroups, 1, 1);
            }
        }
        gpu.finish(encoder)
    })
}

fn repeated(
    gpu: &Gpu,
    pipeline: wgpu::ComputePipeline,
    groups: Vec<wgpu::BindGroup>,
    [across, down]: [u32; 2],
    repeats: usize,
) -> impl Fn() -> Result<(), GpuError> + use<> {
    let gpu = gpu.clone();
    move || {
        let mut encoder = gpu.encoder("yardstick");
        let mut pass = talweg_gpu::begin_compute("yardstick", &mut encoder);
        pass.set_pipeline(&pipeline);
        for group in groups.iter().cycle().take(repeats) {
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(across, down, 1);
        }
        drop(pass);
        gpu.finish(encoder)
    }
}
