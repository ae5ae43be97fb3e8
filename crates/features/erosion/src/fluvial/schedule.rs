//! How each level is run. Lengths and areas are in the level's own cells, so that a terrain of any size erodes alike.
//!
//! The figures were tuned by eye against real mountains, within the measures that `tests/erosion/realism.rs` holds.

use talweg_exact::ExactMath;

use crate::fluvial::Fluvial;

/// Relief over width, in the mountains that the figures suit.
const MOUNTAINOUS: f32 = 0.18;
/// The deepest sediment, as a share of the map's width. Sediment in a gorge that was cut and filled again counts as
/// rock below this depth, and the sea floor is lowered by half of it at most.
const DEEPEST_FILL: f32 = 0.002;

#[derive(Clone, Copy)]
pub struct Schedule {
    pub steps: usize,
    /// The strength, capped at 1. It scales all that is not stream power, so that a strength of 0 changes nothing.
    pub maturity: f32,
    /// How steep the land is, from 0 for level land to 1 for mountains. It scales every depth and gentle slope.
    pub steepness: f32,
    /// The cells that a slope retreats by in one step, where it drains one sample.
    pub pull: f32,
    /// Streams larger than this were cut by a coarser level, and gain no more power.
    pub most_samples_drained: f32,
    /// How far erodibility varies from place to place, in doublings: over a few cells, and over several.
    pub grain_stops: [f32; 2],
    /// How far the inherited land is bent: over a few cells, and over several.
    pub warp_cells: [f32; 2],
    /// The share of a sill's height that is cut in one step. Only coarse levels breach, since a fine one would leave a
    /// slot.
    pub breach_share: f32,
    /// The share of a hollow's depth that silts up in one step.
    pub fill_share: f32,
    pub silts_lagoons: bool,
    pub channels_sea_floor: bool,
    pub deposition: f32,
    /// The depth of a main river's bed. It is what makes the next level's river take the same way across a plain.
    pub bed_cells: f32,
    /// The share of the longest stable step that soil creeps for. Creep keeps valleys several cells apart, and so off
    /// the grid's lines.
    pub creep_share: f32,
    pub wall_slope: f32,
    pub wall_steps: usize,
}

impl Schedule {
    pub fn deepest_fill_meters(&self, width_meters: f32) -> f32 {
        DEEPEST_FILL * self.steepness * width_meters
    }

    pub fn of(index: usize, settings: &Fluvial, relief_over_width: f32) -> Self {
        // The last figure of each list holds for all finer levels.
        let by_level = |figures: &[f32]| figures[index.min(figures.len() - 1)];
        let maturity = settings.strength.min(1.0);
        let vigour = if index == 0 { settings.strength } else { maturity * settings.detail };
        let steps = by_level(&[160.0, 32.0, 16.0, 8.0, 4.0, 2.0]);
        let pull = vigour * by_level(&[6.0, 1.5, 0.9, 0.55, 0.3, 0.15]) / steps;
        Self {
            steps: steps as usize,
            maturity,
            steepness: (relief_over_width / MOUNTAINOUS).min(1.0),
            pull,
            most_samples_drained: by_level(&[f32::MAX, 200.0, 100.0, 60.0]),
            grain_stops: [by_level(&[0.8, 0.7, 0.5]), by_level(&[0.7, 0.4, 0.3])],
            warp_cells: [by_level(&[0.0, 1.7, 1.4, 1.0, 0.5, 0.0]), by_level(&[0.0, 3.4, 2.4, 1.4, 0.5, 0.0])],
            breach_share: maturity * by_level(&[0.5, 0.15, 0.0]),
            fill_share: maturity * by_level(&[0.03, 0.3, 0.6]),
            silts_lagoons: index < 2 && !settings.lakes,
            channels_sea_floor: (1..3).contains(&index),
            deposition: settings.deposition * by_level(&[1.3, 1.3, 1.3, 0.0]),
            bed_cells: maturity * by_level(&[0.0, 0.1, 0.3, 0.25]),
            creep_share: pull * by_level(&[3.0, 0.4, 0.2, 0.0]),
            wall_slope: settings.wall_angle_degrees.to_radians().exact_tan(),
            wall_steps: by_level(&[2.0, 1.0]) as usize,
        }
    }
}
