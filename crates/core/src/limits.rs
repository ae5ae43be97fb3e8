//! The sizes past which input is refused.

/// Samples along one side of a grid, or pixels along one side of an image.
pub const SAMPLES_A_SIDE: u32 = 16_385;
pub const SHADER_BYTES: usize = 1 << 20;
pub const SCENE_BYTES: usize = 64 << 20;
/// A texture, environment or mesh file.
pub const ASSET_BYTES: usize = 1 << 30;
/// Room for the largest grid as uncompressed floats.
pub const HEIGHTMAP_BYTES: usize = 1536 << 20;
pub const ENTITIES: usize = 100_000;
/// Of one entity, by `parent`.
pub const ANCESTORS: usize = 32;
pub const RON_NESTING: usize = 128;

/// Reserving address space touches no memory, and the system refuses what it could never provide.
pub fn check_memory(dims: talweg_fields::Dims, bytes_a_sample: usize) -> Result<(), String> {
    let bytes = dims.samples().saturating_mul(bytes_a_sample);
    Vec::<u8>::new().try_reserve_exact(bytes).map_err(|_| {
        format!("a grid of {dims} needs about {} GiB, which is more memory than is available", bytes.div_ceil(1 << 30))
    })
}
