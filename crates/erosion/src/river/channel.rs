//! Cutting rivers' channels into a grid, and filling them.

use glam::Vec2;
use talweg_core::{CancelFlag, Cancelled, nearest_on_piece};
use talweg_fields::{Domain, Grid, Window, ease};

use super::line::{RiverLine, RiverNetwork, Station};

/// A channel is drawn at least this many cells from its middle to its bank, so that it never breaks up.
const LEAST_HALF_WIDTH_CELLS: f32 = 0.9;
/// Manning's coefficient, for a natural bed.
const ROUGHNESS: f32 = 0.04;
const SPEEDS_METERS_PER_SEC: (f32, f32) = (0.6, 9.0);
/// Land that is lower than the water is built up to a levee, which falls away at this slope.
const LEVEE_SLOPE: f32 = 0.15;
/// Banks are reshaped no further out than this many widths.
const MAX_BANK_WIDTHS: f32 = 12.0;

/// Heights, and what `RIVER_WATER` and `RIVER` hold.
pub struct Channels {
    pub heights: Grid,
    pub water: [Grid; 3],
    pub mask: Grid,
}

/// What the nearest river says of a sample.
#[derive(Clone, Copy)]
struct Nearest {
    /// Below 0 in the water.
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
        (domain, overview): (&Domain, &Grid),
        (bank_slope, sea_level_meters): (f32, f32),
        cancel: &CancelFlag,
    ) -> Result<(), Cancelled> {
        // Rivers cover little of a map, so only the samples near one get an entry.
        let (mut slots, mut found) = (vec![u32::MAX; domain.dims().samples()], Vec::<(usize, Nearest)>::new());
        for line in &network.0 {
            cancel.check()?;
            Self::visit(line, (domain, overview), bank_slope, |sample, own| {
                match found.get_mut(slots[sample] as usize) {
                    Some((_, known)) if own.beyond_bank_meters < known.beyond_bank_meters => *known = own,
                    Some(_) => {}
                    None => {
                        slots[sample] = found.len() as u32;
                        found.push((sample, own));
                    }
                }
            });
        }
        let cell_meters = domain.cell_meters().max_element();
        found
            .into_iter()
            .for_each(|(sample, own)| self.shape(sample, own, (bank_slope, sea_level_meters), cell_meters));
        Ok(())
    }

    /// `overview` has the heights of the whole map, which say how wide the banks will be.
    fn visit(
        line: &RiverLine,
        (domain, overview): (&Domain, &Grid),
        bank_slope: f32,
        mut offer: impl FnMut(usize, Nearest),
    ) {
        let (map, cell_meters) = (domain.map, domain.cell_meters().max_element());
        let half_width = |station: &Station| (station.width_meters() / 2.0).max(LEAST_HALF_WIDTH_CELLS * cell_meters);
        for ends in line.stations.windows(2) {
            let (along, widest) =
                (ends[1].xz_meters - ends[0].xz_meters, half_width(&ends[0]).max(half_width(&ends[1])));
            let slope = (ends[0].level_meters - ends[1].level_meters).max(0.0) / along.length().max(1e-20);
            let manning = (0.67 * ends[0].depth_meters()).powf(2.0 / 3.0) * slope.sqrt() / ROUGHNESS;
            let speed =
                if line.is_oxbow { 0.0 } else { manning.clamp(SPEEDS_METERS_PER_SEC.0, SPEEDS_METERS_PER_SEC.1) };
            let ground = overview.sample(ends[0].xz_meters / map.size_meters + 0.5);
            let reach_meters = (3.0 * widest + 2.0 * (ground - ends[1].level_meters).abs() / bank_slope)
                .min(2.0 * MAX_BANK_WIDTHS * widest);
            let places = [ends[0], ends[1]].map(|end| end.xz_meters + domain.offset_meters);
            let sizes = [ends[0], ends[1]].map(|end| Vec2::new(half_width(&end), end.depth_meters()));
            for (column, row) in
                domain.window_around(&places, widest + reach_meters).into_iter().flat_map(Window::samples)
            {
                let offset = Vec2::new(column as f32, row as f32) * map.cell_meters()
                    - map.size_meters / 2.0
                    - ends[0].xz_meters;
                let (distance_meters, share) = nearest_on_piece(offset, along);
                let [half_width_meters, depth_meters] = sizes[0].lerp(sizes[1], share).to_array();
                let beyond_bank_meters = distance_meters - half_width_meters;
                if beyond_bank_meters < reach_meters {
                    let (level_meters, velocity) =
                        (ends[0].toward(&ends[1], share).level_meters, along.normalize_or_zero() * speed);
                    offer(
                        domain.window.index_of(column, row),
                        Nearest {
                            beyond_bank_meters,
                            half_width_meters,
                            level_meters,
                            depth_meters,
                            velocity,
                            reach_meters,
                        },
                    );
                }
            }
        }
    }

    fn shape(&mut self, sample: usize, own: Nearest, (bank_slope, sea_level_meters): (f32, f32), cell_meters: f32) {
        let (Nearest { beyond_bank_meters: beyond, level_meters: level, .. }, land) =
            (own, self.heights.values()[sample]);
        let across = 1.0 + beyond / own.half_width_meters;
        let (fullness, is_at_sea) = (1.0 - across * across, land <= sea_level_meters);
        let bed = level - own.depth_meters * fullness;
        let height = match (beyond < 0.0, is_at_sea) {
            (true, false) => bed,
            (true, true) => bed.min(land),
            (false, true) => land,
            (false, false) => {
                // The bed's own curve goes on up a low bank, so that the shore falls between samples where it should.
                let bank = bed.min(level + beyond * bank_slope);
                let levee =
                    bank.min(level + 0.3 * own.depth_meters - LEVEE_SLOPE * (beyond - 1.5 * cell_meters).max(0.0));
                land + (land.clamp(levee, bank) - land) * ease(2.0 - 2.0 * beyond / own.reach_meters)
            }
        };
        self.heights.values_mut()[sample] = height;
        let [depths, east, south] = self.water.each_mut().map(|grid| &mut grid.values_mut()[sample]);
        if beyond < 0.0 || (*depths <= 0.0 && beyond < 2.0 * cell_meters) {
            *depths = if beyond < 0.0 { level - height } else { (level - height).min(-1e-3) };
            [*east, *south] = (own.velocity * (0.55 + 0.6 * fullness.max(0.0))).to_array();
        }
        let mask = &mut self.mask.values_mut()[sample];
        *mask = mask.max((0.5 - beyond / cell_meters).clamp(0.0, 1.0) * f32::from(!is_at_sea));
    }
}
