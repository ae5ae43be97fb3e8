//! What the readers of all rasters check and say.

use talweg_core::{MemoryCap, limits};
use talweg_fields::Dims;

pub fn damaged(cause: impl std::fmt::Display) -> String {
    format!("it is damaged or cut short: {}", cause.to_string().trim())
}

/// Checks the size in a header, before anything is allocated for it.
pub fn dims_of(columns: u64, rows: u64, memory: MemoryCap) -> Result<Dims, String> {
    let dims = dims_within(limits::SAMPLES_A_SIDE, columns, rows)?;
    memory.check_grid(dims, 12)?;
    Ok(dims)
}

pub fn dims_within(most: u32, columns: u64, rows: u64) -> Result<Dims, String> {
    if columns.min(rows) < 2 || columns.max(rows) > most.into() {
        return Err(format!("it is {columns}x{rows}, and the limit is 2 to {most} samples a side"));
    }
    Ok(Dims::new(columns as usize, rows as usize))
}
