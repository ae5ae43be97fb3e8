//! Derived fields, one to a file.

mod aspect;
mod bedrock;
mod curvature;
mod filters;
mod mask;
mod occlusion;
mod probe;
mod range_mask;
mod raster;
mod slope;
mod water;

pub use probe::plan_probe;
