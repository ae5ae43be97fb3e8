//! Writing pictures to the disk.

use std::io;
use std::path::Path;

use talweg_core::{LinearPicture, Picture};
use talweg_fields::{Dims, Window};
use talweg_formats::{Channels, encode_linear_picture, encode_picture};
use talweg_platform::disk;

/// Writes an opaque PNG.
pub fn write_picture(path: &Path, picture: &Picture) -> io::Result<()> {
    let whole = Window::whole(Dims::new(picture.width, picture.height));
    disk::hand_over(path, |file| encode_picture(file, picture, whole, Channels::Rgb))
}

pub fn write_linear_picture(path: &Path, picture: &LinearPicture) -> io::Result<()> {
    disk::hand_over(path, |file| encode_linear_picture(file, picture))
}
