//! Single meshes.

use glam::Vec2;

use crate::{Role, Srgb, component};

component! {
    /// A mesh that stands on the land, or rides what carries it. On a `floater`, it takes the place of the shape. A shader can change its surface.
    Model as "model" in Dressing, OpenToSystems, Placed, FallbackShader(Role::MODEL), SizedFor(1000.0) {
        /// Its x and z. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// A built-in mesh, or a `.gltf` or `.glb` file.
        mesh as "mesh": String = "rock".to_owned();
        /// Its height.
        size_meters as "size": f32 = 10.0, 0.001..=100_000, "m";
        /// Clockwise, from above.
        rotation_degrees as "rotation": f32 = 0.0, -360..=360, "°";
        /// How far it is raised.
        lift_meters as "lift": f32 = 0.0, -100_000..=100_000, "m";
        /// Unless this is 0, it travels along the `spline` of its own entity or its parent.
        speed_meters_per_sec as "speed": f32 = 0.0, -10_000..=10_000, "m/s";
        /// Multiplies the mesh's own colours.
        colour as "colour": Srgb = Srgb::WHITE;
    }
}
