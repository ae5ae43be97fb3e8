//! Springs, drains and showers on the grid, and sorted into tiles for `water/pour.wgsl`.

use std::collections::BTreeMap;

use glam::{UVec2, Vec2};
use talweg_exact::ExactMath;
use talweg_fields::Lattice;
use talweg_runtime::{Rate, Source};

use super::quantum::AMPLE_QUANTA;

const TILE_SAMPLES: u32 = 16;
pub const METERS_PER_SEC_IN_MM_PER_HOUR: f32 = 1e-3 / 3600.0;

talweg_core::gpu_struct! {
    #[wgsl("water/pour", Source)]
    pub struct Disc {
        centre_sample: Vec2,
        radii_samples: Vec2,
        /// The depth that each sample gains: in metres a second, until `Inflow::count_in_quanta` turns it into quanta.
        amount: f32,
        softness: f32,
    }
}

impl Disc {
    /// Returns `None` if the source misses the grid.
    pub fn of(source: &Source, lattice: Lattice) -> Option<Self> {
        let cell = lattice.cell_meters();
        let centre = (source.centre_meters + lattice.size_meters / 2.0) / cell;
        // With the disc's middle on a sample and its rim just off any, the CPU and the GPU count the same samples.
        let radii_samples = (source.radius_meters / cell).max(Vec2::splat(0.5)) * 1.000_37;
        let disc = Self { centre_sample: centre.round(), radii_samples, amount: 0.0, softness: 0.0 };
        let count = disc.sample_count(lattice);
        (count > 0).then_some(match source.rate {
            Rate::CubicMetersPerSec(rate) => Self { amount: rate / (count as f32 * cell.element_product()), ..disc },
            Rate::MillimetersPerHour(rate) => {
                Self { amount: rate * METERS_PER_SEC_IN_MM_PER_HOUR, softness: 1.0, ..disc }
            }
        })
    }

    fn sample_count(self, lattice: Lattice) -> u32 {
        self.rows(lattice).map(|(_, columns)| columns.end - columns.start).sum()
    }

    /// Each row that the disc covers, with its columns there.
    fn rows(self, lattice: Lattice) -> impl Iterator<Item = (u32, std::ops::Range<u32>)> {
        let centre = self.centre_sample;
        let radii = self.radii_samples;
        let last = lattice.dims.cells();
        let span = |middle: f32, reach: f32, last: f32| {
            (middle - reach).ceil() as u32..((middle + reach).floor().min(last) + 1.0) as u32
        };
        let columns = move |row: u32| {
            span(centre.x, radii.x * (1.0 - ((row as f32 - centre.y) / radii.y).exact_powi(2)).max(0.0).sqrt(), last.x)
        };
        span(centre.y, radii.y, last.y).map(move |row| (row, columns(row))).filter(|(_, columns)| !columns.is_empty())
    }

    /// Each sample's index, and the metres a second that it gains.
    pub fn samples(self, lattice: Lattice) -> impl Iterator<Item = (usize, f32)> {
        self.rows(lattice).flat_map(move |(row, columns)| {
            columns.map(move |column| {
                let inside = 1.0
                    - ((UVec2::new(column, row).as_vec2() - self.centre_sample) / self.radii_samples).length_squared();
                let weight = if self.softness > 0.0 { inside * inside } else { 1.0 };
                (row as usize * lattice.dims.columns + column as usize, self.amount * weight)
            })
        })
    }
}

/// All the sources of one tick.
pub struct Inflow {
    lattice: Lattice,
    /// Each source's disc, with the number of samples that it covers.
    discs: Vec<(Disc, f32)>,
    pub springs_cubic_meters_per_sec: f64,
    /// The flow of the springs that miss the grid.
    pub missed_cubic_meters_per_sec: f64,
}

impl Inflow {
    pub fn of(sources: &[Source], lattice: Lattice) -> Self {
        let mut inflow =
            Self { lattice, discs: Vec::new(), springs_cubic_meters_per_sec: 0.0, missed_cubic_meters_per_sec: 0.0 };
        for source in sources {
            let given = if let Rate::CubicMetersPerSec(rate) = source.rate { f64::from(rate.max(0.0)) } else { 0.0 };
            inflow.springs_cubic_meters_per_sec += given;
            match Disc::of(source, lattice) {
                Some(disc) => inflow.discs.push((disc, disc.sample_count(lattice) as f32)),
                None => inflow.missed_cubic_meters_per_sec += given,
            }
        }
        inflow
    }

    /// An upper bound on how fast the sources raise any one sample.
    pub fn fastest_meters_per_sec(&self) -> f32 {
        self.discs.iter().map(|(disc, _)| disc.amount.max(0.0)).sum()
    }

    /// What each source gives or takes in all, as a depth on one sample.
    pub fn totals_meters_per_sec(&self) -> impl Iterator<Item = f32> {
        self.discs.iter().map(|(disc, count)| disc.amount.abs() * count)
    }

    /// Turns rates into quanta for tick `number`, and returns how many were held back.
    ///
    /// A spring that is still too weak for the quantum gives a whole one whenever it has saved it up. The shader's
    /// dithering would be right only on average, and nobody could say by how much it was off.
    pub fn count_in_quanta(&mut self, quanta_for_meter_per_sec: f32, number: u32) -> f64 {
        let mut held_back = 0.0;
        for (disc, count) in &mut self.discs {
            disc.amount *= quanta_for_meter_per_sec;
            if disc.softness == 0.0 && (0.0..AMPLE_QUANTA / 2.0).contains(&(disc.amount * *count)) {
                let due = f64::from(disc.amount);
                let number = f64::from(number);
                disc.amount = ((due * number).floor() - (due * (number - 1.0)).floor()) as f32;
                held_back += (due - f64::from(disc.amount)) * f64::from(*count);
            }
        }
        held_back
    }

    /// The buffers `tiles` and `sources` of `water/pour.wgsl`.
    pub fn tiled(&self) -> (Vec<[u32; 4]>, Vec<Disc>) {
        let mut by_tile = BTreeMap::<[u32; 2], Vec<Disc>>::new();
        for &(disc, _) in &self.discs {
            let tile_of = |sample: Vec2| sample.clamp(Vec2::ZERO, self.lattice.dims.cells()).as_uvec2() / TILE_SAMPLES;
            let first = tile_of(disc.centre_sample - disc.radii_samples);
            let last = tile_of(disc.centre_sample + disc.radii_samples);
            for tile in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| [x, y])) {
                by_tile.entry(tile).or_default().push(disc);
            }
        }
        let mut tiles = Vec::new();
        let mut discs = Vec::new();
        for ([x, y], tile_discs) in by_tile {
            tiles.push([x * TILE_SAMPLES, y * TILE_SAMPLES, discs.len() as u32, tile_discs.len() as u32]);
            discs.extend(tile_discs);
        }
        (tiles, discs)
    }
}
