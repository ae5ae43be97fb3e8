//! From version 2 to 3, in which strokes and splines are local, a heightmap always has the size and unit that its file
//! states, and the name of a built-in map always means that map.

use glam::Vec2;
use talweg_core::Files;
use talweg_formats::HeightmapFile;
use talweg_scene::components::{Export, HeightUnit, Heightmap, Raster, Terrain};
use talweg_scene::schema::FieldType;
use talweg_scene::{Entity, Value};

use super::OldScene;

/// The built-in maps whose names meant an entity's field in an export, where the scene had an entity of that name.
const MAPS_THAT_GAVE_WAY: &str = "albedo aspect bedding bedrock canopy hardness ice mesh normal normal-dx occlusion \
    rain rainfall river rivers road sand scatter shore snow splat splat2 sunlight temperature turf waves";

pub fn migrate(old: &mut OldScene) -> Result<(), String> {
    for component in ["sculpt", "spline"] {
        old.keep_default(component, "local", &Value::Bool(false))?;
    }
    for entity in old.scene.entities().collect::<Vec<_>>() {
        if let Some(heightmap) = old.scene.get::<Heightmap>(entity) {
            keep_size_and_unit(old, entity, "heightmap", &heightmap)?;
        }
        if let Some(raster) = old.scene.get::<Raster>(entity) {
            keep_size_and_unit(old, entity, "raster", &raster.as_heightmap())?;
        }
        if let Some(export) = old.scene.get::<Export>(entity) {
            keep_exported_masks(old, entity, &export)?;
        }
    }
    Ok(())
}

fn keep_size_and_unit(old: &mut OldScene, entity: Entity, component: &str, settings: &Heightmap) -> Result<(), String> {
    let has_size = settings.size_meters.cmpgt(Vec2::splat(1e-6));
    let is_rescaled = settings.scale != 1.0 || settings.offset_meters != 0.0;
    let may_convert_itself = is_rescaled && settings.height_unit == HeightUnit::Auto;
    if settings.file.is_empty() || (has_size.all() && !may_convert_itself) {
        return Ok(());
    }
    // A file that cannot be read is reported when the scene is built.
    let file = HeightmapFile::read(&mut Files::new(old.storage), &old.file.resolve(&settings.file));
    let Some(dem) = file.ok().and_then(|file| file.dem_for(settings).ok()) else { return Ok(()) };

    // Only the GeoTIFF's own key for the unit was followed, since `scale` might be converting feet already.
    let is_foreign = dem.stated_unit.is_some_and(|unit| unit != HeightUnit::Metres);
    if may_convert_itself && is_foreign && dem.keyed_unit.is_none() {
        let reason = "since `scale` or `offset` may be converting the file's heights";
        old.set(entity, "heightmap.height_unit", HeightUnit::Metres.to_value(), reason)?;
    }

    // A file was fitted to a terrain that had the size of its uncorrected numbers, such as feet taken for metres.
    let terrain_meters = old.scene.single::<Terrain>().unwrap_or_default().size_meters;
    let nominal_meters = dem.nominal_size_meters.unwrap_or(terrain_meters);
    let is_fitted = (nominal_meters / terrain_meters - 1.0).abs().max_element() < 1e-4;
    let unfitted_meters = dem.size_meters().filter(|_| !is_fitted).unwrap_or(nominal_meters);
    let size_meters = Vec2::select(has_size, settings.size_meters, unfitted_meters);
    if size_meters != dem.extent_meters(settings, terrain_meters) {
        old.set(entity, &format!("{component}.size"), size_meters.to_value(), "to which it was fitted")?;
    }
    Ok(())
}

fn keep_exported_masks(old: &mut OldScene, entity: Entity, export: &Export) -> Result<(), String> {
    let scene = &*old.scene;
    let mut names = Vec::new();
    for name in export.map_names() {
        let maker = scene.named(name).and_then(|entity| scene.kinds(entity).field_maker());
        names.push(match maker.filter(|_| MAPS_THAT_GAVE_WAY.split(' ').any(|map| map == name)) {
            Some(kind) if kind.gives_mask() => format!("mask_{name}"),
            Some(_) => format!("field_{name}"),
            None => name.to_owned(),
        });
    }
    if export.map_names().eq(&names) {
        return Ok(());
    }
    old.set(entity, "export.maps", names.join(", ").to_value(), "so that it names the scene's own fields")
}
