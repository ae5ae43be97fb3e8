//! Operators and their evaluation: what runs, what is reused, and what is kept.

mod caching;
mod scenes;
