//! The points of a spline, and the curve through them.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::Value;
use crate::field_type::{FieldType, Shape};

const MAX_POINTS: usize = 10_000;
const MAX_WAYPOINTS: usize = 200;
const RANGE_METERS: Option<(f64, f64)> = Some((-1e9, 1e9));

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Points(pub Vec<Vec2>);

impl Points {
    /// A polyline along the curve, with `pieces` between each point and the next. The curve heads through a point as
    /// its two chords do on average, and bends over a third of each, so that uneven spacing gives no loops.
    pub fn curve(&self, pieces: usize) -> Vec<Vec2> {
        let points = &self.0;
        let chord = |first: usize| Some((points.get(first.checked_add(1)?)? - points[first]).normalize_or_zero());
        let heading = |index: usize| {
            [index.wrapping_sub(1), index].into_iter().filter_map(chord).sum::<Vec2>().normalize_or_zero()
        };
        let span = |first: usize| {
            let start = points[first];
            let end = points[first + 1];
            let reach = start.distance(end) / 3.0;
            let early = start + heading(first) * reach;
            let late = end - heading(first + 1) * reach;
            (0..pieces).map(move |piece| {
                let t = piece as f32 / pieces as f32;
                let middle = early.lerp(late, t);
                start.lerp(early, t).lerp(middle, t).lerp(middle.lerp(late.lerp(end, t), t), t)
            })
        };
        (0..points.len().saturating_sub(1)).flat_map(span).chain(points.last().copied()).collect()
    }
}

impl FieldType for Points {
    fn shape() -> Shape {
        Shape::Points
    }

    fn to_value(&self) -> Value {
        Value::list_of(self.0.iter().map(Vec2::to_value))
    }

    fn from_value(value: &Value) -> Result<Self, String> {
        let point = |item: &Value| Vec2::from_value(&item.within(2, false, RANGE_METERS)?);
        match value.items(point)? {
            points if points.len() > MAX_POINTS => Err(format!("a spline is limited to {MAX_POINTS} points")),
            points => Ok(Self(points)),
        }
    }
}

/// A point that a road passes through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    pub xz_meters: Vec2,
    pub height_meters: Option<f32>,
}

/// Points that are each spelt `(x, z)`, or `(x, y, z)` to fix the height. So any `Points` can be read as these.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Waypoints(pub Vec<Waypoint>);

impl Waypoints {
    pub fn places(&self) -> Points {
        Points(self.0.iter().map(|point| point.xz_meters).collect())
    }
}

impl From<Vec2> for Waypoint {
    fn from(xz_meters: Vec2) -> Self {
        Self { xz_meters, height_meters: None }
    }
}

impl FieldType for Waypoints {
    fn shape() -> Shape {
        Shape::Waypoints
    }

    fn to_value(&self) -> Value {
        Value::list_of(self.0.iter().map(|&Waypoint { xz_meters, height_meters }| match height_meters {
            Some(height) => Vec3::new(xz_meters.x, height, xz_meters.y).to_value(),
            None => xz_meters.to_value(),
        }))
    }

    fn from_value(value: &Value) -> Result<Self, String> {
        let point = |item: &Value| match item {
            Value::Vector(parts) if parts.len() == 3 => {
                let position = Vec3::from_value(&item.within(3, false, RANGE_METERS)?)?;
                Ok(Waypoint { xz_meters: position.xz(), height_meters: Some(position.y) })
            }
            _ => Vec2::from_value(&item.within(2, false, RANGE_METERS)?).map(Waypoint::from),
        };
        match value.items(point)? {
            points if points.len() > MAX_WAYPOINTS => {
                Err(format!("a road or cave is limited to {MAX_WAYPOINTS} points"))
            }
            points => Ok(Self(points)),
        }
    }
}

/// The distance from a point to a line segment, and how far along the segment the nearest point is, from 0 to 1.
/// `offset` is the point and `along` is the segment's far end, both measured from the segment's start.
#[inline]
pub fn nearest_on_segment(offset: Vec2, along: Vec2) -> (f32, f32) {
    let share = (offset.dot(along) / along.length_squared().max(1e-20)).clamp(0.0, 1.0);
    (offset.distance(along * share), share)
}
