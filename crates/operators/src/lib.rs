//! The steps that shape land, masks, and the fields that follow from heights. Internal to Talweg: no stable interface.
//!
//! Each file under `steps`, `fields` and `climate` registers itself. Erosion is in `talweg-erosion`.

mod atlas;
mod bake;
mod climate;
mod far;
mod fields;
mod steps;

pub use bake::{Bake, Kernel, STRIP_BINDINGS, bake, find_defect, shader_access};
pub use fields::plan_probe;
