//! The sizes past which input is refused.

/// Samples along one side of a grid, or pixels along one side of an image.
pub const SAMPLES_A_SIDE: u32 = 16_385;
/// Samples along one side of an export whose tiles are built one at a time. Positions are floats, and at this size they
/// have 6 bits left within a cell.
pub const WORLD_SAMPLES_A_SIDE: u32 = 262_145;
pub const TILES_A_SIDE: u32 = 64;
pub const PIXELS_A_SIDE: u32 = 65_535;
pub const SHADER_BYTES: usize = 1 << 20;
pub const SCENE_BYTES: usize = 64 << 20;
/// The size of a texture, environment or mesh file.
pub const ASSET_BYTES: usize = 1 << 30;
/// The size of a heightmap file. There is room for the largest grid as uncompressed floats.
pub const HEIGHTMAP_BYTES: usize = 1536 << 20;
/// What a link may unpack to.
pub const SHARED_LINK_BYTES: usize = 4 << 20;
/// What a scene in a single file may unpack to.
pub const SHARED_FILE_BYTES: usize = HEIGHTMAP_BYTES;
/// The files in either.
pub const SHARED_FILES: usize = 4096;
pub const ENTITIES: usize = 100_000;
/// The length of one entity's chain of parents.
pub const ANCESTORS: usize = 32;
pub const RON_NESTING: usize = 128;
