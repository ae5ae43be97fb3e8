//! Heightmaps in. Each reader gives the file's own values, with NaN for a void.

mod archive;
mod ascii;
mod bil;
mod companions;
mod decode;
mod dem;
mod dted;
mod file;
mod geotiff;
mod mend;
mod pictures;
mod placed;
mod raw;
mod samples;
mod sidecars;
mod source;
mod srtm;
mod survey;

pub use decode::{HEIGHTMAP_EXTENSIONS, is_heightmap};
pub use dem::{Dem, Unit};
pub use file::{HeightmapFile, Heights};
pub use placed::PlacedHeightmap;
pub(crate) use samples::Layout as SampleLayout;
pub use sidecars::Sidecars;
pub use survey::Survey;
