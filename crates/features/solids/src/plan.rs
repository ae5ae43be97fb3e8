//! A scene's solids with their shaders, and the field `hole`.

use talweg_core::{Bits, Diagnostic};
use talweg_fields::{Domain, FieldId, Grid, HOLE};
use talweg_graph::registry::{ForEveryScene, inventory};
use talweg_graph::{Access, Fields, Job, Operator, Planner, Result};
use talweg_land::{Bake, Kernel, shader_access};
use talweg_level::road::Road;
use talweg_scene::schema::{ComponentKind, Described, FieldType};
use talweg_scene::{Entity, Role, Scene, Undercut, Value, property};

use crate::components::{Arch, Cave, Hoodoos, Solid};
use crate::extent::Extent;

/// The loop budget of the built-in shaders: many times what any takes.
const LOOP_BUDGET: u32 = 512;

/// One solid of the scene.
#[derive(Hash)]
pub(crate) struct Body {
    pub entity: String,
    pub extent: Extent,
    pub kernel: Kernel,
}

/// The solids in the order in which they apply: undercuts, then the scene's own, and then tunnels.
#[derive(Default, Hash)]
pub struct SolidsPlan {
    pub(crate) bodies: Vec<Body>,
}

/// Where a solid's code comes from.
enum Code {
    Users,
    /// A file under `shaders/solids`, whose parameters are the settings of this component of the entity.
    BuiltIn(&'static str, &'static ComponentKind),
}

struct Listed {
    entity: Entity,
    extent: Extent,
    code: Code,
}

fn undercut_of(scene: &Scene, entity: Entity) -> Option<(&'static ComponentKind, Undercut, f32)> {
    let kind = scene.kinds(entity).step()?;
    let part = property!(kind, Undercuts)?;
    let depth_meters = scene.field(entity, &format!("{}.undercut", kind.name))?;
    (depth_meters > 0.0).then_some((kind, part, depth_meters))
}

fn box_or_cave_of(scene: &Scene, entity: Entity) -> impl Iterator<Item = (Extent, Code)> {
    let in_box = |placed| Extent::Box(Bits(placed));
    let all = [
        scene.get::<Arch>(entity).map(|arch| (in_box(arch.placed_box()), Code::BuiltIn("arch", Arch::KIND))),
        scene.get::<Hoodoos>(entity).map(|stand| (in_box(stand.placed_box()), Code::BuiltIn("hoodoos", Hoodoos::KIND))),
        scene.get::<Cave>(entity).map(|cave| (Extent::Cave(cave), Code::BuiltIn("cave", Cave::KIND))),
        scene.get::<Solid>(entity).map(|solid| (in_box(solid.placed_box()), Code::Users)),
    ];
    all.into_iter().flatten()
}

/// Whether a scene has any solid, or a road that may come to have a tunnel.
pub fn may_have_solids(scene: &Scene) -> bool {
    scene
        .enabled_entities()
        .any(|entity| undercut_of(scene, entity).is_some() || box_or_cave_of(scene, entity).next().is_some())
        || scene.each::<Road>().any(|(_, road)| road.max_tunnel_meters > 0.0)
}

fn listed(planner: &mut Planner) -> Vec<Listed> {
    let scene = planner.scene();
    let mut all = Vec::new();
    for entity in scene.enabled_entities() {
        if let Some((kind, part, depth_meters)) = undercut_of(scene, entity)
            && (planner.options.erodes || !kind.erodes())
        {
            let extent = Extent::Cliffs { part, depth_meters: Bits(depth_meters), mask: planner.mask_of(entity) };
            all.push(Listed { entity, extent, code: Code::BuiltIn("undercut", kind) });
        }
    }
    for entity in scene.enabled_entities() {
        all.extend(box_or_cave_of(scene, entity).map(|(extent, code)| Listed { entity, extent, code }));
    }
    for (entity, _) in scene.each::<Road>().filter(|(_, road)| road.max_tunnel_meters > 0.0) {
        let extent = Extent::Tunnels(FieldId::State(scene.name(entity).into()));
        all.push(Listed { entity, extent, code: Code::BuiltIn("tunnel", Road::KIND) });
    }
    all
}

impl SolidsPlan {
    pub fn new(planner: &mut Planner) -> Result<Self, Diagnostic> {
        let mut bodies = Vec::new();
        for Listed { entity, extent, code } in listed(planner) {
            let kernel = match code {
                Code::Users => planner.shader::<Bake>(Some(entity), Role::SOLID)?,
                Code::BuiltIn(file, kind) => built_in_kernel(planner, file, entity, kind)?,
            };
            bodies.push(Body { entity: planner.scene().name(entity), extent, kernel });
        }
        Ok(Self { bodies })
    }

    pub(crate) fn access(&self) -> Access {
        Extent::access(self.bodies.iter().map(|body| &body.extent))
    }

    /// Every field that the solids are made from.
    pub fn reads(&self) -> Vec<FieldId> {
        if self.bodies.is_empty() {
            return Vec::new();
        }
        let of_shaders = self.bodies.iter().flat_map(|body| shader_access(&body.kernel).reads);
        self.access().reads.into_iter().chain(of_shaders).collect()
    }
}

fn built_in_kernel(
    planner: &mut Planner,
    file: &str,
    entity: Entity,
    kind: &ComponentKind,
) -> Result<Kernel, Diagnostic> {
    let scene = planner.scene();
    let shader = planner.loader.shipped_shader(&format!("solids/{file}"), Role::SOLID)?;
    let setting =
        |name: &str| scene.field::<f32>(entity, &format!("{}.{name}", kind.name)).map(|number| number.to_value());
    let mut values = Vec::new();
    for parameter in &shader.parameters {
        let value = match parameter.name.as_str() {
            "is_by_waves" => Some(Value::Bool(property!(kind, Undercuts) == Some(Undercut::WaveLine))),
            name => scene.shaders().strata_setting(name).or_else(|| setting(name)),
        };
        let bits = parameter.encode(value.as_ref().unwrap_or(&parameter.default), &mut Vec::new());
        values.push(bits.map_err(|cause| shader.error(cause))?);
    }
    Ok(Kernel {
        pipeline: planner.loader.pipeline::<Bake>(&shader)?,
        shader,
        values,
        textures: Vec::new(),
        seed: scene.field(entity, &format!("{}.seed", kind.name)).unwrap_or(0),
        loop_budget: LOOP_BUDGET,
    })
}

inventory::submit!(ForEveryScene(plan_hole));

fn plan_hole(planner: &mut Planner) {
    let extents: Vec<_> = listed(planner).into_iter().map(|listed| listed.extent).collect();
    if !extents.is_empty() {
        planner.add_derived("maps", Holes(extents));
    }
}

#[derive(Hash)]
struct Holes(Vec<Extent>);

impl Operator for Holes {
    fn access(&self) -> Access {
        Extent::access(self.0.iter()).writing(HOLE)
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let mut hole = Grid::zeros(domain.dims());
        for extent in &self.0 {
            for space in extent.spaces(domain, fields, job)? {
                hole.merge_within(space.window, &space.hole, f32::max);
            }
        }
        fields.write(HOLE, hole);
        Ok(())
    }
}
