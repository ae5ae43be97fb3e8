//! `talweg upgrade`.

use serde_json::json;
use talweg_document::save_scene;
use talweg_platform::disk::scene_path;
use talweg_scene_file::{Migration, SceneFile, VERSION};

use super::Printer;
use crate::cli::Upgrade;

pub fn upgrade(arguments: &Upgrade, printer: Printer) -> anyhow::Result<bool> {
    let path = scene_path(&arguments.scene);
    let (file, scene) = SceneFile::open(&path, &talweg_platform::storage())?;
    let name = path.display();
    let Migration { from_version, changes } = &file.migration;
    if *from_version == VERSION {
        printer.answer(format_args!("{name} is already at version {VERSION}."));
    } else {
        if !arguments.dry_run {
            save_scene(&file, &scene, &path)?;
        }
        let verb = if arguments.dry_run { "would go" } else { "has gone" };
        printer.answer(format_args!("{name} {verb} from version {from_version} to {VERSION}, and keeps its land."));
        for change in changes {
            printer.answer(format_args!("- {change}"));
        }
    }
    let report = json!({ "from": from_version, "to": VERSION, "changes": changes });
    Ok(printer.build_with(&[], &[], Some(("upgrade", report))))
}
