//! Driving `erosion/fluvial.wgsl`. Each function is the GPU version of the CPU reference that its comment names.

use std::sync::Arc;

use talweg_compute::{DeviceGrid, Launcher};
use talweg_core::hash_u32;
use talweg_fields::{Dims, Interpolation, Patch};
use talweg_graph::Result;

use super::inherit::{BEND_WIDTHS_CELLS, CUBIC_SHARE};
use super::river::MAIN_RIVER_SHARE;
use super::schedule::Schedule;
use super::sharp::{SharpSchedule, Summits};
use super::valley_floors::LOBES;
use crate::context::DeviceMasks;
use crate::drainage::NO_SEA_METERS;
use crate::fluvial::Fluvial;
use crate::level::Statistics;
use crate::{Level, OnDevice, PassContext};

talweg_core::gpu_struct! {
    #[wgsl("erosion/fluvial", Level)]
    struct Uniform {
        sea_level_meters: f32,
        depth_unit_meters: f32,
        maturity: f32,
        bed_cells: f32,
        planation_meters: f32,
        delta_share: f32,
        deepest_fill_meters: f32,
        has_rain: u32,
    }
}

/// One level, part way through.
struct LevelState<'a> {
    device: &'a OnDevice<'a>,
    kernels: Launcher<'a>,
    uniform: Uniform,
    sharp: SharpSchedule,
    keeps_lakes: bool,
    seed: u32,
}

/// The GPU version of `erode_level`, for a finer level of sharp relief.
pub fn finer_level(
    device: &OnDevice,
    base: &DeviceGrid,
    coarser: &Level,
    settings: &Fluvial,
    context: &mut PassContext,
) -> Result<Level> {
    let domain = device.domain;
    let index = coarser.index + 1;
    let guide = coarser.guide.as_ref().expect("sharp relief has a guide");
    let mut statistics = if domain.is_whole() {
        Statistics { range_meters: device.range(base)?, ..Statistics::default() }
    } else {
        coarser.statistics.finer(&domain)
    };
    let (lowest, highest) = statistics.range_meters;
    let width_meters = domain.map.size_meters.max_element();
    let schedule = Schedule::of(index, settings, (highest - lowest + settings.uplift_meters) / width_meters);
    let seed = hash_u32(hash_u32(settings.seed) ^ index as u32);
    let sharp = SharpSchedule::of(index, settings, &schedule, seed, width_meters);
    let uniform = Uniform {
        sea_level_meters: context.sea_level_meters.unwrap_or(NO_SEA_METERS),
        depth_unit_meters: schedule.steepness * domain.cell_meters().min_element(),
        maturity: schedule.maturity,
        bed_cells: sharp.bed_cells,
        planation_meters: sharp.planation_meters,
        delta_share: sharp.delta_share,
        deepest_fill_meters: schedule.deepest_fill_meters(width_meters),
        has_rain: 0,
    };
    let kernels = device.launch(&device.kernels.fluvial).with("level", &uniform);
    let state = LevelState { device, kernels, uniform, sharp, keeps_lakes: settings.lakes, seed };

    let rough = device.sum(base, &coarser.change_on_device(device, domain.region()));
    let mobility = state.masks(&rough, context)?.mobility(device).map(|mobility| device.shrunk(&mobility));
    let (mut heights, mut cover) = state.inherited(base, coarser, mobility.as_ref());
    drop((rough, mobility));

    let masks = state.masks(&heights, context)?;
    let mobility = device.or_ones(masks.mobility(device).map(|mobility| device.shrunk(&mobility)).as_ref());
    let freedom = state.kernels.make("find_freedom", &[("heights", &heights), ("mobility", &mobility)]);
    let held = device.coarsened(&heights, state.sharp.held_stride);
    heights = state.sharp.shaping.run_on(device, &heights, guide, &held, Some(&freedom), context)?;
    if state.sharp.planation_meters > 0.0 {
        let planed = state.with_valley_floors(&heights, &freedom, &masks, context)?;
        cover = device.sum(&cover, &device.difference(&planed, &heights));
        heights = planed;
    }
    heights = state.drained(&heights, &masks, context);

    let ceiling_meters = highest + settings.uplift_meters;
    if domain.is_whole() {
        statistics.overshoot_meters = device.range(&heights)?.1 - ceiling_meters;
    }
    let summits = Summits::new(lowest.max(uniform.sea_level_meters), ceiling_meters, statistics.overshoot_meters);
    let deposit = device.zeros(base.dims);
    let change = state.kernels.with("summits", &summits).make(
        "find_change",
        &[("heights", &heights), ("base", base), ("deposit", &cover), ("second_result", &deposit)],
    );
    let [change, deposit] = [change, deposit].map(|grid| Patch::new(domain.region(), grid));
    Ok(Level {
        held_change: None,
        shortfall: None,
        index,
        change,
        deposit: Some(deposit),
        lifts: coarser.lifts.clone(),
        guide: Some(Arc::clone(guide)),
        statistics,
    })
}

impl LevelState<'_> {
    /// The GPU version of `sharp::masks_on`.
    fn masks(&self, heights: &DeviceGrid, context: &mut PassContext) -> Result<DeviceMasks> {
        let device = self.device;
        let mut masks = context.masks_on(self.device, heights)?;
        if self.keeps_lakes {
            let depths = device.lake_depths(
                heights,
                &device.receivers(heights, context.sea_level_meters, 0),
                &context.boundary,
            )?;
            let nearness = device.blurred(&self.kernels.make("mark_wet", &[("depths", &depths)]), 4);
            let lakes = device.clamped(&device.shifted_and_scaled(&nearness, 0.0, 12.0), 0.0, 1.0);
            masks.hardness = Some(match &masks.hardness {
                Some(hardness) => device.greater(hardness, &lakes),
                None => lakes,
            });
        }
        Ok(masks)
    }

    /// The GPU version of `inherit::land`. It returns the depth of the sediment in place of the bedrock.
    fn inherited(&self, base: &DeviceGrid, coarser: &Level, mobility: Option<&DeviceGrid>) -> (DeviceGrid, DeviceGrid) {
        let device = self.device;
        let coarse = coarser.change.region;
        let region = self.device.region();
        let finer = |grid: &DeviceGrid, how| device.resampled(grid, coarse, region, how);
        let doubled = |grid: &DeviceGrid| {
            device.weighted_sum(
                &finer(grid, Interpolation::Smooth),
                1.0 - CUBIC_SHARE,
                &finer(grid, Interpolation::Cubic),
                CUBIC_SHARE,
            )
        };
        let (wear, deposit) =
            coarser.loss_and_deposit_on_device(device, coarse, coarser.lifts.as_ref().map(|lifts| &lifts.total));
        let on_coarse = device.over(&device.kernels.fluvial, coarse.dims()).with("level", &self.uniform);
        let worked =
            finer(&on_coarse.make("find_worked", &[("wear", &wear), ("deposit", &deposit)]), Interpolation::Linear);
        let worked = match mobility {
            Some(mobility) => self.kernels.make("spare_hard_ground", &[("source", &worked), ("mobility", mobility)]),
            None => worked,
        };

        let without_bumps =
            device.difference(&doubled(&device.resampled(base, region, coarse, Interpolation::Linear)), base);
        let change =
            device.sum(&device.product(&without_bumps, &worked), &doubled(&device.of_shared(&coarser.change.grid)));
        let mut land = [device.sum(base, &change), finer(&deposit, Interpolation::Smooth)];
        if self.sharp.warp_cells != [0.0; 2] {
            let [east, south] =
                [1, 2].map(|axis| device.noise(BEND_WIDTHS_CELLS, self.sharp.warp_cells, self.seed.wrapping_add(axis)));
            land = land.map(|source| {
                self.kernels
                    .make("bend", &[("source", &source), ("east", &east), ("south", &south), ("worked", &worked)])
            });
        }
        let [heights, sediment] = land;
        (heights, device.clamped(&sediment, 0.0, f32::MAX))
    }

    /// The GPU version of `valley_floors::build_deltas`, followed by `valley_floors::plane`.
    fn with_valley_floors(
        &self,
        heights: &DeviceGrid,
        freedom: &DeviceGrid,
        masks: &DeviceMasks,
        context: &PassContext,
    ) -> Result<DeviceGrid> {
        let device = self.device;
        let mut heights = heights.clone();
        let receivers = device.receivers(&heights, context.sea_level_meters, self.seed);
        let discharge = device.discharge(&receivers, masks.rain.as_ref(), &context.boundary);
        if self.sharp.delta_share > 0.0 && context.sea_level_meters.is_some() {
            let mut listed = vec![[0_u32; 2]; 2 + MAIN_RIVER_SHARE.recip() as usize];
            let mouths = device.zeros(Dims::new(2, listed.len()));
            self.kernels.run(
                "list_mouths",
                &[("heights", &heights), ("receivers", &receivers), ("discharge", &discharge), ("mouths", &mouths)],
            );
            device.read(&mouths.buffer, &mut listed)?;
            // Deltas build on each other, so their order must not be the threads'.
            let count = (listed[0][0] as usize).min(listed.len() - 1);
            listed[1..=count].sort_unstable();
            let sorted = device.gpu().buffer_of("mouths", wgpu::BufferUsages::STORAGE, &listed);
            let lobes = device.noise(LOBES.widths_cells, LOBES.amplitudes, self.seed ^ 5);
            heights = self
                .kernels
                .make("build_deltas", &[("heights", &heights), ("sorted_mouths", &sorted), ("lobes", &lobes)]);
        }
        let links = device.zeros(heights.dims);
        let steps = device.zeros(heights.dims);
        let levels = self.kernels.make(
            "link_to_rivers",
            &[
                ("heights", &heights),
                ("receivers", &receivers),
                ("discharge", &discharge),
                ("links", &links),
                ("second_result", &steps),
            ],
        );
        let [levels, steps] =
            [levels, steps].map(|grid| device.blurred(&device.solved_from_downstream(&links, &grid, None, 1.0), 6));
        let slopes = device.squared_rises(&device.blurred(&heights, 6));
        Ok(self.kernels.make(
            "plane",
            &[
                ("heights", &heights),
                ("levels", &levels),
                ("steps", &steps),
                ("smooth_squared_slopes", &slopes),
                ("mobility", freedom),
            ],
        ))
    }

    /// The GPU version of `Rivers::drain`.
    fn drained(&self, heights: &DeviceGrid, masks: &DeviceMasks, context: &PassContext) -> DeviceGrid {
        let device = self.device;
        let rain = masks.rain.as_ref();
        let softness = device.or_ones(masks.softness(device).as_ref());
        let receivers = device.receivers(heights, context.sea_level_meters, self.seed);
        let discharge = device.discharge(&receivers, rain, &context.boundary);
        let lowest = device.greatest_upstream(&receivers, &device.shifted_and_scaled(heights, 0.0, -1.0));
        let cuts = self.kernels.make(
            "find_cuts",
            &[("heights", heights), ("lowest_negated", &lowest), ("discharge", &discharge), ("softness", &softness)],
        );
        let depths =
            self.kernels.make("spare_hard_ground", &[("source", &device.blurred(&cuts, 2)), ("mobility", &softness)]);
        let heights = self.kernels.make("cut", &[("heights", heights), ("depths", &depths)]);

        let receivers = device.receivers(&heights, context.sea_level_meters, self.seed);
        // Filling only asks where the discharge is 0, which it cannot be without a rain mask.
        let discharge = if rain.is_some() { device.discharge(&receivers, rain, &context.boundary) } else { discharge };
        let kernels = self.kernels.clone().with("level", &Uniform { has_rain: rain.is_some().into(), ..self.uniform });
        let links = device.zeros(heights.dims);
        let offsets = device.zeros(heights.dims);
        let floors = kernels.make(
            "link_for_filling",
            &[
                ("heights", &heights),
                ("receivers", &receivers),
                ("discharge", &discharge),
                ("softness", &softness),
                ("links", &links),
                ("offsets", &offsets),
            ],
        );
        device.solved_from_downstream(&links, &floors, Some(&offsets), self.uniform.maturity)
    }
}
