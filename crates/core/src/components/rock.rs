//! Beds of rock, and the cliffs that they make.

use crate::component;
use crate::schema::MaskName;

component! {
    /// Hard and soft beds under all the land. Every process whose `hardness` names no mask follows them.
    Strata as "strata" in Scene, Single {
        /// Of a hard bed and the soft one under it together, on average.
        thickness_meters as "thickness": f32 = 160.0, 0.001..=100_000, "m";
        /// The share of that which is hard.
        hard_share as "hard_share": f32 = 0.4, 0..=1;
        /// The height of the top of one hard bed, at an x and z of 0.
        level_meters as "level": f32 = 150.0, -100_000..=100_000, "m";
        /// How steeply the beds are tilted.
        dip_degrees as "dip": f32 = 0.0, 0..=80, "°";
        /// The compass bearing toward which they fall. Folds run across it.
        dip_azimuth_degrees as "dip_azimuth": f32 = 0.0, -360..=360, "°";
        /// From the trough of a fold to its crest.
        fold_height_meters as "fold_height": f32 = 0.0, 0..=100_000, "m";
        /// From one crest to the next.
        fold_length_meters as "fold_length": f32 = 2000.0, 0.001..=10_000_000, "m";
        /// The hardness of the hard beds. At 1 they do not wear at all.
        hard as "hard": f32 = 0.85, 0..=1;
        /// That of the soft ones.
        soft as "soft": f32 = 0.0, 0..=1;
        /// How much the beds differ in thickness.
        variation as "variation": f32 = 0.5, 0..=1;
        /// Chooses how.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}

component! {
    /// Slopes retreat through the soft `strata`, and undercut the hard ones. That leaves mesas and buttes, with walls and scree.
    Cliffs as "cliffs" in Erosion {
        /// How far the soft beds wear back. `auto` is 80 m, or 4% of a terrain under 2 km.
        retreat_meters as "retreat": Option<f32> = None, 0..=1_000_000, "m";
        /// Of the faces of hard beds.
        wall_angle_degrees as "wall_angle": f32 = 82.0, 45..=89, "°";
        /// The slope at which scree rests, and the steepest that soft beds stand at. `auto` is 35°, or with `retreat` also `auto`, the land's mean slope if that is steeper.
        talus_angle_degrees as "talus_angle": Option<f32> = None, 10..=45, "°";
        /// The share of a wall that its own fallen rock buries.
        scree as "scree": f32 = 0.3, 0..=0.9;
        /// How ragged the walls are, with alcoves and buttresses.
        roughness as "roughness": f32 = 0.5, 0..=1;
        /// Chooses where.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
        /// A mask: 1 where the land is left as it is.
        protect as "protect": MaskName = MaskName::default();
    }
}

impl Cliffs {
    pub const USUAL_RETREAT_METERS: f32 = 80.0;

    pub fn retreat_meters_on(&self, terrain_meters: f32) -> f32 {
        self.retreat_meters.unwrap_or(Self::USUAL_RETREAT_METERS.min(0.04 * terrain_meters))
    }
}
