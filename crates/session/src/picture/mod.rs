//! Pictures: planning one, assembling it on finished land, and deciding when to draw it.

mod assemble;
mod drawable;
mod plan;
mod viewport;

pub use drawable::Drawable;
pub use plan::PicturePlan;
pub use viewport::{Viewport, render_still};
