//! The settings of `droplets`.

use talweg_fields::Dims;
use talweg_scene::components::Terrain;
use talweg_scene::schema::MaskName;
use talweg_scene::{Advice, Edit, Entity, Scene, component, hook};

component! {
    /// Raindrops cut rills and stream beds. Distances are in samples of the terrain's own grid, and heights are
    /// shares of the land's relief.
    Droplets as "droplets" in Erosion, Erodes, MeasuredInSamples, Icon("cloud-rain") {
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
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

hook!(Droplets: Refits(refit));
hook!(Droplets: Advises(advise));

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

fn advise(scene: &Scene, entity: Entity) -> Option<Advice> {
    let droplets = scene.get::<Droplets>(entity)?;
    let dims = scene.single::<Terrain>().unwrap_or_default().lattice().dims;
    let count = droplets.count_on(dims);
    let suited = Droplets::suited_count(dims);
    let message = format!("{count} droplets will flatten a grid of {dims}; about {suited} suit it");
    droplets.would_flatten(dims).then(|| Advice::new("droplets", message))
}

fn refit(scene: &Scene, entity: Entity, dims: Dims) -> Option<Edit> {
    let would_flatten = scene.get::<Droplets>(entity)?.would_flatten(dims);
    would_flatten.then(|| Edit::field(&scene.name(entity), "droplets", &Some(Droplets::suited_count(dims))))
}
