//! The land, as the GPU holds it.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use glam::UVec2;
use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;
use talweg_compute::{DeviceGrid, Kernels, Recorder};
use talweg_core::Image;
use talweg_exact::ExactMath;
use talweg_fields::{DEPOSIT, FLOW, FieldId, Grid, LAKE, Land, Lattice, NON_FINITE, Probe, SharedGrid, WEAR};
use talweg_gpu::{Gpu, GpuError};
use talweg_scene::Bounds;

use crate::close_ups::CloseUps;
use crate::passes::mip_level;
use crate::targets::HDR;
use crate::water_depths::{lake_above_ground, river_texture};
use crate::{Passes, Quality, waterfalls};

/// The largest grid that is drawn. A larger one is drawn from a coarser copy; no screen could show the difference.
const MAX_SAMPLES_A_SIDE: usize = 8193;
/// Cells along a side of the smallest square whose range of heights is kept.
const BLOCK_CELLS: usize = 16;
/// What `pack_maps` packs.
const MAPS: [FieldId; 5] = [FLOW, WEAR, DEPOSIT, LAKE, NON_FINITE];

#[derive(Clone)]
pub struct Ground {
    pub land: Land,
    pub height_range_meters: (f32, f32),
    pub(crate) heights: wgpu::TextureView,
    pub(crate) slopes: wgpu::TextureView,
    pub(crate) maps: wgpu::TextureView,
    openness: Arc<Openness>,
    /// The texture of running water, or else of rivers, laid out as `stream` in `render/scene.wgsl`.
    pub(crate) stream: Option<wgpu::TextureView>,
    /// The places where rivers fall, and how many there are. Running water has none.
    pub(crate) waterfalls: Option<(wgpu::Buffer, u32)>,
    pub(crate) close_ups: CloseUps,
    probe: OnceLock<wgpu::TextureView>,
    /// The range of heights in each block; then in each square of four blocks, and so on up to the whole.
    ranges: Arc<[Image<(f32, f32)>]>,
}

/// The ambient occlusion of the land as it was built. Taking it from carved or sculpted heights would make a picture
/// depend on which of those happened to be drawn first.
struct Openness {
    heights: wgpu::TextureView,
    lattice: Lattice,
    /// The texture for each `Quality`. Full quality is costly on a software adapter, so each is made when first drawn.
    by_quality: [OnceLock<wgpu::TextureView>; 2],
}

impl Ground {
    pub const MAPS_SHADER: &str = "render/maps";

    /// Uploads the land. `map_kernels` are the kernels of `MAPS_SHADER`, used if the land is already on the device.
    pub fn new(gpu: &Gpu, passes: &Passes, map_kernels: Option<&Kernels>, land: &Land) -> Self {
        let (land, heights) = upload(gpu, land);
        let ranges = block_ranges(&land.heights);
        let falls = waterfalls::find(&land);
        let waterfalls = (!falls.is_empty())
            .then(|| (gpu.buffer_of("waterfalls", wgpu::BufferUsages::STORAGE, &falls), falls.len() as u32));
        Self {
            stream: river_texture(gpu, &land),
            waterfalls,
            ..Self::with_ranges(gpu, passes, map_kernels, land, heights, ranges)
        }
    }

    /// This ground with `land`, whose heights are on the GPU and differ from this ground's by `change_meters`, from its
    /// least to its most. Only the range of the heights is read back, and rivers are left as they were.
    pub fn moved(
        &self,
        gpu: &Gpu,
        passes: &Passes,
        map_kernels: Option<&Kernels>,
        land: &Land,
        change_meters: RangeInclusive<f32>,
    ) -> Self {
        let (land, heights) = upload(gpu, land);
        let whole =
            on_device(&land.heights, |recorder, heights| recorder.range(heights)).unwrap_or((f32::MIN, f32::MAX));
        let mut ranges = self.ranges.to_vec();
        for (low, high) in ranges.iter_mut().flat_map(|level| &mut level.pixels) {
            *low = whole.0.max(*low + change_meters.start());
            *high = whole.1.min(*high + change_meters.end());
        }
        Self {
            stream: self.stream.clone(),
            waterfalls: self.waterfalls.clone(),
            ..Self::with_ranges(gpu, passes, map_kernels, land, heights, ranges.into())
        }
    }

    fn with_ranges(
        gpu: &Gpu,
        passes: &Passes,
        map_kernels: Option<&Kernels>,
        land: Land,
        heights: wgpu::TextureView,
        ranges: Arc<[Image<(f32, f32)>]>,
    ) -> Self {
        let size = [heights.texture().width(), heights.texture().height()];
        let mut encoder = gpu.encoder("ground");
        let slopes = passes.relief.slopes(gpu, &mut encoder, &heights, land.lattice);
        let maps = if MAPS.iter().any(|id| land.fields.contains_key(id)) {
            passes.relief.mipmapped(gpu, &mut encoder, size, |texture| {
                let packed = map_kernels.and_then(|kernels| pack_maps_on_device(kernels, &land, texture));
                if packed.is_none() {
                    gpu.write_mip_level(texture, 0, bytemuck::cast_slice(&pack_maps(&land)));
                }
            })
        } else {
            // Some drivers compile a shader again for a texture whose size is a power of two.
            passes.relief.mipmapped(gpu, &mut encoder, [3, 3], |_| {})
        };
        gpu.queue.submit([encoder.finish()]);
        let openness =
            Arc::new(Openness { heights: heights.clone(), lattice: land.lattice, by_quality: Default::default() });
        let height_range_meters = ranges[ranges.len() - 1].pixels[0];
        Self {
            close_ups: CloseUps::new(gpu, &land, &[]),
            land,
            height_range_meters,
            heights,
            slopes,
            maps,
            openness,
            stream: None,
            waterfalls: None,
            probe: OnceLock::new(),
            ranges,
        }
    }

    /// This ground with the heights of `land`, for use while a brush is at work. The maps and the ambient occlusion are
    /// left as they were.
    pub fn reshaped(&self, gpu: &Gpu, passes: &Passes, land: &Land) -> Self {
        let (land, heights) = upload(gpu, land);
        self.with_heights(gpu, passes, land, heights)
    }

    /// This ground with running water: the simulation's textures of the eroded heights and of the stream.
    pub fn with_water(
        &self,
        gpu: &Gpu,
        passes: &Passes,
        land: Land,
        [heights, stream]: [wgpu::TextureView; 2],
    ) -> Self {
        Self { stream: Some(stream), waterfalls: None, ..self.with_heights(gpu, passes, land, heights) }
    }

    fn with_heights(&self, gpu: &Gpu, passes: &Passes, land: Land, heights: wgpu::TextureView) -> Self {
        let mut encoder = gpu.encoder("ground slopes");
        let slopes = passes.relief.slopes(gpu, &mut encoder, &heights, land.lattice);
        gpu.queue.submit([encoder.finish()]);
        let is_same = land.heights.is_same(&self.land.heights);
        let ranges = if is_same { Arc::clone(&self.ranges) } else { block_ranges(&land.heights) };
        let height_range_meters = ranges[ranges.len() - 1].pixels[0];
        Self {
            land: Land { probe: self.land.probe.clone(), close_ups: Arc::clone(&self.land.close_ups), ..land },
            height_range_meters,
            heights,
            slopes,
            ranges,
            ..self.clone()
        }
    }

    /// This ground with finer land in some windows. They are coarsest first, each with whether it follows the eye.
    pub fn with_close_ups(&self, gpu: &Gpu, windows: &[(Land, bool)]) -> Self {
        let land = Land { close_ups: windows.iter().map(|(window, _)| window.clone()).collect(), ..self.land.clone() };
        Self { close_ups: CloseUps::new(gpu, &self.land, windows), land, ..self.clone() }
    }

    pub fn with_probe(&self, probe: Option<Arc<Probe>>) -> Self {
        Self { land: Land { probe, ..self.land.clone() }, probe: OnceLock::new(), ..self.clone() }
    }

    /// The probe's texture, made on first use. A texel holds the value's place in the range, whether there is a value,
    /// and whether the value is not finite.
    pub(crate) fn probe(&self, gpu: &Gpu) -> &wgpu::TextureView {
        let upload = || {
            let Some(probe) = &self.land.probe else { return gpu.texture_of("no probe", [3, 3], HDR, &[&[0; 72]]) };
            let dims = probe.values.dims().at_most(4097);
            let (low, high) = probe.range;
            let texels = Image::from_fn(dims.columns, dims.rows, |x, y| {
                match probe.at(dims.uv_of(x, y)) {
                    Some(value) if value.is_finite() => {
                        [(value - low) / (high - low).max(f32::MIN_POSITIVE), 1.0, 0.0, 0.0]
                    }
                    Some(_) => [0.0, 0.0, 1.0, 0.0],
                    None => [0.0; 4],
                }
                .map(f16::from_f32)
            });
            gpu.texture_of(
                "probe",
                [dims.columns as u32, dims.rows as u32],
                HDR,
                &[bytemuck::cast_slice(&texels.pixels)],
            )
        };
        self.probe.get_or_init(upload)
    }

    pub(crate) fn openness(&self, gpu: &Gpu, passes: &Passes, quality: Quality) -> &wgpu::TextureView {
        let Openness { heights, lattice, by_quality } = &*self.openness;
        if let Some(best) = by_quality[Quality::Full as usize].get() {
            return best;
        }
        by_quality[quality as usize].get_or_init(|| passes.relief.openness(gpu, heights, *lattice, quality))
    }

    /// The box around a square of cells. `side_cells` must be a power of two, at least 16, and `corner` a multiple of
    /// it.
    pub(crate) fn bounds_of(&self, corner: UVec2, side_cells: u32) -> Bounds {
        let level = ((side_cells as usize / BLOCK_CELLS).ilog2() as usize).min(self.ranges.len() - 1);
        let block = corner / side_cells;
        let cells = self.land.lattice.dims.cells();
        let xz = |sample: UVec2| (sample.as_vec2().min(cells) / cells - 0.5) * self.land.lattice.size_meters;
        Bounds::over(xz(corner), xz(corner + side_cells), self.ranges[level].at(block.x as usize, block.y as usize))
    }
}

/// Runs `work` on a grid's device copy. Returns `None` if the grid is not on the device, or if `work` fails.
fn on_device<T>(grid: &SharedGrid, work: impl FnOnce(&Recorder, &DeviceGrid) -> Result<T, GpuError>) -> Option<T> {
    let remote = grid.remote::<DeviceGrid>()?;
    remote.device.record("textures", |recorder| work(recorder, remote)).ok()
}

fn upload(gpu: &Gpu, land: &Land) -> (Land, wgpu::TextureView) {
    let land = land.at_most(MAX_SAMPLES_A_SIDE.min(gpu.device.limits().max_texture_dimension_2d as usize));
    let size = [land.lattice.dims.columns as u32, land.lattice.dims.rows as u32];
    let copied = on_device(&land.heights, |recorder, heights| Ok(recorder.texture_of("heights", heights)));
    let heights = copied.unwrap_or_else(|| {
        gpu.texture_of(
            "heights",
            size,
            wgpu::TextureFormat::R32Float,
            &[bytemuck::cast_slice(land.heights.read_back().values())],
        )
    });
    (land, heights)
}

fn block_ranges(heights: &SharedGrid) -> Arc<[Image<(f32, f32)>]> {
    const EMPTY: (f32, f32) = (f32::MAX, f32::MIN);
    let widen = |a: (f32, f32), b: (f32, f32)| (a.0.min(b.0), a.1.max(b.1));
    let dims = heights.dims();
    let samples_of = |block: usize, len: usize| block * BLOCK_CELLS..((block + 1) * BLOCK_CELLS + 1).min(len);
    let [width, height] = [dims.columns, dims.rows].map(|len| (len - 1).div_ceil(BLOCK_CELLS));
    let found = on_device(heights, |recorder, heights| recorder.block_ranges(heights, BLOCK_CELLS));
    let finest = Image::from_fn(width, height, |x, y| match &found {
        Some(ranges) => ranges[y * width + x].into(),
        None => {
            let values =
                samples_of(y, dims.rows).flat_map(|row| &heights.read_back().row(row)[samples_of(x, dims.columns)]);
            values.map(|&value| (value, value)).fold(EMPTY, widen)
        }
    });
    let coarser = |finer: &Image<(f32, f32)>| {
        let of_four = |x: usize, y: usize| (0..4).map(|at| finer.at(2 * x + at % 2, 2 * y + at / 2)).fold(EMPTY, widen);
        (finer.pixels.len() > 1).then(|| Image::from_fn(finer.width.div_ceil(2), finer.height.div_ceil(2), of_four))
    };
    std::iter::successors(Some(finest), coarser).collect()
}

fn pack_maps_on_device(kernels: &Kernels, land: &Land, texture: &wgpu::Texture) -> Option<()> {
    if land.fields.contains_key(&NON_FINITE) {
        return None;
    }
    on_device(&land.heights, |recorder, heights| {
        let map =
            |id| land.fields.get(&id).map_or_else(|| recorder.zeros(heights.dims), |grid| recorder.of_shared(grid));
        let [flow, wear, deposit, lakes] = [FLOW, WEAR, DEPOSIT, LAKE].map(map);
        let texels = mip_level(texture, 0);
        recorder.over(kernels, heights.dims).run(
            "pack_maps",
            &[
                ("heights", heights),
                ("flow", &flow),
                ("wear", &wear),
                ("deposit", &deposit),
                ("lakes", &lakes),
                ("texels", &texels),
            ],
        );
        Ok(())
    })
}

/// The texels of `maps` in `render/scene.wgsl`.
fn pack_maps(land: &Land) -> Vec<f16> {
    let dims = land.lattice.dims;
    let [flow, wear, deposit, lakes, non_finite] = MAPS.map(|id| land.field(&id));
    let heights: &Grid = land.heights.read_back();
    let mut texels = vec![f16::ZERO; 4 * dims.samples()];
    texels.par_chunks_mut(4 * dims.columns).enumerate().for_each(|(row, texels)| {
        let texel = |column: usize| {
            let value = |map: Option<&Grid>| map.map_or(0.0, |map| map.at(column, row).min(6e4));
            let flow = flow.map_or(0.0, |flow| flow.at(column, row).max(1e-12).exact_log2());
            let wear = if value(non_finite) > 0.0 { -1.0 } else { value(wear) };
            let lake = lakes.map_or(0.0, |lakes| lake_above_ground(heights, lakes, column, row));
            [flow, wear, value(deposit), lake]
        };
        texels.convert_from_f32_slice((0..dims.columns).map(texel).collect::<Vec<_>>().as_flattened());
    });
    texels
}
