//! `lake`: water at a chosen level, in a basin that is dug and banked to hold it.

use std::f32::consts::TAU;

use glam::Vec2;
use talweg_core::{Bits, Diagnostic, hash_u32, unit_float};
use talweg_exact::{ExactMath, direction};
use talweg_fields::{Dims, Domain, FLOW, FieldId, Grid, HEIGHT, RIVER_WATER, Window, ease};
use talweg_graph::{Access, Checkpoint, CoverRule, Fields, Job, Operator, Placing, Planner, Reach, Result, operator};
use talweg_scene::schema::MaskName;
use talweg_scene::{Entity, Outline, component, hook, nearest_on_segment};

use crate::survey::{Map, rounded_max, rounded_min, survey_grid, survey_of, within_limit};

component! {
    /// Water at one level, with a shore that follows the land, a bed and an outlet.
    Lake as "lake" in Level, BuiltLast(0), MakesLakes, Icon("waves-horizontal") {
        /// The x and z of its middle. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// From its middle to its shore, about. It reaches further into valleys, and less far against hills.
        radius_meters as "radius": f32 = 80.0, 0.01..=1_000_000, "m";
        /// The height of its surface. `auto` is that of a river that runs through it, or else a little above the lowest land around.
        level_meters as "level": Option<f32> = None, -100_000..=100_000, "m";
        /// In its middle, unless the land is lower still.
        depth_meters as "depth": f32 = 8.0, 0.001..=100_000, "m";
        /// Chooses its bays.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
        /// Keeps its effect within its `reach`. If not, all the land is built again from it.
        is_local as "local": bool = true;
        /// How far past its outline the land may change. 0 means three times its radius, or a 32nd of the terrain if that is more.
        reach_meters as "reach": f32 = 0.0, 0..=10_000_000, "m";
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

/// The shore is kept as its distance from the middle in this many directions.
const SHORE_POINTS: usize = 96;
/// Streams are looked for in this many directions.
const FINE_HEADINGS: usize = 720;
/// The least and greatest distance of the shore from the middle, in radii.
const SHORE_RANGE: (f32, f32) = (0.75, 1.3);
const BEACH_SLOPE: f32 = 0.12;
const BANK_SLOPE: f32 = 0.6;
/// The outer slope of a bank that holds the water in.
const RIM_SLOPE: f32 = 0.3;
const OUTLET_SLOPE: f32 = 0.01;
const OUTLET_METERS_PER_SEC: f32 = 1.0;

hook!(Lake: Covers(|scene, entity| Some(scene.get::<Lake>(entity)?.outline())));
operator!(Lake => plan);

impl Lake {
    fn outline(&self) -> Outline {
        Outline::disc(self.position_meters, self.radius_meters)
    }

    /// How far the bank stands above the water, and how deep the outlet is.
    fn freeboard_meters(&self) -> f32 {
        (0.008 * self.radius_meters).min(self.depth_meters / 4.0)
    }
}

fn plan(planner: &mut Planner, entity: Entity, settings: Lake) -> Result<(), Diagnostic> {
    let id = survey_of(planner, entity);
    let outline = settings.outline();
    let limit_meters = Bits(planner.reach_meters(entity, &outline) / 2.0);
    planner.add_survey(entity, SurveyLake { id: id.clone(), settings, limit_meters, dims: survey_grid(planner) });
    planner.add_placed(
        entity,
        Placing { outline, has_banks: true, survey: Some(id.clone()), ..Placing::default() },
        DigLake(id),
    );
    Ok(())
}

/// A lake as it is built.
pub struct Basin {
    settings: Lake,
    pub level_meters: f32,
    /// How far past its radius the lake may shape the land.
    limit_meters: f32,
    /// The shore's distance from the middle, clockwise from the east.
    shore_meters: Vec<f32>,
    /// The outlet's course from within the lake, with the level of its water.
    outlet: Vec<(Vec2, f32)>,
    is_outlet_cut_short: bool,
}

impl Checkpoint for Basin {
    fn misfit(&self) -> Option<&'static str> {
        self.is_outlet_cut_short.then_some("the outlet of a lake that lies so low")
    }
}

/// Smooth random values from -1 to 1, with features about 1 wide.
fn noise(place: Vec2, seed: u32) -> f32 {
    let corner = place.floor();
    let random = |x: i32, y: i32| {
        let bits = hash_u32(hash_u32(seed) ^ (corner.y as i32).wrapping_add(y) as u32);
        2.0 * unit_float(hash_u32(bits ^ (corner.x as i32).wrapping_add(x) as u32)) - 1.0
    };
    let shares = (place - corner).map(ease);
    let along = |y| random(0, y) + (random(1, y) - random(0, y)) * shares.x;
    along(0) + (along(1) - along(0)) * shares.y
}

/// What a lake makes of one sample.
struct Shaped {
    height_meters: f32,
    /// The depth of water, which is below 0 beside it, or `None` away from it.
    depth_meters: Option<f32>,
    velocity: Vec2,
}

impl Basin {
    /// The distance to the land that the lake may shape, which is below 0 on that.
    pub fn distance_to_works_meters(&self, place: Vec2) -> f32 {
        place.distance(self.settings.position_meters) - self.settings.radius_meters - self.limit_meters
    }

    /// About how far a place is from the shore, which is below 0 on the water.
    fn beyond_shore_meters(&self, place: Vec2) -> f32 {
        let Lake { position_meters, radius_meters, seed, .. } = self.settings;
        let offset = place - position_meters;
        let along = (offset.y.exact_atan2(offset.x) / TAU).rem_euclid(1.0) * SHORE_POINTS as f32;
        let [before, after] = [0, 1].map(|step| self.shore_meters[(along as usize + step) % SHORE_POINTS]);
        let shore_meters = before + (after - before) * along.fract();
        // The shore's own bends fade toward the middle, where they would leave creases in the bed.
        let shore_meters = radius_meters + (shore_meters - radius_meters) * ease(1.6 * offset.length() / shore_meters);
        let in_radii = offset / radius_meters;
        let bays = 0.13 * noise(2.9 * in_radii, seed)
            + 0.06 * noise(6.7 * in_radii, seed ^ 1)
            + 0.02 * noise(15.0 * in_radii, seed ^ 3);
        offset.length() - shore_meters + bays * radius_meters.min(self.limit_meters)
    }

    fn shaped(&self, height: f32, place: Vec2, cell_meters: f32) -> Shaped {
        let Lake { position_meters, radius_meters, depth_meters, seed, .. } = self.settings;
        let level = self.level_meters;
        let freeboard = self.settings.freeboard_meters();
        let beyond = self.beyond_shore_meters(place);
        let roughness = noise(4.3 * (place - position_meters) / radius_meters, seed ^ 2);
        let mut goal = if beyond < 0.0 {
            let inward = (-beyond / (0.8 * radius_meters)).min(1.0);
            let shelf = (-beyond * BEACH_SLOPE).min(freeboard);
            let bed = level
                - shelf
                - (depth_meters - freeboard) * ease(inward) * (1.0 + 0.6 * roughness * inward * (1.0 - inward));
            height.max(level - shelf + beyond * BANK_SLOPE).min(bed)
        } else {
            let beach_meters = 0.08 * radius_meters * (1.0 + 0.8 * roughness);
            let bank = level
                + BEACH_SLOPE * beyond
                + (BANK_SLOPE * (1.0 + 0.25 * roughness) - BEACH_SLOPE) * (beyond - beach_meters).max(0.0);
            // The crest is wider than a cell, or water would find its way between samples.
            let crest_meters = (freeboard / BEACH_SLOPE).max(2.0 * cell_meters) + beach_meters;
            let rim = level + (BEACH_SLOPE * beyond).min(freeboard)
                - RIM_SLOPE * (1.0 + 0.3 * roughness) * (beyond - crest_meters).max(0.0);
            let rounding = 0.3 * (bank - rim);
            rounded_max(rounded_min(height, bank, rounding), rim, rounding.min(4.0 * freeboard))
        };
        let mut surface = (beyond < 2.0 * cell_meters).then_some(level);
        let mut velocity = Vec2::ZERO;
        if let Some((distance_meters, water_level, heading)) = self.nearest_on_outlet(place) {
            let half_width = (0.025 * radius_meters).max(0.9 * cell_meters);
            let across = distance_meters / half_width;
            goal = goal.min(
                water_level
                    + (freeboard * (across * across - 1.0) / 2.0)
                        .min(BANK_SLOPE * (distance_meters - half_width).max(0.0)),
            );
            if beyond >= 0.0 && distance_meters < half_width + 2.0 * cell_meters {
                surface = Some(if across < 1.0 {
                    water_level.min(goal + freeboard / 2.0)
                } else {
                    water_level.min(goal - 1e-3)
                });
                velocity = heading * OUTLET_METERS_PER_SEC;
            }
        }
        let height_meters =
            within_limit(height, goal, place.distance(position_meters) - radius_meters, self.limit_meters);
        let is_wet = beyond < 0.0 || velocity != Vec2::ZERO;
        let depth = |surface: f32| if is_wet { surface - height_meters } else { (surface - height_meters).min(-1e-3) };
        Shaped { height_meters, depth_meters: surface.map(depth), velocity }
    }

    /// The distance to the outlet, the level of its water there, and its heading.
    fn nearest_on_outlet(&self, place: Vec2) -> Option<(f32, f32, Vec2)> {
        let on_piece = |ends: &[(Vec2, f32)]| {
            let along = ends[1].0 - ends[0].0;
            let (distance_meters, share) = nearest_on_segment(place - ends[0].0, along);
            (distance_meters, ends[0].1 + share * (ends[1].1 - ends[0].1), along.normalize_or(Vec2::X))
        };
        self.outlet.windows(2).map(on_piece).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Digs the lake into `heights`, and fills it in `water`, which has the fields of `RIVER_WATER`.
    pub fn build(&self, heights: &mut Grid, water: &mut [Grid; 3], domain: &Domain) {
        let near =
            domain.window_around(&[self.settings.position_meters], self.settings.radius_meters + self.limit_meters);
        for (column, row) in near.into_iter().flat_map(Window::samples) {
            let sample = domain.window.index_of(column, row);
            let before = heights.values()[sample];
            let Shaped { height_meters, depth_meters, velocity } =
                self.shaped(before, domain.position_meters(column, row), domain.cell_meters().max_element());
            let is_in_river = water[0].values()[sample] > 0.0;
            // A river keeps its depth on its way over the bank.
            if let Some(depth) = depth_meters.filter(|&depth| depth > 0.0 || !is_in_river) {
                for (grid, value) in water.iter_mut().zip([depth, velocity.x, velocity.y]) {
                    grid.values_mut()[sample] = value;
                }
            }
            heights.values_mut()[sample] = height_meters;
        }
    }
}

#[derive(Hash)]
struct SurveyLake {
    id: FieldId,
    settings: Lake,
    limit_meters: Bits<f32>,
    dims: Dims,
}

impl SurveyLake {
    /// Between the levels at which a river enters and leaves or, with no river, a little above the lowest land around.
    fn natural_level(&self, ground: &Map, rivers: &Map) -> f32 {
        let Lake { position_meters, radius_meters, .. } = self.settings;
        let on_circle = |index| position_meters + radius_meters * direction(TAU * index as f32 / FINE_HEADINGS as f32);
        let places = (0..FINE_HEADINGS).map(on_circle);
        let wet = places.clone().filter(|&place| rivers.nearest(place) > 0.0);
        let surfaces = wet.map(|place| ground.nearest(place) + rivers.nearest(place));
        if let Some((lowest, highest)) = surfaces.clone().reduce(f32::min).zip(surfaces.reduce(f32::max)) {
            return lowest.midpoint(highest);
        }
        let mut heights: Vec<_> = places.map(|place| ground.at(place)).collect();
        heights.sort_by(f32::total_cmp);
        heights[FINE_HEADINGS / 8]
    }

    fn survey(&self, [ground, flow, rivers]: &[Map; 3]) -> Basin {
        let Lake { position_meters: middle, radius_meters: radius, level_meters, seed, .. } = self.settings;
        let headings = || (0..SHORE_POINTS).map(|index| direction(TAU * index as f32 / SHORE_POINTS as f32));
        let level_meters = level_meters.unwrap_or_else(|| self.natural_level(ground, rivers));

        // The shore moves toward where the land rises through the level.
        let furthest = (SHORE_RANGE.1 * radius).min(radius + 0.3 * self.limit_meters.0);
        let shore_along = |heading: Vec2| {
            let distances =
                (0..16).map(|step| SHORE_RANGE.0 * radius + (furthest - SHORE_RANGE.0 * radius) * step as f32 / 16.0);
            let mut dry = distances.filter(|&distance| ground.at(middle + distance * heading) > level_meters);
            // Where the land only falls away, a wider lake would need a higher bank.
            let of_land = dry.next().unwrap_or(radius);
            // Level land says nothing of where the shore should be, so lobes keep it from being a circle.
            let lobes = 0.32 * noise(1.1 * heading + 0.37, seed ^ 4);
            (of_land.midpoint(radius) + lobes * radius).clamp(SHORE_RANGE.0 * radius, furthest)
        };
        let mut shore_meters: Vec<_> = headings().map(shore_along).collect();
        for _ in 0..6 {
            let at = |index: usize| shore_meters[index % SHORE_POINTS];
            shore_meters = (0..SHORE_POINTS)
                .map(|index| (at(index + SHORE_POINTS - 1) + 2.0 * at(index) + at(index + 1)) / 4.0)
                .collect();
        }
        let mut basin = Basin {
            settings: self.settings.clone(),
            level_meters,
            limit_meters: self.limit_meters.0,
            shore_meters,
            outlet: Vec::new(),
            is_outlet_cut_short: false,
        };
        basin.trace_outlet(ground, flow);
        basin
    }
}

impl Basin {
    /// Leads the water out where the most has left the lake's ground before, and on down that stream until the land is lower.
    fn trace_outlet(&mut self, ground: &Map, flow: &Map) {
        let Lake { position_meters: middle, radius_meters: radius, .. } = self.settings;
        let shore_at = |index: usize| {
            let shore_meters = self.shore_meters[index * SHORE_POINTS / FINE_HEADINGS];
            middle + shore_meters * direction(TAU * index as f32 / FINE_HEADINGS as f32)
        };
        let Some(mut place) =
            (0..FINE_HEADINGS).map(shore_at).max_by(|&a, &b| flow.nearest(a).total_cmp(&flow.nearest(b)))
        else {
            return;
        };
        let mut level = self.level_meters;
        let mut course = vec![(place.lerp(middle, 0.3), level), (place, level)];
        let freeboard = self.settings.freeboard_meters();
        let stride_meters = (0.04 * radius).max(self.limit_meters / 40.0);
        self.is_outlet_cut_short = true;
        while place.distance(middle) < radius + 0.75 * self.limit_meters {
            let Some(next) = flow.next_downstream(place) else {
                // The stream has left the map.
                self.is_outlet_cut_short = false;
                break;
            };
            place = next;
            let length_meters = place.distance(course[course.len() - 1].0);
            if length_meters < stride_meters {
                continue;
            }
            let height = ground.nearest(place);
            let banked = self.shaped(height, place, 0.0).height_meters;
            let is_past_shore = self.beyond_shore_meters(place) > stride_meters;
            if is_past_shore {
                level = (level - OUTLET_SLOPE * length_meters).min(banked + freeboard / 2.0);
            }
            course.push((place, level));
            if is_past_shore && banked - height < freeboard / 4.0 && height <= level - freeboard / 4.0 {
                self.is_outlet_cut_short = false;
                break;
            }
        }
        self.is_outlet_cut_short &= ground.nearest(place) > level + freeboard;
        self.outlet = course;
    }
}

impl Operator for SurveyLake {
    fn access(&self) -> Access {
        Access::reading([HEIGHT, FLOW, RIVER_WATER[0].clone()], Reach::OwnGrid(self.dims)).writing(self.id.clone())
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let own_domain = domain.on_grid(self.dims);
        let basin = fields.checkpoint((), |fields| {
            let read =
                |fields: &mut Fields| Ok([fields.read(&HEIGHT)?, fields.read(&FLOW)?, fields.read(&RIVER_WATER[0])?]);
            let basin = self.survey(&fields.on(&own_domain, read)?.map(|grid| Map::new(grid, &own_domain)));
            job.count("level", basin.level_meters.into());
            Ok(basin)
        })?;
        fields.write_payload(self.id.clone(), basin);
        Ok(())
    }
}

#[derive(Hash)]
struct DigLake(FieldId);

impl Operator for DigLake {
    fn access(&self) -> Access {
        let changed: Vec<_> = [HEIGHT].into_iter().chain(RIVER_WATER).collect();
        let access = Access::reading(changed.iter().chain([&self.0]).cloned(), Reach::Point);
        Access { writes: changed, cover_rule: CoverRule::Buries, ..access }
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, _: &Job) -> Result<()> {
        let mut read = |id: &FieldId| -> Result<Grid> { Ok(Grid::clone(&*fields.read(id)?)) };
        let mut heights = read(&HEIGHT)?;
        let [depths, east, south] = RIVER_WATER.each_ref().map(&mut read);
        let mut water = [depths?, east?, south?];
        if let Some(basin) = fields.payload::<Basin>(&self.0) {
            basin.build(&mut heights, &mut water, domain);
        }
        fields.write(HEIGHT, heights);
        for (id, grid) in RIVER_WATER.into_iter().zip(water) {
            fields.write(id, grid);
        }
        Ok(())
    }
}
