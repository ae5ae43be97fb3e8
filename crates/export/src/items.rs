//! The files of an export: their names, and what each holds.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use talweg_assets::NamedField;
use talweg_core::components::{Agents, Engine, River, Scatter, Vegetation};
use talweg_core::{Diagnostic, Scene, disk};
use talweg_fields::{FieldId, RIVER};
use talweg_graph::Planner;
use talweg_sim::Runtime;

use crate::Content;
use crate::engines::{self, EngineFile};

/// The built-in maps that keep their names even in a scene with a mask of the same name. A mask wins over any map that
/// was added later, so that a new built-in map never changes what a script gets.
const OLDER_THAN_MASKS: [&str; 8] = ["height", "flow", "wear", "deposit", "slope", "curvature", "lake", "water"];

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

/// The items of a folder for no engine: the heights and each of `maps`, with numbers as floats.
pub fn plain_folder_items(planner: &mut Planner, folder: &Path, maps: &[String]) -> Result<Vec<Item>, Diagnostic> {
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

pub fn folder_items(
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
pub fn engine_items(scene: &Scene, engine: Engine, folder: &Path, maps: Vec<(&str, Content)>) -> Vec<Item> {
    let has_scatter = !scene.all::<Scatter>().is_empty()
        || !scene.all::<Vegetation>().is_empty()
        || !Runtime::spawn(scene).placed_models().is_empty();
    let mut files = engines::files(engine);
    if has_scatter {
        files.push(EngineFile::new("scatter", "json", Content::Scatter));
    }
    if scene.each::<River>().next().is_some() {
        files.push(EngineFile::new("river", "png", Content::Field(RIVER)));
        files.push(EngineFile::new("rivers", "json", Content::Rivers));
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

fn content_named(planner: &mut Planner, name: &str) -> Result<Content, Diagnostic> {
    let scene = planner.scene();
    let inputs = &planner.loader.inputs;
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
            planner.loader.find_field(name, &[]).map_err(|cause| inputs.scene_error(cause))?;
            Ok(Content::Field(id))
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
