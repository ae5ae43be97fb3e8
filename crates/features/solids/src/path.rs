//! Measuring along and across a line, for caves and tunnels.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use talweg_scene::nearest_on_segment;

const MAX_BUCKETS_A_SIDE: f32 = 256.0;

pub struct Path {
    pub points: Vec<Vec3>,
    /// The distance to each point from the first, as seen from above.
    along_meters: Vec<f32>,
    /// The segments that come within reach of each square.
    buckets: FxHashMap<IVec2, Vec<usize>>,
    bucket_meters: f32,
}

impl Path {
    /// A line through `points` that runs on past both ends. `None` if it has no length as seen from above.
    pub fn new(mut points: Vec<Vec3>, overrun_meters: f32, reach_meters: f32) -> Option<Self> {
        points.dedup_by(|point, last| point.xz().distance(last.xz()) < 1e-3 * reach_meters);
        let beyond = |end: Vec3, inner: Vec3| end + (end - inner).with_y(0.0).normalize() * overrun_meters;
        let [&first, &second] = [points.first()?, points.get(1)?];
        points.push(beyond(points[points.len() - 1], points[points.len() - 2]));
        points.insert(0, beyond(first, second));

        let mut along_meters = vec![0.0];
        for ends in points.windows(2) {
            along_meters.push(along_meters[along_meters.len() - 1] + ends[0].xz().distance(ends[1].xz()));
        }
        let bucket_meters = reach_meters.max(along_meters[along_meters.len() - 1] / MAX_BUCKETS_A_SIDE);
        let mut buckets = FxHashMap::<_, Vec<_>>::default();
        for (segment, ends) in points.windows(2).enumerate() {
            let [from, to] = [ends[0].xz(), ends[1].xz()];
            let first = ((from.min(to) - reach_meters) / bucket_meters).floor().as_ivec2();
            let last = ((from.max(to) + reach_meters) / bucket_meters).floor().as_ivec2();
            for y in first.y..=last.y {
                for x in first.x..=last.x {
                    buckets.entry(IVec2::new(x, y)).or_default().push(segment);
                }
            }
        }
        Some(Self { points, along_meters, buckets, bucket_meters })
    }

    pub fn length_meters(&self) -> f32 {
        self.along_meters[self.along_meters.len() - 1]
    }

    /// How far a point is along the line from its middle, above it, and to its right. `None` may stand for any point that
    /// is out of reach. Where the line passes over itself, the nearer part counts.
    pub fn local(&self, point: Vec3) -> Option<Vec3> {
        let mut nearest = None;
        let mut least = f32::MAX;
        for &segment in self.buckets.get(&(point.xz() / self.bucket_meters).floor().as_ivec2())? {
            let from = self.points[segment];
            let along = self.points[segment + 1] - from;
            let (across, share) = nearest_on_segment((point - from).xz(), along.xz());
            // Height counts for little, or on a slope the nearest segment would not be the one under the point.
            let distance_squared = Vec2::new(across, 0.25 * (point.y - from.y - share * along.y)).length_squared();
            if distance_squared < least {
                least = distance_squared;
                nearest = Some((segment, across, share));
            }
        }
        let (segment, across, share) = nearest?;
        let from = self.points[segment];
        let along = self.points[segment + 1] - from;
        let heading = along.xz().normalize_or(Vec2::X);
        let offset = (point - from).xz();
        Some(Vec3::new(
            self.along_meters[segment] + offset.dot(heading) - self.length_meters() / 2.0,
            point.y - from.y - share * along.y,
            across.copysign(heading.perp_dot(offset)),
        ))
    }
}
