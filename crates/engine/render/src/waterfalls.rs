//! Finding where rivers go over a cliff. A height grid can only lay their water on the rock, so those places are drawn
//! apart, by `render/waterfall.wgsl`.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec3Swizzles};
use talweg_fields::{Grid, Land, RIVER_WATER};

/// Water whose surface drops more steeply than this leaves the rock.
const LEAST_SLOPE: f32 = 1.2;
/// A fall drops at least this many times its river's depth.
const LEAST_DROP_DEPTHS: f32 = 3.0;
/// Only so many are drawn, the largest first.
const MAX_FALLS: usize = 48;
const GRAVITY: f32 = 9.81;

talweg_core::gpu_struct! {
    #[wgsl("render/waterfall_sites", Waterfall)]
    #[derive(Debug, Default)]
    pub struct Waterfall {
        pub lip: Vec3,
        pub width_meters: f32,
        pub heading: Vec2,
        pub drop_meters: f32,
        pub face_meters: f32,
        pub throw_meters: f32,
        pub depth_meters: f32,
        _padding: [u32; 2],
    }
}

/// A wet sample from which the water drops steeply within a cell.
struct Brink {
    /// The water's surface there, and a cell downstream.
    top: Vec3,
    bottom: Vec3,
    heading: Vec2,
    depth_meters: f32,
}

pub fn find(land: &Land) -> Vec<Waterfall> {
    let [Some(depths), Some(east), Some(south)] = RIVER_WATER.each_ref().map(|id| land.field(id)) else {
        return Vec::new();
    };
    let heights: &Grid = land.heights.read_back();
    let cell = land.lattice.cell_meters();
    let mut brinks = BTreeMap::new();
    for (column, row) in land.window.samples().filter(|&(column, row)| depths.at(column, row) > 0.0) {
        let Some(heading) = Vec2::new(east.at(column, row), south.at(column, row)).try_normalize() else { continue };
        let xz = land.corners_meters()[0] + cell * Vec2::new(column as f32, row as f32);
        let next = xz + cell.max_element() * heading;
        let top = Vec3::new(xz.x, heights.at(column, row) + depths.at(column, row), xz.y);
        let bottom =
            Vec3::new(next.x, heights.sample(land.uv_of(next)) + depths.sample(land.uv_of(next)).max(0.0), next.y);
        if top.y - bottom.y > LEAST_SLOPE * cell.max_element() {
            brinks.insert([row, column], Brink { top, bottom, heading, depth_meters: depths.at(column, row) });
        }
    }
    let mut falls = Vec::new();
    while let Some(first) = brinks.pop_first() {
        let mut group = vec![first];
        let mut done = 0;
        while let Some(&([row, column], _)) = group.get(done) {
            for around in 0..9 {
                group.extend(
                    brinks.remove_entry(&[(row + around / 3).wrapping_sub(1), (column + around % 3).wrapping_sub(1)]),
                );
            }
            done += 1;
        }
        falls.extend(Waterfall::of(&Vec::from_iter(group.into_iter().map(|(_, brink)| brink)), cell.max_element()));
    }
    falls.sort_by(|a, b| (b.drop_meters * b.width_meters).total_cmp(&(a.drop_meters * a.width_meters)));
    falls.truncate(MAX_FALLS);
    falls
}

impl Waterfall {
    fn of(brinks: &[Brink], cell_meters: f32) -> Option<Self> {
        let span = |value: &dyn Fn(&Brink) -> f32| {
            brinks.iter().map(value).fold((f32::MAX, f32::MIN), |(low, high), value| (low.min(value), high.max(value)))
        };
        let heading = brinks.iter().map(|brink| brink.heading).sum::<Vec2>().try_normalize()?;
        let (_, top_meters) = span(&|brink| brink.top.y);
        let (pool_meters, _) = span(&|brink| brink.bottom.y);
        let (_, depth_meters) = span(&|brink| brink.depth_meters);
        let drop_meters = top_meters - pool_meters;
        if drop_meters < LEAST_DROP_DEPTHS * depth_meters {
            return None;
        }
        let (left, right) = span(&|brink| heading.perp_dot(brink.top.xz()));
        let (start, _) = span(&|brink| heading.dot(brink.top.xz()));
        let (_, end) = span(&|brink| heading.dot(brink.bottom.xz()));
        let lip = heading * start + heading.perp() * left.midpoint(right);
        // Water passes a brink at its critical speed, but must also clear the face that the grid has.
        let free_throw_meters = (GRAVITY * depth_meters).sqrt() * (2.0 * drop_meters / GRAVITY).sqrt();
        Some(Self {
            lip: Vec3::new(lip.x, top_meters, lip.y),
            width_meters: right - left + cell_meters,
            heading,
            drop_meters,
            face_meters: end - start,
            throw_meters: free_throw_meters.max(end - start + 0.06 * drop_meters),
            depth_meters,
            ..Self::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use talweg_fields::{Dims, Domain, Lattice};

    use super::*;

    /// A river 5 m wide and 0.5 m deep that runs east, and drops by `drop_meters` between x = 0 and x = 1.
    fn river(drop_meters: f32) -> Land {
        let lattice = Lattice { dims: Dims::square(41), size_meters: Vec2::splat(40.0) };
        let heights = Grid::from_fn(lattice.dims, |column, _| if column <= 20 { drop_meters } else { 0.0 });
        let mut land = Land::new(&Domain::whole(lattice, Vec2::ZERO), heights);
        for (id, value) in RIVER_WATER.into_iter().zip([0.5, 1.0, 0.0]) {
            land.fields.insert(
                id,
                Grid::from_fn(lattice.dims, |_, row| if (21..26).contains(&row) { value } else { 0.0 }).into(),
            );
        }
        land
    }

    #[test]
    fn water_leaves_a_brink_at_its_critical_speed_and_falls_freely() {
        let [fall] = find(&river(16.0))[..] else { panic!("one fall is expected") };
        assert_eq!(
            (fall.lip, fall.heading, fall.width_meters, fall.drop_meters),
            (Vec3::new(0.0, 16.5, 3.0), Vec2::X, 5.0, 16.0)
        );
        // The throw is the root of twice the depth times the drop, whatever gravity is.
        assert!((fall.throw_meters - 4.0).abs() < 1e-4, "{fall:?}");
        assert!(find(&river(1.0)).is_empty());
    }
}
