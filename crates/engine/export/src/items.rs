//! The files of an export: their names, and what each holds.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use talweg_assets::NamedField;
use talweg_core::{Diagnostic, paths};
use talweg_erosion::river::River;
use talweg_fields::{FieldId, RIVER, ROAD};
use talweg_graph::Planner;
use talweg_land::ScatterPlan;
use talweg_level::road::Road;
use talweg_processes::Agents;
use talweg_runtime::RuntimeWorld;
use talweg_scatter::{Scatter, Vegetation, kinds_in};
use talweg_scene::Scene;
use talweg_scene::components::GameEngine;

use crate::targets::EngineFile;
use crate::{Content, targets};

/// The built-in maps that give way to an entity of their name, which scripts were exporting before there were these.
const GIVING_WAY: [&str; 5] = ["hole", "roads", "site", "solids", "velocity"];

/// One map of an export. It is written as one file, or as one for each tile.
pub struct Item {
    pub name: String,
    pub path: PathBuf,
    pub content: Content,
}

impl Hash for Item {
    /// The folder is left out, since the machines of a farm may spell it differently.
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { name, path, content } = self;
        (name, path.file_name(), content).hash(state);
    }
}

pub fn single_file_item(planner: &mut Planner, path: &Path, maps: &[String]) -> Result<Item, Diagnostic> {
    let usual = [("glb", "mesh"), ("json", "scatter"), ("geojson", "rivers")]
        .into_iter()
        .find(|(extension, _)| paths::has_extension(path, extension));
    let name = match maps {
        [] => usual.map_or("height", |(_, name)| name),
        [name] => name,
        _ => return Err(paths::cannot_write(path, "a file holds one map; only a folder takes several")),
    };
    let content = content_named(planner, name)?;
    content.check_extension(path).map_err(|cause| paths::cannot_write(path, cause))?;
    Ok(Item { name: name.to_owned(), path: path.to_owned(), content })
}

/// The items of a folder for no engine: the heights and each of `maps`, with numbers as floats.
pub fn plain_folder_items(planner: &mut Planner, folder: &Path, maps: &[String]) -> Result<Vec<Item>, Diagnostic> {
    let mut items = Vec::<Item>::new();
    for name in ["height"].into_iter().chain(maps.iter().map(String::as_str)) {
        let content = content_named(planner, name)?;
        let (mut stem, extension) = match content {
            Content::Field(FieldId::BuiltIn(name)) => (name.to_owned(), "r32"),
            Content::Field(ref id) => (paths::safe_stem(id.name()), "r32"),
            Content::Agents(_) => (paths::safe_stem(name), "json"),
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

pub fn folder_items(
    planner: &mut Planner,
    engine: GameEngine,
    folder: &Path,
    maps: &[String],
) -> Result<Vec<Item>, Diagnostic> {
    let maps = maps.iter().map(|name| Ok((name.as_str(), content_named(planner, name)?)));
    let maps = maps.collect::<Result<_, Diagnostic>>()?;
    Ok(engine_items(planner.scene(), engine, folder, maps))
}

/// The engine's own files, those for what the scene has, and one for each of `maps`.
pub fn engine_items(scene: &Scene, engine: GameEngine, folder: &Path, maps: Vec<(&str, Content)>) -> Vec<Item> {
    let has_scatter = !scene.all::<Scatter>().is_empty()
        || !scene.all::<Vegetation>().is_empty()
        || !RuntimeWorld::spawn(scene).placed_models().is_empty();
    let mut files = (targets::of(engine).files)();
    if has_scatter {
        files.push(EngineFile::new("scatter", "json", Content::Scatter));
    }
    if scene.each::<River>().next().is_some() {
        files.push(EngineFile::new("river", "png", Content::Field(RIVER)));
        files.push(EngineFile::new("rivers", "json", Content::Rivers));
    }
    if scene.each::<Road>().next().is_some() {
        files.push(EngineFile::new("road", "png", Content::Field(ROAD)));
        files.push(EngineFile::new("roads", "json", Content::Roads));
    }
    if talweg_solids::may_have_solids(scene) {
        files.extend((targets::of(engine).files_for_solids)());
    }
    if scene.each::<River>().next().is_some() || scene.has_running_water() {
        files.push(EngineFile::new("velocity", "png", Content::Velocity));
    }
    files.push(EngineFile::new("level", "json", Content::Level));
    for (name, content) in maps {
        let name =
            if let Content::Field(id @ (FieldId::Mask(_) | FieldId::Named(_))) = &content { id.name() } else { name };
        let prefix = match content {
            Content::Field(FieldId::Mask(_)) => Some("mask"),
            Content::Field(FieldId::Member(_) | FieldId::Named(_)) => Some("field"),
            Content::Agents(_) => Some("agents"),
            _ => None,
        };
        let mut stem = prefix.map_or(name.to_lowercase(), |prefix| format!("{prefix}_{}", paths::safe_suffix(name)));
        // Names that differ may be one name to a file system.
        while prefix.is_some() && files.iter().any(|other| other.stem.to_lowercase() == stem.to_lowercase()) {
            stem.push('_');
        }
        if files.iter().all(|other| other.stem != stem) {
            files.push(EngineFile { stem, extension: content.usual_extension(), content });
        }
    }
    files
        .into_iter()
        .map(|EngineFile { stem, extension, content }| Item {
            path: folder.join(format!("{stem}.{extension}")),
            name: stem,
            content,
        })
        .collect()
}

/// Adds a map of density for each mesh of each ground cover.
pub(crate) fn add_cover_items(items: &mut Vec<Item>, folder: &Path, covers: &[(String, ScatterPlan)]) {
    for (cover, (entity, plan)) in covers.iter().enumerate() {
        for kind in 0..kinds_in(&plan.settings.mesh).len() {
            let mut name = format!("cover_{}_{}", paths::safe_suffix(entity), kind + 1);
            // Names that differ may be one name to a file system.
            while items.iter().any(|other| other.name.to_lowercase() == name.to_lowercase()) {
                name.push('_');
            }
            items.push(Item {
                path: folder.join(format!("{name}.png")),
                name,
                content: Content::Cover { cover, kind },
            });
        }
    }
}

/// What a name in `--map` means. A built-in map keeps its name; an entity's field of the same name is reached as
/// `mask_NAME` or `field_NAME`.
fn content_named(planner: &mut Planner, name: &str) -> Result<Content, Diagnostic> {
    let scene = planner.scene();
    let inputs = &planner.loader.inputs;
    let scene_field = |name| inputs.find_field(name, &[]).ok().filter(|named| !matches!(named, NamedField::BuiltIn(_)));
    let unprefixed = name.strip_prefix("mask_").or(name.strip_prefix("field_"));
    let field = scene_field(name).or_else(|| scene_field(unprefixed?));
    let has_agents = scene.each::<Agents>().any(|(entity, _)| scene.name(entity) == name);
    match (Content::named(name), field) {
        (Some(content), Some(NamedField::Entity(_)))
            if Content::names().any(|built_in| built_in == name) && !GIVING_WAY.contains(&name) =>
        {
            let clash = format!("`{name}` means the built-in map; to export this entity, say `mask_{name}`");
            planner.loader.findings.add(inputs.file.error_at(name, None, clash).into_warning());
            Ok(content)
        }
        (_, Some(field @ NamedField::Entity(_))) => Ok(Content::Field(planner.field(field)?.expect("it is enabled"))),
        (None, Some(NamedField::Member(_, id))) => {
            planner.loader.find_field(id.name(), &[]).map_err(|cause| inputs.scene_error(cause))?;
            Ok(Content::Field(id))
        }
        (None, _) if has_agents => Ok(Content::Agents(FieldId::State(name.into()))),
        (Some(content), _) => Ok(content),
        (None, _) => {
            let masks = scene.field_names().sources().map(|entity| scene.name(entity));
            let hint = scene.field_names().suggestion(name, Content::names().map(str::to_owned).chain(masks));
            Err(inputs.scene_error(format!("there is no map or enabled mask named `{name}`{hint}")))
        }
    }
}
