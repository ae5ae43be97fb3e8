//! The native part of the Python package. `python/talweg` wraps it, and is all that users see.

mod errors;
mod files;
mod open_scene;
mod scene;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::scene::Scene;
}
