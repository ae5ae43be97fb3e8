//! Planning all of a picture that depends on neither the land nor the time.

use std::sync::Arc;

use talweg_assets::{Asset, NamedField};
use talweg_compute::Kernels;
use talweg_core::{Bits, Diagnostic, Keyed};
use talweg_erosion::river::River;
use talweg_fields::{DEPOSIT, FLOW, FieldId, HEIGHT, LAKE, NON_FINITE, RIVER_WATER, WEAR};
use talweg_formats::{decode_panorama, decode_picture};
use talweg_graph::{Access, Global, Graph, Planner};
use talweg_land::{Bake, ScatterPlan, plan_probe, shader_access};
use talweg_loader::{BoundShader, Loader};
use talweg_processes::Agents;
use talweg_render::{
    Clouds, DisplayFrame, Environment, Fog, FrameModel, GpuModel, Ground, ModelLibrary, Passes, PerPixel, PerVertex,
    Scenery, View, cloud_noise, load_mesh,
};
use talweg_runtime::RuntimeWorld;
use talweg_scatter::plants::{SPECIES, maps_of};
use talweg_scatter::{PLANT_MESHES, Scatter, Vegetation, kinds_in};
use talweg_scene::components::{Daylight, Model, Sea, Sky, Terrain};
use talweg_scene::schema::Described;
use talweg_scene::{Appearance, Entity, ModelShader, Role, Scene, Slot};
use talweg_solids::SolidsPlan;
use talweg_water::StartingWater;

use super::painted_sky::SkyPlan;

pub(super) struct DrawnScatter {
    pub plan: ScatterPlan,
    /// A model for each kind.
    pub models: Vec<Keyed<Arc<GpuModel>>>,
}

pub(super) struct VegetationPlan {
    pub settings: Vegetation,
    /// A model for each species.
    pub models: Vec<Keyed<Arc<GpuModel>>>,
    pub maps: [FieldId; 8],
}

pub struct PicturePlan {
    view: View,
    pub(super) passes: Keyed<Arc<Passes>>,
    pub(super) map_kernels: Option<Keyed<Arc<Kernels>>>,
    pub(super) colour: BoundShader<wgpu::RenderPipeline>,
    pub(super) water: BoundShader<wgpu::RenderPipeline>,
    pub(super) displacing: Option<Keyed<wgpu::ComputePipeline>>,
    pub(super) sky: Option<SkyPlan>,
    pub(super) image: Option<BoundShader<wgpu::RenderPipeline>>,
    pub(super) model_shaders: Vec<(ModelShader, BoundShader<wgpu::RenderPipeline>)>,
    pub(super) solids: SolidsPlan,
    /// `None` for the sky that follows the sun.
    pub(super) environment: Option<Keyed<Arc<Environment>>>,
    pub(super) cloud_noise: Option<Keyed<wgpu::TextureView>>,
    pub(super) frame: Option<Keyed<Arc<FrameModel>>>,
    pub(super) scatters: Vec<DrawnScatter>,
    pub(super) vegetation: Vec<VegetationPlan>,
    /// The `State` of each entity whose agents are drawn.
    pub(super) agents: Vec<(FieldId, Appearance)>,
    /// The `State` of each road.
    pub(super) routes: Vec<FieldId>,
    pub(super) models: Keyed<Arc<ModelLibrary>>,
    /// What the `probe` view may show, each with its title. The first that has any value wins.
    pub(super) probes: Vec<(FieldId, String)>,
    pub(super) world: RuntimeWorld,
    pub(super) starting_water: Option<StartingWater>,
    has_day: bool,
}

impl PicturePlan {
    pub fn new(
        planner: &mut Planner,
        view: View,
        shown_field: Option<&str>,
        is_live: bool,
    ) -> Result<Self, Diagnostic> {
        let scene = planner.scene();
        let passes = planner.loader.engine(Passes::SHADERS, Passes::new)?;
        let map_kernels = (planner.options.drafts || is_live)
            .then(|| Kernels::load(&mut planner.loader, Ground::MAPS_SHADER))
            .transpose()?;
        let colour =
            planner.shader::<PerPixel>(scene.each::<Terrain>().next().map(|(entity, _)| entity), Role::COLOUR)?;
        let rivers = scene.each::<River>().map(|(entity, _)| entity);
        let water_owner = scene.each::<Sea>().map(|(entity, _)| entity).chain(rivers).next();
        let water = planner.shader::<PerPixel>(water_owner, Role::WATER)?;
        let displacing = colour
            .shader
            .usage
            .displaces()
            .then(|| planner.loader.pipeline::<PerVertex>(&colour.shader))
            .transpose()?;
        let with_own = |role| scene.enabled_entities().find(|&entity| scene.shaders().has_own(entity, role));
        let mut sky = None;
        if let Some(entity) = with_own(Role::SKY) {
            let backdrop = planner.shader::<PerPixel>(Some(entity), Role::SKY)?;
            sky = Some(SkyPlan { backdrop, panorama: planner.shader::<Bake>(Some(entity), Role::SKY)? });
        }
        let image =
            with_own(Role::IMAGE).map(|entity| planner.shader::<PerPixel>(Some(entity), Role::IMAGE)).transpose()?;
        let mut model_shaders = Vec::new();
        // Systems may spawn copies of a disabled entity.
        for entity in scene.entities().filter(|&entity| scene.is_enabled(entity) || scene.shaders().has_systems()) {
            if let Some(name) = model_shader_of(scene, entity) {
                if let Some(warning) = unused_shader_warning(planner, entity) {
                    planner.loader.findings.add(warning);
                }
                model_shaders.push((name, planner.shader::<PerPixel>(Some(entity), Role::MODEL)?));
            }
        }
        let solids = SolidsPlan::new(planner)?;
        let mut scatters = Vec::new();
        for (entity, settings) in scene.each::<Scatter>() {
            let plan = ScatterPlan::new(planner, entity, settings)?;
            let loader = &mut planner.loader;
            let spacing = loader.inputs.check_spacing(entity, &plan.settings);
            let kinds = kinds_in(&plan.settings.mesh);
            match spacing
                .and_then(|()| kinds.iter().map(|mesh| load_mesh(loader, entity, Scatter::KIND, mesh)).collect())
            {
                Ok(models) => scatters.push(DrawnScatter { plan, models }),
                Err(fault) => loader.findings.add(fault),
            }
        }
        let mut vegetation = Vec::new();
        for (entity, settings) in scene.each::<Vegetation>() {
            let models = SPECIES
                .iter()
                .map(|species| load_mesh(&mut planner.loader, entity, Vegetation::KIND, species.mesh(&settings)));
            let models = models.collect::<Result<_, _>>()?;
            vegetation.push(VegetationPlan { settings, models, maps: maps_of(&scene.name(entity)) });
        }
        let probes = plan_probes(planner, shown_field)?;
        let routes = talweg_level::road::routes(planner);
        let loader = &mut planner.loader;
        Ok(Self {
            routes,
            view,
            passes,
            map_kernels,
            colour,
            water,
            displacing,
            sky,
            image,
            model_shaders,
            solids,
            environment: load_environment(loader).map_err(|fault| loader.findings.add(fault)).ok().flatten(),
            cloud_noise: (scene.single::<Clouds>().is_some() || scene.single::<Fog>().is_some())
                .then(|| loader.memo.get((), |gpu, ()| cloud_noise(gpu))),
            frame: scene.each::<DisplayFrame>().next().map(|(entity, frame)| load_frame(loader, entity, frame)),
            scatters,
            vegetation,
            agents: scene
                .each::<Agents>()
                .filter_map(|(entity, _)| {
                    Some((
                        FieldId::State(scene.name(entity).into()),
                        Appearance::of_model(&scene.get::<Model>(entity)?, None),
                    ))
                })
                .collect(),
            models: ModelLibrary::load(loader),
            probes,
            world: RuntimeWorld::spawn(scene),
            starting_water: StartingWater::of(scene),
            has_day: scene.single::<Daylight>().is_some_and(|daylight| daylight.day_secs > 0.0),
        })
    }

    /// What the picture's shaders and masks read.
    fn accesses(&self) -> Vec<Access> {
        let plants = Access::reading(self.vegetation.iter().flat_map(|plants| plants.maps.clone()), Default::default());
        let scatters = self.scatters.iter().map(|scatter| scatter.plan.access());
        scatters.chain(self.pixel_shaders().map(shader_access)).chain([plants]).collect()
    }

    fn pixel_shaders(&self) -> impl Iterator<Item = &BoundShader<wgpu::RenderPipeline>> {
        let optional = self.sky.iter().map(|sky| &sky.backdrop).chain(&self.image);
        [&self.colour, &self.water]
            .into_iter()
            .chain(optional)
            .chain(self.model_shaders.iter().map(|(_, shader)| shader))
    }

    /// All that the picture reads of the land.
    pub fn reads(&self) -> Vec<FieldId> {
        let always = [HEIGHT, WEAR, DEPOSIT, LAKE, NON_FINITE]
            .into_iter()
            .chain(RIVER_WATER)
            .chain((self.view == View::Flow).then_some(FLOW));
        let probed = self.probes.iter().map(|(id, _)| id.clone()).chain(self.agents.iter().map(|(id, _)| id.clone()));
        always
            .chain(probed)
            .chain(self.routes.clone())
            .chain(self.solids.reads())
            .chain(self.accesses().into_iter().flat_map(|access| access.reads))
            .collect()
    }

    /// Whether the picture shows `flow` or `lake` other than as the water of lakes. Scatters do not count.
    pub fn reads_routing(&self, graph: &Graph) -> bool {
        let mut reads: Vec<_> = self.probes.iter().map(|(id, _)| id.clone()).collect();
        reads.extend(self.pixel_shaders().flat_map(|shader| shader_access(shader).reads));
        let read = graph.dependencies(&reads);
        self.view == View::Flow || read.contains(&FLOW) || read.contains(&LAKE)
    }

    /// Whether colours, water, light, clouds or models change with time.
    pub fn follows_time(&self, graph: &Graph) -> bool {
        let scenery = Scenery::of(&self.world.entities);
        let scattered = self.scatters.iter().flat_map(|scatter| &scatter.models);
        let mut models = scattered.chain(self.vegetation.iter().flat_map(|plants| &plants.models));
        let feels_wind = scenery.fog.is_some() || models.any(|model| model.sways()) || self.models.any_sways();
        let is_windy = scenery.clouds.is_some_and(|clouds| clouds.wind_meters_per_sec != glam::Vec2::ZERO)
            || (feels_wind && scenery.wind_meters_per_sec.0 != glam::Vec2::ZERO);
        self.has_day
            || is_windy
            || self.world.is_animated()
            || self.accesses().iter().any(|access| graph.uses(access, Global::Time))
    }
}

fn model_shader_of(scene: &Scene, entity: Entity) -> Option<ModelShader> {
    scene.shaders().has_own(entity, Role::MODEL).then(|| ModelShader(scene.name(entity)))
}

fn unused_shader_warning(planner: &Planner, entity: Entity) -> Option<Diagnostic> {
    let mesh = planner.scene().get::<Model>(entity)?.mesh;
    let cause = format!("the built-in mesh `{mesh}` takes no shader");
    let has_levels = PLANT_MESHES.contains(&mesh.as_str()) || mesh == "boulder";
    has_levels.then(|| planner.loader.inputs.error(entity, &Slot::Shader, cause).into_warning())
}

/// A field that is asked for comes first, then the last shader on the finished land that calls `probe`, then the steps.
fn plan_probes(planner: &mut Planner, shown_field: Option<&str>) -> Result<Vec<(FieldId, String)>, Diagnostic> {
    let scene = planner.scene();
    let mut probes = Vec::new();
    let with_roles: Vec<_> = scene
        .enabled_entities()
        .filter_map(|entity| Some((entity, scene.shaders().role(entity)?)))
        .filter(|(_, role)| *role != Role::SYSTEMS)
        .collect();
    match shown_field.and_then(|name| planner.loader.find_field(name, &[]).ok()) {
        Some(named @ (NamedField::Entity(_) | NamedField::Member(..) | NamedField::BuiltIn(_))) => {
            if let NamedField::Entity(entity) = named
                && let Some(role) = scene.shaders().role(entity).filter(|role| !role.is_process())
            {
                probes.extend(plan_probe(planner, entity, role)?);
            }
            probes.extend(planner.field(named)?);
        }
        _ => {
            let is_step = |role: Role| role == Role::ELEVATION || role.is_process();
            let on_finished_land = with_roles.iter().rev().filter(|(_, role)| !is_step(*role));
            probes.extend(
                on_finished_land
                    .filter_map(|&(entity, role)| plan_probe(planner, entity, role).transpose())
                    .next()
                    .transpose()?,
            );
            let layers =
                with_roles.iter().rev().filter(|(_, role)| is_step(*role)).map(|&(entity, _)| scene.name(entity));
            let shaders = &planner.loader.findings.shaders;
            let calls_probe = |name: &String| shaders.get(name).is_some_and(|shader| shader.usage.calls("probe"));
            probes.extend(layers.filter(calls_probe).map(|name| FieldId::Probe(name.into())));
        }
    }
    let titled = |id: FieldId| {
        let file = planner.loader.findings.shaders.get(id.name()).and_then(|shader| shader.path().file_name());
        let title = format!("Probe in {}", file.unwrap_or_default().display());
        (id, title)
    };
    Ok(probes.into_iter().map(titled).collect())
}

fn load_environment(loader: &mut Loader) -> Result<Option<Keyed<Arc<Environment>>>, Diagnostic> {
    let Some((entity, sky)) = loader.inputs.scene.each::<Sky>().find(|(_, sky)| !sky.environment.is_empty()) else {
        return Ok(None);
    };
    let asset = loader.inputs.asset((entity, Sky::KIND, "environment"), &sky.environment)?;
    let environment = loader.memo.get(&asset.content, |gpu, content| {
        decode_panorama(&content.bytes).map(|panorama| Arc::new(Environment::new(gpu, &panorama)))
    });
    environment.transpose().map(Some).map_err(|cause| asset.unusable(&cause))
}

/// A texture that cannot be used is reported and left out.
fn load_frame(loader: &mut Loader, entity: Entity, frame: DisplayFrame) -> Keyed<Arc<FrameModel>> {
    let size_meters = Bits(loader.inputs.scene.single::<Terrain>().unwrap_or_default().size_meters);
    let with_texture = |loader: &mut Loader, asset: Asset| {
        let model = loader.memo.get((&frame, size_meters, &asset.content), |gpu, (frame, size_meters, content)| {
            decode_picture(&content.bytes)
                .map(|picture| Arc::new(FrameModel::new(gpu, frame, size_meters.0, Some(picture))))
        });
        model.transpose().map_err(|cause| asset.unusable(&cause))
    };
    if !frame.texture.is_empty() {
        match loader
            .inputs
            .asset((entity, DisplayFrame::KIND, "texture"), &frame.texture)
            .and_then(|asset| with_texture(loader, asset))
        {
            Ok(model) => return model,
            Err(fault) => loader.findings.add(fault),
        }
    }
    loader.memo.get((&frame, size_meters), |gpu, (frame, size_meters)| {
        Arc::new(FrameModel::new(gpu, frame, size_meters.0, None))
    })
}
