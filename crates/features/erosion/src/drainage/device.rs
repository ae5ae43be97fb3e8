//! Routing in compute passes, whose number grows with the logarithm of the grid (Jain and others, 2024).

use talweg_compute::{DeviceGrid, Resource};
use talweg_exact::ExactMath;
use talweg_fields::{Dims, Grid};
use talweg_gpu::GpuError;

use super::{Boundary, SHALLOWEST_LAKE};
use crate::OnDevice;

/// A pass of `find_basins` makes a label lead at least 2 to this power times as far.
const BASIN_BITS_A_PASS: u32 = 4;
/// The sea level that shaders get when there is no sea. They may not assume that sums stay finite near the largest
/// float.
pub const NO_SEA_METERS: f32 = -1e30;

talweg_core::gpu_struct! {
    #[wgsl("erosion/routing", Routing)]
    struct Routing {
        sea_level_meters: f32,
        seed: u32,
    }
}

talweg_core::gpu_struct! {
    #[wgsl("erosion/trees", Round)]
    struct Round {
        number: u32,
        adds: u32,
        scale: f32,
    }
}

impl Boundary {
    /// Whether the GPU can route within this boundary. Its kernels cannot handle a lake that a part's side cuts
    /// through.
    pub(crate) fn suits_device(&self) -> bool {
        self.dams.is_empty()
    }
}

impl OnDevice<'_> {
    /// The rounds that pointer jumping needs: no flow path is longer than 2 to this power, and no more basins can
    /// merge.
    fn doublings(&self) -> u32 {
        self.domain.dims().samples().next_power_of_two().ilog2()
    }

    /// The index of the sample that each sample drains to, or all bits set for an outlet.
    pub fn receivers(&self, heights: &DeviceGrid, sea_level_meters: Option<f32>, seed: u32) -> DeviceGrid {
        let routing = Routing { sea_level_meters: sea_level_meters.unwrap_or(NO_SEA_METERS), seed };
        let launcher = self.launch(&self.kernels.routing).with("routing", &routing);
        let names = ["receivers", "labels", "listed", "lowest_heights", "lowest_hashes", "lowest_passes"];
        let grids = names.map(|_| self.zeros(heights.dims));
        let progress = self.zeros(Dims::square(2));
        let named = names.into_iter().zip(&grids).chain([("heights", heights), ("progress", &progress)]);
        let all: Vec<_> = named.map(|(name, grid)| (name, grid as &dyn Resource)).collect();
        self.in_stage("receivers", || launcher.run("choose_receivers", &all));
        self.in_stage("hollows", || {
            let find_basins = launcher.bind("find_basins", &all);
            for _ in 0..self.doublings().div_ceil(BASIN_BITS_A_PASS) {
                self.dispatch(&find_basins);
            }
            launcher.run("list_borders", &all);
            let round = ["find_lowest_passes", "break_ties", "choose_passes", "spill", "merge_groups"]
                .map(|entry| launcher.bind_chunks(entry, &all));
            for _ in 0..self.doublings() {
                for dispatch in &round {
                    self.dispatch(dispatch);
                }
            }
        });
        grids[0].clone()
    }

    /// The rain that passes through each sample, in units of one sample's.
    pub fn discharge(&self, receivers: &DeviceGrid, rain: Option<&DeviceGrid>, boundary: &Boundary) -> DeviceGrid {
        // The finest power of two at which the whole sum still fits in 31 bits.
        let scale_for = |total: f32| (31.0 - total.max(1.0).exact_log2()).floor().exact_exp2();
        let from_rain = self.gathered(receivers, &self.or_ones(rain), Some(scale_for(receivers.dims.samples() as f32)));
        if boundary.inflows.is_empty() {
            return from_rain;
        }
        let mut inflows = Grid::zeros(receivers.dims);
        for &(sample, inflow) in &*boundary.inflows {
            inflows.values_mut()[sample] += inflow;
        }
        self.sum(&from_rain, &self.gathered(receivers, &self.upload(&inflows), Some(scale_for(inflows.sum() as f32))))
    }

    /// The greatest value of each sample and all that drains through it.
    pub(crate) fn greatest_upstream(&self, links: &DeviceGrid, values: &DeviceGrid) -> DeviceGrid {
        self.gathered(links, values, None)
    }

    /// Gathers `values` down `links`. With a `scale`, it sums them in fixed point, with that many steps to a unit.
    /// Without one, it keeps the greatest.
    fn gathered(&self, links: &DeviceGrid, values: &DeviceGrid, scale: Option<f32>) -> DeviceGrid {
        self.in_stage("accumulation", || {
            let dims = links.dims;
            let trees = self.launch(&self.kernels.trees);
            let round = |number| {
                trees
                    .clone()
                    .with("round", &Round { number, adds: scale.is_some().into(), scale: scale.unwrap_or(1.0) })
            };
            let totals = self.zeros(dims);
            let is_needed = self.zeros(Dims::square(8));
            let mut links = [self.copied(links), self.zeros(dims)];
            let mut transfers = [self.zeros(dims), self.zeros(dims)];
            round(0).run("to_totals", &[("values", values), ("totals", &totals)]);
            for number in 0..=self.doublings() {
                let resources: [(_, &dyn Resource); 6] = [
                    ("links", &links[0]),
                    ("next_links", &links[1]),
                    ("arrived", &transfers[0]),
                    ("sent", &transfers[1]),
                    ("totals", &totals),
                    ("is_needed", &is_needed),
                ];
                self.dispatch(&round(number).bind_chunks("gather_from_upstream", &resources));
                links.reverse();
                transfers.reverse();
            }
            round(0).make("from_totals", &[("totals", &totals)])
        })
    }

    /// Solves `value = max(floor, offset + share * value of the link's end)` for all samples at once. Without
    /// `offsets`, they are all 0.
    pub(crate) fn solved_from_downstream(
        &self,
        links: &DeviceGrid,
        floors: &DeviceGrid,
        offsets: Option<&DeviceGrid>,
        share: f32,
    ) -> DeviceGrid {
        self.in_stage("implicit solve", || {
            let dims = links.dims;
            let trees = self.launch(&self.kernels.trees);
            let is_needed = self.zeros(Dims::square(8));
            let mut links = [self.copied(links), self.zeros(dims)];
            let mut floors = [self.copied(floors), self.zeros(dims)];
            let mut offsets = match offsets {
                Some(offsets) => [self.copied(offsets), self.zeros(dims)],
                None => [self.zeros(dims), self.zeros(dims)],
            };
            let mut scale = share;
            for number in 0..=self.doublings() {
                let resources: [(_, &dyn Resource); 7] = [
                    ("links", &links[0]),
                    ("next_links", &links[1]),
                    ("floors", &floors[0]),
                    ("next_floors", &floors[1]),
                    ("offsets", &offsets[0]),
                    ("next_offsets", &offsets[1]),
                    ("is_needed", &is_needed),
                ];
                self.dispatch(
                    &trees
                        .clone()
                        .with("round", &Round { number, adds: 0, scale })
                        .bind_chunks("take_from_downstream", &resources),
                );
                links.reverse();
                floors.reverse();
                offsets.reverse();
                scale *= scale;
            }
            floors[0].clone()
        })
    }

    /// The GPU version of `Drainage::lake_depths`.
    pub fn lake_depths(
        &self,
        heights: &DeviceGrid,
        receivers: &DeviceGrid,
        boundary: &Boundary,
    ) -> Result<DeviceGrid, GpuError> {
        let relief_meters = match boundary.relief_meters {
            Some(meters) => meters,
            None => {
                let (lowest, highest) = self.range(heights)?;
                highest - lowest
            }
        };
        let lakes = self.launch(&self.kernels.lakes).with("least_depth_meters", &(SHALLOWEST_LAKE * relief_meters));
        let levels = self.solved_from_downstream(receivers, heights, None, 1.0);
        let links = self.zeros(heights.dims);
        let depths = lakes.make(
            "link_wet_samples",
            &[("heights", heights), ("levels", &levels), ("receivers", receivers), ("wet_links", &links)],
        );
        let deepest = self.solved_from_downstream(&links, &self.greatest_upstream(&links, &depths), None, 1.0);
        Ok(lakes.make("keep_deep_lakes", &[("heights", heights), ("levels", &levels), ("deepest", &deepest)]))
    }
}
