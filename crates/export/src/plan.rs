//! Planning an export: which files, with what in them, from which grid.

use std::path::{Path, PathBuf};

use talweg_assets::{NamedField, PlacedHeightmap};
use talweg_core::components::{Agents, Engine, River, Scatter, Terrain, Vegetation};
use talweg_core::plants::maps_of;
use talweg_core::scatter::{can_place_whole, kinds_in};
use talweg_core::schema::Described;
use talweg_core::{Bits, Diagnostic, Key, Role, Scene, disk, limits};
use talweg_fields::{Dims, FieldId, HEIGHT, LAKE, RIVER};
use talweg_formats::record::{ENGINE_RECORD, record_path};
use talweg_graph::{Planner, Reach};
use talweg_operators::{Bake, Kernel, ScatterPlan, shader_access};

use crate::{Content, ExportRequest, Tiling, engines};

/// What the pictures of an export take for each sample, at their peak.
const COLOUR_BYTES_A_SAMPLE: usize = 48;
/// A folder that is given no number of tiles has the fewest that are no larger than this, and fit in memory.
const USUAL_TILE_SIDE: usize = 4097;
const MAX_TILES: usize = 64;
/// About what a tile of such a folder takes, with its halo and the overview.
const TILE_BYTES_A_SAMPLE: usize = 160;
/// These keep their names even in a scene with a mask of the same name. A mask wins over any younger map, so that a new
/// one never changes what a script gets.
const OLDER_THAN_MASKS: [&str; 8] = ["height", "flow", "wear", "deposit", "slope", "curvature", "lake", "water"];

/// One file, or one for each tile.
pub(crate) struct Item {
    pub name: String,
    pub path: PathBuf,
    pub content: Content,
}

pub struct ExportPlan {
    pub(crate) engine: Engine,
    pub(crate) output: PathBuf,
    /// Or else `output` is the one file, or what its tiles are named after.
    pub(crate) is_folder: bool,
    pub builds_tiles_apart: bool,
    pub(crate) tiling: Tiling,
    pub(crate) items: Vec<Item>,
    /// The colour shader, if an item needs it.
    pub(crate) colour: Option<Kernel>,
    /// Of the splat layers that have one, by their number from 0.
    pub(crate) splat_names: std::collections::BTreeMap<usize, String>,
    /// Each with its name, if an item lists copies.
    pub(crate) scatters: Vec<(String, ScatterPlan)>,
    /// Each with its name and the maps that it is planted from, if an item lists plants.
    pub(crate) vegetation: Vec<(String, Vegetation, [FieldId; 6])>,
    /// The `State` of each river, if an item lists them.
    pub(crate) rivers: Vec<FieldId>,
    pub(crate) locked_range_meters: Option<(f32, f32)>,
    pub(crate) mesh_error_meters: Option<f32>,
    pub(crate) heightmaps: Vec<PlacedHeightmap>,
    /// The files that the scene is built from, which no export may replace.
    pub protected_paths: Vec<PathBuf>,
}

impl ExportPlan {
    pub fn new(planner: &mut Planner, request: &ExportRequest) -> Result<Self, Diagnostic> {
        let (scene, file) = (planner.scene(), planner.loader.inputs.file);
        let refuse = |cause| Diagnostic::in_file(file.path(), cause);
        let (asked, request) = (request, request.completed(file, scene).map_err(refuse)?);
        let (terrain, engine) = (scene.single::<Terrain>().unwrap_or_default(), request.engine);
        let (wanted, is_exact) = (request.resolution.unwrap_or(terrain.lattice().dims), request.resolution.is_some());
        let is_plain_folder = engine == Engine::None && asked.means_folder(&request.output, request.tiles.is_some());
        let count = request.tiles.unwrap_or_else(|| if is_plain_folder { usual_tile_count(wanted) } else { 1 });
        let tiling = engines::tiling(engine, terrain.lattice().with_dims(wanted), count, is_exact).map_err(refuse)?;
        let builds_tiles_apart =
            count > 1 && (asked.builds_tiles_apart || tiling.dims.longer_side() > limits::SAMPLES_A_SIDE as usize);
        if tiling.dims != wanted && (is_exact || engine == Engine::None) {
            let reason = match (engine, count) {
                (Engine::None, _) => "cuts into equal tiles".to_owned(),
                (_, 1) => format!("suits {}", engine.name()),
                _ => format!("suits {} in {count} by {count} tiles", engine.name()),
            };
            let cause = format!("the grid is {}, the nearest to {wanted} that {reason}", tiling.dims);
            planner.loader.findings.add(refuse(cause).into_warning());
        }

        if engine != Engine::None
            && let Some(warning) = check_engine_folder(&request.output)?
        {
            planner.loader.findings.add(warning);
        }

        let items = match engine {
            Engine::None if is_plain_folder => plain_folder_items(planner, &request.output, &request.maps)?,
            Engine::None => vec![lone_item(planner, &request.output, &request.maps)?],
            _ => folder_items(planner, engine, &request.output, &request.maps)?,
        };
        let mut colour = None;
        if items.iter().any(|item| item.content.is_painted()) {
            limits::check_memory(if builds_tiles_apart { tiling.tile } else { tiling.dims }, COLOUR_BYTES_A_SAMPLE)
                .map_err(refuse)?;
            colour =
                Some(planner.shader::<Bake>(scene.each::<Terrain>().next().map(|(entity, _)| entity), Role::Colour)?);
        }
        let (lists_scatter, mut scatters) = (items.iter().any(|item| item.content == Content::Scatter), Vec::new());
        for (entity, settings) in scene.each::<Scatter>().filter(|_| lists_scatter) {
            planner.loader.inputs.check_spacing(entity, &settings)?;
            for mesh in kinds_in(&settings.mesh) {
                planner.loader.inputs.mesh_asset(entity, Scatter::KIND, mesh)?;
            }
            let name = scene.name(entity);
            if can_place_whole(&settings, terrain.size_meters) {
                scatters.push((name, ScatterPlan::new(planner, entity, settings)?));
            } else {
                let cause = format!(
                    "`{name}` is ground cover with too many copies to list; export its mask for the engine's own grass"
                );
                planner.loader.findings.add(file.error_at(&name, None, cause).into_warning());
            }
        }
        // One that cannot be read is reported by its step of the stack.
        let heightmaps =
            scene.each().filter_map(|(entity, settings)| planner.loader.heightmap(entity, settings).ok()?);
        let vegetation = scene.each::<Vegetation>().filter(|_| lists_scatter);
        let lists_rivers = items.iter().any(|item| item.content == Content::Rivers);
        let rivers =
            scene.each::<River>().filter(|_| lists_rivers).map(|(entity, _)| FieldId::State(scene.name(entity).into()));
        let locked = Some(terrain.height_range_meters).filter(|range| range.x != range.y);
        let hinted = colour
            .iter()
            .flat_map(|kernel| kernel.shader.splat_names())
            .enumerate()
            .filter(|(_, name)| !name.is_empty());
        let materials = scene.each::<talweg_core::no_code::Material>();
        let of_materials = materials
            .filter_map(|(entity, own)| Some(((own.splat_layer as usize).checked_sub(1)?, scene.name(entity))));
        Ok(Self {
            splat_names: hinted.chain(of_materials).collect(),
            engine,
            output: request.output,
            is_folder: is_plain_folder || engine != Engine::None,
            builds_tiles_apart,
            tiling,
            items,
            colour,
            scatters,
            vegetation: vegetation
                .map(|(entity, own)| (scene.name(entity), own, maps_of(&scene.name(entity))))
                .collect(),
            rivers: rivers.collect(),
            locked_range_meters: locked.map(|range| (range.min_element(), range.max_element())),
            mesh_error_meters: request.mesh_error_meters,
            heightmaps: heightmaps.collect(),
            protected_paths: Vec::new(),
        })
    }

    pub fn dims(&self) -> Dims {
        self.tiling.dims
    }

    /// What a tile holds for each sample at its peak, if its land takes `land_bytes`.
    pub(crate) fn peak_bytes_a_sample(&self, land_bytes: usize) -> usize {
        4 * self.reads().len() + land_bytes.max(if self.colour.is_some() { COLOUR_BYTES_A_SAMPLE } else { 0 })
    }

    /// Of all that goes into a tile's files, besides its land.
    pub(crate) fn key(&self) -> Key {
        let items: Vec<_> = self.items.iter().map(|item| item.path.file_name()).collect();
        let scatters = (&self.scatters, &self.splat_names);
        let numbers =
            [self.locked_range_meters.map(<[f32; 2]>::from), self.mesh_error_meters.map(|meters| [meters; 2])]
                .map(|own| own.map(Bits));
        Key::of(&(self.engine, self.tiling, items, &self.colour, scatters, &self.vegetation, numbers, &self.heightmaps))
    }

    pub(crate) fn check_colours_in_tiles(&self) -> Result<(), String> {
        match self.colour.as_ref().map(|kernel| shader_access(kernel).reach) {
            Some(Reach::WholeMap(reason)) => Err(format!("the terrain's colours cannot be built in tiles: {reason}")),
            _ => Ok(()),
        }
    }

    pub(crate) fn tile_path(&self, item: &Item, place: [usize; 2]) -> PathBuf {
        disk::with_suffix(&item.path, &engines::tile_suffix(self.engine, place, self.tiling.count))
    }

    /// The file that lists the others.
    pub(crate) fn record_path(&self) -> PathBuf {
        if self.is_folder { self.output.join(ENGINE_RECORD) } else { record_path(&self.output) }
    }

    /// The fields that go into its files.
    pub(crate) fn maps(&self) -> impl Iterator<Item = &FieldId> {
        let of_items =
            self.items.iter().filter_map(|item| if let Content::Field(id) = &item.content { Some(id) } else { None });
        of_items
            .chain(self.vegetation.iter().flat_map(|(.., maps)| maps))
            .chain(self.scatters.iter().flat_map(|(_, scatter)| &scatter.mask))
    }

    /// All that it reads of the land.
    pub fn reads(&self) -> Vec<FieldId> {
        // Tiles that are built apart cannot have running water, which lakes may come from.
        let lists_lakes = self.engine != Engine::None && !self.builds_tiles_apart;
        let of_mesh = (lists_lakes || self.items.iter().any(|item| item.content == Content::Mesh)).then_some(LAKE);
        let of_colour = self.colour.iter().flat_map(|kernel| shader_access(kernel).reads);
        let of_agents =
            self.items.iter().filter_map(|item| if let Content::Agents(id) = &item.content { Some(id) } else { None });
        self.maps()
            .chain(of_agents)
            .chain(&self.rivers)
            .cloned()
            .chain(of_colour)
            .chain(self.scatters.iter().flat_map(|(_, scatter)| scatter.access().reads))
            .chain(of_mesh)
            .chain([HEIGHT])
            .collect()
    }
}

fn lone_item(planner: &mut Planner, path: &Path, maps: &[String]) -> Result<Item, Diagnostic> {
    let usual = [("glb", "mesh"), ("json", "scatter"), ("geojson", "rivers")]
        .into_iter()
        .find(|(extension, _)| disk::has_extension(path, extension));
    let name = match maps {
        [] => usual.map_or("height", |(_, name)| name),
        [name] => name,
        _ => return Err(disk::cannot_write(path, "a file holds one map; only a folder takes several")),
    };
    let content = content_named(planner, name)?;
    content.check_extension(path).map_err(|cause| disk::cannot_write(path, cause))?;
    Ok(Item { name: name.to_owned(), path: path.to_owned(), content })
}

/// Returns a warning, if the name looks like a file's.
fn check_engine_folder(path: &Path) -> Result<Option<Diagnostic>, Diagnostic> {
    if path.is_file() {
        return Err(disk::cannot_write(path, "it is a file, and an export for an engine is a folder"));
    }
    let is_named_as_file = [Content::Mesh, Content::Field(HEIGHT)].iter().any(|own| own.check_extension(path).is_ok());
    let cause = "this is a folder, as every export for an engine is; for the one file, name no engine";
    Ok(is_named_as_file.then(|| Diagnostic::in_file(path, cause).into_warning()))
}

fn usual_tile_count(dims: Dims) -> usize {
    let fits = |&count: &usize| {
        let side = (dims.longer_side() - 1).div_ceil(count) + 1;
        side <= USUAL_TILE_SIDE && side * side * TILE_BYTES_A_SAMPLE <= limits::usable_bytes()
    };
    (0..MAX_TILES.ilog2()).map(|power| 1 << power).find(fits).unwrap_or(MAX_TILES)
}

/// The heights and each map, with numbers as floats.
fn plain_folder_items(planner: &mut Planner, folder: &Path, maps: &[String]) -> Result<Vec<Item>, Diagnostic> {
    let mut items = Vec::<Item>::new();
    for name in ["height"].into_iter().chain(maps.iter().map(String::as_str)) {
        let content = content_named(planner, name)?;
        let (mut stem, extension) = match content {
            Content::Field(FieldId::BuiltIn(name)) => (name.to_owned(), "r32"),
            Content::Field(_) => (disk::safe_stem(name), "r32"),
            Content::Agents(_) => (disk::safe_stem(name), "json"),
            _ => (name.to_lowercase(), content.usual_extension()),
        };
        // Names that differ may be one name to a file system.
        while stem.eq_ignore_ascii_case("import")
            || items.iter().any(|other| other.name.to_lowercase() == stem.to_lowercase())
        {
            stem.push('_');
        }
        if items.iter().all(|other| other.content != content) {
            items.push(Item { path: folder.join(format!("{stem}.{extension}")), name: stem, content });
        }
    }
    Ok(items)
}

fn folder_items(
    planner: &mut Planner,
    engine: Engine,
    folder: &Path,
    maps: &[String],
) -> Result<Vec<Item>, Diagnostic> {
    let maps = maps.iter().map(|name| Ok((name.as_str(), content_named(planner, name)?)));
    let maps = maps.collect::<Result<_, Diagnostic>>()?;
    Ok(engine_items(planner.scene(), engine, folder, maps))
}

/// The engine's own files, those for what the scene has, and one for each of `maps`.
pub(crate) fn engine_items(scene: &Scene, engine: Engine, folder: &Path, maps: Vec<(&str, Content)>) -> Vec<Item> {
    let has_scatter = !scene.all::<Scatter>().is_empty() || !scene.all::<Vegetation>().is_empty();
    let mut files = engines::files(engine);
    files.extend(has_scatter.then(|| ("scatter".to_owned(), "json", Content::Scatter)));
    if scene.each::<River>().next().is_some() {
        files.extend([
            ("river".to_owned(), "png", Content::Field(RIVER)),
            ("rivers".to_owned(), "json", Content::Rivers),
        ]);
    }
    for (name, content) in maps {
        let prefix = match content {
            Content::Field(FieldId::Mask(_)) => Some("mask"),
            Content::Field(FieldId::Member(_) | FieldId::Named(_)) => Some("field"),
            Content::Agents(_) => Some("agents"),
            _ => None,
        };
        let mut stem = prefix.map_or(name.to_lowercase(), |prefix| format!("{prefix}_{}", disk::safe_suffix(name)));
        // Names that differ may be one name to a file system.
        while prefix.is_some() && files.iter().any(|(other, ..)| other.to_lowercase() == stem.to_lowercase()) {
            stem.push('_');
        }
        if files.iter().all(|(other, ..)| *other != stem) {
            files.push((stem, content.usual_extension(), content));
        }
    }
    files
        .into_iter()
        .map(|(name, extension, content)| Item { path: folder.join(format!("{name}.{extension}")), name, content })
        .collect()
}

fn content_named(planner: &mut Planner, name: &str) -> Result<Content, Diagnostic> {
    let (scene, inputs) = (planner.scene(), &planner.loader.inputs);
    let mask = inputs.find_field(name, &[]).ok().filter(|named| !matches!(named, NamedField::BuiltIn(_)));
    let has_agents = scene.each::<Agents>().any(|(entity, _)| scene.name(entity) == name);
    match (Content::named(name), mask) {
        (Some(Content::Field(id)), Some(_)) if OLDER_THAN_MASKS.contains(&id.name()) => {
            let clash = format!("`{name}` means the built-in map; rename this mask to export it");
            planner.loader.findings.add(inputs.file.error_at(name, None, clash).into_warning());
            Ok(Content::Field(id))
        }
        (_, Some(mask @ NamedField::Entity(_))) => {
            Ok(Content::Field(planner.field(mask)?.expect("the mask is enabled")))
        }
        (None, Some(NamedField::Member(_, id))) => {
            planner.loader.find_field(name, &[]).map(|_| Content::Field(id)).map_err(|cause| inputs.scene_error(cause))
        }
        (None, _) if has_agents => Ok(Content::Agents(FieldId::State(name.into()))),
        (Some(content), _) => Ok(content),
        (None, _) => {
            let masks = scene.field_entities().map(|entity| scene.name(entity));
            let hint = scene.field_suggestion(name, Content::names().map(str::to_owned).chain(masks));
            Err(inputs.scene_error(format!("there is no map or enabled mask named `{name}`{hint}")))
        }
    }
}
