//! Pictures: planning one, assembling it on finished land, and drawing it.

mod assemble;
mod copies;
mod drawable;
mod plan;
mod uploader;

pub use assemble::PictureLand;
pub use drawable::{Drawable, render_still};
pub use plan::PicturePlan;
