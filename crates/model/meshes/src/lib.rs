//! The built-in plants, rocks and houses. All are about one unit high. Internal to Talweg: no stable interface.

mod boulder;
mod catalogue;
mod crown;
mod herbs;
mod house;
mod portable;
mod shapes;
mod simple;
mod sprig;
mod spruce;

pub use catalogue::built_in;
use talweg_core::{Mesh, Picture};

/// A level of detail. 0 is the finest, and at 3 a copy is only a few pixels high.
type Detail = usize;
pub type Shape = Vec<(Finish, Mesh)>;

/// How a mesh's surface is drawn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Finish {
    Plain,
    /// Like `Plain`, but with holes or translucent.
    Holed,
    /// Flat pictures of twigs and leaves.
    Cards,
    Blades,
    Bark,
    Stone,
}

#[derive(Default)]
pub struct BuiltInModel {
    /// Finest first.
    pub levels: Vec<Level>,
    /// The picture on its cards, as `sprig.rs` paints it.
    pub cards: Option<Picture>,
    /// Whether it has branches, leaves or grain, and so is worth choosing a level for each copy.
    pub is_detailed: bool,
    pub is_foliage: bool,
    pub is_deciduous: bool,
    pub follows_slope: bool,
    /// How far its top moves in a strong wind, as a share of its height.
    pub sway: f32,
}

pub struct Level {
    /// The least height on screen at which a copy is drawn with this level.
    pub least_pixels: f32,
    pub variants: Vec<Shape>,
}
