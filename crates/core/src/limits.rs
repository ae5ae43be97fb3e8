//! The sizes past which input is refused.

use std::sync::OnceLock;

/// Samples along one side of a grid, or pixels along one side of an image.
pub const SAMPLES_A_SIDE: u32 = 16_385;
/// Samples along one side of an export whose tiles are built one at a time. Positions are floats, and at this size they
/// have 6 bits left within a cell.
pub const WORLD_SAMPLES_A_SIDE: u32 = 262_145;
pub const SHADER_BYTES: usize = 1 << 20;
pub const SCENE_BYTES: usize = 64 << 20;
/// The size of a texture, environment or mesh file.
pub const ASSET_BYTES: usize = 1 << 30;
/// The size of a heightmap file. There is room for the largest grid as uncompressed floats.
pub const HEIGHTMAP_BYTES: usize = 1536 << 20;
pub const ENTITIES: usize = 100_000;
/// The length of one entity's chain of parents.
pub const ANCESTORS: usize = 32;
pub const RON_NESTING: usize = 128;

/// What the program holds before it has any grid, with a software adapter's compiler.
const IDLE_BYTES: usize = 160 << 20;

static MEMORY_CAP_BYTES: OnceLock<usize> = OnceLock::new();

/// Caps memory for the rest of the process. Work that would take more is refused, and caches keep within the cap.
pub fn cap_memory(bytes: usize) {
    _ = MEMORY_CAP_BYTES.set(bytes);
}

/// The memory that the cap set by `cap_memory` leaves for grids.
pub fn usable_bytes() -> usize {
    MEMORY_CAP_BYTES.get().map_or(usize::MAX, |cap| cap.saturating_sub(IDLE_BYTES))
}

pub fn check_memory(dims: talweg_fields::Dims, bytes_a_sample: usize) -> Result<(), String> {
    check_bytes(format_args!("a grid of {dims}"), dims.samples().saturating_mul(bytes_a_sample))
}

pub fn check_bytes(what: impl std::fmt::Display, bytes: usize) -> Result<(), String> {
    if let Some(&cap) = MEMORY_CAP_BYTES.get()
        && bytes > usable_bytes()
    {
        let needed = spelled(bytes.saturating_add(IDLE_BYTES));
        return Err(format!("{what} needs about {needed}, and --memory allows {}", spelled(cap)));
    }
    // Reserving address space touches no memory, and the system refuses what it could never provide.
    let reserved = Vec::<u8>::new().try_reserve_exact(bytes);
    reserved.map_err(|_| format!("{what} needs about {}, which is more memory than is available", spelled(bytes)))
}

/// Formats a size in MiB or GiB, rounded up.
pub fn spelled(bytes: usize) -> String {
    if bytes >= 4 << 30 {
        format!("{} GiB", bytes.div_ceil(1 << 30))
    } else {
        format!("{} MiB", bytes.div_ceil(1 << 20))
    }
}
