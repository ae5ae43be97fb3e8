//! The scale of a view that shows numbers as colours.

use crate::Srgb;

#[derive(Clone, Debug, PartialEq)]
pub struct Legend {
    pub title: String,
    /// The colour stops, evenly spaced over `range`, and blended as sRGB.
    pub colours: [Srgb; 5],
    /// The values at the two ends of the scale. They are exponents of ten if `is_logarithmic`.
    pub range: (f32, f32),
    pub is_logarithmic: bool,
    pub contour_meters: Option<f32>,
}

impl Legend {
    /// The colours of heights, for `Srgb::from_code`.
    pub const HYPSOMETRIC: [u32; 5] = [0x1f4e5f, 0x4f9470, 0xcfc382, 0xa9714b, 0xfaf6f0];
}

impl Srgb {
    pub fn from_code(code: u32) -> Self {
        Self([(code >> 16) as u8, (code >> 8) as u8, code as u8])
    }
}
