//! What every other crate needs: keys, diagnostics, limits, and the files, memory and clock that a host lends. Internal
//! to Talweg: no stable interface.

mod cancel;
mod clock;
mod diagnostic;
mod files;
mod gpu_struct;
mod key;
pub mod limits;
mod media;
mod memory;
pub mod modelling;
pub mod paths;
mod random;
mod storage;
pub mod text;

pub use cancel::{CancelFlag, Cancelled};
pub use clock::Clock;
pub use diagnostic::{Diagnostic, Severity, TextPosition, suggestion};
pub use files::{FileContent, FileVersion, Files, read_now};
pub use gpu_struct::GpuStruct;
#[doc(hidden)]
pub use inventory;
pub use key::{Bits, Key, Keyed};
pub use media::{
    AlphaMode, Image, LinearPicture, LinearPixel, Mesh, MeshFinish, MeshMap, MeshTexture, Panorama, Picture, Vertex,
    Wrap, normal_pixel,
};
pub use memory::{MemoryCap, format_bytes};
pub use random::{hash_u32, unit_float};
pub use storage::{EntryKind, FileStore, MemoryStore, Reader, ResultStore, Storage};
