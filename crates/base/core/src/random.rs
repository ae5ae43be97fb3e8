//! Repeatable randomness.

/// Scrambles 32 bits. The shader library's `hash_u32` is the GPU version.
#[inline(always)]
pub const fn hash_u32(mut bits: u32) -> u32 {
    bits = (bits ^ 0x5bd1_7a4f).wrapping_mul(0x9e37_79b1);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x6a09_e667);
    bits = (bits ^ (bits >> 14)).wrapping_mul(0xbb67_ae85);
    bits ^ (bits >> 16)
}

/// The top 24 bits as a number from 0 up to, but never reaching, 1.
#[inline(always)]
pub const fn unit_float(bits: u32) -> f32 {
    (bits >> 8) as i32 as f32 / 16_777_216.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_input_bit_flips_each_output_bit_about_half_the_time() {
        const TRIALS: u32 = 4000;
        for (input_bit, output_bit) in (0..32).flat_map(|a| (0..32).map(move |b| (a, b))) {
            let flipped = |n: u32| (hash_u32(n * 7919) ^ hash_u32((n * 7919) ^ (1 << input_bit))) >> output_bit & 1;
            let share = (0..TRIALS).map(flipped).sum::<u32>() as f32 / TRIALS as f32;
            assert!((share - 0.5).abs() < 0.06, "bit {input_bit} flips bit {output_bit} {share} of the time");
        }
    }
}
