//! Writing a bundle's files, and the records beside them.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use glam::Vec3;
use serde_json::{Value, json};
use talweg_core::components::Engine;
use talweg_core::{CancelFlag, Diagnostic, Grid, Picture, Window, disk, normal_pixel};
use talweg_formats::{Channels, GridFormat, LandMesh, Raster, encode_picture};

use super::record::{ENGINE_RECORD, record_path};
use super::{Bundle, Content, Item, engines, scatter};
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
    files: Vec<PathBuf>,
    /// The scale of each map of numbers, by its name.
    scales: serde_json::Map<String, Value>,
    warnings: Vec<Diagnostic>,
    counts: Vec<(&'static str, f64)>,
    /// What else there is to say of the first item.
    remark: String,
}

impl Bundle {
    /// Each file appears whole or not at all. `progress` takes the share that is done.
    pub fn write(&self, cancel: &CancelFlag, progress: &dyn Fn(f32)) -> Result<Written, Diagnostic> {
        let (start, recipe, dims) = (Instant::now(), &self.recipe, self.land.lattice.dims);
        let mut writer = Writer {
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
            format!(" in {} tiles of {}", recipe.tiling.count.pow(2), recipe.tiling.tile)
        } else {
            String::new()
        };
        let mut summary = format!("Wrote {} ({dims}{tiles}{})", recipe.output.display(), writer.remark);
        match recipe.engine {
            Engine::None => writer.lone_record()?,
            _ => summary = format!("{summary}\n\n{}", writer.engine_records()?.trim_end()),
        }
        writer.counts.push(("files", writer.files.len() as f64));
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
        self.tiles(item, |file, window| {
            format.write(
                file,
                &Raster { grid: &grid, window, range, place: &recipe.place, holds_heights, starts_in_south },
            )
        })
    }

    fn picture(&mut self, item: &Item, picture: &Picture, channels: Channels) -> Result<(), Diagnostic> {
        self.tiles(item, |file, window| encode_picture(file, picture, window, channels))
    }

    fn mesh(&mut self, item: &Item) -> Result<(), Diagnostic> {
        let (bundle, cancel, error_meters, mut triangles) =
            (self.bundle, self.cancel, self.bundle.mesh_error_meters(), 0);
        self.tiles(item, |file, window| {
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
        mut write: impl FnMut(&mut BufWriter<&File>, Window) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        let (recipe, count) = (&self.bundle.recipe, self.bundle.recipe.tiling.count);
        for (index, (place, window)) in recipe.tiling.windows().enumerate() {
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
        if path.canonicalize().is_ok_and(|path| self.bundle.recipe.inputs.contains(&path)) {
            return Err(disk::cannot_write(path, "the scene is built from it"));
        }
        disk::write_whole(path, write).map_err(|cause| disk::cannot_write(path, cause))?;
        self.files.push(path.to_owned());
        Ok(())
    }

    fn record(&self) -> Value {
        let (lattice, tiling) = (self.bundle.land.lattice, self.bundle.recipe.tiling);
        let names: Vec<_> =
            self.files.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy()).collect();
        json!({
            "width": lattice.dims.columns,
            "height": lattice.dims.rows,
            "size": lattice.size_meters.to_array().map(talweg_core::Value::decimal),
            "tiles": tiling.count,
            "files": names,
        })
    }

    fn lone_record(&mut self) -> Result<(), Diagnostic> {
        let Some((name, Value::Object(scale))) = self.scales.clone().into_iter().next() else { return Ok(()) };
        let mut record = self.record();
        record["map"] = name.into();
        scale.into_iter().for_each(|(key, value)| record[key] = value);
        self.file(&record_path(&self.bundle.recipe.output), |file| writeln!(file, "{record:#}"))
    }

    /// Returns the instructions, which it also writes.
    fn engine_records(&mut self) -> Result<String, Diagnostic> {
        let (recipe, (place, fields)) = (&self.bundle.recipe, engines::dialog(self.bundle));
        let plain = |value: &Value| {
            value.as_str().map_or_else(|| value.to_string(), str::to_owned).trim_end_matches(".0").to_owned()
        };
        let spelled = |value: &Value| {
            value
                .as_array()
                .map_or_else(|| plain(value), |parts| parts.iter().map(plain).collect::<Vec<_>>().join(", "))
        };
        let lines: String =
            fields.iter().map(|(label, value)| format!("    {label:<24}{}\n", spelled(value))).collect();
        let instructions = format!("{}\n\n{lines}", place.replace(". ", ".\n"));
        let mut record = self.record();
        (record["engine"], record["maps"]) = (recipe.engine.name().into(), self.scales.clone().into());
        record["import"] = fields.into_iter().collect();
        self.file(&recipe.output.join(ENGINE_RECORD), |file| writeln!(file, "{record:#}"))?;
        self.file(&recipe.output.join("import.txt"), |file| file.write_all(instructions.as_bytes()))?;
        Ok(instructions)
    }
}
