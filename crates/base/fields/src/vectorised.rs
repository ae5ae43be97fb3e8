//! Loops in the widest vector instructions that the processor has.

/// Compiles an expression for each family of vector instructions, and runs the best. It should be a call of
/// an `#[inline(always)]` function that takes slices and plain values. The result has the same bits in all, since Rust neither fuses nor reorders floats.
#[macro_export]
macro_rules! vectorised {
    ($work:expr) => {
        $crate::fearless_simd::dispatch!($crate::fearless_simd::Level::new(), _simd => $work)
    };
}
