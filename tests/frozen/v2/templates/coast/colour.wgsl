import talweg::ground::{natural};
import talweg::materials::{with_grain};

/// @splat(turf, rock, soil, forest floor, sand, ice, snow)
fn colour(s: Surface) -> Material {
    return with_grain(s, natural(s));
}
