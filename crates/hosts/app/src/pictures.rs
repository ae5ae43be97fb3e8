//! Writing pictures to the disk.

use std::io;
use std::path::Path;

use talweg_core::{LinearPicture, Picture};
use talweg_desktop::disk;
use talweg_fields::{Dims, Window};
use talweg_formats::{Channels, encode_linear_picture, encode_picture};

/// Writes an opaque PNG.
pub fn write_picture(path: &Path, picture: &Picture) -> io::Result<()> {
    let whole = Window::whole(Dims::new(picture.width, picture.height));
    disk::write_whole(path, |file| encode_picture(file, picture, whole, Channels::Rgb))
}

pub fn write_linear_picture(path: &Path, picture: &LinearPicture) -> io::Result<()> {
    disk::write_whole(path, |file| encode_linear_picture(file, picture))
}
