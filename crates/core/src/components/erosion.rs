//! The erosion passes of the stack.

use talweg_fields::Dims;

use crate::schema::MaskName;
use crate::{choice, component};

choice!(Relief { Rounded as "rounded", Sharp as "sharp" });

component! {
    /// Rivers cut branching valleys and lay down fans and flood plains.
    Fluvial as "fluvial" in Erosion {
        /// `sharp` has straight slopes that meet in crests, with flood plains, terraces and deltas. `rounded` has soft hills
        /// that are cut by gullies.
        #[version_2 = Relief::Sharp]
        relief as "relief": Relief = Relief::Rounded;
        /// How far the land is worn toward a mature river landscape.
        strength as "strength": f32 = 1.0, 0..=4;
        /// How much of the smaller gullies is cut.
        detail as "detail": f32 = 1.0, 0..=2;
        /// The slope that valley walls tend toward.
        wall_angle_degrees as "wall_angle": f32 = 36.0, 5..=85, "°";
        /// How much sediment stays in valleys and at the mountains' feet.
        deposition as "deposition": f32 = 0.5, 0..=1;
        /// How much the land is raised again as it wears, which keeps the shape that you gave it. At 0, mountains sink toward a plain.
        rebound as "rebound": f32 = 0.7, 0..=1;
        /// How far the land rises while it erodes.
        uplift_meters as "uplift": f32 = 0.0, 0..=20_000, "m";
        /// Keeps hollows as lakes instead of draining and filling them.
        lakes as "lakes": bool = false;
        /// Chooses among equally likely river courses.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
        /// A mask: where it rains.
        rain as "rain": MaskName = MaskName::default();
        /// A mask: 1 where rock does not wear at all.
        hardness as "hardness": MaskName = MaskName::default();
    }
}

component! {
    /// Adds the ridges, gullies and straight slopes that real land has at finer scales, and holds the land that it is given.
    Amplify as "amplify" in Erosion {
        /// The land is held at this scale and above, and made anew below it. 0 means the cells of the heightmap before it, or
        /// else a 32nd of the terrain.
        cell_meters as "cell": f32 = 0.0, 0..=10_000_000, "m";
        /// How much detail is added.
        strength as "strength": f32 = 1.0, 0..=4;
        /// Multiplies the slope of hillsides, which is taken from the land.
        steepness as "steepness": f32 = 1.0, 0.5..=2;
        /// Chooses among equally likely gullies.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
        /// A mask: 1 where the land is left as it is.
        hardness as "hardness": MaskName = MaskName::default();
    }
}

component! {
    /// Steep slopes crumble and leave scree.
    Thermal as "thermal" in Erosion {
        /// The steepest slope that stays put.
        talus_angle_degrees as "talus_angle": f32 = 35.0, 1..=85, "°";
        /// About how far fallen rock travels. Slopes shorter than this relax fully.
        reach_meters as "reach": f32 = 20.0, 0..=100_000, "m";
        /// A mask: where rock is loosened and can slide. No water runs in this pass, so any mask will do.
        rain as "rain": MaskName = MaskName::default();
        /// A mask: 1 where rock does not crumble at all.
        hardness as "hardness": MaskName = MaskName::default();
    }
}

component! {
    /// Raindrops cut rills and stream beds. Distances are in samples of the terrain's own grid, and heights are
    /// shares of the land's relief.
    Droplets as "droplets" in Erosion {
        /// How many fall. `auto` is 0.3 for each sample of the grid, which cuts rills. Ten times that flattens the land.
        count as "droplets": Option<u32> = None, 0..=200_000_000;
        /// The most steps that one takes.
        life_steps as "life": u32 = 128, 1..=512;
        /// How far a cut or a deposit spreads. 0 means the four surrounding samples.
        radius_samples as "radius": u32 = 2, 0..=7;
        /// How much of its heading a droplet keeps at each step.
        inertia as "inertia": f32 = 0.05, 0..=0.99;
        /// Sediment carried for each unit of slope, speed and water.
        capacity as "capacity": f32 = 8.0, 0..=64;
        /// The share of spare capacity that is cut at each step.
        erosion as "erosion": f32 = 0.3, 0..=1;
        /// The share of excess load that is dropped at each step.
        deposition as "deposition": f32 = 0.3, 0..=1;
        /// How much a drop in height speeds a droplet up.
        gravity as "gravity": f32 = 4.0, 0..=64;
        /// The share of water lost at each step.
        evaporation as "evaporation": f32 = 0.01, 0..=1;
        /// Flatter ground carries as much as this slope does.
        least_slope as "least_slope": f32 = 0.01, 0..=1;
        /// The most that one step cuts.
        deepest_cut as "deepest_cut": f32 = 0.05, 0..=1;
        /// Chooses where they fall.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
        /// A mask: how much water a droplet starts with.
        rain as "rain": MaskName = MaskName::default();
        /// A mask: 1 where rock does not wear at all.
        hardness as "hardness": MaskName = MaskName::default();
    }
}

impl Droplets {
    /// The `auto` count of droplets: 80,000 on a grid of 513, and as dense on any other, to two significant digits.
    pub fn suited_count(dims: Dims) -> u32 {
        let count = 80_000.0 * dims.samples() as f64 / Dims::square(513).samples() as f64;
        format!("{count:.1e}").parse::<f64>().map_or(0, |count| count.ceil() as u32)
    }

    pub fn count_on(&self, dims: Dims) -> u32 {
        self.count.unwrap_or_else(|| Self::suited_count(dims))
    }

    /// Whether there are so many droplets that the land flattens. Past two full droplet lives for each sample, hills
    /// lose a quarter of their relief and more.
    pub fn would_flatten(&self, dims: Dims) -> bool {
        let usual_steps = Self::default().life_steps;
        u64::from(self.count_on(dims)) * u64::from(self.life_steps.min(usual_steps))
            > 2 * u64::from(usual_steps) * dims.samples() as u64
    }
}
