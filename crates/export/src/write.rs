//! Writing an export's files, and the records beside them.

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
use talweg_core::{CancelFlag, Diagnostic, Picture, disk, normal_pixel};
use talweg_fields::{FieldId, Grid, HEIGHT, Scale, Window};
use talweg_formats::{Channels, EXR, GridFormat, LandMesh, Raster, encode_picture};

use crate::engines::{godot, unity};
use crate::plan::Item;
use crate::{BakedExport, Content, Tiling, engines, scatter};
use talweg_formats::record::{ENGINE_RECORD, Previous, checksum, record_path};
use talweg_graph::StageReport;
use talweg_processes::ProcessState;

pub struct Written {
    /// For a person: what was written, and for an engine, what to type into it.
    pub summary: String,
    pub warnings: Vec<Diagnostic>,
    pub report: StageReport,
}

struct Writer<'a> {
    export: &'a BakedExport,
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

impl BakedExport {
    /// The files appear all together or not at all. `progress` takes the share that is done.
    pub fn write(&self, cancel: &CancelFlag, progress: &dyn Fn(f32)) -> Result<Written, Diagnostic> {
        let _span = tracing::info_span!("write", output = %self.plan.output.display()).entered();
        let (start, plan, dims) = (Instant::now(), &self.plan, self.land.lattice.dims);
        let (main_path, record) = match plan.engine {
            Engine::None => (plan.output.clone(), record_path(&plan.output)),
            _ => (plan.output.join(ENGINE_RECORD), plan.output.join(ENGINE_RECORD)),
        };
        let mut writer = Writer {
            set: FileSet::begin(&main_path, cancel)?,
            record_count: 0,
            export: self,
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
        for item in &plan.items {
            writer.item(item)?;
            writer.items_done += 1;
        }
        let tiles = if plan.tiling.count > 1 {
            format!(" in {} tiles of {}", plan.tiling.windows().count(), plan.tiling.tile)
        } else {
            String::new()
        };
        let mut summary = format!("Wrote {} ({dims}{tiles}{})", plan.output.display(), writer.remark);
        match plan.engine {
            Engine::None => writer.lone_record(&record)?,
            _ => summary = format!("{summary}\n\n{}", writer.engine_records()?.trim_end()),
        }
        writer.counts.push(("files", (writer.files.len() + writer.record_count) as f64));
        let previous = Previous::read(&record);
        let obsolete = writer.obsolete(&previous, disk::folder_of(&record));
        cancel.check().map_err(|cause| disk::cannot_write(&plan.output, cause))?;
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
        let BakedExport { land, plan, maps, .. } = self.export;
        let is_spare = |layers: std::ops::Range<usize>| {
            plan.engine != Engine::None && !self.layers_in_use.iter().any(|layer| layers.contains(layer))
        };
        match item.content {
            Content::Field(ref id) => {
                let grid = maps.get_or_zeros(id);
                let range = if *id == HEIGHT { self.export.height_range_meters() } else { id.scale().range_of(&grid) };
                self.numbers(item, id, grid, range)
            }
            Content::Albedo if plan.engine == Engine::Godot => {
                self.picture(item, &godot::colour_map(&self.export.colours().albedo), Channels::Rgba)
            }
            Content::Albedo => self.picture(item, &self.export.colours().albedo, Channels::Rgb),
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
            Content::Splat(page) if plan.engine == Engine::Unity => {
                let (map, tiling) = (
                    unity::splat_map(&self.export.colours().splats, page, plan.tiling),
                    unity::splat_tiling(plan.tiling),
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
                let (grid, place) = (&godot::control_map(&self.export.colours().splats), &self.export.place());
                self.tiles(item, plan.tiling, |file, window| {
                    let raster =
                        Raster { grid, window, range: (0.0, 1.0), place, holds_heights: false, starts_in_south: false };
                    (EXR.write)(file, &raster)
                })
            }
            Content::Splat(page) => {
                if page == 0 && plan.engine == Engine::None && self.layers_in_use.iter().any(|&layer| layer >= 4) {
                    self.remark = "; layers 5 to 8 are in the map `splat2`".to_owned();
                }
                self.picture(item, &self.export.colours().splats[page], Channels::Rgba)
            }
            Content::Weight(layer) => {
                self.picture(item, &self.export.colours().splats[layer / 4], Channels::One(layer % 4))
            }
            Content::Scatter => self.file(&item.path, |file| scatter::write(file, self.export)),
            Content::Rivers if disk::has_extension(&item.path, "geojson") => {
                self.file(&item.path, |file| crate::rivers::write_geojson(file, self.export))
            }
            Content::Rivers => self.file(&item.path, |file| crate::rivers::write_splines(file, self.export)),
            Content::Agents(ref id) => {
                let state = maps.payload::<ProcessState>(id).expect("a good build has what its plan reads");
                self.file(&item.path, |file| state.write_agents(file))
            }
            Content::Mesh => self.mesh(item),
        }
    }

    fn numbers(
        &mut self,
        item: &Item,
        id: &FieldId,
        mut grid: Arc<Grid>,
        (low, high): (f32, f32),
    ) -> Result<(), Diagnostic> {
        let (plan, format) =
            (&self.export.plan, GridFormat::of(&item.path).expect("the plan has checked the extension"));
        // Small streams would vanish beside rivers otherwise.
        let is_logarithmic = id.scale() == Scale::Logarithmic && format.has_levels;
        let clipped =
            grid.values().iter().filter(|&&value| format.has_levels && !(low..=high).contains(&value)).count();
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
            self.remark = if format.has_levels { scale } else { String::new() };
        }
        let mut range = (low, high);
        if is_logarithmic {
            (grid, range) = (Arc::new(grid.map(f32::ln)), (low.ln(), high.ln()));
        }
        let (holds_heights, place) = (*id == HEIGHT, &self.export.place());
        let starts_in_south = plan.engine == Engine::Unity && disk::has_extension(&item.path, "raw");
        self.tiles(item, plan.tiling, |file, window| {
            (format.write)(file, &Raster { grid: &grid, window, range, place, holds_heights, starts_in_south })
        })
    }

    fn picture(&mut self, item: &Item, picture: &Picture, channels: Channels) -> Result<(), Diagnostic> {
        self.tiles(item, self.export.plan.tiling, |file, window| encode_picture(file, picture, window, channels))
    }

    fn mesh(&mut self, item: &Item) -> Result<(), Diagnostic> {
        let (export, cancel, error_meters, mut triangles) =
            (self.export, self.cancel, self.export.mesh_error_meters(), 0);
        self.tiles(item, export.plan.tiling, |file, window| {
            let mesh = LandMesh::new(&export.land, window, error_meters, cancel)
                .map_err(|cause| io::Error::other(cause.to_string()))?;
            triangles += mesh.triangle_count();
            mesh.write_glb(file, &export.colours().albedo)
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
        let (plan, count) = (&self.export.plan, tiling.count);
        for (index, (place, window)) in tiling.windows().enumerate() {
            (self.progress)((self.items_done as f32 + index as f32 / count.pow(2) as f32) / plan.items.len() as f32);
            self.file(&disk::with_suffix(&item.path, &engines::tile_suffix(plan.engine, place, count)), |file| {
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
        match path.canonicalize().is_ok_and(|path| self.export.plan.protected_paths.contains(&path)) {
            true => Err(disk::cannot_write(path, "the scene is built from it")),
            false => Ok(()),
        }
    }

    /// What the last export wrote, this one does not, and nobody has changed.
    fn obsolete<'p>(&mut self, previous: &'p Previous, folder: &Path) -> Vec<&'p str> {
        let plan = &self.export.plan;
        // A whole map and its tiles are often wanted side by side.
        if plan.engine == Engine::None && !(previous.is_tiled() && plan.tiling.count > 1) {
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
        let (lattice, tiling) = (self.export.land.lattice, self.export.plan.tiling);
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
        let (mut record, name) = (self.record(), &self.export.plan.items[0].name);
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
        let plan = &self.export.plan;
        let dialog = engines::dialog(plan.engine, &self.export.extent(), self.export.globals.sea_level_meters);
        let (instructions, mut record) = (dialog.text(), self.record());
        self.warnings
            .extend(dialog.warnings.iter().map(|warning| Diagnostic::in_file(&plan.output, warning).into_warning()));
        (record["engine"], record["maps"]) = (plan.engine.name().into(), self.scales.clone().into());
        record["import"] = dialog.fields.into_iter().collect();
        self.write_record(&plan.output.join(ENGINE_RECORD), &format!("{record:#}\n"))?;
        self.write_record(&plan.output.join("import.txt"), &instructions)?;
        Ok(instructions)
    }
}
