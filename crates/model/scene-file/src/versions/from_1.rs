//! From version 1 to 2, which changed two defaults.

use talweg_scene::Value;

use super::OldScene;

pub fn migrate(old: &mut OldScene) -> Result<(), String> {
    old.keep_default("fluvial", "relief", &"rounded".into())?;
    if old.scene.has_running_water() && old.entities_with("simulation").is_empty() {
        old.add("simulation")?;
    }
    old.keep_default("simulation", "momentum", &Value::Bool(false))
}
