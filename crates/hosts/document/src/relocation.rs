//! Giving a scene another folder: which of its files go along, and how it names those that do not.

use std::path::{Component, Path, PathBuf};

use talweg_core::paths;
use talweg_platform::disk;
use talweg_scene::{Change, Edit, Scene, Slot, Stroke, Value};
use talweg_scene_file::SceneFile;
use talweg_shader::Library;

/// The names of the fields, in any component, that can hold a path.
const PATH_FIELDS: [&str; 7] = ["file", "example", "environment", "images", "texture", "mesh", "path"];

pub struct Relocation {
    from: PathBuf,
    to: PathBuf,
    /// Each file to write, with its content.
    pub copies: Vec<(PathBuf, Vec<u8>)>,
    /// Shaders and models that name files outside the old folder. Copies of them would not find those files.
    pub left_behind: Vec<PathBuf>,
}

impl Relocation {
    /// Plans moving a scene to the folder `to`. Call this within `on_big_stack`, for naga.
    pub fn plan(file: &SceneFile, scene: &Scene, library: &Library, to: &Path) -> Self {
        let from = paths::folder_of(file.path());
        let mut plan = Self { from: from.to_owned(), to: to.to_owned(), copies: Vec::new(), left_behind: Vec::new() };
        for (entity, used) in crate::checked::files_used(file, scene, library, &talweg_platform::files) {
            let relative = used
                .iter()
                .filter_map(|path| path.strip_prefix(from).ok().filter(|path| !path.has_root() && path.is_relative()));
            let (inside, outside): (Vec<_>, Vec<_>) = relative.partition(|path| is_inside(path));
            let named = scene
                .slots(entity)
                .into_iter()
                .filter_map(|slot| paths_in(&slot, &scene.value(entity, &slot)?))
                .flatten();
            let would_be_lost = |path: &&Path| {
                disk::is_taken(&from.join(path))
                    && disk::rebased(&from.join(path), to) != disk::rebased(&to.join(path), to)
            };
            if outside.iter().any(would_be_lost) {
                plan.left_behind.extend(named.filter(|path| is_inside(path)).map(|path| from.join(path)));
            }
            for path in inside {
                let target = to.join(disk::rebased(&to.join(path), to));
                let Ok(bytes) = disk::read_at_most(&disk::in_any_case(&from.join(path)), usize::MAX) else { continue };
                if plan.copies.iter().all(|(other, _)| *other != target)
                    && disk::read_at_most(&target, usize::MAX).ok().as_ref() != Some(&bytes)
                {
                    plan.copies.push((target, bytes));
                }
            }
        }
        plan.left_behind.retain(|path| talweg_platform::storage().is_file(path));
        plan
    }

    /// Rewrites a path that an edit sets, so that from the new folder it leads to the same file or to that file's copy.
    pub fn rebase(&self, edit: &mut Edit) {
        let Change::Set(slot, Some(value)) = &mut edit.change else { return };
        let stays = |path: &PathBuf| {
            !path.has_root()
                && path.is_relative()
                && (!is_inside(path) || self.left_behind.contains(&self.from.join(path)))
        };
        let rebased = |path: PathBuf| {
            let path = if stays(&path) { disk::rebased(&self.from.join(path), &self.to) } else { path };
            path.to_string_lossy().replace('\\', "/")
        };
        if let Some(paths) = paths_in(slot, value).filter(|paths| paths.iter().any(stays)) {
            *value = Value::Text(paths.into_iter().map(rebased).collect::<Vec<_>>().join(", "));
        }
    }

    /// Like `rebase`, for a scene that lies in `folder`, of which the new folder is a subfolder.
    pub fn rebase_within(&self, edit: &mut Edit, folder: &Path) {
        self.rebase(edit);
        let Change::Set(slot, Some(value)) = &mut edit.change else { return };
        let moved = |path: &Path| match path.extension() {
            Some(_) => disk::rebased(&self.to.join(path), folder).to_string_lossy().replace('\\', "/"),
            None => path.to_string_lossy().into_owned(),
        };
        let with_image_moved = |value: &Value| {
            let mut stroke = Stroke::from_value(value).ok()?;
            stroke.tip.image = moved(stroke.tip.image.as_ref());
            Some(stroke.to_value())
        };
        if let Some(paths) = paths_in(slot, value) {
            *value = Value::Text(paths.iter().map(|path| moved(path)).collect::<Vec<_>>().join(", "));
        } else if let Value::List(items) = value
            && let Some(strokes) = items.iter().map(with_image_moved).collect()
        {
            *value = Value::List(strokes);
        }
    }

    pub fn rebased(&self, scene: &Scene) -> Result<Scene, String> {
        let mut edits = Vec::new();
        for entity in scene.entities() {
            for slot in scene.slots(entity) {
                if let Some(value) = scene.value(entity, &slot)
                    && paths_in(&slot, &value).is_some()
                {
                    let mut edit = Edit::set(&scene.name(entity), slot, Some(value));
                    self.rebase(&mut edit);
                    edits.push(edit);
                }
            }
        }
        let mut rebased = scene.clone();
        rebased.apply(&edits)?;
        Ok(rebased)
    }
}

pub(crate) fn paths_in(slot: &Slot, value: &Value) -> Option<Vec<PathBuf>> {
    let is_path = match slot {
        Slot::Shader => true,
        Slot::Field(name) => name.rsplit('.').next().is_some_and(|field| PATH_FIELDS.contains(&field)),
        _ => false,
    };
    if !is_path {
        return None;
    }
    let text = value.text().ok()?.replace('\\', "/");
    let is_list = matches!(slot, Slot::Field(name) if name.ends_with("mesh"));
    let paths = if is_list { talweg_scatter::kinds_in(&text) } else { vec![&*text] };
    Some(paths.into_iter().map(PathBuf::from).collect())
}

/// Whether a relative path never climbs out of the folder that it starts in.
pub(crate) fn is_inside(path: &Path) -> bool {
    let step = |depth: usize, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    path.components().try_fold(0, step).is_some()
}

#[cfg(test)]
mod tests {
    use talweg_scene::schema::{ComponentKind, Shape};

    use super::*;

    #[test]
    fn every_field_of_free_text_is_known_to_be_a_path_or_not() {
        let texts =
            ComponentKind::all().iter().flat_map(|kind| kind.fields).filter(|field| (field.shape)() == Shape::Text);
        assert_eq!(
            texts.map(|field| field.name).filter(|name| !PATH_FIELDS.contains(name)).collect::<Vec<_>>(),
            ["maps"]
        );
    }
}
