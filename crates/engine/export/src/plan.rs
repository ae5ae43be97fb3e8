//! Planning an export: which files, with what in them, from which grid.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use talweg_core::{Bits, Diagnostic, MemoryCap, Storage, limits, paths};
use talweg_erosion::river::River;
use talweg_fields::{Dims, FieldId, HEIGHT, LAKE, Lattice, Region, Scale, VELOCITY};
use talweg_formats::{GridFormat, PlacedHeightmap};
use talweg_graph::{Planner, Reach};
use talweg_land::{Bake, Kernel, ScatterPlan, shader_access};
use talweg_scatter::plants::maps_of;
use talweg_scatter::{Scatter, Vegetation, can_place_whole, kinds_in};
use talweg_scene::Role;
use talweg_scene::components::{GameEngine, Terrain};
use talweg_scene::schema::Described;
use talweg_solids::SolidsPlan;
use talweg_water::StartingWater;

use crate::items::{Item, add_cover_items, folder_items, plain_folder_items, single_file_item};
use crate::level::LevelPlan;
use crate::painter::PaintPoints;
use crate::placed_model::PlacedModel;
use crate::targets::GridOrigin;
use crate::{Content, ExportRequest, Tiling, targets};

/// What the pictures of an export take for each sample, at their peak.
const COLOUR_BYTES_A_SAMPLE: usize = 48;
/// A folder that is given no number of tiles has the fewest that are no larger than this, and fit in memory.
const USUAL_TILE_SIDE: usize = 4097;
const USUAL_WINDOW: Dims = Dims::square(1025);
const MAX_TILES: usize = limits::TILES_A_SIDE as usize;
/// About what a tile takes for each sample, with its halo and the overview, when choosing the number of tiles.
const TILE_BYTES_A_SAMPLE: usize = 160;

pub struct ExportPlan {
    pub engine: GameEngine,
    pub output: PathBuf,
    /// Whether `output` is a folder. If not, it is the one file, or the name that the tiles are named after.
    pub is_folder: bool,
    pub builds_tiles_apart: bool,
    pub tiling: Tiling,
    /// The samples that are exported, if they are only a window of the map. `tiling` is then of the window.
    pub window: Option<Region>,
    pub items: Vec<Item>,
    /// The colour shader, if an item needs it.
    pub colour: Option<Kernel>,
    /// The solids, if an item has them, their holes or what stands on them.
    pub solids: SolidsPlan,
    /// The colour shader for lists of points, if an item has the solids' meshes or the layers' textures.
    pub point_colour: Option<Kernel>,
    /// The name of each splat layer that has one, by its number from 0.
    pub splat_names: std::collections::BTreeMap<usize, String>,
    /// Each scatter with its name. It is empty unless an item lists copies.
    pub scatters: Vec<(String, ScatterPlan)>,
    /// Each scatter of an engine's folder that has too many copies to list, and is written as maps.
    pub covers: Vec<(String, ScatterPlan)>,
    /// `None` unless the export is for an engine.
    pub level: Option<LevelPlan>,
    /// Each `vegetation` with its name and the maps that it is planted from. It is empty unless an item lists copies.
    pub vegetation: Vec<(String, Vegetation, [FieldId; 8])>,
    /// The placed models. It is empty unless an item lists copies.
    pub models: Vec<PlacedModel>,
    /// The running water at time 0, which replaces the stack's `lake`.
    pub starting_water: Option<StartingWater>,
    /// The `FieldId::State` of each river, if an item lists rivers.
    pub rivers: Vec<FieldId>,
    /// The `FieldId::State` of each road, if an item lists roads.
    pub roads: Vec<FieldId>,
    pub locked_range_meters: Option<(f32, f32)>,
    pub mesh_error_meters: Option<f32>,
    pub heightmaps: Vec<PlacedHeightmap>,
    /// The files that the scene is built from, which no export may replace.
    pub protected_paths: Vec<PathBuf>,
    pub storage: Storage,
}

impl Hash for ExportPlan {
    /// Hashes all that goes into the files besides the land. Where they are written is left out, and so is the level, which no tile depends on.
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self {
            output: _,
            protected_paths: _,
            storage: _,
            level: _,
            covers,
            engine,
            is_folder,
            builds_tiles_apart,
            tiling,
            window,
            items,
            colour,
            solids,
            point_colour,
            splat_names,
            scatters,
            vegetation,
            models,
            starting_water,
            rivers,
            roads,
            locked_range_meters,
            mesh_error_meters,
            heightmaps,
        } = self;
        (engine, is_folder, builds_tiles_apart, tiling, window, items, colour, splat_names, heightmaps).hash(state);
        (solids, point_colour, covers, scatters, vegetation, models, starting_water, rivers, roads).hash(state);
        (locked_range_meters.map(|range| Bits(<[f32; 2]>::from(range))), mesh_error_meters.map(Bits)).hash(state);
    }
}

impl ExportPlan {
    pub fn new(planner: &mut Planner, request: &ExportRequest, time_secs: f32) -> Result<Self, Diagnostic> {
        let scene = planner.scene();
        let file = planner.loader.inputs.file;
        let refuse = |cause| Diagnostic::in_file(file.path(), cause);
        let storage = planner.storage().clone();
        let asked = request;
        let request = request.completed(file, scene).map_err(refuse)?;
        let terrain = scene.single::<Terrain>().unwrap_or_default();
        let engine = request.engine;
        let wanted =
            request.resolution.unwrap_or(if asked.window.is_some() { USUAL_WINDOW } else { terrain.lattice().dims });
        let size_meters = asked.window.map_or(terrain.size_meters, |extent| extent.size_meters(wanted));
        let origin = if request.resolution.is_some() { GridOrigin::Requested } else { GridOrigin::Scene };
        let is_plain_folder =
            engine == GameEngine::None && asked.means_folder(&request.output, request.tiles.is_some(), &storage);
        let count =
            request.tiles.unwrap_or_else(|| if is_plain_folder { usual_tile_count(wanted, storage.memory) } else { 1 });
        let tiling = targets::tiling(engine, Lattice { dims: wanted, size_meters }, count, origin).map_err(refuse)?;
        let window = asked.window.map(|extent| extent.on_terrain(tiling.dims, terrain.size_meters, terrain.pan_meters));
        let window = window.transpose().map_err(refuse)?;
        let builds_tiles_apart = window.is_none()
            && count > 1
            && (asked.builds_tiles_apart || tiling.dims.longer_side() > limits::SAMPLES_A_SIDE as usize);
        if builds_tiles_apart && terrain.wraps {
            let most = limits::SAMPLES_A_SIDE;
            return Err(refuse(format!(
                "a terrain with `wrap` is built whole, so its tiles cannot be built apart, and it has at most {most} samples a side"
            )));
        }
        if tiling.dims != wanted && (origin == GridOrigin::Requested || engine == GameEngine::None) {
            let reason = match (engine, count) {
                (GameEngine::None, _) => "cuts into equal tiles".to_owned(),
                (_, 1) => format!("suits {}", engine.name()),
                _ => format!("suits {} in {count} by {count} tiles", engine.name()),
            };
            let cause = format!("the grid is {}, the nearest to {wanted} that {reason}", tiling.dims);
            planner.loader.findings.add(refuse(cause).into_warning());
        }

        if engine != GameEngine::None
            && let Some(warning) = check_engine_folder(&request.output, &storage)?
        {
            planner.loader.findings.add(warning);
        }

        let mut items = match engine {
            GameEngine::None if is_plain_folder => plain_folder_items(planner, &request.output, &request.maps)?,
            GameEngine::None => vec![single_file_item(planner, &request.output, &request.maps)?],
            _ => folder_items(planner, engine, &request.output, &request.maps)?,
        };
        let mut colour = None;
        if items.iter().any(|item| item.content.is_painted()) {
            storage
                .memory
                .check_grid(if builds_tiles_apart { tiling.tile } else { tiling.dims }, COLOUR_BYTES_A_SAMPLE)
                .map_err(refuse)?;
            colour =
                Some(planner.shader::<Bake>(scene.each::<Terrain>().next().map(|(entity, _)| entity), Role::COLOUR)?);
        }
        let lists_scatter = items.iter().any(|item| item.content == Content::Scatter);
        let has_meshes = items.iter().any(|item| matches!(item.content, Content::Mesh | Content::Solids));
        let has_holes = items.iter().any(|item| matches!(item.content, Content::Holes(_) | Content::Control));
        let solids =
            if has_meshes || has_holes || lists_scatter { SolidsPlan::new(planner)? } else { SolidsPlan::default() };
        let mut point_colour = None;
        if engine != GameEngine::None || (has_meshes && talweg_solids::may_have_solids(scene)) {
            let owner = scene.each::<Terrain>().next().map(|(entity, _)| entity);
            point_colour = Some(planner.shader::<PaintPoints>(owner, Role::COLOUR)?);
        }
        let mut scatters = Vec::new();
        let mut covers = Vec::new();
        for (entity, settings) in scene.each::<Scatter>().filter(|_| lists_scatter) {
            planner.loader.inputs.check_spacing(entity, &settings)?;
            for mesh in kinds_in(&settings.mesh) {
                planner.loader.inputs.mesh_asset(entity, Scatter::KIND, mesh)?;
            }
            let name = scene.name(entity);
            if can_place_whole(&settings, size_meters) {
                scatters.push((name, ScatterPlan::new(planner, entity, settings)?));
            } else if engine != GameEngine::None {
                covers.push((name, ScatterPlan::new(planner, entity, settings)?));
            } else {
                let cause = format!(
                    "`{name}` is ground cover with too many copies to list; an engine's folder has it as maps of density"
                );
                planner.loader.findings.add(file.error_at(&name, None, cause).into_warning());
            }
        }
        let models = if lists_scatter { PlacedModel::all(planner, time_secs)? } else { Vec::new() };
        add_cover_items(&mut items, &request.output, &covers);
        let level = (engine != GameEngine::None).then(|| LevelPlan::new(planner, &models, time_secs)).transpose()?;
        let lists_roads = items.iter().any(|item| item.content == Content::Roads);
        let roads = if lists_roads { talweg_level::road::routes(planner) } else { Vec::new() };
        // A heightmap that cannot be read is reported by its step of the stack.
        let heightmaps =
            scene.each().filter_map(|(entity, settings)| planner.loader.heightmap(entity, settings).ok()?);
        let vegetation = scene.each::<Vegetation>().filter(|_| lists_scatter);
        let lists_rivers = items.iter().any(|item| item.content == Content::Rivers);
        let rivers =
            scene.each::<River>().filter(|_| lists_rivers).map(|(entity, _)| FieldId::State(scene.name(entity).into()));
        let locked = Some(terrain.height_range_meters).filter(|range| range.x != range.y);
        let shader_layer_names = colour
            .iter()
            .flat_map(|kernel| kernel.shader.splat_names())
            .enumerate()
            .filter(|(_, name)| !name.is_empty());
        let materials = scene.each::<talweg_scene::no_code::Material>();
        let material_layer_names = materials.filter_map(|(entity, material)| {
            Some(((material.splat_layer as usize).checked_sub(1)?, scene.name(entity)))
        });
        Ok(Self {
            splat_names: shader_layer_names.chain(material_layer_names).collect(),
            engine,
            output: request.output,
            is_folder: is_plain_folder || engine != GameEngine::None,
            builds_tiles_apart,
            tiling,
            window,
            items,
            colour,
            solids,
            point_colour,
            scatters,
            covers,
            level,
            vegetation: vegetation
                .map(|(entity, settings)| (scene.name(entity), settings, maps_of(&scene.name(entity))))
                .collect(),
            models,
            starting_water: None,
            rivers: rivers.collect(),
            roads,
            locked_range_meters: locked.map(|range| (range.min_element(), range.max_element())),
            mesh_error_meters: request.mesh_error_meters,
            heightmaps: heightmaps.collect(),
            protected_paths: Vec::new(),
            storage,
        })
    }

    pub fn dims(&self) -> Dims {
        self.tiling.dims
    }

    /// The bytes that a tile holds for each sample at its peak, if its land takes `land_bytes`.
    pub fn peak_bytes_a_sample(&self, land_bytes: usize) -> usize {
        4 * self.reads().len() + land_bytes.max(if self.colour.is_some() { COLOUR_BYTES_A_SAMPLE } else { 0 })
    }

    /// Each map of numbers, with its field.
    pub fn numbers(&self) -> impl Iterator<Item = (&Item, &FieldId)> {
        self.items.iter().filter_map(|item| match &item.content {
            Content::Field(id) => Some((item, id)),
            _ => None,
        })
    }

    /// The maps whose black and white depend on the lowest and highest value anywhere in the land.
    pub fn stretched_maps(&self) -> impl Iterator<Item = (&Item, &FieldId)> {
        let has_levels = |item: &Item| GridFormat::of(&item.path).is_some_and(|format| format.has_levels);
        self.numbers().filter(move |(item, id)| has_levels(item) && self.fixed_range(id).is_none())
    }

    /// What black and white stand for in a field's map, if that does not depend on the land.
    pub fn fixed_range(&self, id: &FieldId) -> Option<(f32, f32)> {
        match id.scale() {
            Scale::Fixed(black, white) => Some((black, white)),
            _ => self.locked_range_meters.filter(|_| *id == HEIGHT),
        }
    }

    pub fn has_mesh(&self) -> bool {
        self.items.iter().any(|item| item.content == Content::Mesh)
    }

    /// The error that a mesh may have, in metres, on land with this range of heights.
    pub fn mesh_error_for(&self, (lowest, highest): (f32, f32)) -> f32 {
        let to_one_digit = |meters: f32| format!("{meters:.0e}").parse().unwrap_or(meters);
        self.mesh_error_meters.unwrap_or_else(|| to_one_digit((highest - lowest) / 1000.0).max(1e-6))
    }

    pub fn check_colours_in_tiles(&self) -> Result<(), String> {
        match self.colour.as_ref().map(|kernel| shader_access(kernel).reach) {
            Some(Reach::WholeMap(reason)) => Err(format!("the terrain's colours cannot be built in tiles: {reason}")),
            _ => Ok(()),
        }
    }

    pub fn tile_path(&self, item: &Item, place: [usize; 2]) -> PathBuf {
        paths::with_suffix(&item.path, &targets::tile_suffix(self.engine, place, self.tiling.count))
    }

    /// The fields that go into the export's files.
    pub fn maps(&self) -> impl Iterator<Item = &FieldId> {
        self.numbers()
            .map(|(_, id)| id)
            .chain(VELOCITY.iter().filter(|_| self.items.iter().any(|item| item.content == Content::Velocity)))
            .chain(self.vegetation.iter().flat_map(|(.., maps)| maps))
            .chain(self.scatters.iter().flat_map(|(_, scatter)| &scatter.mask))
    }

    /// Every field of the land that the export reads.
    pub fn reads(&self) -> Vec<FieldId> {
        let mut reads: Vec<FieldId> = self.maps().cloned().collect();
        for item in &self.items {
            if let Content::Agents(id) = &item.content {
                reads.push(id.clone());
            }
        }
        reads.extend_from_slice(&self.rivers);
        reads.extend_from_slice(&self.roads);
        reads.extend(self.solids.reads());
        for kernel in self.colour.iter().chain(&self.point_colour) {
            reads.extend(shader_access(kernel).reads);
        }
        reads.extend(self.level.iter().flat_map(|level| &level.sites).map(|(id, _)| id.clone()));
        for (_, scatter) in self.scatters.iter().chain(&self.covers) {
            reads.extend(scatter.access().reads);
        }
        if self.engine != GameEngine::None || self.has_mesh() {
            reads.push(LAKE);
        }
        reads.push(HEIGHT);
        reads
    }
}

/// Refuses a `path` that is a file, and returns a warning if its name looks like a file's.
fn check_engine_folder(path: &Path, storage: &Storage) -> Result<Option<Diagnostic>, Diagnostic> {
    if storage.is_file(path) {
        return Err(paths::cannot_write(path, "it is a file, and an export for an engine is a folder"));
    }
    let is_named_as_file =
        [Content::Mesh, Content::Field(HEIGHT)].iter().any(|content| content.check_extension(path).is_ok());
    let cause = "this is a folder, as every export for an engine is; for the one file, name no engine";
    Ok(is_named_as_file.then(|| Diagnostic::in_file(path, cause).into_warning()))
}

fn usual_tile_count(dims: Dims, memory: MemoryCap) -> usize {
    let fits = |&count: &usize| {
        let side = (dims.longer_side() - 1).div_ceil(count) + 1;
        side <= USUAL_TILE_SIDE && side * side * TILE_BYTES_A_SAMPLE <= memory.usable_bytes()
    };
    (0..MAX_TILES.ilog2()).map(|power| 1 << power).find(fits).unwrap_or(MAX_TILES)
}
