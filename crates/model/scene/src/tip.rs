//! The shape of a brush.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::{IVec2, Vec2};
use talweg_core::{Bits, Keyed, hash_u32, unit_float};
use talweg_exact::ExactMath;
use talweg_fields::{Grid, ease};

use crate::field_type::FieldType;
use crate::{Value, choice};

choice!(Falloff { Smooth as "smooth", Linear as "linear", Peak as "peak", Hard as "hard" });

/// The share of the radius within which a smooth brush that blends has its whole effect.
const CORE: f32 = 0.6;
const HARD_CORE: f32 = 0.9;

/// How the overlapping dabs of one stroke combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DabOverlap {
    /// The weights add up, as for raising and lowering.
    Sum,
    /// The largest weight wins, as for brushes that blend toward a goal.
    Max,
}

#[derive(Clone, Debug)]
pub struct Tip {
    pub falloff: Falloff,
    /// How much noise roughens the stroke, from 0 to 1.
    pub noise: f32,
    /// An image file in the scene's folder that replaces the falloff. Empty for none.
    pub image: String,
    /// The pixels of `image`, from 0 to 1. The caller must load them before it applies the stroke.
    pub image_values: Option<Keyed<Arc<Grid>>>,
}

impl Default for Tip {
    fn default() -> Self {
        Self { falloff: Falloff::Smooth, noise: 0.0, image: String::new(), image_values: None }
    }
}

impl PartialEq for Tip {
    fn eq(&self, other: &Self) -> bool {
        (self.falloff, self.noise, &self.image) == (other.falloff, other.noise, &other.image)
    }
}

impl Hash for Tip {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.falloff, Bits(self.noise), &self.image_values).hash(state);
    }
}

impl Tip {
    /// The values that follow a stroke's path in a scene file: falloff, noise and image, less any trailing defaults.
    pub(crate) fn to_values(&self) -> Vec<Value> {
        let is_set = [self.falloff != Falloff::Smooth, self.noise != 0.0, !self.image.is_empty()];
        let count = is_set.iter().rposition(|&is_set| is_set).map_or(0, |last| last + 1);
        [self.falloff.to_value(), self.noise.to_value(), self.image.to_value()][..count].to_vec()
    }

    pub(crate) fn from_values(values: &[Value]) -> Result<Self, String> {
        let tip = Self {
            falloff: values.first().map_or(Ok(Falloff::Smooth), Falloff::from_value)?,
            noise: values.get(1).map_or(Ok(0.0), f32::from_value)?,
            image: values.get(2).map_or(Ok(String::new()), String::from_value)?,
            image_values: None,
        };
        if values.len() > 3 {
            return Err("a stroke's path is followed by at most a falloff, a noise and an image".to_owned());
        }
        if !(0.0..=1.0).contains(&tip.noise) {
            return Err("a stroke's noise is from 0 to 1".to_owned());
        }
        if tip.image.split(['/', '\\']).any(|part| part == "..") {
            return Err("a stroke's image must be in the scene's folder".to_owned());
        }
        Ok(tip)
    }

    /// The weight of one dab at an offset in radii. Dabs that add up need no flat core.
    pub(crate) fn weight_at(&self, offset: Vec2, overlap: DabOverlap) -> f32 {
        let inward = 1.0 - offset.length();
        match (&self.image_values, self.falloff) {
            (Some(_), _) if offset.abs().max_element() > 1.0 => 0.0,
            (Some(image), _) => image.sample(0.5 + 0.5 * offset),
            (None, Falloff::Smooth) if overlap == DabOverlap::Sum => {
                (1.0 - offset.length_squared()).max(0.0).exact_powi(2)
            }
            (None, Falloff::Smooth) => ease(inward / (1.0 - CORE)),
            (None, Falloff::Linear) => inward.max(0.0),
            (None, Falloff::Peak) => inward.max(0.0).exact_powf(2.5),
            (None, Falloff::Hard) => ease(inward / (1.0 - HARD_CORE)),
        }
    }

    /// The noise that multiplies a stroke's weight at `place`, which is in radii. The noise is fixed to the land, so a
    /// second stroke deepens the first.
    pub(crate) fn roughness_at(&self, place: Vec2) -> f32 {
        let octave = |frequency: f32| {
            let cell = (place * frequency).floor();
            let within = (place * frequency).fract_gl().map(ease);
            let at = |x, y| {
                let corner = cell.as_ivec2().wrapping_add(IVec2::new(x, y));
                unit_float(hash_u32(hash_u32(corner.x as u32 ^ frequency.to_bits()) ^ corner.y as u32))
            };
            let [north, south] = [0, 1].map(|y| at(0, y) + (at(1, y) - at(0, y)) * within.x);
            north + (south - north) * within.y - 0.5
        };
        let noise = || 0.55 + 1.3 * octave(2.3) + 0.6 * octave(5.1) + 0.3 * octave(11.7);
        if self.noise == 0.0 { 1.0 } else { 1.0 + self.noise * (noise().clamp(0.0, 1.0) - 1.0) }
    }
}
