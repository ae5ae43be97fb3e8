//! One PNG from a square of them, a row of pixels at a time.

use std::io::{self, Write};
use std::path::PathBuf;

use talweg_core::FileStore;
use talweg_fields::Dims;

use crate::images::write_png;

/// Joins RGBA PNGs into one. `tiles` has each row of files from the top, and each picture is `tile` pixels large.
pub fn join_pictures(
    file: &mut impl Write,
    tiles: &[Vec<PathBuf>],
    tile: Dims,
    store: &dyn FileStore,
) -> io::Result<()> {
    let whole = Dims::new(tiles.first().map_or(0, Vec::len) * tile.columns, tiles.len() * tile.rows);
    write_png(file, whole, png::ColorType::Rgba, png::BitDepth::Eight, |pixels| {
        for paths in tiles {
            let open = |path: &PathBuf| Ok(png::Decoder::new(store.open(path)?).read_info()?);
            let mut readers = paths.iter().map(open).collect::<io::Result<Vec<_>>>()?;
            for _ in 0..tile.rows {
                for reader in &mut readers {
                    pixels.write_all(reader.next_row()?.ok_or(io::ErrorKind::UnexpectedEof)?.data())?;
                }
            }
        }
        Ok(())
    })
}
