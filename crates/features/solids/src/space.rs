//! The part of space that a solid has, on one land.

use glam::{Vec2, Vec3, Vec3Swizzles};
use talweg_core::{Bits, Key};
use talweg_fields::{Grid, Window};
use talweg_scene::{Bounds, nearest_on_segment};

use crate::path::Path;
use crate::placed_grid::PlacedGrid;

/// How a point is measured for `Point3.local`.
pub enum Frame {
    Turned {
        origin: Vec3,
        ahead: Vec2,
    },
    Path(Path),
    /// The distance from the nearest cliff as seen from above, and the height.
    Cliffs(PlacedGrid),
}

pub struct Space {
    pub frame: Frame,
    /// The solid's box, in its frame.
    pub own_box: Bounds,
    pub cell_meters: f32,
    /// The distance between the points at which the light under its roofs is worked out.
    pub probe_meters: f32,
    /// The land's samples around the solid, and for each of them 1 if the solid's mesh replaces it.
    pub window: Window,
    pub hole: Grid,
}

impl Space {
    /// A point in the solid's frame, and how far it is outside the box. `None` may stand for any point well outside.
    #[inline]
    pub fn locate(&self, point: Vec3) -> Option<(Vec3, f32)> {
        let local = match &self.frame {
            Frame::Turned { origin, ahead } => {
                let offset = point - *origin;
                Vec3::new(offset.xz().dot(*ahead), offset.y, ahead.perp_dot(offset.xz()))
            }
            Frame::Path(path) => path.local(point)?,
            Frame::Cliffs(distances) => Vec3::new(distances.at(point.xz()), point.y, 0.0),
        };
        Some((local, (self.own_box.low - local).max(local - self.own_box.high).max_element()))
    }

    /// Whether the solid is compact enough to be one piece.
    pub fn is_one_piece(&self) -> bool {
        matches!(self.frame, Frame::Turned { .. })
    }

    /// The box around the part of the space that lies over a rectangle, where the land has this range of heights.
    pub fn bounds_over(&self, [low, high]: [Vec2; 2], (lowest, highest): (f32, f32)) -> Bounds {
        let own = self.own_box;
        match &self.frame {
            Frame::Turned { origin, ahead } => {
                let half = own.high.xz();
                let reach = ahead.abs() * half.x + ahead.perp().abs() * half.y;
                let [first, last] = [origin.xz() - reach, origin.xz() + reach].map(|corner| corner.clamp(low, high));
                Bounds::over(first, last, (origin.y + own.low.y, origin.y + own.high.y))
            }
            Frame::Path(path) => {
                let middle = low.midpoint(high);
                let reach_meters = middle.distance(high) + own.high.z;
                let is_near = |ends: &&[Vec3]| {
                    nearest_on_segment(middle - ends[0].xz(), (ends[1] - ends[0]).xz()).0 <= reach_meters
                };
                let near = || path.points.windows(2).filter(is_near).flatten().copied();
                let first = near().reduce(Vec3::min).unwrap_or(path.points[0]);
                let last = near().reduce(Vec3::max).unwrap_or(path.points[0]);
                let corners = [first.xz() - own.high.z, last.xz() + own.high.z].map(|corner| corner.clamp(low, high));
                Bounds::over(corners[0], corners[1], (first.y + own.low.y, last.y + own.high.y))
            }
            // Nothing is built above the land, and nothing is dug deeper than the reach.
            Frame::Cliffs(_) => {
                let heights = [lowest - own.high.x, highest].map(|height| height.clamp(own.low.y, own.high.y));
                Bounds::over(low, high, heights.into())
            }
        }
    }

    /// The hash of all that `locate` gives over a rectangle.
    pub fn key_over(&self, corners_meters: [Vec2; 2]) -> Key {
        let frame = match &self.frame {
            Frame::Turned { origin, ahead } => Key::of(&(Bits(*origin), Bits(*ahead))),
            Frame::Path(path) => Key::of_bytes(bytemuck::cast_slice(&path.points)),
            Frame::Cliffs(PlacedGrid { grid, layout }) => {
                let window = layout.window_around(corners_meters, 0.0);
                Key::of(&window.map(|window| PlacedGrid::cropped(grid, *layout, window).key()))
            }
        };
        Key::of(&(frame, Bits([self.own_box.low, self.own_box.high]), Bits(self.cell_meters)))
    }
}
