//! From a scene and its files to a graph.

mod last_good_shader;
pub mod registry;
mod steps;

use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

use glam::Vec2;
use talweg_core::{Key, Storage};

pub use last_good_shader::ShaderHistory;
use registry::{ForComponent, ForEveryScene};
pub use steps::Placing;
use talweg_assets::NamedField;
use talweg_compute::Device;
use talweg_core::{Bits, Diagnostic};
use talweg_fields::{Dims, Domain, FieldId, HARDNESS, Lattice, is_too_thin};
use talweg_loader::{Findings, Loader};
use talweg_scene::components::{Region, Sea, Terrain};
use talweg_scene::schema::{ComponentKind, Described, MaskName};
use talweg_scene::{Entity, Scene, Slot};

use crate::masked::MaskProduct;
use crate::{BuildRequest, Global, Globals, Graph, Node, Operator};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Backend {
    /// Exact land, after a draft if someone is watching and there is a graphics card.
    Auto,
    /// A draft alone.
    Gpu,
    /// Exact land alone.
    Cpu,
}

#[derive(Clone, Copy, Debug)]
pub struct StackOptions {
    /// Whether the stack is planned for the GPU. `Graph::exact` can still run it on the CPU.
    pub drafts: bool,
    pub erodes: bool,
}

pub struct Planner<'a> {
    pub loader: Loader<'a>,
    pub options: StackOptions,
    history: &'a mut ShaderHistory,
    graph: Graph,
    /// The masks and other fields that are being planned, outermost first.
    mask_chain: Vec<String>,
}

impl<'a> Planner<'a> {
    pub fn new(loader: Loader<'a>, options: StackOptions, history: &'a mut ShaderHistory) -> Self {
        let mut planner = Self { loader, options, history, graph: Graph::default(), mask_chain: Vec::new() };
        for ForEveryScene(plan) in inventory::iter::<ForEveryScene>() {
            plan(&mut planner);
        }
        planner
    }

    pub fn scene(&self) -> &'a Scene {
        self.loader.inputs.scene
    }

    pub fn storage(&self) -> &Storage {
        &self.loader.inputs.files.storage
    }

    /// The terrain's `resolution`.
    pub fn scene_grid(&self) -> Dims {
        self.scene().single::<Terrain>().unwrap_or_default().lattice().dims
    }

    /// `fields`, and every field that they are derived from, as far as the graph has been planned.
    pub fn dependencies<'f>(&self, fields: impl IntoIterator<Item = &'f FieldId>) -> BTreeSet<FieldId> {
        self.graph.dependencies(fields)
    }

    pub fn add_derived(&mut self, name: &str, operator: impl Operator + Hash) {
        self.graph.add_derived(&Node::new(name, "maps", operator));
    }

    fn plan_component(&mut self, entity: Entity, kind: &ComponentKind) -> Result<(), Diagnostic> {
        let registered = inventory::iter::<ForComponent>().find(|registered| registered.kind == kind);
        (registered.expect("fields and steps are registered with `operator!`").plan)(self, entity)
    }

    /// Plans a field's operator, unless the graph has it already. Returns `None` for the field of a disabled entity.
    pub fn field(&mut self, named: NamedField) -> Result<Option<FieldId>, Diagnostic> {
        let entity = match named {
            NamedField::BuiltIn(info) => return Ok(Some(info.id())),
            NamedField::Member(_, id) => return Ok(Some(id)),
            NamedField::Disabled => return Ok(None),
            NamedField::Entity(entity) => entity,
        };
        let name = self.scene().name(entity);
        let kind = self.scene().kinds(entity).field_maker().expect("`find_field` has seen to it");
        let id =
            if kind.gives_mask() { FieldId::Mask(name.as_str().into()) } else { FieldId::Named(name.as_str().into()) };
        if self.graph.is_derived(&id) {
            return Ok(Some(id));
        }
        self.mask_chain.push(name);
        let planned = self.plan_field(entity, kind, &id);
        self.mask_chain.pop();
        planned?;
        Ok(Some(id))
    }

    fn plan_field(&mut self, entity: Entity, kind: &ComponentKind, id: &FieldId) -> Result<(), Diagnostic> {
        if !kind.confines() {
            self.plan_component(entity, kind)?;
        }
        if let Some(region) = self.scene().get::<Region>(entity) {
            let others = Vec::from_iter(self.region_of(entity)?);
            let own = self.graph.derived.get(id).cloned();
            self.add_derived(id.name(), MaskProduct { id: id.clone(), region: Some(region), own, others });
        }
        Ok(())
    }

    /// The mask of the region that an entity is in, if it is in one. That mask is `None` while the region is disabled.
    fn region_of(&mut self, entity: Entity) -> Result<Option<Option<FieldId>>, Diagnostic> {
        let Some(region) = self.scene().hierarchy().region(entity) else { return Ok(None) };
        let named = self.loader.find_field(&self.scene().name(region), &self.mask_chain);
        let named = named.map_err(|cause| self.loader.inputs.error(entity, &Slot::Parent, cause))?;
        self.field(named).map(Some)
    }

    /// `mask`, multiplied by the region that the entity is in. `None` stands for 1 everywhere.
    pub fn confined(&mut self, entity: Entity, mask: Option<FieldId>) -> Result<Option<FieldId>, Diagnostic> {
        let others = match (self.region_of(entity)?, mask) {
            (None, mask) | (Some(mask @ Some(_)), None) => return Ok(mask),
            (Some(region), mask) => [region].into_iter().chain(mask.map(Some)).collect(),
        };
        // The product is named so that no entity's field can be taken for it.
        let id = FieldId::Mask(format!("\0{}", Key::of(&others)).into());
        self.add_derived("maps", MaskProduct { id: id.clone(), region: None, own: None, others });
        Ok(Some(id))
    }

    /// The field that a setting of an entity's `C` names, such as its `rain`, if it names one that is enabled.
    pub fn field_in<C: Described>(&mut self, entity: Entity, setting: &str) -> Result<Option<FieldId>, Diagnostic> {
        self.field_in_kind(entity, C::KIND, setting)
    }

    fn field_in_kind(
        &mut self,
        entity: Entity,
        kind: &'static ComponentKind,
        setting: &str,
    ) -> Result<Option<FieldId>, Diagnostic> {
        let MaskName(name) = self.scene().field(entity, &format!("{}.{setting}", kind.name)).unwrap_or_default();
        if name.is_empty() {
            return Ok(None);
        }
        match self.loader.find_field(&name, &self.mask_chain) {
            Ok(named) => self.field(named),
            Err(cause) => {
                let slot = self.scene().slot_of(entity, kind, setting);
                self.loader.findings.fail(self.loader.inputs.error(entity, &slot, cause));
                Ok(None)
            }
        }
    }

    /// The field that an entity's `hardness` setting names, or else the hardness of the scene's `strata`.
    pub fn hardness_in<C: Described>(&mut self, entity: Entity) -> Result<Option<FieldId>, Diagnostic> {
        Ok(self.field_in::<C>(entity, "hardness")?.or(self.rock_hardness()))
    }

    /// The field `hardness`, if anything in the scene gives it.
    pub fn rock_hardness(&self) -> Option<FieldId> {
        self.scene().any_enabled(ComponentKind::gives_hardness).then_some(HARDNESS)
    }

    /// Plans the steps, for a grid of `dims` that is built whole. Call this last, once everything that reads the land
    /// has asked for its fields.
    pub fn stack(&mut self, dims: Dims) -> Result<Stack, Diagnostic> {
        let stack = self.stack_of_any_size(dims)?;
        let whole_bytes = dims.samples() * stack.graph.peak_bytes_a_sample();
        self.storage()
            .memory
            .check_grid(dims, stack.graph.peak_bytes_a_sample())
            .and_then(|()| stack.graph.check_own_grids(whole_bytes, self.storage().memory))
            .map_err(|cause| self.loader.inputs.scene_error(cause))?;
        Ok(stack)
    }

    pub fn stack_of_any_size(&mut self, dims: Dims) -> Result<Stack, Diagnostic> {
        let scene = self.scene();
        self.plan_steps()?;
        let mut graph = std::mem::take(&mut self.graph);
        graph.device = if self.options.drafts { Some(Device::load(&mut self.loader)?) } else { None };
        self.check_order(&graph);
        // Time is frozen even when erosion is switched off, so that the same land can be exported both ways.
        let is_frozen_in_time = graph.steps.iter().any(|step| step.simulates())
            || scene.has_running_water()
            || scene.shaders().has_systems();
        let graph = graph.keeping(|_, step| self.options.erodes || !step.erodes());

        let terrain = scene.single::<Terrain>().unwrap_or_default();
        let inputs = &self.loader.inputs;

        let map = terrain.lattice().with_dims(dims);
        if graph.steps.iter().any(|step| step.is_coarse_to_fine()) && is_too_thin(map) {
            let Vec2 { x, y } = map.cell_meters();
            let cause = format!(
                "the cells of this {dims} grid are {x} x {y} m, and erosion works on square ones, so it leaves out its finest gullies"
            );
            self.loader.findings.add(inputs.scene_error(cause).into_warning());
        }
        let sea_level_meters = scene.single::<Sea>().map(|sea| sea.level_meters);
        Ok(Stack {
            graph: Arc::new(graph),
            globals: Globals { time_secs: 0.0, sea_level_meters, scene_grid: terrain.lattice().dims },
            map,
            pan_meters: Bits(terrain.pan_meters),
            drift_meters_per_sec: Bits(terrain.drift_meters_per_sec),
            is_frozen_in_time,
        })
    }

    /// Reports each step that reads a solver's field before the solver has run, and so would get zeros.
    fn check_order(&mut self, graph: &Graph) {
        let inputs = &self.loader.inputs;
        for step in graph.steps_and_edits() {
            let Some(reader) = inputs.scene.named(&step.name) else { continue };
            for id in graph.stored_inputs(&step.access.reads) {
                if matches!(id, FieldId::Member(_))
                    && let Err(cause) = inputs.check_order(reader, id.name())
                {
                    self.loader.findings.fail(inputs.file.error_at(&step.name, None, cause));
                }
            }
        }
    }

    pub fn into_findings(self) -> Findings {
        self.loader.findings
    }
}

/// A planned scene, which can be built for any moment without being planned again.
#[derive(Clone, Hash)]
pub struct Stack {
    pub graph: Arc<Graph>,
    globals: Globals,
    pub map: Lattice,
    pan_meters: Bits<Vec2>,
    drift_meters_per_sec: Bits<Vec2>,
    /// Whether time stands still for the land, because it erodes, or has a solver, agents or running water.
    pub is_frozen_in_time: bool,
}

impl Stack {
    /// The globals for masks and colours on the finished land, which follow the clock even where the land does not.
    pub fn globals_at(&self, time_secs: f32) -> Globals {
        Globals { time_secs, ..self.globals }
    }

    pub fn build_at(&self, time_secs: f32, targets: BTreeSet<FieldId>) -> BuildRequest {
        let time_secs = if self.is_frozen_in_time { 0.0 } else { time_secs };
        let domain = Domain::whole(self.map, self.pan_meters.0 + self.drift_meters_per_sec.0 * time_secs);
        BuildRequest { graph: Arc::clone(&self.graph), globals: self.globals_at(time_secs), domain, targets }
    }

    /// Whether the land would change with time, if it were not frozen.
    pub fn follows_time(&self) -> bool {
        let is_timed = |step: &Arc<Node>| self.graph.uses(&step.access, Global::Time);
        self.drift_meters_per_sec.0 != Vec2::ZERO || self.graph.steps_and_edits().into_iter().any(is_timed)
    }
}
