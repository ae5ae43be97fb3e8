//! Pictures: planning one, assembling it on finished land, and drawing it.

mod assemble;
mod copies;
mod drawable;
mod painted_sky;
mod plan;
mod uploader;

pub use assemble::PictureLand;
pub use drawable::Drawable;
pub use plan::PicturePlan;
