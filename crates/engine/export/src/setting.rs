//! The light, the fog, the camera and the sites of an export, measured from the terrain's middle.

use glam::{DVec2, Vec2, Vec3};
use talweg_level::Pad;
use talweg_runtime::RuntimeWorld;
use talweg_scene::camera::CameraFrame;
use talweg_scene::components::{Camera, Sky, Sun};
use talweg_scene::{Bounds, Eye, Srgb};

use crate::BakedExport;
use crate::level::LevelPlan;

/// A camera that takes in the whole terrain is placed for a picture of this size.
const PICTURE_PIXELS: [u32; 2] = [1280, 720];

pub struct Setting {
    pub sun: Sun,
    pub sky: Sky,
    pub fog: Option<FogBank>,
    pub camera: Camera,
    pub eye: Eye,
    pub sites: Vec<SiteMarker>,
}

pub struct FogBank {
    pub floor_meters: f32,
    pub top_meters: f32,
    pub visibility_meters: f32,
    pub colour: Srgb,
}

pub struct SiteMarker {
    pub name: String,
    pub middle_meters: Vec3,
    pub size_meters: Vec2,
    pub clockwise_degrees: f32,
}

impl Setting {
    pub fn of(export: &BakedExport, level: &LevelPlan) -> Self {
        let scene = &level.scene;
        let mut world = RuntimeWorld::spawn(scene);
        world.run_systems(level.time_secs.into(), DVec2::ZERO);
        let frame = CameraFrame { mount: world.camera_mount(&export.land), land: &export.land };
        let camera = frame.orbit_of(&scene.single().unwrap_or_default());
        let half_size = export.land.lattice.size_meters / 2.0;
        let eye =
            Eye::new(&camera, PICTURE_PIXELS, Bounds::over(-half_size, half_size, export.height_extremes_meters()));
        Self {
            sun: scene.single().unwrap_or_default(),
            sky: scene.single().unwrap_or_default(),
            fog: FogBank::of(export, level),
            camera,
            eye,
            sites: SiteMarker::all(export, level),
        }
    }
}

impl FogBank {
    /// The renderer owns `fog`, so its settings are read by their names.
    fn of(export: &BakedExport, LevelPlan { scene, .. }: &LevelPlan) -> Option<Self> {
        let entity =
            scene.enabled_entities().find(|&entity| scene.kinds(entity).iter().any(|kind| kind.name == "fog"))?;
        let given_meters = |name| scene.field::<f32>(entity, name).filter(|&meters| meters > 0.0);
        let (lowest, highest) = export.height_extremes_meters();
        let floor_meters = export.globals.sea_level_meters.map_or(lowest, |sea| sea.max(lowest));
        let depth_meters = given_meters("fog.depth").unwrap_or(0.2 * (highest - floor_meters).max(0.0));
        Some(Self {
            floor_meters,
            top_meters: floor_meters + depth_meters,
            visibility_meters: given_meters("fog.visibility").unwrap_or(depth_meters),
            colour: scene.field(entity, "fog.colour")?,
        })
    }
}

impl SiteMarker {
    fn all(export: &BakedExport, level: &LevelPlan) -> Vec<Self> {
        let mut markers = Vec::new();
        for (id, site) in &level.sites {
            let Some(pad) = export.maps.payload::<Pad>(id) else { continue };
            let (middle, size_meters, clockwise_degrees) = site.rectangle();
            let xz = middle - export.land.offset_meters;
            let middle_meters = Vec3::new(xz.x, pad.level_meters, xz.y);
            markers.push(Self { name: id.name().to_owned(), middle_meters, size_meters, clockwise_degrees });
        }
        markers
    }
}
