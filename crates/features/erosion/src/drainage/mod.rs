//! Where water goes: each sample drains to one neighbour, and every path ends at the map's edge, in the sea, or in a sink.

mod boundary;
mod device;
mod hollows;
mod lakes;
mod order;
mod receivers;
mod window;
mod wrapping;

pub(crate) use window::Pond;

use std::borrow::Cow;

pub use boundary::{Boundary, CoarseRouting};
pub(crate) use device::NO_SEA_METERS;
pub use lakes::Lakes;

use talweg_fields::{Dims, Domain, Grid, Lattice};

/// The neighbours, clockwise from east; `k ^ 4` is the opposite of `k`.
const STEPS: [(isize, isize); 8] = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
/// The heading of a sample where water leaves the land.
pub(crate) const OUTLET: u8 = 8;
/// The heading of a sample with no lower neighbour, until its hollow is routed.
const PIT: u8 = 9;
/// A hollow that is nowhere as deep as this share of the land's relief is a puddle, and stays dry.
const SHALLOWEST_LAKE: f32 = 0.004;

/// The index offset of the neighbour at each heading. There are sixteen, so that a masked heading needs no bounds
/// check.
#[derive(Clone, Copy)]
pub(crate) struct Neighbours([isize; 16]);

impl Neighbours {
    fn new(dims: Dims) -> Self {
        Self(std::array::from_fn(|k| {
            let (x, y) = STEPS.get(k).copied().unwrap_or_else(|| wrapping::jump(k as u8, dims));
            y * dims.columns as isize + x
        }))
    }

    /// The sample that `index` drains to. An outlet drains to itself.
    #[inline(always)]
    pub(crate) fn receiver(&self, index: usize, heading: u8) -> usize {
        index.wrapping_add_signed(self.0[usize::from(heading & 15)])
    }
}

/// A flow routing, with the buffers to compute the next one without allocating.
pub struct Drainage {
    pub(crate) domain: Domain,
    boundary: Boundary,
    pub(crate) neighbours: Neighbours,
    pub(crate) headings: Vec<u8>,
    /// The lowest sample, where water leaves land that wraps and has no sea.
    pub(crate) sink: Option<usize>,
    /// Sample indices, in which every sample comes after all that drain into it.
    pub order: Vec<u32>,
    /// The rain that passes through each sample, in units of one sample's.
    pub discharge: Grid,
    /// Where each band ends in `order`, which lists each band of rows in turn, and then the samples whose water has
    /// crossed from one band to another, or is about to.
    band_ends: Vec<usize>,
    band_samples: usize,
    is_banded: bool,
    donors_left: Vec<u8>,
}

impl Drainage {
    pub fn new(lattice: Lattice) -> Self {
        Self::within(&Domain::whole(lattice, glam::Vec2::ZERO), Boundary::default())
    }

    /// A routing for `domain`. The sides of a part of the map are outlets, as the map's own are.
    pub fn within(domain: &Domain, boundary: Boundary) -> Self {
        let samples = domain.dims().samples();
        Self {
            domain: *domain,
            boundary,
            neighbours: Neighbours::new(domain.dims()),
            headings: vec![OUTLET; samples],
            sink: None,
            order: Vec::with_capacity(samples + domain.dims().rows),
            discharge: Grid::zeros(domain.dims()),
            band_ends: Vec::new(),
            band_samples: samples,
            is_banded: !domain.dims().wraps,
            donors_left: vec![0; samples],
        }
    }

    /// Turns banding off, so that `order` is the same as under a rain mask, and is worked through on one thread.
    pub fn in_one_band(self) -> Self {
        Self { is_banded: false, ..self }
    }

    /// Routes rain over `heights`. `seed` chooses among the ways downhill.
    pub fn route(&mut self, heights: &Grid, sea_level_meters: Option<f32>, rain: Option<&Grid>, seed: u32) {
        let heights = &*self.dammed(heights);
        let sea_level_meters = sea_level_meters.unwrap_or(f32::MIN);
        receivers::choose(self, heights, sea_level_meters, seed);
        self.sink = wrapping::find_sink(self, heights, sea_level_meters);
        if let Some(sink) = self.sink {
            self.headings[sink] = OUTLET;
        }
        if self.dims().wraps {
            wrapping::choose_on_edges(self, heights, sea_level_meters, seed);
        }
        hollows::connect(self, heights);
        order::accumulate(self, rain);
    }

    fn dims(&self) -> Dims {
        self.domain.dims()
    }

    fn dammed<'a>(&self, heights: &'a Grid) -> Cow<'a, Grid> {
        let mut heights = Cow::Borrowed(heights);
        for &(sample, level) in &*self.boundary.dams {
            let height = &mut heights.to_mut().values_mut()[sample];
            *height = height.max(level);
        }
        // Water would run in circles between two copies of a sample that differ.
        if self.dims().wraps && !heights.edges_meet() {
            let mut repeated = heights.into_owned().wrapping(true);
            repeated.repeat_first_edges();
            heights = Cow::Owned(repeated);
        }
        heights
    }

    fn relief_meters(&self, heights: &Grid) -> f32 {
        self.boundary.relief_meters.unwrap_or_else(|| {
            let (lowest, highest) = heights.range();
            highest - lowest
        })
    }

    /// Reduces the routing to what finer parts of the map need. `heights` must be those that were routed.
    pub fn into_coarse(self, heights: &Grid) -> CoarseRouting {
        let depths = self.lake_depths(heights);
        let samples = 0..self.dims().samples();
        let receivers: Vec<_> = samples.clone().map(|sample| self.receiver(sample) as u32).collect();
        let mut spills: Vec<_> = samples.clone().map(|sample| sample as u32).collect();
        for sample in
            self.order.iter().rev().map(|&sample| sample as usize).filter(|&sample| depths.values()[sample] > 0.0)
        {
            spills[sample] = spills[receivers[sample] as usize];
        }
        let wet = samples.filter(|&sample| depths.values()[sample] > 0.0);
        let lakes = wet
            .map(|sample| (sample as u32, heights.values()[sample] + depths.values()[sample], spills[sample]))
            .collect();
        CoarseRouting {
            region: self.domain.region(),
            receivers,
            lakes,
            sink: self.sink,
            relief_meters: self.relief_meters(heights),
            discharge: self.discharge,
        }
    }

    /// Metres to the receiver, by heading.
    pub(crate) fn distances_meters(&self) -> [f32; 16] {
        let cell = self.domain.cell_meters();
        std::array::from_fn(|k| STEPS.get(k).map_or(1.0, |&(x, y)| (cell * glam::vec2(x as f32, y as f32)).length()))
    }

    #[inline]
    pub fn receiver(&self, index: usize) -> usize {
        self.neighbours.receiver(index, self.headings[index])
    }

    /// Whether a sample only hands its water to its copy on the opposite edge.
    #[inline(always)]
    pub(crate) fn is_copy(&self, index: usize) -> bool {
        self.headings[index] > PIT
    }

    /// The copy of a sample that has its heading.
    pub(crate) fn taker(&self, mut index: usize) -> usize {
        while self.is_copy(index) {
            index = self.receiver(index);
        }
        index
    }

    /// The depth of water that would stand in each hollow before it spilled.
    pub fn lake_depths(&self, heights: &Grid) -> Grid {
        let least_meters = SHALLOWEST_LAKE * self.relief_meters(heights);
        let links = || self.order.iter().map(|&sample| (sample as usize, self.receiver(sample as usize)));
        let mut depths = self.dammed(heights).into_owned();
        let levels = depths.values_mut();
        for (sample, receiver) in links().rev() {
            levels[sample] = levels[sample].max(levels[receiver]);
        }

        // All of a lake drains through the dry sample that it spills over, so `is_deep` is gathered there.
        let is_wet = |sample: usize| levels[sample] > heights.values()[sample];
        let mut is_deep = vec![false; levels.len()];
        for &(sample, _) in &*self.boundary.dams {
            is_deep[sample] = true;
        }
        for (sample, receiver) in links().filter(|&(sample, _)| is_wet(sample)) {
            is_deep[receiver] |= is_deep[sample] || levels[sample] - heights.values()[sample] >= least_meters;
        }
        for (sample, receiver) in links().rev().filter(|&(sample, _)| is_wet(sample)) {
            is_deep[sample] = is_deep[receiver];
        }
        for ((level, height), is_deep) in levels.iter_mut().zip(heights.values()).zip(is_deep) {
            *level = if is_deep { *level - height } else { 0.0 };
        }
        depths
    }

    /// The area that drains through each sample, in square metres.
    pub fn into_areas(mut self) -> Grid {
        // Samples on the edge stand for half a cell. Giving each sample the mean area keeps the sum at the map's area.
        let sample_area = self.domain.map.size_meters.element_product() / self.domain.map.dims.samples() as f32;
        for discharge in self.discharge.values_mut() {
            *discharge *= sample_area;
        }
        self.discharge
    }
}

/// Routes even rain over the whole of `heights`.
pub fn routed(lattice: Lattice, heights: &Grid, sea_level_meters: Option<f32>) -> Drainage {
    let mut drainage = Drainage::new(lattice);
    drainage.route(heights, sea_level_meters, None, 0);
    drainage
}
