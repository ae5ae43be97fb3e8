//! Building a level: local edits, sites, lakes, roads and regions.

#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod dams;
mod lakes;
mod locality;
mod regions;
mod roads;
mod sight;
mod sites;

use glam::{Vec2, Vec3};
use talweg_fields::{Grid, Window};

use crate::erosion::land;
use crate::support::{Project, numbers};

const SIZE_METERS: f32 = 2000.0;
/// Land that nothing here was tuned on.
const HILLS: &str = "0.05 * p.pos.y + 120.0 * noise::fbm2(p.pos / 900.0 + 7.0, noise::fractal(5))";
/// A valley along z = 0 that falls to the east.
const VALLEY: &str = "100.0 - 0.04 * p.pos.x + 0.3 * abs(p.pos.y)";

fn land_of(expression: &str, entities: &str) -> Project {
    land(SIZE_METERS as u32, 257, expression, entities).keeping_results()
}

fn at(grid: &Grid, place: impl Into<Vec2>) -> f32 {
    grid.sample(place.into() / SIZE_METERS + 0.5)
}

/// Each sample's place and value.
fn samples(grid: &Grid) -> impl Iterator<Item = (Vec2, f32)> {
    let dims = grid.dims();
    let places = Window::whole(dims).samples().map(move |(x, y)| (dims.uv_of(x, y) - 0.5) * SIZE_METERS);
    places.zip(grid.values().iter().copied())
}

/// The places of the samples that differ in any bit.
fn changed_places(before: &Grid, after: &Grid) -> Vec<Vec2> {
    let pairs = samples(before).zip(after.values());
    pairs.filter(|((_, before), after)| before.to_bits() != after.to_bits()).map(|((place, _), _)| place).collect()
}

fn position_of(item: &serde_json::Value) -> Vec3 {
    glam::DVec3::from_slice(&numbers(&item["position"])).as_vec3()
}

/// Where each copy of every scatter stands.
fn copies(project: &Project, flags: &str) -> Vec<Vec3> {
    project.export_to("copies.json", &format!("--map scatter {flags}"));
    let list = project.json("copies.json");
    let scatters = list["scatters"].as_array().unwrap().iter();
    scatters.flat_map(|scatter| scatter["copies"].as_array().unwrap()).map(position_of).collect()
}
