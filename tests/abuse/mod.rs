//! Stress tests. They run in a short seeded form with the other tests, and at full length under `cargo xtask soak`.

#[cfg(target_os = "linux")]
mod device_loss;
mod fuzz;
#[cfg(target_os = "linux")]
mod kills;
#[cfg(target_os = "linux")]
mod limits;
mod saves;
mod stale_exports;
mod stale_runs;
mod staleness;
mod values;

use talweg_core::hash_u32;

fn is_soaking() -> bool {
    std::env::var_os("TALWEG_SOAK").is_some()
}

pub fn rounds(short: usize, soaking: usize) -> usize {
    if is_soaking() { soaking } else { short }
}

/// A seeded random number generator.
pub struct Dice(pub u32);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(1);
        hash_u32(self.0) as usize % bound
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }
}
