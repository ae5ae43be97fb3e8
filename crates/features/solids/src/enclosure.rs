//! How much daylight reaches the air under and beside a solid.
//!
//! Each probe of a lattice casts rays. A ray brings light if it escapes, or ends on ground that lies under the open sky. So
//! bare land gives 1 everywhere, and the renderer can multiply the land's own ambient occlusion by this.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use rayon::prelude::*;
use talweg_fields::{Grid, ease};
use talweg_scene::solid_mesh::{Enclosure, ProbeColumn};

use crate::floors::Floor;
use crate::placed_grid::Layout;

/// Half of a probe's rays. The others point the opposite ways.
const RAY_PAIRS: usize = 18;
const RAY_REACH_PROBES: f32 = 30.0;
/// Probes lie up to this many spacings from what a solid has changed, and fade out toward that.
pub const MARGIN_PROBES: f32 = 4.0;
/// The light that a ray brings from a solid's own rock under the open sky, which may be in its own shade.
const LIGHT_OF_ROCK: f32 = 0.55;
const MAX_PROBES_HIGH: f32 = 256.0;

#[derive(Clone, Copy, PartialEq)]
enum Medium {
    Rock,
    /// Air that has rock over it.
    Roofed,
    Open,
}

/// The floors and roofs over each sample of a grid.
struct Rock {
    layout: Layout,
    /// Where each sample's floors start in `floors`, and then where the last one's end.
    starts: Vec<u32>,
    floors: Vec<Floor>,
    top_meters: f32,
}

impl Rock {
    fn new(layout: Layout, floors_at: &(dyn Fn(Vec2) -> Vec<Floor> + Sync)) -> Self {
        let places = (0..layout.dims.samples())
            .into_par_iter()
            .map(|at| layout.place_of(at % layout.dims.columns, at / layout.dims.columns));
        let columns: Vec<_> = places.map(floors_at).collect();
        let mut starts = vec![0];
        for column in &columns {
            starts.push(starts[starts.len() - 1] + column.len() as u32);
        }
        let floors = columns.concat();
        let top_meters = floors.iter().map(|floor| floor.height_meters).fold(f32::MIN, f32::max);
        Self { layout, starts, floors, top_meters }
    }

    #[inline]
    fn column(&self, xz_meters: Vec2) -> Option<&[Floor]> {
        let (column, row) = self.layout.nearest(xz_meters)?;
        let at = row * self.layout.dims.columns + column;
        Some(&self.floors[self.starts[at] as usize..self.starts[at + 1] as usize])
    }

    /// What a point is in, and whether the nearest surface over it is the land's own.
    #[inline]
    fn medium(&self, point: Vec3) -> Option<(Medium, bool)> {
        Some(match self.column(point.xz())?.iter().find(|floor| floor.height_meters > point.y) {
            None => (Medium::Open, true),
            Some(floor) if floor.upward > 0.0 => (Medium::Rock, floor.is_land),
            Some(_) => (Medium::Roofed, false),
        })
    }

    fn light_along(&self, from: Vec3, way: Vec3, mut air: Medium, spacing_meters: f32) -> f32 {
        let mut distance = 0.5 * spacing_meters;
        while distance < RAY_REACH_PROBES * spacing_meters {
            let point = from + distance * way;
            match self.medium(point) {
                Some((Medium::Rock, true)) => break,
                Some((Medium::Rock, false)) => return LIGHT_OF_ROCK * f32::from(air == Medium::Open),
                Some(_) if point.y > self.top_meters => return 1.0,
                Some((medium, _)) => air = medium,
                None => break,
            }
            distance += (0.5 * spacing_meters).max(0.25 * distance);
        }
        f32::from(air == Medium::Open)
    }

    /// `None` for a probe in the rock.
    fn probe(&self, point: Vec3, rays: &[Vec3], spacing_meters: f32) -> Option<Vec4> {
        let (air, _) = self.medium(point).filter(|(medium, _)| *medium != Medium::Rock)?;
        let brought =
            rays.iter().map(|&way| (2.0 * way).extend(1.0) * self.light_along(point, way, air, spacing_meters));
        Some(brought.sum::<Vec4>() / rays.len() as f32)
    }
}

/// Directions that are spread evenly, along a Fibonacci spiral.
fn rays() -> Vec<Vec3> {
    let upward = (0..RAY_PAIRS).map(|index| {
        let up = (index as f32 + 0.5) / RAY_PAIRS as f32;
        let level = talweg_exact::direction(index as f32 * 2.399_963) * (1.0 - up * up).sqrt();
        Vec3::new(level.x, up, level.y)
    });
    upward.flat_map(|way| [way, -way]).collect()
}

/// The light within a rectangle, which must reach `MARGIN_PROBES` past the solid. `floors_at` gives the floors and roofs
/// at any place, lowest first.
pub(crate) fn enclosure_within(
    corners_meters: [Vec2; 2],
    spacing_meters: f32,
    floors_at: &(dyn Fn(Vec2) -> Vec<Floor> + Sync),
) -> Enclosure {
    let layout = Layout::over(corners_meters, spacing_meters);
    let rock = Rock::new(Layout::over(layout.corners_meters(), spacing_meters / 2.0), floors_at);
    let extreme = |sign: f32| {
        Grid::from_fn(layout.dims, |column, row| {
            let floors = rock.column(layout.place_of(column, row)).unwrap_or_default();
            let changed = floors.iter().filter(|floor| !floor.is_land);
            // The land under a roof is in its shade too.
            let shaded = floors.first().filter(|_| sign < 0.0 && floors.len() > 1);
            changed.chain(shaded).map(|floor| sign * floor.height_meters).fold(f32::MIN, f32::max)
        })
    };
    let margin_meters = MARGIN_PROBES * spacing_meters;
    let highest = extreme(1.0);
    let distances = highest.distances_to(|height| height > f32::MIN, layout.cell_meters);
    let [highest, negated_lowest] = [highest, extreme(-1.0)].map(|grid| grid.grown(margin_meters, layout.cell_meters));

    let rays = rays();
    let cast = |at: usize| {
        let [column, row] = [at % layout.dims.columns, at / layout.dims.columns];
        let xz = layout.place_of(column, row);
        if highest.at(column, row) == f32::MIN {
            return (0, Vec::new());
        }
        let last = (highest.at(column, row) / spacing_meters).ceil() + 2.0;
        let first = ((-negated_lowest.at(column, row) / spacing_meters).floor() - 1.0).max(last - MAX_PROBES_HIGH);
        let probe =
            |level: i32| rock.probe(Vec3::new(xz.x, level as f32 * spacing_meters, xz.y), &rays, spacing_meters);
        (first as i32, (first as i32..=last as i32).map(probe).collect())
    };
    let cast: Vec<(i32, Vec<Option<Vec4>>)> = (0..layout.dims.samples()).into_par_iter().map(cast).collect();

    let finished = |at: usize| {
        let (first_level, probes) = &cast[at];
        let strength = ease(2.0 - 2.0 * distances.values()[at] / margin_meters);
        let probe = |index: usize| {
            // Of the probes with no air near them, only the highest can be read from the land above.
            let buried = if index + 2 >= probes.len() { Vec4::W } else { Vec4::ZERO };
            let light = mean_around(&cast, layout, at, first_level + index as i32).unwrap_or(buried);
            Vec4::W + (light - Vec4::W) * strength
        };
        ProbeColumn { first_level: *first_level, probes: (0..probes.len()).map(probe).collect() }
    };
    let columns = (0..cast.len()).into_par_iter().map(finished).collect();
    Enclosure { corner_meters: layout.corner_meters, spacing_meters, columns_across: layout.dims.columns, columns }
}

/// The mean of the probes in the air around one. That smooths them, carries light on into a cave, and gives those just
/// within the rock the light of the air beside them.
fn mean_around(cast: &[(i32, Vec<Option<Vec4>>)], layout: Layout, at: usize, level: i32) -> Option<Vec4> {
    let mut sum = Vec4::ZERO;
    let mut total = 0.0;
    for index in 0..9 {
        let [east, south] = [index % 3 - 1, index / 3 - 1];
        let other = at.checked_add_signed(south * layout.dims.columns as isize + east);
        let Some((first_level, probes)) = other.and_then(|other| cast.get(other)) else { continue };
        for up in -1..=1 {
            if let Some(Some(probe)) =
                usize::try_from(level + up - first_level).ok().and_then(|index| probes.get(index))
            {
                let weight = 1.0 / (1 << (2 * (east.abs() + south.abs() + up.abs() as isize))) as f32;
                sum += probe * weight;
                total += weight;
            }
        }
    }
    (total > 0.0).then(|| sum / total)
}
