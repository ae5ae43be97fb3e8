//! Rain clouds.

use std::cell::LazyCell;

use glam::{Vec2, Vec3};
use hecs::World;
use talweg_core::Mesh;
use talweg_core::modelling::{add_lump, outward, random, vertex};
use talweg_exact::ExactMath;
use talweg_fields::Land;
use talweg_runtime::{Carried, MovesItself, Origin, Place, Rate, Tick, batched, drawn, system};
use talweg_scene::{Appearance, BuiltInShape, Instances, ModelId, Pose, Srgb, component};

component! {
    /// A shower that travels with the wind. When it has left one side of the terrain, it comes in at the other.
    RainCloud as "rain_cloud" in Water, OpenToSystems, Placed, Animates, RunsWater, Needs("simulation"), SizedFor(1000.0), Icon("droplets") {
        /// Its x and z when the clock is at 0. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// The rain fades out at this distance.
        radius_meters as "radius": f32 = 100.0, 0.001..=1_000_000, "m";
        /// Under its middle. A real cloudburst is 100, which takes hours to raise a river.
        mm_per_hour as "rain": f32 = 3000.0, 0..=1_000_000, "mm/h";
        /// How far it is drawn above the highest land.
        clearance_meters as "clearance": f32 = 60.0, -100_000..=100_000, "m";
    }
}

const SHAPE: &BuiltInShape = &BuiltInShape { name: "rain cloud", mesh, is_translucent: true };

system!(Motion: drift_rain_clouds);

/// Moves rain clouds with the wind. A cloud that has wholly left one side of the terrain comes in at the other.
fn drift_rain_clouds(world: &mut World, tick: &mut Tick) {
    let clouds = world.query_mut::<(&RainCloud, &Origin, &mut Place)>().without::<&Carried>().without::<&MovesItself>();
    for (cloud, origin, place) in clouds {
        let lap = (tick.size_meters + 2.0 * cloud.radius_meters).as_dvec2();
        let blown = (origin.0 - tick.pan_meters).as_dvec2() + tick.wind_travel_meters;
        place.transform.xz_meters = ((blown + lap / 2.0).rem_euclid(lap) - lap / 2.0).as_vec2() + tick.pan_meters;
    }
}

system!(Rain: rain_from_clouds);

fn rain_from_clouds(world: &mut World, tick: &mut Tick) {
    for (cloud, place) in world.query_mut::<(&RainCloud, &Place)>() {
        tick.add_source(place.transform.xz_meters, cloud.radius_meters, Rate::MillimetersPerHour(cloud.mm_per_hour));
    }
}

drawn!(rain_clouds);

fn rain_clouds(world: &World, land: &Land) -> Vec<Instances> {
    let highest_meters = LazyCell::new(|| land.heights.read_back().range().1);
    let posed = |(cloud, place): (&RainCloud, &Place)| {
        let height_meters = *highest_meters + cloud.clearance_meters;
        // Any heading will do, so long as clouds differ.
        let heading_radians = cloud.radius_meters;
        let pose = Pose { height_meters, heading_radians, ..place.pose_on(land) };
        (Appearance::plain(ModelId::Shape(SHAPE), cloud.radius_meters, Srgb::WHITE), pose)
    };
    batched(world.query::<(&RainCloud, &Place)>().iter().map(posed))
}

/// A cloud of one unit's radius, with its rain.
fn mesh() -> Mesh {
    let mut mesh = Mesh::default();
    for lump in 0..46 {
        let away = (lump as f32 / 46.0).sqrt();
        let radius = (0.3 - 0.19 * away) * (0.75 + 0.5 * random(lump, 7));
        let centre = outward(lump as f32 * 0.382) * 0.72 * away
            + Vec3::Y * (0.5 * radius + 0.2 * (1.0 - away) * random(lump, 9));
        add_lump(&mut mesh, centre, Vec3::new(radius, 0.8 * radius, radius), 14, |position, direction| {
            // A cloud's lump is rounder than a rock's, and flat underneath.
            let position = position.lerp(centre + direction * radius * Vec3::new(1.0, 0.8, 1.0), 0.75);
            let shade = Vec3::new(0.3, 0.33, 0.39).lerp(Vec3::splat(0.85), (3.2 * position.y).clamp(0.0, 1.0));
            vertex(
                position.with_y(position.y.max(0.15 * position.y)),
                direction + 1.5 * position + 0.3 * Vec3::Y,
                shade,
            )
        });
    }
    for streak in 0..260 {
        let top = outward(streak as f32 * 0.382) * 0.66 * random(streak, 11).sqrt()
            - Vec3::Y * 1.5 * random(streak, 12).exact_powi(2);
        let first = mesh.vertices.len() as u32;
        let across = outward(random(streak, 13)) * 0.003;
        let corners = [top, top - 0.2 * Vec3::Y + across, top - 0.2 * Vec3::Y - across];
        mesh.vertices.extend(corners.map(|corner| vertex(corner, Vec3::Y, Vec3::new(0.75, 0.85, 1.0))));
        mesh.indices.extend([first, first + 1, first + 2]);
    }
    mesh
}
