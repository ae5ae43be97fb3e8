//! Planning an export: which files, with what in them, from which grid.

use std::path::Path;

use glam::DVec2;
use talweg_core::components::{Engine, Mask, Scatter, Terrain};
use talweg_core::{Diagnostic, Role, disk, suggestion};
use talweg_formats::{GeoKeys, GeoReference};

use super::Planner;
use crate::Options;
use crate::export::{Content, ExportPlan, ExportRequest, Item, ScatterExport, engines};
use crate::maps::{Measure, OLDEST_MEASURES};
use crate::session::Request;
use crate::stack::{Action, Kernel, StackPlan};

/// What the pictures of an export take for each sample, at their peak.
const PAINT_BYTES_A_SAMPLE: usize = 48;

impl Planner<'_> {
    pub(super) fn export(
        &mut self,
        request: &Request,
        order: &ExportRequest,
        options: &Options,
    ) -> Result<(StackPlan, ExportPlan), Diagnostic> {
        let (scene, file) = (self.inputs.scene, self.inputs.file);
        let refuse = |cause| Diagnostic::in_file(file.path(), cause);
        let order = order.completed(file, scene).map_err(refuse)?;
        let (terrain, engine, output) = (scene.single::<Terrain>().unwrap_or_default(), order.engine, &order.output);
        let wanted = order.resolution.unwrap_or(terrain.lattice().dims);
        let tiling =
            engines::tiling(engine, terrain.lattice().with_dims(wanted), order.tiles, order.resolution.is_some())
                .map_err(refuse)?;
        if tiling.dims != wanted && (order.resolution.is_some() || engine == Engine::None) {
            let taker = if engine == Engine::None {
                "cuts into equal tiles".to_owned()
            } else {
                format!("suits {}", engine.name())
            };
            self.notes.add(
                refuse(format!("the grid is {}, the nearest to {wanted} that {taker}", tiling.dims)).into_warning(),
            );
        }

        let items = match engine {
            Engine::None => vec![self.lone_item(output, &order.maps)?],
            _ => self.folder_items(engine, output, &order.maps)?,
        };
        let has = |test: fn(&Content) -> bool| items.iter().any(|item| test(&item.content));
        let mut colour = None;
        if has(Content::is_painted) {
            talweg_core::limits::check_memory(tiling.dims, PAINT_BYTES_A_SAMPLE).map_err(refuse)?;
            colour = Some(self.tuned(scene.each::<Terrain>().next().map(|(entity, _)| entity), Role::Colour)?);
        }
        let mut scatters = Vec::new();
        for (entity, settings) in scene.each::<Scatter>().filter(|_| has(|content| matches!(content, Content::Scatter)))
        {
            self.inputs.mesh_asset(entity, &settings)?;
            scatters.push(ScatterExport { name: scene.name(entity), settings, mask: self.mask_in(entity, "mask")? });
        }

        let mut stack = self.stack(request, tiling.dims, options)?;
        let recipe = ExportPlan {
            engine,
            output: output.clone(),
            tiling,
            colour,
            scatters,
            locked_range_meters: Some(terrain.height_range_meters)
                .filter(|range| range.x != range.y)
                .map(|range| (range.min_element(), range.max_element())),
            mesh_error_meters: order.mesh_error_meters,
            sea_level_meters: stack.surroundings.sea_level_meters,
            place: place_of(&stack),
            inputs: self.inputs.files.paths().filter_map(|path| path.canonicalize().ok()).collect(),
            items,
        };
        let measures = |wanted: &[Measure]| {
            recipe.items.iter().any(|item| matches!(item.content, Content::Measure(own) if wanted.contains(&own)))
        };
        stack.wants_flow = measures(&[Measure::Flow]) || recipe.kernels().any(Kernel::reads_water);
        stack.tracks_wear = measures(&[Measure::Wear, Measure::Deposit]) || recipe.kernels().any(Kernel::reads_wear);
        Ok((stack, recipe))
    }

    fn lone_item(&mut self, path: &Path, maps: &[String]) -> Result<Item, Diagnostic> {
        let usual = [("glb", "mesh"), ("json", "scatter")]
            .into_iter()
            .find(|(extension, _)| disk::has_extension(path, extension));
        let name = match maps {
            [] => usual.map_or("height", |(_, name)| name),
            [name] => name,
            _ => return Err(disk::cannot_write(path, "a file holds one map; only an engine's folder takes several")),
        };
        let content = self.content(name)?;
        content.check_extension(path).map_err(|cause| disk::cannot_write(path, cause))?;
        Ok(Item { name: name.to_owned(), path: path.to_owned(), content })
    }

    fn folder_items(&mut self, engine: Engine, folder: &Path, maps: &[String]) -> Result<Vec<Item>, Diagnostic> {
        let has_scatter = self.inputs.scene.each::<Scatter>().next().is_some();
        let mut files = engines::files(engine);
        files.extend(has_scatter.then(|| ("scatter".to_owned(), "json", Content::Scatter)));
        for name in maps {
            let content = self.content(name)?;
            let is_mask = matches!(content, Content::Mask(_));
            let mut stem = if is_mask { format!("mask_{}", disk::safe_stem(name)) } else { name.to_lowercase() };
            // Names that differ may be one name to a file system.
            while is_mask && files.iter().any(|(other, ..)| other.to_lowercase() == stem.to_lowercase()) {
                stem.push('_');
            }
            if files.iter().all(|(other, ..)| *other != stem) {
                files.push((stem, content.usual_extension(), content));
            }
        }
        Ok(files
            .into_iter()
            .map(|(name, extension, content)| Item { path: folder.join(format!("{name}.{extension}")), name, content })
            .collect())
    }

    /// A mask wins over any map that is younger than masks are, so that a new map never changes what a script gets.
    fn content(&mut self, name: &str) -> Result<Content, Diagnostic> {
        let (scene, mask) = (self.inputs.scene, self.inputs.find_mask(name, &[]));
        match (Content::named(name), mask) {
            (Some(Content::Measure(measure)), Ok(_)) if (measure as usize) < OLDEST_MEASURES => {
                let clash = format!("`{name}` means the built-in map; rename this mask to export it");
                self.notes.add(self.inputs.file.error_at(name, None, clash).into_warning());
                Ok(Content::Measure(measure))
            }
            (_, Ok(Some(entity))) => Ok(Content::Mask(self.mask(entity)?)),
            (Some(content), _) => Ok(content),
            (None, _) => {
                let masks = scene.each::<Mask>().map(|(entity, _)| scene.name(entity));
                let hint = suggestion(name, Content::names().map(str::to_owned).chain(masks));
                Err(Diagnostic::in_file(
                    self.inputs.file.path(),
                    format!("there is no map or enabled mask named `{name}`{hint}"),
                ))
            }
        }
    }
}

/// Where the first heightmap that knows its place puts the terrain; or else metres from the terrain's middle.
fn place_of(stack: &StackPlan) -> GeoReference {
    let size_meters = stack.lattice.size_meters;
    let placed = stack.steps.iter().find_map(|step| {
        let Action::Stamp(stamp) = &step.action else { return None };
        Some(stamp.dem.place.as_ref()?.through(stamp.uv_from_terrain_uv(size_meters, stack.offset_meters)))
    });
    let extent = size_meters.as_dvec2();
    placed.unwrap_or_else(|| GeoReference::upright(extent * DVec2::new(-0.5, 0.5), extent, GeoKeys::default()))
}
