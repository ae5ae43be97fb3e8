//! The sizes past which input is refused.

/// Samples along one side of a grid, or pixels along one side of an image.
pub const SAMPLES_A_SIDE: u32 = 16_385;
pub const SHADER_BYTES: usize = 1 << 20;
pub const SCENE_BYTES: usize = 64 << 20;
/// A texture, environment or mesh file.
pub const ASSET_BYTES: usize = 1 << 30;
pub const ENTITIES: usize = 100_000;
pub const RON_NESTING: usize = 128;
