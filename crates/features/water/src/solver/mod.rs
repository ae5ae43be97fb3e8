//! Running water, as compute passes. Its state stays on the GPU, and a tick reads back only a few tallies.

mod checkpoint;
mod coupling;
mod fill;
mod floaters;
mod kernels;
mod quantum;
mod readout;
mod sources;

use std::sync::Arc;

use talweg_exact::ExactMath;
use talweg_fields::WaterBudget;

use crate::{Borders, Simulation};

pub use checkpoint::WaterSnapshot;
pub use coupling::SensedWater;
pub use fill::filled;
use floaters::Floaters;
pub use floaters::Launch;
use glam::Vec2;
pub use kernels::WaterKernels;
pub use readout::{Shifts, WaterGrids, WaterTextures};
use sources::{Inflow, METERS_PER_SEC_IN_MM_PER_HOUR};
use talweg_fields::{Grid, Lattice};
use talweg_gpu::GpuError;
use talweg_runtime::Tick;
use wgpu::{BufferUsages, ComputePass, ComputePipeline};

/// The most samples along a side of the water's grid. Its largest buffer is then half of what every device can bind.
pub const MAX_SAMPLES_A_SIDE: usize = 2049;
/// The most sub-steps in a tick. Water that would need more is slowed down instead, so that a tick always ends.
const MAX_SUB_STEPS: f32 = 256.0;
/// The work in one submission: about a tenth of a second for a laptop's built-in graphics. A driver resets a device
/// that is held for seconds.
const SAMPLE_STEPS_A_SUBMISSION: usize = 1 << 24;
/// Must match `ROWS` in `water/totals.wgsl`.
const TOTALS_ROWS: usize = 32;

/// What water runs over.
#[derive(Clone)]
pub struct Bed {
    pub lattice: Lattice,
    pub heights: Arc<Grid>,
    pub hardness: Option<Arc<Grid>>,
    pub sea_level_meters: Option<f32>,
}

talweg_core::gpu_struct! {
    #[wgsl("water/state", Tick)]
    #[derive(Default)]
    struct Uniform {
        dims: [u32; 2],
        cell_meters: Vec2,
        wind_meters_per_sec: Vec2,
        quantum_meters: f32,
        sea_level_meters: f32,
        tick_secs: f32,
        step_secs: f32,
        number: u32,
        is_open: u32,
        rain_quanta: f32,
        evaporation_quanta: f32,
        erosion: f32,
        bank_slope: f32,
        soil_quantum_meters: f32,
        friction: f32,
        has_momentum: u32,
        wraps: u32,
    }
}

talweg_core::gpu_struct! {
    #[wgsl("water/state", Cell)]
    struct Cell {
        bed_meters: f32,
        depth_quanta: u32,
    }
}

talweg_core::gpu_struct! {
    #[wgsl("water/state", Soil)]
    struct Soil {
        shift_quanta: i32,
        load_quanta: i32,
        wetness: f32,
    }
}

/// The counts that the GPU keeps, in quanta. The fields from `held` on are counted afresh at each tick.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
struct Tallies {
    added: u64,
    drained: u64,
    evaporated: u64,
    carried_off: u64,
    held: u64,
    /// A cell's width over this speed is the longest sub-step that is safe.
    pace_meters_per_sec: f32,
    deepest: u32,
}

/// The passes that a benchmark times apart.
#[derive(Clone, Copy)]
pub enum Part {
    Flow,
    Sediment,
}

pub struct Water {
    kernels: Arc<WaterKernels>,
    bed: Bed,
    uniform: Uniform,
    uniform_buffer: wgpu::Buffer,
    cells: wgpu::Buffer,
    faces: wgpu::Buffer,
    rocks: wgpu::Buffer,
    /// `rocks` as the bed has them, once `shift_bed` has been used on it.
    unshifted_rocks: Option<wgpu::Buffer>,
    soils: wgpu::Buffer,
    tally_buffer: wgpu::Buffer,
    state: wgpu::BindGroup,
    scratch: wgpu::BindGroup,
    floaters: Option<Floaters>,
    tallies: Tallies,
    /// The volumes, in cubic metres, that are no longer in `tallies`, which start again whenever the quantum changes.
    earlier: WaterBudget,
    /// The sub-steps taken over all ticks so far.
    pub sub_steps: u64,
}

impl Water {
    /// Water on `bed`, with the depths and velocities of `start`. Without those, the land starts dry.
    pub fn new(kernels: &Arc<WaterKernels>, bed: Bed, start: Option<(Grid, Vec<Vec2>)>) -> Result<Self, GpuError> {
        let gpu = &kernels.gpu;
        let lattice = bed.lattice;
        let soil_quantum_meters = quantum::usual_meters(&bed.heights, lattice);
        let samples = lattice.dims.samples();
        let (depths, velocities) = start.unwrap_or_else(|| (Grid::zeros(lattice.dims), vec![Vec2::ZERO; samples]));
        let quantum_meters = quantum::fitted_meters(soil_quantum_meters, depths.range().1, None);
        let cell = |&depth: &f32| Cell { bed_meters: 0.0, depth_quanta: (depth / quantum_meters).round() as u32 };
        let cells: Vec<_> = depths.values().iter().map(cell).collect();
        let face = |(index, velocity): (usize, &Vec2)| {
            let sample = Vec2::new((index % lattice.dims.columns) as f32, (index / lattice.dims.columns) as f32);
            let velocity = Vec2::select(sample.cmplt(lattice.dims.cells()), *velocity, Vec2::ZERO);
            [velocity, velocity * depths.values()[index]]
        };
        let faces: Vec<_> = velocities.iter().enumerate().map(face).collect();
        let tallies =
            Tallies { added: cells.iter().map(|cell| u64::from(cell.depth_quanta)).sum(), ..Tallies::default() };

        let mut water = gpu.scoped(|| {
            let storage =
                |label, bytes_a_sample: usize| gpu.buffer(label, BufferUsages::STORAGE, samples * bytes_a_sample);
            let buffers = [
                gpu.buffer("water tick", BufferUsages::UNIFORM, size_of::<Uniform>()),
                gpu.buffer_of("water cells", BufferUsages::STORAGE, &cells),
                gpu.buffer_of("water faces", BufferUsages::STORAGE, &faces),
                storage("water rock", size_of::<Vec2>()),
                storage("water soil", size_of::<Soil>()),
                gpu.buffer_of("water tallies", BufferUsages::STORAGE, &[tallies]),
            ];
            let state =
                gpu.bind("water state", kernels::STATE, &buffers.each_ref().map(wgpu::Buffer::as_entire_binding));
            let scratch = storage("water scratch", size_of::<[u32; 4]>());
            let scratch = gpu.bind("water scratch", kernels::SCRATCH, &[scratch.as_entire_binding()]);
            let [uniform_buffer, cells, faces, rocks, soils, tally_buffer] = buffers;
            let dims = [lattice.dims.columns as u32, lattice.dims.rows as u32];
            let uniform = Uniform {
                dims,
                cell_meters: lattice.cell_meters(),
                wraps: lattice.dims.wraps.into(),
                quantum_meters,
                soil_quantum_meters,
                ..Uniform::default()
            };
            let kernels = Arc::clone(kernels);
            let bed = bed.clone();
            Self {
                kernels,
                bed,
                uniform,
                uniform_buffer,
                cells,
                faces,
                rocks,
                unshifted_rocks: None,
                soils,
                tally_buffer,
                state,
                scratch,
                floaters: None,
                tallies,
                earlier: WaterBudget::default(),
                sub_steps: 0,
            }
        })?;
        water.set_bed(bed)?;
        Ok(water)
    }

    pub fn bed(&self) -> &Bed {
        &self.bed
    }

    /// Changes the land, on the same grid, under the water. Depths stay as they are, as does what has been cut or laid.
    pub fn set_bed(&mut self, bed: Bed) -> Result<(), GpuError> {
        assert_eq!(bed.lattice, self.bed.lattice);
        let hardness = |index: usize| bed.hardness.as_ref().map_or(0.0, |mask| mask.values()[index]);
        let rocks: Vec<_> =
            bed.heights.values().iter().enumerate().map(|(index, &height)| [height, hardness(index)]).collect();
        self.kernels.gpu.queue.write_buffer(&self.rocks, 0, bytemuck::cast_slice(&rocks));
        self.uniform.sea_level_meters = bed.sea_level_meters.unwrap_or(f32::MIN);
        self.bed = bed;
        self.unshifted_rocks = None;
        self.refresh()
    }

    /// How far the ground has risen.
    pub fn shifts(&self) -> Result<Shifts, GpuError> {
        let quanta = self.read::<Soil>(&self.soils)?.iter().map(|soil| soil.shift_quanta).collect();
        Ok(Shifts { dims: self.bed.lattice.dims, quantum_meters: self.uniform.soil_quantum_meters, quanta })
    }

    /// Subtracts `shifts` from the water's own, once they have become part of the bed.
    pub fn subtract_shifts(&mut self, shifts: &Shifts) -> Result<(), GpuError> {
        let mut soils = self.read::<Soil>(&self.soils)?;
        for (soil, kept) in soils.iter_mut().zip(&shifts.quanta) {
            soil.shift_quanta = soil.shift_quanta.wrapping_sub(*kept);
        }
        self.kernels.gpu.queue.write_buffer(&self.soils, 0, bytemuck::cast_slice(&soils));
        self.refresh()
    }

    pub fn set_floaters(&mut self, launches: Vec<Launch>) -> Result<(), GpuError> {
        if self.floaters.as_ref().map_or(&[][..], |floaters| &floaters.launches) == launches {
            return Ok(());
        }
        self.floaters = if launches.is_empty() {
            None
        } else {
            Some(Floaters::new(&self.kernels.gpu, launches, self.floaters.as_ref())?)
        };
        self.refresh()
    }

    /// Brings everything that follows from the state up to date, with no time passing.
    fn refresh(&mut self) -> Result<(), GpuError> {
        let still = Uniform { tick_secs: 0.0, rain_quanta: 0.0, evaporation_quanta: 0.0, is_open: 0, ..self.uniform };
        self.run(still, &[], |water, pass| water.over_grid(pass, &water.kernels.make_bed))
    }

    pub fn tick(&mut self, tick: &Tick, settings: &Simulation) -> Result<(), GpuError> {
        let tick_secs = settings.step_secs;
        let lattice = self.bed.lattice;
        let needed = self.tallies.pace_meters_per_sec * tick_secs / lattice.cell_meters().min_element();
        let sub_steps = needed.ceil().clamp(1.0, MAX_SUB_STEPS);
        let mut inflow = Inflow::of(&tick.sources, lattice);
        self.fit_quantum(&inflow, settings)?;
        let to_quanta = tick_secs / self.uniform.quantum_meters;
        self.sub_steps += sub_steps as u64;
        self.uniform = Uniform {
            wind_meters_per_sec: tick.wind_meters_per_sec,
            tick_secs,
            step_secs: tick_secs / sub_steps,
            number: self.uniform.number.wrapping_add(1),
            is_open: (settings.borders == Borders::Open).into(),
            rain_quanta: settings.rain_mm_per_hour * METERS_PER_SEC_IN_MM_PER_HOUR * to_quanta,
            evaporation_quanta: settings.evaporation_mm_per_hour * METERS_PER_SEC_IN_MM_PER_HOUR * to_quanta,
            erosion: settings.erosion,
            friction: settings.friction,
            has_momentum: settings.has_momentum.into(),
            bank_slope: settings.bank_angle_degrees.to_radians().exact_tan(),
            ..self.uniform
        };
        let held_back =
            inflow.count_in_quanta(to_quanta, self.uniform.number) * self.volume_of(self.uniform.quantum_meters);
        self.earlier.undelivered += held_back + inflow.missed_cubic_meters_per_sec * f64::from(tick_secs);
        self.earlier.asked_of_springs += inflow.springs_cubic_meters_per_sec * f64::from(tick_secs);
        let (tiles, discs) = inflow.tiled();
        let mut parts = vec![Part::Flow; sub_steps as usize];
        if settings.erosion > 0.0 {
            parts.push(Part::Sediment);
        }
        self.run(self.uniform, &parts, |water, pass| {
            if !tiles.is_empty() {
                let gpu = &water.kernels.gpu;
                let lists = [
                    gpu.buffer_of("pour tiles", BufferUsages::STORAGE, &tiles),
                    gpu.buffer_of("pour sources", BufferUsages::STORAGE, &discs),
                ];
                pass.set_bind_group(
                    1,
                    &gpu.bind("pour", kernels::POUR, &lists.each_ref().map(wgpu::Buffer::as_entire_binding)),
                    &[],
                );
                pass.set_pipeline(&water.kernels.pour);
                pass.dispatch_workgroups(tiles.len() as u32, 1, 1);
            }
        })
    }

    /// Runs one part of the last tick again and again, and waits for it.
    pub fn repeat(&self, part: Part, count: usize) -> Result<(), GpuError> {
        let mut encoder = self.kernels.gpu.encoder("water, repeated");
        let mut pass = self.begin(&mut encoder);
        for _ in 0..count {
            self.encode(&mut pass, part);
        }
        drop(pass);
        self.kernels.gpu.finish(encoder)
    }

    pub fn budget(&self) -> WaterBudget {
        let tallies = self.tallies;
        let earlier = self.earlier;
        let quantum = self.volume_of(self.uniform.quantum_meters);
        WaterBudget {
            added: earlier.added + tallies.added as f64 * quantum,
            drained: earlier.drained + tallies.drained as f64 * quantum,
            evaporated: earlier.evaporated + tallies.evaporated as f64 * quantum,
            held: tallies.held as f64 * quantum,
            asked_of_springs: earlier.asked_of_springs,
            undelivered: earlier.undelivered.max(0.0),
            carried_off: tallies.carried_off as f64 * self.volume_of(self.uniform.soil_quantum_meters),
        }
    }

    /// The volume, in cubic metres, of this depth on one sample.
    fn volume_of(&self, depth_meters: f32) -> f64 {
        f64::from(depth_meters) * self.uniform.cell_meters.as_dvec2().element_product()
    }

    /// Recounts the water, if the coming tick needs another quantum. That reads a grid back, but happens only when the
    /// depths or the sources have changed several times over.
    fn fit_quantum(&mut self, inflow: &Inflow, settings: &Simulation) -> Result<(), GpuError> {
        let old_meters = self.uniform.quantum_meters;
        let secs = settings.step_secs;
        let samples = self.bed.lattice.dims.samples();
        let [rain, evaporation] = [settings.rain_mm_per_hour, settings.evaporation_mm_per_hour]
            .map(|rate| rate * METERS_PER_SEC_IN_MM_PER_HOUR);
        let deepest_meters = self.tallies.deepest as f32 * old_meters + (inflow.fastest_meters_per_sec() + rain) * secs;
        let totals = inflow.totals_meters_per_sec().chain([rain, evaporation].map(|rate| rate * samples as f32));
        let weakest_meters = totals.filter(|&total| total > 0.0).reduce(f32::min).map(|total| total * secs);
        let new_meters = quantum::fitted_meters(old_meters, deepest_meters, weakest_meters);
        if new_meters == old_meters {
            return Ok(());
        }
        // What rounding takes from one sample goes to the next that is wet, so less than a quantum is lost in all.
        let mut cells = self.read::<Cell>(&self.cells)?;
        let ratio = f64::from(old_meters) / f64::from(new_meters);
        let mut remainder = 0.0;
        for cell in cells.iter_mut().filter(|cell| cell.depth_quanta > 0) {
            let exact = f64::from(cell.depth_quanta) * ratio + remainder;
            cell.depth_quanta = exact as u32;
            remainder = exact.fract();
        }
        let budget = self.budget();
        let held = cells.iter().map(|cell| u64::from(cell.depth_quanta)).sum();
        let undelivered = self.earlier.undelivered + remainder * self.volume_of(new_meters);
        self.earlier = WaterBudget { added: budget.drained + budget.evaporated, undelivered, ..budget };
        self.tallies = Tallies { added: held, drained: 0, evaporated: 0, held, ..self.tallies };
        self.uniform.quantum_meters = new_meters;
        self.kernels.gpu.queue.write_buffer(&self.cells, 0, bytemuck::cast_slice(&cells));
        self.kernels.gpu.queue.write_buffer(&self.tally_buffer, 0, bytemuck::bytes_of(&self.tallies));
        Ok(())
    }

    /// Runs `work` and then `parts`, takes the totals, moves the floaters, and reads the tallies back.
    fn run(
        &mut self,
        uniform: Uniform,
        parts: &[Part],
        work: impl FnOnce(&Self, &mut ComputePass),
    ) -> Result<(), GpuError> {
        let gpu = &self.kernels.gpu;
        let dims = self.bed.lattice.dims;
        let mut tallies = [Tallies::default()];
        gpu.scoped(|| {
            gpu.queue.write_buffer(&self.uniform_buffer, 0, bytemuck::bytes_of(&uniform));
            let mut encoder = gpu.encoder("water tick");
            encoder.clear_buffer(&self.tally_buffer, std::mem::offset_of!(Tallies, held) as u64, None);
            let mut pass = self.begin(&mut encoder);
            work(self, &mut pass);
            for (index, parts) in parts.chunks(gpu.shortened(SAMPLE_STEPS_A_SUBMISSION / dims.samples())).enumerate() {
                if index > 0 {
                    drop(pass);
                    gpu.queue.submit([std::mem::replace(&mut encoder, gpu.encoder("water tick")).finish()]);
                    pass = self.begin(&mut encoder);
                }
                for &part in parts {
                    self.encode(&mut pass, part);
                }
            }
            pass.set_pipeline(&self.kernels.totals);
            pass.dispatch_workgroups(dims.columns.div_ceil(64) as u32, dims.rows.div_ceil(TOTALS_ROWS) as u32, 1);
            if let Some(floaters) = &self.floaters {
                pass.set_bind_group(1, &floaters.bindings, &[]);
                pass.set_pipeline(&self.kernels.drift);
                pass.dispatch_workgroups(floaters.launches.len().div_ceil(64) as u32, 1, 1);
            }
            drop(pass);
            gpu.read_buffer(encoder, &self.tally_buffer, &mut tallies)
        })??;
        [self.tallies] = tallies;
        Ok(())
    }

    fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> ComputePass<'a> {
        let mut pass = talweg_gpu::begin_compute("water", encoder);
        pass.set_bind_group(0, &self.state, &[]);
        pass
    }

    fn encode(&self, pass: &mut ComputePass, part: Part) {
        let pipelines = match part {
            Part::Flow if self.uniform.has_momentum != 0 => &self.kernels.momentum,
            Part::Flow => &self.kernels.flow,
            Part::Sediment => &self.kernels.sediment,
        };
        pass.set_bind_group(1, &self.scratch, &[]);
        for pipeline in pipelines {
            self.over_grid(pass, pipeline);
        }
    }

    fn over_grid(&self, pass: &mut ComputePass, pipeline: &ComputePipeline) {
        pass.set_pipeline(pipeline);
        pass.dispatch_workgroups(self.uniform.dims[0].div_ceil(64), self.uniform.dims[1], 1);
    }
}
