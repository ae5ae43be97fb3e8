//! Land that is shaped by hand.

use crate::schema::MaskName;
use crate::{Outline, Points, Strokes, choice, component};

component! {
    /// A step of the stack that holds brush strokes.
    Sculpt as "sculpt" in Shape, Shapes, Icon("shovel") {
        /// Applied in order. They travel with the terrain's pan.
        strokes as "strokes": Strokes = Strokes::default();
        /// Keeps its effect within its `reach`. If not, all the land is built again from it.
        is_local as "local": bool = true;
        /// How far past its outline the land may change. 0 means three times its radius, or a 32nd of the terrain if that is more.
        reach_meters as "reach": f32 = 0.0, 0..=10_000_000, "m";
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

choice!(Course { Road as "road", River as "river" });

component! {
    /// A step of the stack that lays a road, or cuts a river bed, along a curve. A `road` finds its own way instead.
    Spline as "spline" in Shape, Shapes, SizedFor(1000.0), Icon("spline") {
        /// The x and z of each point that it passes through. They travel with the terrain's pan.
        points as "points": Points = Points::default();
        /// A road is cut and filled to an even grade. A river only cuts, and falls all the way from its higher end.
        course as "course": Course = Course::Road;
        /// From one edge of the road or bed to the other.
        width_meters as "width": f32 = 10.0, 0.001..=100_000, "m";
        /// The distance on each side over which it meets the land.
        shoulder_meters as "shoulder": f32 = 15.0, 0..=100_000, "m";
        /// How far its middle is sunk. Below 0, a road stands on a bank.
        depth_meters as "depth": f32 = 0.0, -100_000..=100_000, "m";
        /// The distance along it over which the land's ups and downs are evened out.
        smoothing_meters as "smoothing": f32 = 100.0, 0..=1_000_000, "m";
        /// Keeps its effect within its `reach`. If not, all the land is built again from it.
        is_local as "local": bool = true;
        /// How far past its outline the land may change. 0 means three times its radius, or a 32nd of the terrain if that is more.
        reach_meters as "reach": f32 = 0.0, 0..=10_000_000, "m";
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

impl Spline {
    /// The segments between one point and the next. The count is fixed, so that every grid gets the same course.
    const PIECES: usize = 24;

    pub fn outline(&self) -> Outline {
        Outline::line(self.curve(), self.width_meters / 2.0 + self.shoulder_meters)
    }

    pub fn curve(&self) -> Vec<glam::Vec2> {
        self.points.curve(Self::PIECES)
    }
}
