//! Derived fields, one to a file.

mod curvature;
mod mask;
mod occlusion;
mod probe;
mod slope;
mod water;

pub use probe::plan_probe;
