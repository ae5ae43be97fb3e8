//! `cargo xtask validate`: everything that can be checked without a GPU.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use naga::back::{hlsl, msl, pipeline_constants, spv};
use talweg_document::{Checked, check_path};
use talweg_erosion::GpuKernels;
use talweg_render::Passes;
use talweg_scene::{Scene, Slot};
use talweg_scene_file::SceneFile;
use talweg_shader::{Library, Program, engine_shader};
use talweg_water::solver::WaterKernels;

use crate::{buffer_layouts, import_cycles, layering, library, reference, root, tuple_lets};

pub fn run(paths: &[PathBuf]) -> anyhow::Result<()> {
    let mut checked = Checked::default();
    let mut faults = layering::faults()?;
    let examples = tempfile::tempdir()?;
    let shipped = [
        root().join("scenes"),
        root().join("shaders/defaults"),
        root().join("shaders/starters"),
        root().join("shaders/nature"),
        examples.path().to_owned(),
    ];
    if paths.is_empty() {
        extract_examples(examples.path())?;
        for layer in std::fs::read_dir(root().join("crates"))?.flatten().filter(|entry| entry.path().is_dir()) {
            faults.extend(import_cycles::faults(&layer.path())?);
        }
        for folder in ["crates", "tests", "xtask"] {
            faults.extend(tuple_lets::faults(&root().join(folder))?);
        }
        check_engine(&mut checked);
        faults.extend(buffer_layouts::faults(&library()));
        let stale = reference::pages()?
            .into_iter()
            .filter(|(path, text)| std::fs::read_to_string(path).ok().as_ref() != Some(text));
        faults.extend(stale.map(|(path, _)| format!("{} is out of date; run `cargo xtask generate`", path.display())));
    }
    for path in if paths.is_empty() { &shipped[..] } else { paths } {
        check_path(path, &[], &library(), &mut checked);
    }

    for diagnostic in &checked.diagnostics {
        // What Talweg ships must not even warn.
        if diagnostic.is_error() || paths.is_empty() {
            faults.push(diagnostic.to_string())
        } else {
            eprintln!("{diagnostic}")
        }
    }
    for (path, program) in &checked.programs {
        if let Err(cause) = translate(program) {
            faults.push(format!("{}: {cause:#}", path.display()));
        }
    }
    for path in &checked.scenes {
        if let Err(cause) = round_trip(path) {
            faults.push(format!("{}: {cause:#}", path.display()));
        }
    }
    for fault in &faults {
        eprintln!("{fault}");
    }
    ensure!(faults.is_empty(), "faults: {}", faults.len());
    println!(
        "Valid: {} scenes, and {} programs as SPIR-V, MSL and HLSL.",
        checked.scenes.len(),
        checked.programs.len()
    );
    Ok(())
}

fn check_engine(checked: &mut Checked) {
    // `cover` and `ground` use maps, which only a user's shader is given. Checking the templates covers those two.
    let offered = Library::modules_in("talweg")
        .into_iter()
        .filter(|name| !["cover", "ground"].contains(&name.as_str()))
        .map(|name| format!("talweg/{name}"));
    for path in Passes::SHADERS
        .into_iter()
        .chain(GpuKernels::SHADERS)
        .chain(WaterKernels::SHADERS)
        .chain([
            talweg_compute::Device::SHADER,
            "erosion/strata",
            "render/maps",
            "bench/stencil",
            "bench/emit",
            "bench/cell_list",
            "process/share",
        ])
        .map(str::to_owned)
        .chain(offered)
    {
        match engine_shader(&mut talweg_platform::files(), &library(), &path).and_then(|linked| linked.check()) {
            Ok(program) => checked.programs.push((Path::new("shaders").join(path), program)),
            Err(fault) => checked.diagnostics.push(fault),
        }
    }
}

/// Writes out each `wgsl` and `ron` block of the manual. A block that starts with a comment of just a file's name is
/// given that name, so that the other examples on its page can use it.
fn extract_examples(into: &Path) -> anyhow::Result<()> {
    let pages = std::fs::read_dir(root().join("docs"))?
        .flatten()
        .map(|entry| entry.path())
        .chain(["README.md", "CHANGELOG.md"].map(|name| root().join(name)));
    for page in pages.filter(|path| talweg_core::paths::has_extension(path, "md")) {
        let folder = into.join(page.file_name().unwrap_or_default());
        std::fs::create_dir(&folder)?;
        for (number, block) in std::fs::read_to_string(&page)?.split("```").skip(1).step_by(2).enumerate() {
            let Some((language @ ("wgsl" | "ron"), code)) = block.split_once('\n') else { continue };
            let named =
                code.lines().next().and_then(|line| line.strip_prefix("// ")).filter(|name| name.ends_with(language));
            std::fs::write(
                folder.join(named.map_or_else(|| format!("example_{number}.{language}"), str::to_owned)),
                code,
            )?;
        }
    }
    Ok(())
}

fn translate(Program { module, info }: &Program) -> anyhow::Result<()> {
    // An override at its default would switch code off, and leave it unchecked.
    let switched_on =
        module.overrides.iter().filter_map(|(_, constant)| Some((constant.id?.to_string(), 1.0))).collect();
    let (module, info) = &pipeline_constants::process_overrides(module, info, None, &switched_on)?;
    spv::write_vec(module, info, &spv::Options::default(), None).context("cannot be translated to SPIR-V")?;
    let metal = msl::Options { lang_version: (2, 4), ..Default::default() };
    let (_, translation) =
        msl::write_string(module, info, &metal, &Default::default()).context("cannot be translated to MSL")?;
    for name in translation.entry_point_names {
        name.context("cannot be translated to MSL")?;
    }
    let mut text = String::new();
    let options = Default::default();
    let pipeline = Default::default();
    let reflection = hlsl::Writer::new(&mut text, &options, &pipeline)
        .write(module, info, None)
        .context("cannot be translated to HLSL")?;
    for name in reflection.entry_point_names {
        name.context("cannot be translated to HLSL")?;
    }
    Ok(())
}

/// Checks that an untouched scene saves as the same bytes, and that removing all its values and putting them back gives
/// the same scene.
fn round_trip(path: &Path) -> anyhow::Result<()> {
    // A scene that does not open has been reported already.
    let Ok((file, scene)) = SceneFile::open(path, &talweg_platform::storage()) else { return Ok(()) };
    ensure!(file.rewritten(&scene)? == std::fs::read(path)?, "saving without an edit changes the file");
    let mut bare = scene.clone();
    for entity in scene.entities() {
        for slot in scene.slots(entity).into_iter().filter(|slot| *slot != Slot::Enabled) {
            bare.set(entity, &slot, None).map_err(anyhow::Error::msg)?;
        }
    }
    let save_and_open = |file: &SceneFile, scene: &Scene| {
        let (file, opened) = SceneFile::parse(path, &file.rewritten(scene)?, &talweg_platform::storage())?;
        ensure!(opened.edits_since(scene).is_empty(), "saving and opening changes {:?}", opened.edits_since(scene));
        Ok(file)
    };
    save_and_open(&save_and_open(&file, &bare)?, &scene).map(drop)
}
