//! Derived fields, one to a file.

mod aspect;
mod curvature;
mod mask;
mod occlusion;
mod probe;
mod raster;
mod slope;
mod water;

pub use probe::plan_probe;
