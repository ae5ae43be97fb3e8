//! Writing an export's files.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use serde_json::{Value, json};
use talweg_core::{CancelFlag, Diagnostic, Picture, normal_pixel, paths};
use talweg_export::baked::Part;
use talweg_export::items::Item;
use talweg_export::targets::{godot, unity};
use talweg_export::{BakedExport, Content, ExportPlan, HoleMask, Tiling, scatter, targets};
use talweg_fields::{Dims, FieldId, HEIGHT, HOLE, Scale, Window};
use talweg_formats::{Channels, EXR, GridFormat, LandMesh, Raster, encode_picture, write_meshes};
use talweg_platform::disk::{FileSet, Output};
use talweg_platform::record::{ENGINE_RECORD, checksum, record_path};
use talweg_processes::ProcessState;
use talweg_scene::components::GameEngine;

pub(crate) struct Writer<'a> {
    pub export: &'a BakedExport,
    pub cancel: &'a CancelFlag,
    progress: &'a dyn Fn(f32),
    pub layers_in_use: Vec<usize>,
    pub items_done: usize,
    pub set: FileSet,
    /// The name and checksum of each file so far.
    pub files: Vec<(String, String)>,
    /// The name and checksum of each record: a file that describes the others.
    pub records: Vec<(String, String)>,
    /// The scale of each map of numbers, by its name.
    pub scales: serde_json::Map<String, Value>,
    pub warnings: Vec<Diagnostic>,
    pub counts: Vec<(&'static str, f64)>,
    /// Extra text about the first item, for the summary.
    pub remark: String,
    /// The number of triangles in the meshes so far.
    pub triangles: usize,
}

impl<'a> Writer<'a> {
    pub fn for_export(
        export: &'a BakedExport,
        cancel: &'a CancelFlag,
        progress: &'a dyn Fn(f32),
    ) -> Result<Self, Diagnostic> {
        let plan = &export.plan;
        let dims = export.plan.dims();
        let main_path = if plan.is_folder { record_of(plan) } else { plan.output.clone() };
        let suffix = if let Part::Tile([x, y], _) = export.part { format!("_{x}_{y}") } else { String::new() };
        Ok(Self {
            set: FileSet::begin(&paths::with_suffix(&main_path, &suffix), cancel)?,
            records: Vec::new(),
            export,
            cancel,
            progress,
            layers_in_use: export.layers_in_use(),
            items_done: 0,
            files: Vec::new(),
            scales: serde_json::Map::new(),
            warnings: Vec::new(),
            counts: vec![("width", dims.columns as f64), ("height", dims.rows as f64)],
            remark: String::new(),
            triangles: 0,
        })
    }

    pub fn write_map(&mut self, item: &Item) -> Result<(), Diagnostic> {
        let BakedExport { land, plan, maps, part, .. } = self.export;
        // Only a whole export leaves out unused layers, since one tile cannot know which the others use.
        let is_spare = |content| *part == Part::All && is_spare(plan, &self.layers_in_use, content);
        match item.content {
            Content::Field(ref id) => self.numbers(item, id),
            Content::Mesh => self.mesh(item),
            _ if self.export.is_overview() && item.content.is_tiled() => Ok(()),
            // A road may have come to need no tunnel.
            Content::Solids | Content::Holes(_)
                if *part == Part::All && plan.is_folder && self.export.solids.is_none() =>
            {
                Ok(())
            }
            Content::Solids => {
                let export = self.export;
                self.tiles(item, export.windows(), |file, window| {
                    write_meshes(file, &export.solid_meshes(window, true))
                })
            }
            Content::Level | Content::Stage => unreachable!("`item` writes what is no map"),
            Content::Velocity => self.picture(item, &self.export.velocity_map(), Channels::Rgb),
            Content::Cover { cover, kind } => {
                let density = &self.export.densities[cover][kind];
                let level = |x: usize, y: usize| [(255.0 * density.at(x, y)).round() as u8; 4];
                self.picture(
                    item,
                    &Picture::from_fn(land.window.dims.columns, land.window.dims.rows, level),
                    Channels::One(0),
                )
            }
            Content::Holes(mask) => self.holes(item, mask),
            Content::Albedo => match targets::of(plan.engine).colour_map {
                Some(convert) => self.picture(item, &convert(&self.export.colours().albedo), Channels::Rgba),
                None => self.picture(item, &self.export.colours().albedo, Channels::Rgb),
            },
            Content::Normal { green_is_north } => {
                let south = if green_is_north { -1.0 } else { 1.0 };
                let normals = Picture::from_fn(land.window.dims.columns, land.window.dims.rows, |column, row| {
                    let normal = land.normal(column, row);
                    normal_pixel(Vec3::new(normal.x, south * normal.z, normal.y))
                });
                self.picture(item, &normals, Channels::Rgb)
            }
            _ if is_spare(&item.content) => Ok(()),
            Content::Splat(page) if targets::of(plan.engine).has_splat_grid => self.unity_splats(item, page),
            Content::Control => {
                let grid = &godot::control_map(&self.export.colours().splats, land.field(&HOLE));
                let place = &self.export.place();
                self.tiles(item, self.export.windows(), |file, window| {
                    let raster =
                        Raster { grid, window, range: (0.0, 1.0), place, holds_heights: false, starts_in_south: false };
                    (EXR.write)(file, &raster)
                })
            }
            Content::Splat(page) => {
                if page == 0 && plan.engine == GameEngine::None && self.layers_in_use.iter().any(|&layer| layer >= 4) {
                    self.remark = "; layers 5 to 8 are in the map `splat2`".to_owned();
                }
                self.picture(item, &self.export.colours().splats[page], Channels::Rgba)
            }
            Content::Weight(layer) => {
                self.picture(item, &self.export.colours().splats[layer / 4], Channels::One(layer % 4))
            }
            Content::Scatter => self.file(&item.path, |file| scatter::write(file, self.export)),
            Content::Rivers if paths::has_extension(&item.path, "geojson") => {
                self.file(&item.path, |file| talweg_export::rivers::write_geojson(file, self.export))
            }
            Content::Rivers => self.file(&item.path, |file| talweg_export::rivers::write_splines(file, self.export)),
            Content::Roads => self.file(&item.path, |file| talweg_export::roads::write(file, self.export)),
            Content::Agents(ref id) => {
                let state = maps.payload::<ProcessState>(id).expect("a good build has what its plan reads");
                self.file(&item.path, |file| state.write_agents(file))
            }
        }
    }

    fn holes(&mut self, item: &Item, mask: HoleMask) -> Result<(), Diagnostic> {
        let hole = self.export.land.field(&HOLE);
        self.tiles(item, self.export.windows(), |file, window| {
            let is_hole = |x: usize, y: usize| {
                hole.is_some_and(|hole| hole.at(window.first_column + x, window.first_row + y) > 0.5)
            };
            let Dims { columns, rows, .. } = window.dims;
            let picture = match mask {
                HoleMask::WhiteSamples => {
                    Picture::from_fn(columns, rows, |x, y| [u8::MAX * u8::from(is_hole(x, y)); 4])
                }
                HoleMask::BlackCells => Picture::from_fn(columns - 1, rows - 1, |x, y| {
                    [u8::MAX * u8::from(!(0..4).any(|corner| is_hole(x + corner % 2, y + corner / 2))); 4]
                }),
            };
            encode_picture(file, &picture, Window::whole(Dims::new(picture.width, picture.height)), Channels::One(0))
        })
    }

    fn unity_splats(&mut self, item: &Item, page: usize) -> Result<(), Diagnostic> {
        let splats = &self.export.colours().splats;
        let tiling = self.export.plan.tiling;
        let encode = |file: &mut Output, window: Window, tiling: Tiling| {
            let map = unity::splat_map(splats, window, page, tiling);
            encode_picture(file, &map, Window::whole(unity::splat_tiling(tiling).dims), Channels::Rgba)
        };
        self.tiles(item, self.export.windows(), |file, window| {
            encode(file, window, Tiling::overlapping(tiling.tile, 1))
        })?;
        // The Terrain Toolbox spreads one map over all the tiles that are selected.
        if self.export.part == Part::All && tiling.count > 1 {
            let whole = self.export.exported().within(self.export.land.window);
            self.file(&item.path, |file| encode(file, whole, tiling))?;
        }
        Ok(())
    }

    fn numbers(&mut self, item: &Item, id: &FieldId) -> Result<(), Diagnostic> {
        let mut grid = self.export.maps.get_or_zeros(id);
        let (low, high) = self.export.range_of(id);
        let plan = &self.export.plan;
        let format = GridFormat::of(&item.path).expect("the plan has checked the extension");
        // On a linear scale, small streams would vanish beside rivers.
        let is_logarithmic = id.scale() == Scale::Logarithmic && format.has_levels;
        let clipped =
            grid.values().iter().filter(|&&value| format.has_levels && !(low..=high).contains(&value)).count();
        if clipped > 0 && !self.export.is_overview() {
            let (lowest, highest) = grid.range();
            let message = if *id == HEIGHT {
                format!(
                    "{clipped} samples are clipped: the land runs from {lowest} to {highest} m, and the terrain's `height_range` from {low} to {high}"
                )
            } else {
                format!(
                    "{clipped} samples are clipped: the map runs from {lowest} to {highest}, and its scale from {low} to {high}; a format of floats has no such limit"
                )
            };
            self.warnings.push(Diagnostic::in_file(&item.path, message).into_warning());
        }
        let black = talweg_scene::Value::decimal(low);
        let white = talweg_scene::Value::decimal(high);
        self.scales.insert(item.name.clone(), json!({ "low": black, "high": white, "logarithmic": is_logarithmic }));
        if self.items_done == 0 {
            self.counts.extend([("low", low.into()), ("high", high.into())]);
            let scale =
                format!("; black is {low} and white is {high}{}", if is_logarithmic { ", on a log scale" } else { "" });
            self.remark = if format.has_levels { scale } else { String::new() };
        }
        let mut range = (low, high);
        if is_logarithmic {
            grid = Arc::new(grid.map(f32::ln));
            range = (low.ln(), high.ln());
        }
        let holds_heights = *id == HEIGHT;
        let place = &self.export.place();
        let starts_in_south = targets::of(plan.engine).starts_in_south && paths::has_extension(&item.path, "raw");
        self.tiles(item, self.export.windows(), |file, window| {
            (format.write)(file, &Raster { grid: &grid, window, range, place, holds_heights, starts_in_south })
        })
    }

    fn picture(&mut self, item: &Item, picture: &Picture, channels: Channels) -> Result<(), Diagnostic> {
        self.tiles(item, self.export.windows(), |file, window| encode_picture(file, picture, window, channels))
    }

    fn mesh(&mut self, item: &Item) -> Result<(), Diagnostic> {
        let export = self.export;
        let cancel = self.cancel;
        let error_meters = self.export.mesh_error_meters();
        let mut triangles = self.triangles;
        let mut places = export.windows().into_iter().map(|(place, _)| place);
        self.tiles(item, export.windows(), |file, window| {
            let mesh = LandMesh::new(&export.land, window, error_meters, cancel)
                .map_err(|cause| io::Error::other(cause.to_string()))?
                .measured_from(export.origin_meters());
            triangles += mesh.triangle_count();
            let solids = export.solid_meshes(window, false);
            let suffix =
                targets::tile_suffix(export.plan.engine, places.next().unwrap_or_default(), export.plan.tiling.count);
            match export.plan.engine {
                GameEngine::Usd => mesh.write_usd(file, &format!("albedo{suffix}.png"), &solids),
                _ => mesh.write_glb(file, &export.colours().albedo, &solids),
            }
        })?;
        self.triangles = triangles;
        self.counts.extend([("triangles", triangles as f64), ("error", talweg_scene::Value::decimal(error_meters))]);
        self.remark += &format!("; {triangles} triangles, within {error_meters} m of the grid");
        Ok(())
    }

    fn tiles(
        &mut self,
        item: &Item,
        windows: Vec<([usize; 2], Window)>,
        mut write: impl FnMut(&mut Output, Window) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        let plan = &self.export.plan;
        let count = self.export.plan.tiling.count;
        for (index, (place, window)) in windows.into_iter().enumerate() {
            (self.progress)((self.items_done as f32 + index as f32 / count.pow(2) as f32) / plan.items.len() as f32);
            self.file(&plan.tile_path(item, place), |file| write(file, window))?;
        }
        Ok(())
    }

    pub fn file(&mut self, path: &Path, write: impl FnOnce(&mut Output) -> io::Result<()>) -> Result<(), Diagnostic> {
        self.cancel.check().map_err(|cause| paths::cannot_write(path, cause))?;
        self.check_is_no_input(path)?;
        let checksum = checksum(&self.set.write(path, write)?).map_err(|cause| paths::cannot_write(path, cause))?;
        self.files.push((name_of(path), checksum));
        Ok(())
    }

    pub fn check_is_no_input(&self, path: &Path) -> Result<(), Diagnostic> {
        if self.export.plan.protected_paths.contains(&talweg_platform::disk::identity(path)) {
            return Err(paths::cannot_write(path, "the scene is built from it"));
        }
        Ok(())
    }
}

pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether `content` has only splat layers with no weight anywhere, which an engine's folder leaves out.
pub(crate) fn is_spare(plan: &ExportPlan, layers_in_use: &[usize], content: &Content) -> bool {
    let layers = match *content {
        Content::Splat(1) => 4..8,
        Content::Weight(layer) => layer..layer + 1,
        _ => return false,
    };
    plan.engine != GameEngine::None && !layers_in_use.iter().any(|layer| layers.contains(layer))
}

/// The path of an export's record, which lists the export's other files.
pub(crate) fn record_of(plan: &ExportPlan) -> PathBuf {
    if plan.is_folder { plan.output.join(ENGINE_RECORD) } else { record_path(&plan.output) }
}
