//! Light, and the eye.

use glam::Vec3;
use talweg_exact::ExactMath;

use crate::{Role, Srgb, choice, component};

/// The unit vector toward a compass bearing, clockwise from north, and an angle above the horizon.
pub fn direction_from(azimuth_degrees: f32, elevation_degrees: f32) -> Vec3 {
    let (east, north) = azimuth_degrees.to_radians().exact_sin_cos();
    let (up, level) = elevation_degrees.to_radians().exact_sin_cos();
    Vec3::new(east * level, up, -north * level)
}

component! {
    /// The light that casts shadows.
    Sun as "sun" in Weather, OpenToSystems, Single, Icon("sun") {
        /// Compass bearing, clockwise from north.
        azimuth_degrees as "azimuth": f32 = 240.0, -360..=360, "°";
        /// Angle above the horizon.
        elevation_degrees as "elevation": f32 = 35.0, -10..=90, "°";
        /// Under the procedural sky, a low sun reddens as well.
        colour as "colour": Srgb = Srgb::WHITE;
        /// At 1, a surface that faces the sun shows its own colour.
        intensity as "intensity": f32 = 1.5, 0..=100;
        /// Width of the disc. A wider sun casts softer shadows.
        softness_degrees as "softness": f32 = 1.5, 0..=20, "°";
        /// Whether it casts shadows.
        shadows as "shadows": bool = true;
        /// Texels along a side of the shadow map.
        shadow_resolution as "shadow_resolution": u32 = 2048, 256..=8192;
    }
}

impl Sun {
    pub fn direction(&self) -> Vec3 {
        direction_from(self.azimuth_degrees, self.elevation_degrees)
    }
}

choice!(Backdrop { Sky as "sky", Colour as "colour" });

component! {
    /// Backdrop, soft light, reflections and haze. A shader can paint it.
    Sky as "sky" in Weather, OpenToSystems, Single, FallbackShader(Role::SKY), PanoramaFile("environment"), Icon("globe") {
        /// An equirectangular `.hdr` or `.exr` image, north in the middle. Without one, the sky follows the sun.
        environment as "environment": String = String::new();
        /// Turns the image clockwise.
        rotation_degrees as "rotation": f32 = 0.0, -360..=360, "°";
        /// Brightness of the sky.
        intensity as "intensity": f32 = 1.0, 0..=100;
        /// How much the sky lights the land.
        light as "light": f32 = 1.0, 0..=4;
        /// Colour of an even light from all sides.
        ambient_colour as "ambient_colour": Srgb = Srgb::WHITE;
        /// Strength of that light.
        ambient as "ambient": f32 = 0.0, 0..=10;
        /// How much hollows are shaded from soft light.
        occlusion as "occlusion": f32 = 1.0, 0..=1;
        /// How far one can see: at this distance, haze hides half of what is behind it. A greater number is clearer air, and 0 is no haze at all.
        haze_meters as "haze": f32 = 0.0, 0..=10_000_000, "m";
        /// What shows behind the land.
        backdrop as "backdrop": Backdrop = Backdrop::Sky;
        /// The plain backdrop.
        backdrop_colour as "backdrop_colour": Srgb = Srgb([0x1c, 0x20, 0x26]);
        /// Throws the sky out of focus as a backdrop.
        blur as "blur": f32 = 0.0, 0..=1;
    }
}

choice!(ToneMapping { Neutral as "neutral", Filmic as "filmic", None as "none" });

choice!(Placement { Orbit as "orbit", Eye as "eye", Ground as "ground" });

component! {
    /// Where pictures are taken from. A shader can change the finished image.
    Camera as "camera" in Scene, Single, FallbackShader(Role::IMAGE), Icon("camera") {
        /// `orbit` uses `target`, `azimuth`, `elevation` and `distance`. `eye` uses `eye` and `direction`, and so does `ground`, for which the eye's y is its height above the land.
        placement as "placement": Placement = Placement::Orbit;
        /// Where it is.
        eye_meters as "eye": Vec3 = Vec3::new(0.0, 1.7, 0.0), -1e8..=1e8, "m";
        /// The way that it looks: east, up and south. On a spline or a parent, x is straight ahead.
        direction as "direction": Vec3 = Vec3::X, -1e8..=1e8;
        /// The point looked at.
        target_meters as "target": Vec3 = Vec3::ZERO, -1e8..=1e8, "m";
        /// Compass bearing from the target to the eye.
        azimuth_degrees as "azimuth": f32 = 150.0, -360..=360, "°";
        /// Angle of the eye above the target.
        elevation_degrees as "elevation": f32 = 30.0, -90..=90, "°";
        /// From the target to the eye. 0 takes in the whole terrain.
        distance_meters as "distance": f32 = 0.0, 0..=1e8, "m";
        /// How fast it travels, if its parent is a `spline`.
        speed_meters_per_sec as "speed": f32 = 10.0, -10_000..=10_000, "m/s";
        /// From the bottom of the picture to the top.
        field_of_view_degrees as "field_of_view": f32 = 35.0, 1..=120, "°";
        /// The width of its lens, which blurs what is not in focus. At 0 all is sharp.
        aperture_meters as "aperture": f32 = 0.0, 0..=10_000, "m";
        /// The distance at which it is sharp. 0 means that of whatever is in the middle of the picture.
        focus_meters as "focus": f32 = 0.0, 0..=1e8, "m";
        /// Each stop doubles the brightness.
        exposure_stops as "exposure": f32 = 0.0, -16..=16, "stops";
        /// How much of the light that is brighter than white spreads into a glow.
        bloom as "bloom": f32 = 0.0, 0..=4;
        /// `neutral` changes highlights only, `filmic` adds contrast, and `none` clips.
        tone_mapping as "tone_mapping": ToneMapping = ToneMapping::Neutral;
    }
}

impl Camera {
    /// The fields that looking around changes: four of an orbit, and two of an eye.
    pub const POSE: [&str; 6] = ["target", "azimuth", "elevation", "distance", "eye", "direction"];

    /// Whether a field of `POSE` has no effect with this camera's `placement`.
    pub fn ignores(&self, field: &str) -> bool {
        let (of_orbit, of_eye) = Self::POSE.split_at(4);
        let ignored = if self.placement == Placement::Orbit { of_eye } else { of_orbit };
        ignored.contains(&field)
    }
}
