//! The pictures in the README and the manual, each made by the command that a user would type.

use anyhow::ensure;
use image::codecs::jpeg::JpegEncoder;

use crate::{root, talweg};

/// A picture's name, its template, and further arguments.
const PICTURES: &[(&str, &str, &str)] = &[("alpine", "alpine", "--size 1920x900")];

pub fn remake() -> anyhow::Result<()> {
    let (folder, scratch) = (root().join("docs/gallery"), tempfile::tempdir()?);
    std::fs::create_dir_all(&folder)?;
    for (name, template, arguments) in PICTURES {
        let rendered = scratch.path().join(name).with_extension("png");
        let mut render = talweg()?;
        render.arg("render").arg(root().join("scenes").join(template)).arg("-o").arg(&rendered);
        ensure!(render.args(arguments.split_whitespace()).status()?.success(), "`{name}` did not render");
        let file = std::fs::File::create(folder.join(name).with_extension("jpg"))?;
        image::open(&rendered)?.write_with_encoder(JpegEncoder::new_with_quality(std::io::BufWriter::new(file), 88))?;
    }
    Ok(())
}
