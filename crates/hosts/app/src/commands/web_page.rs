//! `talweg export --for web`: the browser's build of Talweg, with one scene and its picture.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::error::ErrorKind;
use talweg_core::paths::cannot_write;
use talweg_core::{CancelFlag, Diagnostic};
use talweg_document::sharing;
use talweg_editor::overlay::finished_picture;
use talweg_engine::Goal;
use talweg_fields::{Dims, Window};
use talweg_formats::{Channels, encode_picture};
use talweg_platform::disk::FileSet;
use talweg_render::{FrameParams, Quality, Renderer, View};
use talweg_shader::Library;

use super::Printer;
use super::batch::{Builder, OnDevice, Outcome};
use crate::cli::{Cli, Export};

const PICTURE_PIXELS: [u32; 2] = [1280, 720];
const SCENE_FILE: &str = "scene.talweg";

/// The files that `cargo xtask web` builds. An archive from `cargo xtask dist` has them beside the program.
fn site_files(library: &Library) -> anyhow::Result<Vec<PathBuf>> {
    let chosen = std::env::var_os("TALWEG_WEB").map(PathBuf::from);
    let usual = || match library.checkout() {
        Some(root) => Some(root.join("target/web/site")),
        None => Some(std::env::current_exe().ok()?.with_file_name("web")),
    };
    let folder = chosen.or_else(usual).filter(|folder| folder.join("viewer.html").is_file());
    let advice = "this needs Talweg's build for browsers: run `cargo xtask web --build` in a checkout, and set TALWEG_WEB to its target/web/site";
    Ok(talweg_platform::storage().list(&folder.context(advice)?))
}

pub fn export_page(arguments: &Export, library: &Library, printer: Printer) -> anyhow::Result<bool> {
    let Some(folder) = &arguments.output else {
        Cli::misuse(ErrorKind::MissingRequiredArgument, "--for web needs --output <PATH>")
    };
    let Export { window, resolution, maps, tiles, tile, slurm, mesh_error, time, .. } = arguments;
    if window.is_some()
        || resolution.is_some()
        || !maps.is_empty()
        || tiles.is_some()
        || tile.is_some()
        || *slurm
        || mesh_error.is_some()
        || *time != 0.0
    {
        Cli::misuse(ErrorKind::ArgumentConflict, "--for web has the scene itself, and no maps; change that with --set");
    }
    let site = site_files(library)?;
    if folder.join("index.html").exists() && !folder.join(SCENE_FILE).exists() {
        return Err(cannot_write(folder, "it has an index.html that is not Talweg's").into());
    }
    let mut builder = Builder::start(&arguments.batch, library, Goal::Picture(View::Lit), 0.0, printer)?;
    builder.write_each(|on_device| {
        write(folder, &site, on_device)?;
        printer.note(format_args!(
            "Wrote {}. Put it on any web host, and open its index.html from there.",
            folder.display()
        ));
        Ok(Outcome::default())
    })
}

fn write(folder: &Path, site: &[PathBuf], OnDevice { gpu, session, .. }: &mut OnDevice) -> Result<(), Diagnostic> {
    let document = session.document();
    let gpu = gpu.get().map_err(|cause| Diagnostic::in_file(document.path(), cause))?;
    let drawable = session.status().drawable().expect("a good build has its product");
    let camera = document.scene().single().unwrap_or_default();
    let params =
        FrameParams { camera, size_pixels: PICTURE_PIXELS, time_secs: 0.0, view: View::Lit, quality: Quality::Full };
    let picture = finished_picture(gpu, &mut Renderer::new(gpu), drawable, &params)
        .map_err(|cause| Diagnostic::in_file(document.path(), cause))?;
    let archive = sharing::pack(document, &[])?;

    let set = FileSet::begin(&folder.join(SCENE_FILE), &CancelFlag::default())?;
    set.write(&folder.join(SCENE_FILE), |file| file.write_all(&archive))?;
    let whole = Window::whole(Dims::new(picture.width, picture.height));
    set.write(&folder.join("picture.png"), |file| encode_picture(file, &picture, whole, Channels::Rgb))?;
    for path in site {
        let name = match path.file_name().unwrap_or_default().to_string_lossy().as_ref() {
            "index.html" => "editor.html".to_owned(),
            "viewer.html" => "index.html".to_owned(),
            other => other.to_owned(),
        };
        set.write(&folder.join(name), |file| std::io::copy(&mut std::fs::File::open(path)?, file).map(drop))?;
    }
    set.commit(&[])
}
