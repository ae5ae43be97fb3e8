//! `talweg upgrade`.

use serde_json::json;
use talweg_core::VERSION;
use talweg_scene::{SceneFile, scene_path};

use super::Printer;
use crate::cli::Upgrade;

pub fn upgrade(arguments: &Upgrade, printer: Printer) -> anyhow::Result<bool> {
    let path = scene_path(&arguments.scene);
    let (file, mut scene) = SceneFile::open(&path)?;
    let name = path.display();
    let old_version = scene.version();
    let upgrade = file.upgrade(&scene);
    match &upgrade {
        None => printer.answer(format_args!("{name} is already at version {VERSION}.")),
        Some(upgrade) => {
            if !arguments.dry_run {
                scene.apply(&upgrade.edits).map_err(anyhow::Error::msg)?;
                file.save(&scene, &path)?;
            }
            let verb = if arguments.dry_run { "would go" } else { "has gone" };
            let ending = if upgrade.changes.is_empty() { ". Nothing in it behaves differently." } else { ":" };
            printer.answer(format_args!("{name} {verb} from version {old_version} to {VERSION}{ending}"));
            for change in &upgrade.changes {
                printer.answer(format_args!("- {change}"));
            }
        }
    }
    let changes = upgrade.map(|upgrade| upgrade.changes).unwrap_or_default();
    Ok(printer.build_with(
        &[],
        &[],
        Some(("upgrade", json!({ "from": old_version, "to": VERSION, "changes": changes }))),
    ))
}
