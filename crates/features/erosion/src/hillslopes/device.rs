//! Driving `erosion/hillslopes.wgsl`.

use talweg_compute::{DeviceGrid, Launcher};
use talweg_core::{Cancelled, hash_u32};
use talweg_exact::ExactMath;
use talweg_fields::{Dims, Grid, Interpolation, Patch};

use super::{CORRECTION_GAIN, Guide, PATCHINESS, Shaping, THRESHOLD_NOISE, WARP, coarser_dims};
use crate::{OnDevice, PassContext};

/// Sweeps of the implicit step go on until no more than this share of the error is left where the vigour is highest.
const SETTLED_SHARE: f32 = 1e-3;
const MAX_SWEEPS: f32 = 96.0;

talweg_core::gpu_struct! {
    #[wgsl("erosion/hillslopes", Footprint)]
    struct Footprint {
        dims: [u32; 2],
        axis: u32,
        stride: u32,
    }
}

impl OnDevice<'_> {
    /// The GPU version of `hillslopes::coarsened`.
    pub(crate) fn coarsened(&self, grid: &DeviceGrid, stride: usize) -> Patch {
        let region = self.region().covered_on(coarser_dims(self.domain.map.dims, stride));
        Patch::new(region, self.footprint_means(grid, region.dims()))
    }

    fn footprint_means(&self, grid: &DeviceGrid, dims: Dims) -> DeviceGrid {
        let mut means = grid.clone();
        for (axis, coarse) in [Dims::new(dims.columns, grid.dims.rows), dims].into_iter().enumerate() {
            let stride = (means.dims.along(axis) - 1) / (coarse.along(axis) - 1);
            let footprint = Footprint { dims: means.dims.into(), axis: axis as u32, stride: stride as u32 };
            let launcher = self.over(&self.kernels.hillslopes, coarse).with("footprint", &footprint);
            means = launcher.make("take_footprint_means", &[("heights", &means)]);
        }
        means
    }

    /// The squared slope at each sample, for cells that are one unit wide.
    pub(crate) fn squared_rises(&self, heights: &DeviceGrid) -> DeviceGrid {
        self.over(&self.kernels.hillslopes, heights.dims).make("square_slopes", &[("heights", heights)])
    }
}

impl Shaping {
    /// The GPU version of `Shaping::run`.
    pub fn run_on(
        &self,
        device: &OnDevice,
        heights: &DeviceGrid,
        guide: &Guide,
        held: &Patch,
        mobility: Option<&DeviceGrid>,
        context: &PassContext,
    ) -> Result<DeviceGrid, Cancelled> {
        let kernels = device.launch(&device.kernels.hillslopes).with("shaping", self);
        let mobility = device.or_ones(mobility);
        let (thresholds, vigours) = self.thresholds_and_vigours_on(device, &kernels, heights, guide, &mobility);
        let goal = device.of_shared(&held.grid);
        let mut heights =
            kernels.make("roughen", &[("heights", heights), ("thresholds", &thresholds), ("vigours", &vigours)]);
        for round in 0..self.rounds {
            context.report(round as f32 / self.rounds as f32)?;
            let receivers = device.receivers(&heights, context.sea_level_meters, hash_u32(self.seed ^ round));
            let discharge = device.discharge(&receivers, None, &context.boundary);
            let rises = kernels.make(
                "find_rises",
                &[("receivers", &receivers), ("discharge", &discharge), ("thresholds", &thresholds)],
            );
            heights = device.in_stage("implicit solve", || {
                self.drawn_toward_slopes(device, &kernels, &heights, &receivers, &rises, &vigours)
            });

            let means = device.blurred(&heights, 1);
            heights = kernels.make(
                "creep",
                &[("heights", &heights), ("means", &means), ("vigours", &vigours), ("mobility", &mobility)],
            );
            if round + 1 == self.rounds {
                let [east, south] =
                    [3, 4].map(|salt| device.noise(WARP.widths_cells, WARP.amplitudes, self.seed ^ salt));
                heights = kernels
                    .make("warp", &[("heights", &heights), ("east", &east), ("south", &south), ("vigours", &vigours)]);
            }
            let errors = device.difference(&goal, &device.footprint_means(&heights, goal.dims));
            let correction = device
                .product(&device.resampled(&errors, held.region, device.region(), Interpolation::Smooth), &mobility);
            heights = device.weighted_sum(&heights, 1.0, &correction, CORRECTION_GAIN);
        }
        Ok(heights)
    }

    fn thresholds_and_vigours_on(
        &self,
        device: &OnDevice,
        kernels: &Launcher,
        heights: &DeviceGrid,
        guide: &Guide,
        mobility: &DeviceGrid,
    ) -> (DeviceGrid, DeviceGrid) {
        let slopes = device.blurred(&kernels.make("square_slopes", &[("heights", heights)]), 4);
        let from_guide =
            |grid: &Grid| device.resampled(&device.upload(grid), guide.region, device.region(), Interpolation::Linear);
        let around = from_guide(&guide.thresholds());
        let noise = device.noise(THRESHOLD_NOISE.widths_cells, THRESHOLD_NOISE.amplitudes, self.seed ^ 1);
        let thresholds = kernels
            .make("find_thresholds", &[("mean_squared_slopes", &slopes), ("around", &around), ("noise", &noise)]);
        let (bending, mobility) = match &guide.dissection {
            Some(shares) => (from_guide(&guide.bending), device.product(mobility, &from_guide(shares))),
            None => (device.filled(heights.dims, 1e30), mobility.clone()),
        };
        let noise = device.noise(PATCHINESS.widths_cells, PATCHINESS.amplitudes, self.seed ^ 2);
        let vigours = kernels.make(
            "find_vigours",
            &[("mean_squared_slopes", &slopes), ("bending", &bending), ("noise", &noise), ("mobility", &mobility)],
        );
        (thresholds, vigours)
    }

    fn drawn_toward_slopes(
        &self,
        device: &OnDevice,
        kernels: &Launcher,
        heights: &DeviceGrid,
        receivers: &DeviceGrid,
        rises: &DeviceGrid,
        vigours: &DeviceGrid,
    ) -> DeviceGrid {
        let most_vigour = self.vigour * PATCHINESS.amplitudes[0].exact_exp();
        let sweeps =
            (SETTLED_SHARE.exact_ln() / (most_vigour / (1.0 + most_vigour)).exact_ln()).clamp(1.0, MAX_SWEEPS) as usize;
        let estimates = [device.copied(heights), device.zeros(heights.dims)];
        let ping_pong = [0, 1].map(|from| {
            let estimate = &estimates[from];
            let result = &estimates[1 - from];
            kernels.bind(
                "draw_toward_slopes",
                &[
                    ("heights", heights),
                    ("receivers", receivers),
                    ("rises", rises),
                    ("vigours", vigours),
                    ("estimate", estimate),
                    ("result", result),
                ],
            )
        });
        for sweep in ping_pong.iter().cycle().take(sweeps) {
            device.dispatch(sweep);
        }
        estimates[sweeps % 2].clone()
    }
}
