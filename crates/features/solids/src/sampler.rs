//! The signed distance of a piece: the land, each solid in turn, and the walls that close it.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use talweg_core::CancelFlag;
use talweg_graph::Result;
use talweg_land::PointRunner;

use crate::land_distance::LandDistance;
use crate::placed_grid::PlacedGrid;
use crate::space::Space;

/// A shader is asked this many cells beyond its box, so that the distance is continuous where the box cuts the rock.
const MARGIN_CELLS: f32 = 2.0;
/// How many of the land's cells a piece lies on the land for, around its hole. An engine takes out each cell that has
/// a corner in the hole.
pub const COLLAR_LAND_CELLS: f32 = 1.5;
/// How many of its own cells it then takes to sink under the land.
pub const SINKING_CELLS: f32 = 1.5;
const POINTS_A_TASK: usize = 1024;

#[derive(Clone, Copy, Default)]
pub struct Sample {
    /// The distance to the closed piece.
    pub distance: f32,
    /// The distance to the rock, which goes on past the piece's walls.
    pub rock: f32,
    pub land: f32,
}

/// Anything that can be contoured.
pub trait Distance: Sync {
    fn at(&self, points: &[Vec3]) -> Result<Vec<Sample>>;
}

/// One point, as `stack/solid.wgsl` reads it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Query {
    position: Vec3,
    land: f32,
    local: Vec3,
}

pub struct Sampler<'a> {
    pub land: &'a LandDistance,
    pub solids: &'a [(&'a Space, &'a PointRunner)],
    /// The distance from the nearest sample of the piece's hole.
    pub beyond_hole: &'a PlacedGrid,
    /// The corners of the land, past which there is no rock.
    pub edges_meters: [Vec2; 2],
    pub cell_meters: f32,
    pub cancel: &'a CancelFlag,
}

impl Sampler<'_> {
    fn apply(&self, space: &Space, runner: &PointRunner, points: &[Vec3], samples: &mut [Sample]) -> Result<()> {
        let margin_meters = MARGIN_CELLS * self.cell_meters;
        let locate = |(index, &point): (usize, &Vec3)| {
            let (local, outside) = space.locate(point).filter(|&(_, outside)| outside < margin_meters)?;
            Some(((index, outside), Query { position: point, land: samples[index].rock, local }))
        };
        let located = points.par_iter().enumerate().with_min_len(POINTS_A_TASK).filter_map(locate);
        let (places, queries): (Vec<_>, Vec<_>) = located.unzip();
        let header =
            (space.own_box.high - space.own_box.low).extend(self.cell_meters.max(space.cell_meters)).to_array();
        let distances: Vec<f32> = runner.run(queries.len(), &[&header, bytemuck::cast_slice(&queries)].concat())?;
        for ((index, outside), distance) in places.into_iter().zip(distances) {
            if !distance.is_finite() {
                let Vec3 { x, y, z } = points[index];
                return Err(runner.error(format!(
                    "the result is not finite at x = {x:.2} m, y = {y:.2} m, z = {z:.2} m; look for a division by zero, or \
                     `pow`, `sqrt` or `log` of a negative number"
                )));
            }
            // Rock can be added or taken only within the box, whose faces so become those of the rock.
            let before = samples[index].rock;
            samples[index].rock = distance.clamp(before.min(outside), before.max(-outside));
        }
        Ok(())
    }
}

impl Distance for Sampler<'_> {
    fn at(&self, points: &[Vec3]) -> Result<Vec<Sample>> {
        self.cancel.check()?;
        let on_land = |&point: &Vec3| {
            let land = self.land.at(point);
            Sample { distance: land, rock: land, land }
        };
        let mut samples: Vec<_> = points.par_iter().with_min_len(POINTS_A_TASK).map(on_land).collect();
        for (space, runner) in self.solids {
            self.apply(space, runner, points, &mut samples)?;
        }
        let collar_meters = COLLAR_LAND_CELLS * self.beyond_hole.layout.cell_meters.max_element();
        let [first, last] = self.edges_meters;
        samples.par_iter_mut().zip(points).with_min_len(POINTS_A_TASK).for_each(|(sample, point)| {
            let past_collar = self.beyond_hole.at(point.xz()) - collar_meters;
            let past_edge = (first - point.xz()).max(point.xz() - last).max_element();
            let past_wall = (past_collar - SINKING_CELLS * self.cell_meters).max(past_edge);
            // Deep within the hole, `past_collar` is no distance, and must not cut the rock's short.
            let wall = if past_wall > -self.cell_meters { past_wall } else { f32::MIN };
            sample.distance = (sample.rock + 0.5 * past_collar.max(0.0)).max(wall);
        });
        Ok(samples)
    }
}
