//! Any part of the world on a finer grid: exported as a window, or built around the eye.

mod close_ups;
mod windows;

use crate::erosion::land;
use crate::support::Project;

/// Mountains of 4 km that nothing was tuned on.
fn mountains(more: &str) -> Project {
    land(4000, 257, "500.0 + 600.0 * noise::fbm2(p.pos / 2500.0 + 3.0, noise::fractal(6))", more)
}

const RIVERS: &str = r#"(name: "rivers", fluvial: ()),"#;
