//! Writing a bundle's files, and the records beside them.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use glam::Vec3;
use serde_json::{Value, json};
use talweg_core::components::Engine;
use talweg_core::disk::FileSet;
use talweg_core::{CancelFlag, Diagnostic, Grid, Picture, Window, disk, normal_pixel};
use talweg_formats::{Channels, GridFormat, LandMesh, Raster, encode_picture};

use super::engines::{godot, unity};
use super::record::{ENGINE_RECORD, Previous, checksum, record_path};
use super::{Bundle, Content, Item, Tiling, engines, scatter};
use crate::StageReport;
use crate::maps::Measure;

pub struct Written {
    /// For a person: what was written, and for an engine, what to type into it.
    pub summary: String,
    pub warnings: Vec<Diagnostic>,
    pub report: StageReport,
}

struct Writer<'a> {
    bundle: &'a Bundle,
    cancel: &'a CancelFlag,
    progress: &'a dyn Fn(f32),
    layers_in_use: Vec<usize>,
    items_done: usize,
    set: FileSet,
    /// The name and checksum of each file so far.
    files: Vec<(String, String)>,
    record_count: usize,
    /// The scale of each map of numbers, by its name.
    scales: serde_json::Map<String, Value>,
    warnings: Vec<Diagnostic>,
    counts: Vec<(&'static str, f64)>,
    /// What else there is to say of the first item.
    remark: String,
}

impl Bundle {
    /// The files appear all together or not at all. `progress` takes the share that is done.
    pub fn write(&self, cancel: &CancelFlag, progress: &dyn Fn(f32)) -> Result<Written, Diagnostic> {
        let (start, recipe, dims) = (Instant::now(), &self.recipe, self.land.lattice.dims);
        let (main_path, record) = match recipe.engine {
            Engine::None => (recipe.output.clone(), record_path(&recipe.output)),
            _ => (recipe.output.join(ENGINE_RECORD), recipe.output.join(ENGINE_RECORD)),
        };
        let mut writer = Writer {
            set: FileSet::begin(&main_path, cancel)?,
            record_count: 0,
            bundle: self,
            cancel,
            progress,
            layers_in_use: self.layers_in_use(),
            items_done: 0,
            files: Vec::new(),
            scales: serde_json::Map::new(),
            warnings: Vec::new(),
            counts: vec![("width", dims.columns as f64), ("height", dims.rows as f64)],
            remark: String::new(),
        };
        for item in &recipe.items {
            writer.item(item)?;
            writer.items_done += 1;
        }
        let tiles = if recipe.tiling.count > 1 {
            format!(" in {} tiles of {}", recipe.tiling.windows().count(), recipe.tiling.tile)
        } else {
            String::new()
        };
        let mut summary = format!("Wrote {} ({dims}{tiles}{})", recipe.output.display(), writer.remark);
        match recipe.engine {
            Engine::None => writer.lone_record(&record)?,
            _ => summary = format!("{summary}\n\n{}", writer.engine_records()?.trim_end()),
        }
        writer.counts.push(("files", (writer.files.len() + writer.record_count) as f64));
        let previous = Previous::read(&record);
        let obsolete = writer.obsolete(&previous, disk::folder_of(&record));
        cancel.check().map_err(|cause| disk::cannot_write(&recipe.output, cause))?;
        writer.set.commit(&obsolete)?;
        Ok(Written {
            summary,
            warnings: writer.warnings,
            report: StageReport { counts: writer.counts, ..StageReport::since("write", start) },
        })
    }
}

impl Writer<'_> {
    fn item(&mut self, item: &Item) -> Result<(), Diagnostic> {
        let Bundle { land, recipe, masks, .. } = self.bundle;
        let is_spare = |layers: std::ops::Range<usize>| {
            recipe.engine != Engine::None && !self.layers_in_use.iter().any(|layer| layers.contains(layer))
        };
        match item.content {
            Content::Measure(measure) => {
                let grid = measure.of(land, recipe.sea_level_meters);
                let range = if measure == Measure::Height {
                    self.bundle.height_range_meters()
                } else {
                    measure.range_of(&grid)
                };
                self.numbers(item, grid, range)
            }
            Content::Mask(ref mask) => self.numbers(item, Arc::clone(&masks[&mask.key]), (0.0, 1.0)),
            Content::Albedo if recipe.engine == Engine::Godot => {
                self.picture(item, &godot::colour_map(&self.bundle.paint().albedo), Channels::Rgba)
            }
            Content::Albedo => self.picture(item, &self.bundle.paint().albedo, Channels::Rgb),
            Content::Normal { green_is_north } => {
                let south = if green_is_north { -1.0 } else { 1.0 };
                let normals = Picture::from_fn(land.lattice.dims.columns, land.lattice.dims.rows, |column, row| {
                    let normal = land.normal(column, row);
                    normal_pixel(Vec3::new(normal.x, south * normal.z, normal.y))
                });
                self.picture(item, &normals, Channels::Rgb)
            }
            Content::Splat(1) if is_spare(4..8) => Ok(()),
            Content::Weight(layer) if is_spare(layer..layer + 1) => Ok(()),
            Content::Splat(page) if recipe.engine == Engine::Unity => {
                let (map, tiling) = (
                    unity::splat_map(&self.bundle.paint().splats, page, recipe.tiling),
                    unity::splat_tiling(recipe.tiling),
                );
                let encode = |file: &mut BufWriter<&File>, window| encode_picture(file, &map, window, Channels::Rgba);
                self.tiles(item, tiling, encode)?;
                // The Terrain Toolbox spreads one map over all the tiles that are selected.
                if tiling.count > 1 {
                    self.file(&item.path, |file| encode(file, Window::whole(tiling.dims)))
                } else {
                    Ok(())
                }
            }
            Content::Control => {
                let (grid, place) = (&godot::control_map(&self.bundle.paint().splats), &recipe.place);
                self.tiles(item, recipe.tiling, |file, window| {
                    let raster =
                        Raster { grid, window, range: (0.0, 1.0), place, holds_heights: false, starts_in_south: false };
                    GridFormat::Exr.write(file, &raster)
                })
            }
            Content::Splat(page) => {
                if page == 0 && recipe.engine == Engine::None && self.layers_in_use.iter().any(|&layer| layer >= 4) {
                    self.remark = "; layers 5 to 8 are in the map `splat2`".to_owned();
                }
                self.picture(item, &self.bundle.paint().splats[page], Channels::Rgba)
            }
            Content::Weight(layer) => {
                self.picture(item, &self.bundle.paint().splats[layer / 4], Channels::One(layer % 4))
            }
            Content::Scatter => self.file(&item.path, |file| scatter::write(file, self.bundle)),
            Content::Mesh => self.mesh(item),
        }
    }

    fn numbers(&mut self, item: &Item, mut grid: Arc<Grid>, (low, high): (f32, f32)) -> Result<(), Diagnostic> {
        let (recipe, format) =
            (&self.bundle.recipe, GridFormat::of(&item.path).expect("the recipe has checked the extension"));
        // Small streams would vanish beside rivers otherwise.
        let is_logarithmic = matches!(item.content, Content::Measure(Measure::Flow)) && format.has_levels();
        let clipped =
            grid.values().iter().filter(|&&value| format.has_levels() && !(low..=high).contains(&value)).count();
        if clipped > 0 {
            let (lowest, highest) = grid.range();
            let message = format!(
                "{clipped} samples are clipped: the land runs from {lowest} to {highest} m, and the terrain's `height_range` from {low} to {high}"
            );
            self.warnings.push(Diagnostic::in_file(&item.path, message).into_warning());
        }
        let [black, white] = [low, high].map(talweg_core::Value::decimal);
        self.scales.insert(item.name.clone(), json!({ "low": black, "high": white, "logarithmic": is_logarithmic }));
        if self.items_done == 0 {
            self.counts.extend([("low", low.into()), ("high", high.into())]);
            let scale =
                format!("; black is {low} and white is {high}{}", if is_logarithmic { ", on a log scale" } else { "" });
            self.remark = if format.has_levels() { scale } else { String::new() };
        }
        let mut range = (low, high);
        if is_logarithmic {
            (grid, range) = (Arc::new(grid.map(f32::ln)), (low.ln(), high.ln()));
        }
        let holds_heights = matches!(item.content, Content::Measure(Measure::Height));
        let starts_in_south = recipe.engine == Engine::Unity && format == GridFormat::R16;
        self.tiles(item, recipe.tiling, |file, window| {
            format.write(
                file,
                &Raster { grid: &grid, window, range, place: &recipe.place, holds_heights, starts_in_south },
            )
        })
    }

    fn picture(&mut self, item: &Item, picture: &Picture, channels: Channels) -> Result<(), Diagnostic> {
        self.tiles(item, self.bundle.recipe.tiling, |file, window| encode_picture(file, picture, window, channels))
    }

    fn mesh(&mut self, item: &Item) -> Result<(), Diagnostic> {
        let (bundle, cancel, error_meters, mut triangles) =
            (self.bundle, self.cancel, self.bundle.mesh_error_meters(), 0);
        self.tiles(item, bundle.recipe.tiling, |file, window| {
            let mesh = LandMesh::new(&bundle.land, window, error_meters, cancel)
                .map_err(|cause| io::Error::other(cause.to_string()))?;
            triangles += mesh.triangle_count();
            mesh.write_glb(file, &bundle.paint().albedo)
        })?;
        self.counts.extend([("triangles", triangles as f64), ("error", talweg_core::Value::decimal(error_meters))]);
        self.remark += &format!("; {triangles} triangles, within {error_meters} m of the grid");
        Ok(())
    }

    fn tiles(
        &mut self,
        item: &Item,
        tiling: Tiling,
        mut write: impl FnMut(&mut BufWriter<&File>, Window) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        let (recipe, count) = (&self.bundle.recipe, tiling.count);
        for (index, (place, window)) in tiling.windows().enumerate() {
            (self.progress)((self.items_done as f32 + index as f32 / count.pow(2) as f32) / recipe.items.len() as f32);
            self.file(&disk::with_suffix(&item.path, &engines::tile_suffix(recipe.engine, place, count)), |file| {
                write(file, window)
            })?;
        }
        Ok(())
    }

    fn file(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        self.cancel.check().map_err(|cause| disk::cannot_write(path, cause))?;
        self.check_is_no_input(path)?;
        let checksum = checksum(&self.set.write(path, write)?).map_err(|cause| disk::cannot_write(path, cause))?;
        self.files.push((path.file_name().unwrap_or_default().to_string_lossy().into_owned(), checksum));
        Ok(())
    }

    fn check_is_no_input(&self, path: &Path) -> Result<(), Diagnostic> {
        match path.canonicalize().is_ok_and(|path| self.bundle.recipe.inputs.contains(&path)) {
            true => Err(disk::cannot_write(path, "the scene is built from it")),
            false => Ok(()),
        }
    }

    /// What the last export wrote, this one does not, and nobody has changed.
    fn obsolete<'p>(&mut self, previous: &'p Previous, folder: &Path) -> Vec<&'p str> {
        let recipe = &self.bundle.recipe;
        // A whole map and its tiles are often wanted side by side.
        if recipe.engine == Engine::None && !(previous.is_tiled() && recipe.tiling.count > 1) {
            return Vec::new();
        }
        let written: HashSet<_> = self.files.iter().map(|(name, _)| name.as_str()).collect();
        let unwanted = previous
            .files_in(folder)
            .filter(|name| !written.contains(name) && self.check_is_no_input(&folder.join(name)).is_ok());
        let (changed, obsolete): (Vec<_>, Vec<_>) = unwanted.partition(|name| previous.has_been_changed(folder, name));
        let kept = "this is no longer part of the export, but it has been changed, and so is left";
        self.warnings.extend(changed.iter().map(|name| Diagnostic::in_file(&folder.join(name), kept).into_warning()));
        obsolete
    }

    fn record(&self) -> Value {
        let (lattice, tiling) = (self.bundle.land.lattice, self.bundle.recipe.tiling);
        json!({
            "width": lattice.dims.columns,
            "height": lattice.dims.rows,
            "size": lattice.size_meters.to_array().map(talweg_core::Value::decimal),
            "tiles": tiling.count,
            "tile_size": [tiling.tile.columns, tiling.tile.rows],
            "files": self.files.iter().map(|(name, _)| name.as_str()).collect::<Value>(),
            "checksums": self.files.iter().cloned().collect::<Value>(),
        })
    }

    fn write_record(&mut self, path: &Path, text: &str) -> Result<(), Diagnostic> {
        self.record_count += 1;
        self.check_is_no_input(path).and_then(|()| self.set.write_record(path, text))
    }

    /// A picture or a mesh needs one only to list its tiles.
    fn lone_record(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let (mut record, name) = (self.record(), &self.bundle.recipe.items[0].name);
        record["map"] = name.as_str().into();
        match self.scales.get(name).and_then(Value::as_object) {
            Some(scale) => scale.iter().for_each(|(key, value)| record[key] = value.clone()),
            None if self.files.len() > 1 => {}
            None => return Ok(()),
        }
        self.write_record(path, &format!("{record:#}\n"))
    }

    /// Returns the instructions, which it also writes.
    fn engine_records(&mut self) -> Result<String, Diagnostic> {
        let recipe = &self.bundle.recipe;
        let dialog = engines::dialog(recipe.engine, &self.bundle.extent(), recipe.sea_level_meters);
        let (instructions, mut record) = (dialog.text(), self.record());
        self.warnings
            .extend(dialog.warnings.iter().map(|warning| Diagnostic::in_file(&recipe.output, warning).into_warning()));
        (record["engine"], record["maps"]) = (recipe.engine.name().into(), self.scales.clone().into());
        record["import"] = dialog.fields.into_iter().collect();
        self.write_record(&recipe.output.join(ENGINE_RECORD), &format!("{record:#}\n"))?;
        self.write_record(&recipe.output.join("import.txt"), &instructions)?;
        Ok(instructions)
    }
}
