//! The fields of the yearly weather.
//!
//! What depends on distant land is worked out on a coarse copy. So it is the same at every resolution, and cheap enough
//! for erosion to ask again and again.

mod rain;
mod sunlight;
mod waves;

use std::sync::Arc;

use glam::Vec2;
use talweg_core::Bits;
use talweg_exact::ExactMath;
use talweg_fields::{Domain, Grid, HEIGHT, Scale};
use talweg_graph::registry::ForEveryScene;
use talweg_graph::{Access, Fields, Global, Job, Operator, Planner, Reach, Result, registry};
use talweg_scene::component;
use talweg_scene::components::Wind;

component! {
    /// Sets the fields `temperature`, `rain`, `rainfall` and `sunlight`. Without one, the land is taken to be 1,600 m high.
    Climate as "climate" in Weather, Single, Icon("cloud-rain") {
        /// North of the equator. It sets the sun's path, and the temperature at sea level: 27 °C at 0°, and 9 °C at 45°.
        latitude_degrees as "latitude": f32 = 45.0, -90..=90, "°";
        /// Added to that temperature.
        warmth_kelvin as "warmth": f32 = 0.0, -60..=60, "K";
        /// How much colder it is a kilometre up.
        lapse_kelvin_per_km as "lapse": f32 = 6.5, 0..=10_000, "K/km";
        /// In a year, on average over the map.
        rainfall_mm as "rainfall": f32 = 900.0, 0..=12_000, "mm";
        /// How much wetter the side that faces the `wind` is than the lee. At 0, rain is even.
        shadow as "shadow": f32 = 1.0, 0..=4;
    }
}

talweg_fields::fields! {
    /// The year's mean at the ground, by latitude, height and sunlight.
    TEMPERATURE as "temperature", "°C", Scale::Own;
    /// The year's sunlight with the land's own shade, over that on open level ground.
    SUNLIGHT as "sunlight", "", Scale::FromZero;
    /// The year's rain and snow.
    RAINFALL as "rainfall", "mm", Scale::FromZero;
    /// `rainfall` as a share of the wettest place's, for the `rain` of erosion.
    RAIN as "rain", "", Scale::Fixed(0.0, 1.0);
    /// How open the nearest shore is to waves: about 0.2 in a bay, and 0.8 on a headland.
    WAVES as "waves", "", Scale::Fixed(0.0, 1.0);
}

/// How high the land is taken to be in a scene without a `climate`, so that any land has a tree line and a snow line.
const IMPLIED_RELIEF_METERS: f32 = 1600.0;
/// How much warmer ground is for twice the sunlight of level ground.
const SUN_KELVIN: f32 = 3.0;

registry::inventory::submit!(ForEveryScene(plan));

fn plan(planner: &mut Planner) {
    let climate = planner.scene().single::<Climate>();
    let downwind = Bits(Wind::prevailing(planner.scene().each().map(|(_, wind)| wind)).normalize());
    let latitude_degrees = Bits(climate.clone().unwrap_or_default().latitude_degrees);
    planner.add_derived("maps", sunlight::Sunlight { latitude_degrees });
    planner.add_derived("maps", rain::Rain { climate: climate.clone(), downwind });
    planner.add_derived("maps", waves::Waves { downwind });
    planner.add_derived("maps", Temperature(climate));
}

/// Heights as the weather feels them: above the sea, or as if the land were `IMPLIED_RELIEF_METERS` high.
fn altitudes(
    heights: &Grid,
    range_meters: (f32, f32),
    climate: Option<&Climate>,
    sea_level_meters: Option<f32>,
) -> Grid {
    let (floor, scale) = match (climate, range_meters) {
        (Some(_), _) => (sea_level_meters.unwrap_or(0.0), 1.0),
        (None, (lowest, highest)) => {
            let floor = lowest.max(sea_level_meters.unwrap_or(f32::MIN));
            (floor, IMPLIED_RELIEF_METERS / (highest - floor).max(1e-3))
        }
    };
    let least = if sea_level_meters.is_some() { 0.0 } else { f32::MIN };
    heights.map(|height| ((height - floor) * scale).max(least))
}

/// The heights on a grid of at most `side` samples a side, and the size of that grid's cells in metres.
fn coarse_land(domain: &Domain, fields: &mut Fields, side: usize) -> Result<(Arc<Grid>, Vec2)> {
    let dims = domain.dims().at_most(side);
    Ok((fields.read(&HEIGHT)?.fitted_to(dims), domain.map.with_dims(dims).cell_meters()))
}

#[derive(Hash)]
struct Temperature(Option<Climate>);

impl Operator for Temperature {
    fn access(&self) -> Access {
        Access::reading([HEIGHT, SUNLIGHT], Reach::Point)
            .with_global(Global::SeaLevel)
            .writing(TEMPERATURE)
            .looking_further()
    }

    fn run(&self, _: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let Climate { latitude_degrees, warmth_kelvin, lapse_kelvin_per_km, .. } = self.0.clone().unwrap_or_default();
        let at_sea_level = 27.0 - 36.0 * latitude_degrees.to_radians().exact_sin().exact_powi(2) + warmth_kelvin;
        let range = fields.overview(&HEIGHT)?.range();
        let mut degrees = altitudes(&*fields.read(&HEIGHT)?, range, self.0.as_ref(), job.globals.sea_level_meters);
        degrees.merge(&*fields.read(&SUNLIGHT)?, |meters, sunlight| {
            at_sea_level - lapse_kelvin_per_km * meters / 1000.0 + SUN_KELVIN * (sunlight - 1.0)
        });
        fields.write(TEMPERATURE, degrees);
        Ok(())
    }
}
