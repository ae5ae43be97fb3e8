//! The steps that shape land, masks, and the fields that follow from heights. Internal to Talweg: no stable interface.
//!
//! Each file under `steps`, `fields` and `climate` registers itself. Erosion is in `talweg-erosion`.

mod atlas;
mod bake;
mod climate;
mod far;
mod fields;
mod point_runner;
mod scatter;
mod steps;
mod strips;
mod styler;

pub use bake::{Bake, bake, find_defect, shader_access};
pub use fields::plan_probe;
pub use point_runner::PointRunner;
pub use scatter::ScatterPlan;
pub use strips::Kernel;
pub use strips::on_gpu::STRIP_BINDINGS;
