//! The single plants of a `vegetation`, from the maps that its solver has grown.
//!
//! All species share one lattice of places. A plant is as tall as its age allows, or as the room that its neighbours leave.

use glam::{I64Vec2, Vec2};
use rayon::prelude::*;
use talweg_core::{hash_u32, unit_float};
use talweg_exact::ExactMath;
use talweg_fields::{FieldId, Grid, Land, RIVER, ROAD, SITE, WATER};
use talweg_scene::Srgb;

use crate::{
    CHUNK_PLACES, Floors, Instance, MAX_PLACES, Placed, PlantModels, Scatter, Style, Vegetation, chunk_corners,
    is_obstacle, ranked, site,
};

pub struct Species {
    /// The name of the species, and of the solver's member that holds its density.
    pub name: &'static str,
    simple_mesh: &'static str,
    detailed_mesh: &'static str,
    /// The height that a plant levels off toward, in spacings.
    full_height: f32,
    /// The radius of a plant's crown, divided by the plant's height.
    crown: f32,
    /// The time in which a plant grows to 63% of its full height.
    growing_years: f32,
    pub colour: Srgb,
}

pub const SPECIES: [Species; 3] = [
    Species {
        name: "conifer",
        simple_mesh: "conifer",
        detailed_mesh: "spruce",
        full_height: 2.6,
        crown: 0.2,
        growing_years: 35.0,
        colour: Srgb::WHITE,
    },
    Species {
        name: "broadleaf",
        simple_mesh: "broadleaf",
        detailed_mesh: "oak",
        full_height: 1.8,
        crown: 0.34,
        growing_years: 30.0,
        colour: Srgb::WHITE,
    },
    Species {
        name: "shrub",
        simple_mesh: "broadleaf",
        detailed_mesh: "shrub",
        full_height: 0.35,
        crown: 0.45,
        growing_years: 8.0,
        colour: Srgb([255, 230, 215]),
    },
];

/// The share of its square that a plant strays over. Two plants that are not neighbours are then further apart than any
/// crown is wide.
const JITTER: f32 = 0.72;
/// The sizes of the smallest plant that is kept and of a full-grown one, in doublings of the species' nominal size.
const SIZE_STOPS: [f32; 2] = [-2.5, 0.5];
const STEEPEST_SLOPE: f32 = 1.2;
/// A terrain narrower than this is taken for a scale model.
const SCALE_MODEL_LIMIT_METERS: f32 = 100.0;
/// The width of the real land that a scale model is taken to show.
const MODELLED_LAND_METERS: f32 = 500.0;

/// What `plant` reads besides the heights, for the entity of this name.
pub fn maps_of(entity: &str) -> [FieldId; 8] {
    let member = |name: &str| FieldId::Member(format!("{entity}.{name}").into());
    let [first, second, third] = SPECIES.each_ref().map(|species| member(species.name));
    [first, second, third, member("age"), WATER, RIVER, ROAD, SITE]
}

impl Species {
    pub fn mesh(&self, settings: &Vegetation) -> &'static str {
        match settings.models {
            PlantModels::Simple => self.simple_mesh,
            PlantModels::Detailed => self.detailed_mesh,
        }
    }

    /// The age of a plant that `plant` has placed.
    pub fn age_years(&self, placed: &Placed, height_meters: f32) -> f32 {
        let full_meters = placed.settings.size_meters * SIZE_STOPS[1].exact_exp2();
        -self.growing_years * (1.0 - height_meters / full_meters).max(1e-4).exact_ln()
    }
}

#[derive(Clone, Copy)]
struct Plant {
    xz: Vec2,
    bits: u32,
    species: usize,
    crown_meters: f32,
}

struct Stand<'a> {
    land: &'a Land,
    maps: [&'a Grid; 8],
    spacing_meters: f32,
    seed: u32,
    style: Style,
}

impl Stand<'_> {
    /// The plant at a place of the lattice, if any, with the crown that it would have in the open.
    fn plant_at(&self, place: I64Vec2) -> Option<Plant> {
        let (xz, bits) = site(self.land, self.spacing_meters.into(), JITTER, self.seed, place)?;
        let uv = self.land.uv_of(xz);
        let [densities @ .., ages, water, rivers, roads, sites] = self.maps;
        let mut chance = unit_float(bits);
        let species = densities.iter().position(|density| {
            chance -= density.sample(uv);
            chance < 0.0
        })?;
        let (column, row) = self.land.window.dims.nearest(uv);
        let is_cliff = self.land.gradient_and_curvature(column, row).0.length() > STEEPEST_SLOPE;
        let is_wet = is_obstacle(&WATER, water.sample(uv)) || is_obstacle(&RIVER, rivers.sample(uv));
        if is_cliff || is_wet || roads.sample(uv).max(sites.sample(uv)) > 0.02 {
            return None;
        }
        // Any plant may have replaced one that died, so the stand's age is only that of its oldest plant.
        let traits = &SPECIES[species];
        let bits = hash_u32(bits);
        let age_years = ages.sample(uv).max(traits.growing_years / 2.0) * unit_float(bits).sqrt();
        let crown_meters = traits.crown
            * traits.full_height
            * self.spacing_meters
            * (1.0 - (-age_years / traits.growing_years).exact_exp());
        Some(Plant { xz, bits: hash_u32(bits), species, crown_meters })
    }

    /// The copies in the chunk whose north-west place is `corner`, by species.
    fn chunk(&self, corner: I64Vec2) -> [Vec<Instance>; 3] {
        const SIDE: usize = CHUNK_PLACES as usize + 2;
        let place = |at: usize| corner - 1 + I64Vec2::new((at % SIDE) as i64, (at / SIDE) as i64);
        let plants: Vec<_> = (0..SIDE * SIDE).map(|at| self.plant_at(place(at))).collect();
        let mut copies: [Vec<Instance>; 3] = Default::default();
        for at in (1..SIDE - 1).flat_map(|row| row * SIDE + 1..(row + 1) * SIDE - 1) {
            let Some(Plant { xz, bits, species, crown_meters }) = plants[at] else { continue };
            let neighbours = [1, SIDE - 1, SIDE, SIDE + 1]
                .into_iter()
                .flat_map(|step| [plants[at - step], plants[at + step]])
                .flatten();
            // Two neighbours divide the distance between them in proportion to the crowns that they would have.
            let room =
                neighbours.map(|other| xz.distance(other.xz) / (crown_meters + other.crown_meters)).fold(1.0, f32::min);
            let traits = &SPECIES[species];
            let stops = (room * crown_meters / (traits.crown * traits.full_height * self.spacing_meters)).exact_log2();
            let size = 1.0 + stops / (SIZE_STOPS[1] - SIZE_STOPS[0]);
            if size >= 0.0 {
                copies[species].push(Instance::new(xz, ((size * 65_535.0) as u32) << 16 | bits & 0xffff, self.style));
            }
        }
        copies
    }
}

/// Places the plants, and returns a `Placed` for each of `SPECIES`. `maps` are the fields that `maps_of` lists.
pub fn plant(settings: &Vegetation, land: &Land, floors: Option<&dyn Floors>, maps: [&Grid; 8]) -> [Placed; 3] {
    let size = land.lattice.size_meters;
    let scale =
        if size.max_element() < SCALE_MODEL_LIMIT_METERS { size.max_element() / MODELLED_LAND_METERS } else { 1.0 };
    let least_meters = (size.element_product() / MAX_PLACES).sqrt().max(size.max_element() / 16_384.0);
    let spacing_meters = (scale * settings.spacing_meters).max(least_meters);
    let style = Style::plain(settings.leaves, settings.snow_cover);
    let stand = Stand { land, maps, spacing_meters, seed: hash_u32(settings.seed), style };
    let mut placed = SPECIES.each_ref().map(|species| {
        let size_meters = species.full_height * spacing_meters / SIZE_STOPS[1].exact_exp2();
        let settings = Scatter {
            mesh: species.mesh(settings).to_owned(),
            size_meters,
            variation: 0.3,
            colour: species.colour,
            ..Scatter::default()
        };
        Placed { settings, size_stops: SIZE_STOPS, chunks: Vec::new() }
    });
    let corners = chunk_corners(land, land.corners_meters(), spacing_meters.into());
    let mut chunks: Vec<_> = corners.par_iter().map(|&corner| stand.chunk(corner)).collect();
    for (species, placed) in placed.iter_mut().enumerate() {
        placed.chunks =
            ranked(chunks.iter_mut().map(|chunk| std::mem::take(&mut chunk[species])).collect(), &corners, land);
        if let Some(floors) = floors {
            placed.stand_on(floors);
        }
    }
    placed
}
