//! Where the copies of scatters and vegetation stand. Internal to Talweg: no stable interface.

mod component;
mod cover;
mod density;
mod placement;
pub mod plants;
mod style;
mod vegetation;

pub use component::{Scatter, crowding_advice};
pub use cover::{Cover, is_cover};
pub use placement::*;
pub use style::{Choice, Style, Styling};
pub use vegetation::{PlantModels, Vegetation};
