// A mask: 0 to 1 for each sample. Erosion takes it as rain or hardness, a scatter as its density, and another shader
// through `@map(name)`. Select it and choose the `probe` view to see it.

import talweg::shape::{fade};

/// Ground steeper than this is left out, in degrees.
/// @range(0, 90)
var<private> steepest: f32 = 25.0;

fn mask(s: Surface) -> f32 {
    // `s` also has `height`, `curvature`, `flow`, `wear`, `deposit` and more.
    return fade(steepest + 5.0, steepest - 5.0, s.slope) * step(s.water_depth, 0.0);
}
