//! The scale of a view that shows numbers as colours.

use crate::Srgb;

#[derive(Clone, Debug, PartialEq)]
pub struct Legend {
    pub title: String,
    /// Evenly spaced over `range`, and blended as sRGB.
    pub colours: [Srgb; 5],
    /// Powers of ten, if `is_logarithmic`.
    pub range: (f32, f32),
    pub is_logarithmic: bool,
    pub contour_meters: Option<f32>,
}
