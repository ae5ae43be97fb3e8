//! The terrain, and the entities whose shaders shape, mask and flood it.

use glam::{UVec2, Vec2};
use talweg_fields::{Dims, Lattice};

use crate::schema::MaskName;
use crate::{Outline, Role, Strokes, choice, component};

choice!(Shading { Smooth as "smooth", Faceted as "faceted" });

component! {
    /// The land's extent and grid. Its shader is the colour shader.
    Terrain as "terrain" in Scene, Single, Shader(Role::COLOUR), Icon("mountain") {
        /// Extent from west to east and from north to south.
        size_meters as "size": Vec2 = Vec2::splat(1000.0), 0.01..=10_000_000, "m";
        /// Samples each way, both edges included.
        resolution as "resolution": UVec2 = UVec2::splat(513), 2..=16_385;
        /// Joins opposite edges, so that copies of the terrain can be laid side by side.
        wraps as "wrap": bool = false;
        /// Added to the position that shaders see.
        pan_meters as "pan": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// Added to the pan every second.
        drift_meters_per_sec as "drift": Vec2 = Vec2::ZERO, -1e6..=1e6, "m/s";
        /// Iterations that all loops of a shader may take together, for one sample or pixel.
        loop_budget as "loop_budget": u32 = 4096, 1..=32_768;
        /// The heights of black and white in a 16-bit export, so that an engine's vertical scale holds from one export
        /// to the next. While they are equal, each export spans its own land.
        height_range_meters as "height_range": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// Whether the editor builds finer land around the camera as that nears the ground. Faceted land has none.
        has_close_ups as "close_ups": bool = true;
        /// How far from the eye a material's displacement moves the surface. At 0 it moves none.
        displacement_reach_meters as "displacement_reach": f32 = 100.0, 0..=100_000, "m";
        /// Whether light follows the grid or the mesh's flat triangles.
        shading as "shading": Shading = Shading::Smooth;
        /// Draws the mesh's edges over the land.
        wireframe as "wireframe": bool = false;
    }
}

impl Terrain {
    pub fn lattice(&self) -> Lattice {
        let dims = Dims { columns: self.resolution.x as usize, rows: self.resolution.y as usize, wraps: self.wraps };
        Lattice { dims, size_meters: self.size_meters }
    }

    /// The shifts that place something of this outline: none, and on a terrain that wraps, those that bring its parts
    /// beyond one edge in over the other.
    pub fn laps_of(&self, outline: &Outline) -> Vec<Vec2> {
        let is_on_land = |&lap: &Vec2| {
            let points = outline.points_meters.iter().map(|&point| point + lap - self.pan_meters);
            let low = points.clone().fold(Vec2::INFINITY, Vec2::min);
            let high = points.fold(Vec2::NEG_INFINITY, Vec2::max);
            lap == Vec2::ZERO || low.max(-high).cmplt(self.size_meters / 2.0 + outline.radius_meters).all()
        };
        self.lattice().laps_meters().filter(is_on_land).collect()
    }
}

component! {
    /// A step of the stack that sets heights with its elevation shader.
    Layer as "layer" in Shape, Shapes, Shader(Role::ELEVATION), Icon("layers") {
        /// Chooses the library's noise.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
        /// When above 0, the result is stretched to run from 0 to this height.
        normalise_meters as "normalise": f32 = 0.0, 0..=100_000, "m";
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

component! {
    /// A map from 0 to 1, made by its mask shader or painted, that other entities use by name.
    Mask as "mask" in Field, GivesMask, Shader(Role::MASK), SizedFor(1000.0), Icon("blend") {
        /// Chooses the library's noise.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
        /// Multiplies the shader's result, which is 1 without a shader. At 0 there is only paint.
        base as "base": f32 = 1.0, 0..=1;
        /// Paint, laid over that in order.
        strokes as "strokes": Strokes = Strokes::default();
    }
}

component! {
    /// Water at one level, and the level that rivers erode down to. Its shader draws lakes too.
    Sea as "sea" in Scene, Single, Shader(Role::WATER), Icon("waves-horizontal") {
        /// Height of the surface.
        level_meters as "level": f32 = 0.0, -100_000..=100_000, "m";
        /// Carries the sea on to the horizon.
        endless as "endless": bool = false;
    }
}
