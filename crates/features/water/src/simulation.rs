//! The settings of running water.

use talweg_scene::schema::MaskName;
use talweg_scene::{Scene, choice, component};

choice!(Borders { Open as "open", Walled as "walled" });

component! {
    /// How water runs over the finished land. A scene with a spring, drain, rain cloud or floater and none of these
    /// gets the defaults.
    Simulation as "simulation" in Water, Single, ControlsWater, SizedFor(1000.0), Icon("droplets") {
        /// One tick of the clock. The water divides it further as it needs to.
        step_secs as "step": f32 = 0.1, 0.001..=10, "s";
        /// Whether the flow carries its momentum along, which gives eddies, hydraulic jumps and true dam breaks.
        has_momentum as "momentum": bool = true;
        /// Multiplies the drag of the bed. At 0 there is none.
        friction as "friction": f32 = 1.0, 0..=10;
        /// Whether water leaves over the terrain's edge.
        borders as "borders": Borders = Borders::Open;
        /// Starts with hollows full, and with rivers running from each source.
        starts_filled as "start_filled": bool = false;
        /// Falls everywhere.
        rain_mm_per_hour as "rain": f32 = 0.0, 0..=1_000_000, "mm/h";
        /// Leaves all standing water.
        evaporation_mm_per_hour as "evaporation": f32 = 0.0, 0..=1_000_000, "mm/h";
        /// How much sediment the water carries. At 0 the land does not change.
        erosion as "erosion": f32 = 1.0, 0..=10;
        /// Banks that the water cuts steeper than this slump.
        bank_angle_degrees as "bank_angle": f32 = 30.0, 5..=89, "°";
        /// A mask: 1 where rock neither wears nor slumps.
        hardness as "hardness": MaskName = MaskName::default();
    }
}

impl Simulation {
    /// The scene's settings. `None` if the scene has no running water.
    pub fn of(scene: &Scene) -> Option<Self> {
        scene.has_running_water().then(|| scene.single().unwrap_or_default())
    }
}
