//! Things that stand on, around and above the land.

use glam::Vec2;

use crate::schema::MaskName;
use crate::{Srgb, component};

component! {
    /// A border around the terrain. Without one, the terrain has solid cut sides.
    Frame as "frame" in Dressing, Single {
        /// From the terrain's edge outward.
        width_meters as "width": f32 = 0.5, 0.001..=100_000, "m";
        /// From bottom to top.
        height_meters as "height": f32 = 2.0, 0.001..=100_000, "m";
        /// The height of its middle.
        centre_meters as "centre": f32 = 0.0, -100_000..=100_000, "m";
        /// How much is taken off its edges.
        bevel_meters as "bevel": f32 = 0.0, 0..=100_000, "m";
        /// Multiplies the texture, if there is one.
        colour as "colour": Srgb = Srgb::WHITE;
        /// 0 is a mirror and 1 is matt.
        roughness as "roughness": f32 = 0.3, 0..=1;
        /// 1 for metal.
        metallic as "metallic": f32 = 0.0, 0..=1;
        /// An sRGB image whose width runs along each side.
        texture as "texture": String = String::new();
        /// The distance at which the texture repeats.
        texture_size_meters as "texture_size": f32 = 4.0, 0.001..=100_000, "m";
    }
}

component! {
    /// A layer of clouds that drift and cast shadows.
    Clouds as "clouds" in Weather, Single {
        /// Height of their bases.
        altitude_meters as "altitude": f32 = 2000.0, -100_000..=100_000, "m";
        /// Height of the tallest, from base to top.
        thickness_meters as "thickness": f32 = 600.0, 0.001..=100_000, "m";
        /// About how wide one is.
        size_meters as "size": f32 = 1500.0, 0.001..=1_000_000, "m";
        /// How much of the sky they cover.
        coverage as "coverage": f32 = 0.35, 0..=1;
        /// Their speed to the east and to the south.
        wind_meters_per_sec as "wind": Vec2 = Vec2::new(10.0, 0.0), -1e6..=1e6, "m/s";
        /// Carries them on to the horizon, instead of keeping them over the terrain.
        endless as "endless": bool = true;
        /// Chooses their shapes.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}

component! {
    /// Copies of meshes, standing on the land. A shader can set each one's kind, size, lean and colour.
    Scatter as "scatter" in Dressing {
        /// A built-in mesh, or a `.gltf` or `.glb` file; or several, with commas between.
        mesh as "mesh": String = "conifer".to_owned();
        /// A mask: the chance that each place is taken.
        mask as "mask": MaskName = MaskName::default();
        /// Lets copies stand on roads and in water. They keep off both otherwise, unless their mask or shader reads that itself.
        stands_anywhere as "anywhere": bool = false;
        /// The distance between neighbours where the mask is 1.
        spacing_meters as "spacing": f32 = 10.0, 0.001..=100_000, "m";
        /// Height of an average copy.
        size_meters as "size": f32 = 10.0, 0.001..=100_000, "m";
        /// How much copies differ in size and shade.
        variation as "variation": f32 = 0.4, 0..=1;
        /// Multiplies the mesh's own colours.
        colour as "colour": Srgb = Srgb::WHITE;
        /// The share of its leaves that a broadleaf has on. At 0 it is bare.
        leaves as "leaves": f32 = 1.0, 0..=1;
        /// How much snow lies on what faces up.
        snow_cover as "snow_cover": f32 = 0.0, 0..=1;
        /// None are drawn beyond this distance from the eye, and dense cover is made only within it. At 0, they only thin out as they grow small.
        distance_meters as "distance": f32 = 0.0, 0..=10_000_000, "m";
        /// Chooses their places.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}
