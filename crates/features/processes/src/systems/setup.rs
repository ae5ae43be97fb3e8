//! Planning users' systems, and joining them to the finished land.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use talweg_assets::declared_components;
use talweg_core::{Bits, Diagnostic, Key};
use talweg_fields::{FieldId, HEIGHT, LAKE, Land};
use talweg_gpu::{Gpu, LazyGpu};
use talweg_graph::{Evaluator, FieldSet, Planner, Result};
use talweg_loader::{BoundShader, Portable, ShaderPass};
use talweg_runtime::{Live, LiveSetup, Now, Schema, WaterMaps, downcast};
use talweg_scene::components::{Sea, Systems, Wind};
use talweg_scene::schema::ComponentKind;
use talweg_scene::{Entity, Role, Value};
use talweg_shader::{ComponentOrigin, Lookup, Program, SystemsLayout, UserShader};

use super::RunningSystems;
use crate::state::Surroundings;

/// The length of the water's tick in a scene that has no `simulation` to say it.
const USUAL_WATER_TICK_SECS: f32 = 0.1;

struct OnCpu;

impl ShaderPass for OnCpu {
    type Pipeline = Arc<Portable<()>>;

    fn file(role: Role) -> &'static str {
        role.pass
    }

    fn pipeline(_: &LazyGpu, _: &UserShader, program: Program) -> Result<Self::Pipeline, Diagnostic> {
        Ok(Portable::new(program, |_, _, _| ()))
    }
}

/// One entity's systems.
#[derive(Hash)]
pub(super) struct Rules {
    pub entity: String,
    pub kernel: BoundShader<Arc<Portable<()>>>,
    /// The index in the scene of the entity that each `@entity` names, unless the hint is at fault.
    pub lookups: Vec<Option<usize>>,
    /// Why the entity of each `@entity` cannot be spawned, if it cannot.
    pub refusals: Vec<Option<String>>,
    pub wind_meters_per_sec: Bits<Vec2>,
}

impl Rules {
    pub fn layout(&self) -> &SystemsLayout {
        self.kernel.shader.systems.as_ref().expect("the shader is of systems")
    }

    fn new(planner: &mut Planner, entity: Entity) -> Result<Self, Diagnostic> {
        let scene = planner.scene();
        let kernel = planner.shader::<OnCpu>(Some(entity), Role::SYSTEMS)?;
        // The loader has reported any hint that is at fault.
        let target = |lookup: &Lookup| planner.loader.inputs.lookup_target(entity, lookup).ok();
        let targets: Vec<_> = kernel.shader.systems.iter().flat_map(|layout| &layout.lookups).map(target).collect();
        let is_copied = |kind: &&ComponentKind| {
            kind.is_placed() && !kind.is_in_stack() && !kind.gives_field() && !kind.draws_model()
        };
        let refusal = |target: &Option<Entity>| {
            let kind = scene.kinds((*target)?).iter().find(|kind| !is_copied(kind))?;
            Some(format!("`{}` cannot be spawned, since it has a `{}`", scene.name((*target)?), kind.name))
        };
        Ok(Self {
            entity: scene.name(entity),
            lookups: targets.iter().map(|target| target.map(|target| scene.index_of(target))).collect(),
            refusals: targets.iter().map(refusal).collect(),
            wind_meters_per_sec: Bits(scene.each::<Wind>().map(|(_, wind)| wind.velocity_meters_per_sec).sum()),
            kernel,
        })
    }
}

#[derive(Clone)]
pub struct SystemsPlan {
    pub(super) rules: Arc<[Rules]>,
    schema: Arc<Schema>,
    pub(super) tick_secs: f64,
    /// Whether the systems move the clock, which running water does if there is any.
    pub(super) sets_ticks: bool,
    sea_level_meters: Option<f32>,
}

impl SystemsPlan {
    /// `None` if the scene has no systems.
    pub fn new(planner: &mut Planner) -> Result<Option<Self>, Diagnostic> {
        let scene = planner.scene();
        let Some(own_tick_secs) = scene.each::<Systems>().map(|(_, systems)| systems.tick_secs).reduce(f32::min) else {
            return Ok(None);
        };
        let rules: Arc<[_]> =
            scene.each::<Systems>().map(|(entity, _)| Rules::new(planner, entity)).collect::<Result<_, _>>()?;
        let mut written = Vec::new();
        for argument in rules.iter().flat_map(|rules| &rules.layout().systems).flat_map(|system| &system.arguments) {
            if argument.is_written
                && matches!(argument.component.origin, ComponentOrigin::BuiltIn(_))
                && !written.contains(&argument.component)
            {
                written.push(argument.component.clone());
            }
        }
        let declared = match declared_components(rules.iter().map(|rules| &*rules.kernel.shader)) {
            Ok(declared) => declared,
            // The loader has reported the clash, and the first shader's components stand in.
            Err(_) => declared_components([&*rules[0].kernel.shader]).unwrap_or_default(),
        };
        let water_tick_secs = scene
            .enabled_entities()
            .find_map(|entity| scene.field(entity, "simulation.step"))
            .unwrap_or(USUAL_WATER_TICK_SECS);
        Ok(Some(Self {
            rules,
            schema: Arc::new(Schema { declared, written }),
            tick_secs: Value::decimal(if scene.has_running_water() { water_tick_secs } else { own_tick_secs }),
            sets_ticks: !scene.has_running_water(),
            sea_level_meters: scene.single::<Sea>().map(|sea| sea.level_meters),
        }))
    }

    /// The fields that the systems read.
    pub fn reads(&self) -> Vec<FieldId> {
        let senses_water = self.rules.iter().any(|rules| rules.kernel.shader.usage.calls("water_at"));
        let mapped = self.rules.iter().flat_map(|rules| rules.kernel.mapped_fields().cloned());
        mapped.chain([HEIGHT]).chain(senses_water.then_some(LAKE)).collect()
    }

    pub fn setup(&self, evaluator: &mut Evaluator, fields: &FieldSet, revision: u64) -> Result<SystemsSetup> {
        let mut fields = fields.clone();
        let mut mapped = BTreeMap::new();
        let mut keys = Vec::new();
        for id in self.reads() {
            evaluator.derive(&mut fields, &id)?;
            let grid = fields.keyed_shared(&id);
            keys.push(grid.key);
            mapped.insert(id, grid.value);
        }
        let in_memory = |id| mapped.get(id).map(|grid: &talweg_fields::SharedGrid| Arc::clone(grid.read_back()));
        let surroundings = Surroundings {
            domain: fields.domain,
            below: Arc::clone(mapped[&HEIGHT].read_back()),
            lakes: in_memory(&LAKE),
            sea_level_meters: self.sea_level_meters,
            mapped,
            crowds: BTreeMap::new(),
        };
        let key = Key::of(&(&self.rules, keys, revision));
        Ok(SystemsSetup { plan: self.clone(), surroundings: Arc::new(surroundings), land: fields.land().value, key })
    }
}

#[derive(Clone)]
pub struct SystemsSetup {
    pub(super) plan: SystemsPlan,
    pub(super) surroundings: Arc<Surroundings>,
    pub(super) land: Land,
    pub(super) key: Key,
}

impl LiveSetup for SystemsSetup {
    fn start(&self, gpu: &Gpu, now: Now, water: Option<WaterMaps>) -> Result<Box<dyn Live>> {
        Ok(Box::new(RunningSystems::new(gpu, self, water, now.time_secs)))
    }

    fn is_same_as(&self, other: &dyn LiveSetup) -> bool {
        self.key == downcast::<Self>(other).key
    }

    fn sets_ticks(&self) -> bool {
        self.plan.sets_ticks
    }

    fn schema(&self) -> Option<&Arc<Schema>> {
        Some(&self.plan.schema)
    }
}
