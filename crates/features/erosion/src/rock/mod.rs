//! Beds of rock, and the cliffs that they make.

mod beds;
mod cliffs;
