//! Things afloat. Their system is a compute pass, `water/floaters.wgsl`, since the current never leaves the GPU.

use glam::Vec2;

use crate::{Srgb, choice, component, hash_u32, unit_float};

choice!(Hull { Log as "log", Barrel as "barrel", Boat as "boat" });

component! {
    /// Rides the current and the wind, and runs aground where the water is under a tenth of its size deep.
    Floater as "floater" in Water, Placed {
        /// The x and z that it starts from. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// What it looks like.
        hull as "shape": Hull = Hull::Log;
        /// Its length.
        size_meters as "size": f32 = 4.0, 0.001..=100_000, "m";
        /// Multiplies the shape's own colours.
        colour as "colour": Srgb = Srgb::WHITE;
        /// How many there are.
        count as "count": u32 = 1, 1..=10_000;
        /// They start within this distance.
        radius_meters as "radius": f32 = 0.0, 0..=1_000_000, "m";
    }
}

impl Floater {
    /// Where each copy starts around `centre_meters`, and each copy's heading in radians.
    pub fn starts(&self, centre_meters: Vec2) -> impl Iterator<Item = (Vec2, f32)> + use<> {
        let Self { position_meters, count, radius_meters, .. } = *self;
        let seed = hash_u32(position_meters.x.to_bits() ^ hash_u32(position_meters.y.to_bits()));
        (0..count).map(move |index| {
            let random = |salt: u32| unit_float(hash_u32(hash_u32(seed ^ index) ^ salt));
            let offset = Vec2::from_angle(std::f32::consts::TAU * random(1)) * random(2).sqrt() * radius_meters;
            (centre_meters + offset, std::f32::consts::TAU * random(3))
        })
    }
}
