//! Cutting rivers' channels into a grid, and filling them.
//!
//! A sample's height follows from the lines and from its own height alone, so any tile of any grid has the same banks. Every piece
//! of river in reach has a say, and the deepest cut wins: the nearest piece alone would leave a step wherever another is as near.

use glam::Vec2;
use rayon::prelude::*;
use talweg_core::{CancelFlag, Cancelled};
use talweg_exact::ExactMath;
use talweg_fields::{Domain, Grid, Lattice, ease};
use talweg_scene::nearest_on_segment;

use super::line::{RiverNetwork, Station};

/// A channel is drawn at least this many cells from its middle to its bank, so that it never breaks up.
const LEAST_HALF_WIDTH_CELLS: f32 = 0.9;
/// Manning's coefficient, for a natural bed.
const ROUGHNESS: f32 = 0.04;
const SPEEDS_METERS_PER_SEC: (f32, f32) = (0.6, 9.0);
/// Land that is lower than the water is built up to a levee, which falls away at this slope.
const LEVEE_SLOPE: f32 = 0.15;
/// Banks are reshaped for this many half widths, and then as many times the width of a bank in level land.
const REACH_HALF_WIDTHS: f32 = 3.0;
const REACH_BANK_WIDTHS: f32 = 3.0;
/// At the water's edge, a piece's cut is lessened by this many metres for each metre that it is further off than the
/// nearest piece. So the pool under a waterfall does not wear away the lip.
const SHORE_FIRMNESS: f32 = 4.0;
/// The samples along a side of the squares in which pieces are looked up.
const BLOCK_SAMPLES: usize = 16;

/// Heights, and what `RIVER_WATER` and `RIVER` hold.
pub struct Channels {
    pub heights: Grid,
    pub water: [Grid; 3],
    pub mask: Grid,
}

#[derive(Clone, Copy)]
pub struct Banks {
    pub slope: f32,
    pub sea_level_meters: f32,
    pub cell_meters: f32,
}

/// The stretch of a river from one station to the next.
struct Piece {
    /// The upper and lower ends, measured from the terrain's middle.
    ends_meters: [Vec2; 2],
    half_widths_meters: [f32; 2],
    levels_meters: [f32; 2],
    depths_meters: [f32; 2],
    velocity: Vec2,
    /// How far beyond the water the piece shapes the land.
    reach_meters: f32,
}

/// A piece where it comes nearest to a sample.
#[derive(Clone, Copy)]
struct Section {
    /// The sample's distance from the water's edge, which is below 0 in the water.
    beyond_bank_meters: f32,
    half_width_meters: f32,
    level_meters: f32,
    depth_meters: f32,
    velocity: Vec2,
    reach_meters: f32,
}

impl Channels {
    pub fn cut(
        &mut self,
        network: &RiverNetwork,
        domain: &Domain,
        banks: Banks,
        cancel: &CancelFlag,
    ) -> Result<(), Cancelled> {
        let pairs =
            network.0.iter().flat_map(|line| line.stations.windows(2).map(|ends| ([ends[0], ends[1]], line.is_oxbow)));
        let pieces = pairs.flat_map(|(ends, is_oxbow)| {
            laps_onto(domain.map, ends[0].xz_meters).map(move |lap| {
                Piece::new(ends.map(|end| Station { xz_meters: end.xz_meters + lap, ..end }), is_oxbow, banks)
            })
        });
        let pieces: Vec<_> = pieces.collect();
        let blocks = blocks_of(&pieces, domain);
        let [depths, east, south] = self.water.each_mut().map(Grid::par_rows_mut);
        let rows = (self.heights.par_rows_mut(), self.mask.par_rows_mut(), depths, east, south).into_par_iter();
        rows.try_for_each(|((row, heights), (_, mask), (_, depths), (_, east), (_, south))| {
            cancel.check()?;
            let mut sections = Vec::new();
            for (column, height) in heights.iter_mut().enumerate() {
                let sample = domain.window.corner() + Vec2::new(column as f32, row as f32);
                let xz_meters = sample * domain.cell_meters() - domain.map.size_meters / 2.0;
                let near = &blocks[row / BLOCK_SAMPLES][column / BLOCK_SAMPLES];
                sections.clear();
                sections.extend(near.iter().filter_map(|piece| piece.section_for(xz_meters)));
                let Some(nearest) =
                    sections.iter().min_by(|a, b| a.beyond_bank_meters.total_cmp(&b.beyond_bank_meters))
                else {
                    continue;
                };
                let is_at_sea = *height <= banks.sea_level_meters;
                *height = banks.shape(*height, nearest, &sections);

                let beyond = nearest.beyond_bank_meters;
                if !is_at_sea && (beyond < 0.0 || (depths[column] <= 0.0 && beyond < 2.0 * banks.cell_meters)) {
                    let depth = nearest.level_meters - *height;
                    depths[column] = if beyond < 0.0 { depth } else { depth.min(-1e-3) };
                    [east[column], south[column]] =
                        (nearest.velocity * (0.55 + 0.6 * nearest.fullness().max(0.0))).to_array();
                }
                mask[column] =
                    mask[column].max((0.5 - beyond / banks.cell_meters).clamp(0.0, 1.0) * f32::from(!is_at_sea));
            }
            Ok(())
        })
    }
}

/// The shifts that bring a place onto a map that wraps, and onto the copies around that. Any other map needs none.
fn laps_onto(map: Lattice, xz_meters: Vec2) -> impl Iterator<Item = Vec2> {
    let home_meters =
        if map.dims.wraps { -(xz_meters / map.size_meters).round() * map.size_meters } else { Vec2::ZERO };
    map.laps_meters().map(move |lap| home_meters + lap)
}

/// The pieces that may reach into each block of the domain, by row and column.
fn blocks_of<'a>(pieces: &'a [Piece], domain: &Domain) -> Vec<Vec<Vec<&'a Piece>>> {
    let row_of_blocks = vec![Vec::new(); domain.dims().columns.div_ceil(BLOCK_SAMPLES)];
    let mut blocks = vec![row_of_blocks; domain.dims().rows.div_ceil(BLOCK_SAMPLES)];
    for piece in pieces {
        let places = piece.ends_meters.map(|end| end + domain.offset_meters);
        let margin_meters = piece.half_widths_meters[0].max(piece.half_widths_meters[1]) + piece.reach_meters;
        let Some(window) = domain.window_around(&places, margin_meters) else { continue };
        let [columns, rows] = [0, 1].map(|axis| {
            let samples = window.within(domain.window).along(axis);
            samples.start / BLOCK_SAMPLES..samples.end.div_ceil(BLOCK_SAMPLES)
        });
        for block in blocks[rows].iter_mut().flat_map(|row| &mut row[columns.clone()]) {
            block.push(piece);
        }
    }
    blocks
}

impl Piece {
    fn new(ends: [Station; 2], is_oxbow: bool, banks: Banks) -> Self {
        let [upper, lower] = ends;
        let along = lower.xz_meters - upper.xz_meters;
        let slope = (upper.level_meters - lower.level_meters).max(0.0) / along.length().max(1e-20);
        let manning = (0.67 * upper.depth_meters()).exact_powf(2.0 / 3.0) * slope.sqrt() / ROUGHNESS;
        let speed = if is_oxbow { 0.0 } else { manning.clamp(SPEEDS_METERS_PER_SEC.0, SPEEDS_METERS_PER_SEC.1) };
        let half_widths_meters =
            ends.map(|end| (end.width_meters() / 2.0).max(LEAST_HALF_WIDTH_CELLS * banks.cell_meters));
        let bank_width_meters = (upper.ground_meters - lower.level_meters).abs() / banks.slope;
        Self {
            ends_meters: ends.map(|end| end.xz_meters),
            half_widths_meters,
            levels_meters: ends.map(|end| end.level_meters),
            depths_meters: ends.map(|end| end.depth_meters()),
            velocity: along.normalize_or_zero() * speed,
            reach_meters: REACH_HALF_WIDTHS * half_widths_meters[0].max(half_widths_meters[1])
                + REACH_BANK_WIDTHS * bank_width_meters,
        }
    }

    /// Returns `None` for a place that is out of the piece's reach.
    fn section_for(&self, xz_meters: Vec2) -> Option<Section> {
        let [start, end] = self.ends_meters;
        let (distance_meters, share) = nearest_on_segment(xz_meters - start, end - start);
        let between = |[first, last]: [f32; 2]| first + (last - first) * share;
        let half_width_meters = between(self.half_widths_meters);
        let beyond_bank_meters = distance_meters - half_width_meters;
        (beyond_bank_meters < self.reach_meters).then(|| Section {
            beyond_bank_meters,
            half_width_meters,
            level_meters: between(self.levels_meters),
            depth_meters: between(self.depths_meters),
            velocity: self.velocity,
            reach_meters: self.reach_meters,
        })
    }
}

impl Section {
    /// 1 in the middle of the channel, and 0 at the water's edge.
    fn fullness(&self) -> f32 {
        let across = 1.0 + self.beyond_bank_meters / self.half_width_meters;
        1.0 - across * across
    }

    fn bed_meters(&self) -> f32 {
        self.level_meters - self.depth_meters * self.fullness()
    }

    /// How far the section would raise land of this height, which is below 0 for a cut.
    fn rise_meters(&self, land_meters: f32, banks: Banks) -> f32 {
        let beyond = self.beyond_bank_meters;
        // The bed's own curve goes on up a low bank, so that the shore falls between samples where it should.
        let bank = self.bed_meters().min(self.level_meters + beyond * banks.slope);
        let crest = self.level_meters + 0.3 * self.depth_meters;
        let levee = bank.min(crest - LEVEE_SLOPE * (beyond - 1.5 * banks.cell_meters).max(0.0));
        (land_meters.clamp(levee, bank) - land_meters) * ease(2.0 - 2.0 * beyond / self.reach_meters)
    }
}

impl Banks {
    /// The height that land has beside or under these sections.
    fn shape(self, land_meters: f32, nearest: &Section, sections: &[Section]) -> f32 {
        match (nearest.beyond_bank_meters < 0.0, land_meters <= self.sea_level_meters) {
            (true, false) => return nearest.bed_meters(),
            (true, true) => return nearest.bed_meters().min(land_meters),
            (false, true) => return land_meters,
            (false, false) => {}
        }
        let nearness =
            |section: &Section| 1.0 - section.beyond_bank_meters / (REACH_HALF_WIDTHS * section.half_width_meters);
        let firmness = SHORE_FIRMNESS * ease(sections.iter().map(nearness).fold(0.0, f32::max));
        let mut cut_meters: f32 = 0.0;
        let mut fill_meters: f32 = 0.0;
        for section in sections {
            let rise_meters = section.rise_meters(land_meters, self);
            let further_meters = section.beyond_bank_meters - nearest.beyond_bank_meters;
            cut_meters = cut_meters.max(-rise_meters - firmness * further_meters);
            // The levee of a steep river would otherwise stand over its own lower reaches.
            fill_meters = fill_meters.max(rise_meters - SHORE_FIRMNESS * further_meters);
        }
        land_meters + fill_meters - cut_meters
    }
}
