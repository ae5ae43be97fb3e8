//! Heights that come from a file, and the files that the land goes to.

use glam::{UVec2, Vec2};

use crate::schema::{choice, component};

choice!(Blend { Replace as "replace", Add as "add", Max as "max" });
choice!(Encoding { Auto as "auto", Grey as "grey", Terrarium as "terrarium", TerrainRgb as "terrain-rgb" });

component! {
    /// A step of the stack that takes heights from a file: a whole base, or a stamp.
    Heightmap as "heightmap" in Shape {
        /// A GeoTIFF, `.asc`, `.hgt`, `.zip`, PNG, EXR, `.r16`, `.raw` or `.r32` file.
        file as "file": String = String::new();
        /// How it meets the land below it.
        blend as "blend": Blend = Blend::Replace;
        /// The x and z of its middle. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// Turns it clockwise.
        rotation_degrees as "rotation": f32 = 0.0, -360..=360, "°";
        /// Its extent, from its first sample to its last. 0 means the file's own, or else the terrain's.
        size_meters as "size": Vec2 = Vec2::ZERO, 0..=10_000_000, "m";
        /// Multiplies the file's values.
        scale as "scale": f32 = 1.0, -1e9..=1e9;
        /// Added to them after that.
        offset_meters as "offset": f32 = 0.0, -1e9..=1e9, "m";
        /// The distance inside its edge over which it fades in.
        feather_meters as "feather": f32 = 0.0, 0..=10_000_000, "m";
        /// Rounds off the terraces of a file of whole numbers. No value moves by more than half a level.
        smooth as "smooth": bool = false;
        /// How a picture's colours stand for heights. `auto` takes grey, and refuses to guess at colours.
        encoding as "encoding": Encoding = Encoding::Auto;
        /// Samples each way in a file with no header. 0 means that it is square.
        raw_size as "raw_size": UVec2 = UVec2::ZERO, 0..=16_385;
        /// Whether a file with no header has its high bytes first.
        big_endian as "big_endian": bool = false;
    }
}

choice!(Engine { None as "none", Unreal as "unreal", Unity as "unity", Godot as "godot", Blender as "blender" });

component! {
    /// What `talweg export` writes when it is given no output, and what the editor's Export does.
    Export as "export" in Scene, single {
        /// The folder to write for an engine, or else the file to write.
        path as "path": String = "export".to_owned();
        /// Whose sizes, axes and encodings to use. `none` writes one file.
        engine as "engine": Engine = Engine::None;
        /// Samples each way. 0 means the terrain's. An engine gets the nearest size that it takes.
        resolution as "resolution": UVec2 = UVec2::ZERO, 0..=16_385;
        /// The map that one file holds; or further maps for an engine's folder, with commas between them.
        maps as "maps": String = String::new();
        /// Tiles each way.
        tiles as "tiles": u32 = 1, 1..=64;
        /// The most that a mesh may stray from the grid. 0 means a thousandth of the land's relief.
        mesh_error_meters as "mesh_error": f32 = 0.0, 0..=100_000, "m";
    }
}
