//! Refusing work that would not fit in memory.

use talweg_fields::Dims;

/// What the program holds before it has any grid, with a software adapter's compiler.
const IDLE_BYTES: usize = 160 << 20;

/// The most memory that may be used, in bytes. Work that would take more is refused, and caches keep within the cap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryCap(pub Option<usize>);

impl MemoryCap {
    /// Refuses only what the machine could never provide.
    pub const NONE: Self = Self(None);

    /// The memory that the cap leaves for grids.
    pub fn usable_bytes(self) -> usize {
        self.0.map_or(usize::MAX, |cap| cap.saturating_sub(IDLE_BYTES))
    }

    pub fn check_grid(self, dims: Dims, bytes_a_sample: usize) -> Result<(), String> {
        self.check_bytes(format_args!("a grid of {dims}"), dims.samples().saturating_mul(bytes_a_sample))
    }

    pub fn check_bytes(self, what: impl std::fmt::Display, bytes: usize) -> Result<(), String> {
        if let Some(cap) = self.0
            && bytes > self.usable_bytes()
        {
            let needed = format_bytes(bytes.saturating_add(IDLE_BYTES));
            return Err(format!("{what} needs about {needed}, and --memory allows {}", format_bytes(cap)));
        }
        // Reserving address space touches no memory, and the system refuses what it could never provide.
        let reserved = Vec::<u8>::new().try_reserve_exact(bytes);
        reserved
            .map_err(|_| format!("{what} needs about {}, which is more memory than is available", format_bytes(bytes)))
    }
}

/// Formats a size in MiB or GiB, rounded up.
pub fn format_bytes(bytes: usize) -> String {
    if bytes >> 30 >= 4 {
        format!("{} GiB", bytes.div_ceil(1 << 30))
    } else {
        format!("{} MiB", bytes.div_ceil(1 << 20))
    }
}
