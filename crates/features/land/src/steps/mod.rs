//! The steps of the stack that shape land, one to a file.

mod heightmap;
mod landforms;
mod layer;
mod plates;
mod sculpt;
mod spline;
mod terrace;
