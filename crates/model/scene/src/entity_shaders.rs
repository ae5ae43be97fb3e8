//! Entities' shaders.

use hecs::Entity;

use crate::components::{Systems, Terrain};
use crate::schema::{ComponentKind, Described};
use crate::{MapBindings, Role, Scene, ShaderFile, property};

/// Which shader each entity runs, and what the scene gives to that shader.
#[derive(Clone, Copy)]
pub struct EntityShaders<'a> {
    scene: &'a Scene,
}

impl Scene {
    pub fn shaders(&self) -> EntityShaders<'_> {
        EntityShaders { scene: self }
    }
}

impl<'a> EntityShaders<'a> {
    /// The entities whose shaders declare components and systems, whether they are enabled or not.
    pub fn of_systems(self) -> impl Iterator<Item = Entity> + 'a {
        self.scene.entities().filter(move |&entity| self.scene.world.satisfies::<&Systems>(entity))
    }

    /// Whether the hints of an entity's shader may name entities as well as fields.
    pub fn names_entities(self, entity: Entity) -> bool {
        self.role(entity).is_some_and(|role| role == Role::AGENTS || role == Role::SYSTEMS)
    }

    pub fn has_systems(self) -> bool {
        !self.scene.all::<Systems>().is_empty()
    }

    /// The role of the entity's shader. `None` if none of its components takes a shader.
    pub fn role(self, entity: Entity) -> Option<Role> {
        let kind = self.owner(entity)?;
        property!(kind, Shader).or(property!(kind, FallbackShader))
    }

    /// Whether an entity names a shader, and that has this role.
    pub fn has_own(self, entity: Entity, role: Role) -> bool {
        self.scene.world.satisfies::<&ShaderFile>(entity) && self.role(entity) == Some(role)
    }

    /// Whether an entity has a solver or agents, those of a natural process included.
    pub fn has_process(self, entity: Entity) -> bool {
        self.role(entity).is_some_and(Role::is_process)
    }

    /// Whether an entity has a solver or agents that the user writes.
    pub(crate) fn has_user_process(self, entity: Entity) -> bool {
        self.scene.kinds(entity).step().is_some_and(|kind| kind.is_user_process())
    }

    /// Whether an entity has a solver or agents that keep running with the clock.
    pub fn is_live(self, entity: Entity) -> bool {
        let process = self.scene.kinds(entity).step().filter(|kind| kind.can_run_live());
        self.scene.is_enabled(entity)
            && process.and_then(|kind| self.scene.field(entity, &format!("{}.live", kind.name))) == Some(true)
    }

    /// Whether an entity has a solver or agents of the user's own, and names no shader for them.
    pub fn lacks_rule(self, entity: Entity) -> bool {
        self.has_user_process(entity) && self.scene.get::<ShaderFile>(entity).is_none()
    }

    /// The entity's natural process, such as `snow`.
    pub fn natural_process(self, entity: Entity) -> Option<&'static ComponentKind> {
        self.scene.kinds(entity).step().filter(|kind| kind.is_natural_process())
    }

    /// The value that the scene supplies for a built-in shader's parameter or map. It comes from a field of a natural
    /// process, of a material or of the strata.
    pub fn supplied_setting(self, entity: Entity, name: &str) -> Option<crate::Value> {
        if let Some(value) = self.strata_setting(name) {
            return Some(value);
        }
        if self.scene.kinds(entity).has(Terrain::KIND) {
            return self.scene.material_setting(name);
        }
        let field = self.natural_process(entity)?.fields.iter().find(|field| field.name == name)?;
        (field.get)(&self.scene.world, entity)
    }

    /// The value of a parameter of `talweg::strata`. In a scene with no strata, no rock is hard.
    pub fn strata_setting(self, parameter: &str) -> Option<crate::Value> {
        let name = parameter.strip_prefix("scene_strata_")?;
        let kind = ComponentKind::all().iter().find(|kind| kind.gives_hardness())?;
        let field = kind.fields.iter().find(|field| field.name == name)?;
        let value = self.scene.enabled_entities().find_map(|entity| (field.get)(&self.scene.world, entity));
        let value = value.unwrap_or(if name == "hard" { crate::Value::Number(0.0) } else { (field.default)() });
        Some(value)
    }

    /// The field that the scene gives to a `@map` of an entity's shader, in place of the one that is `written` there.
    pub fn bound_map(self, entity: Entity, written: &str) -> Option<String> {
        let binding = self.scene.get::<MapBindings>(entity).and_then(|mut bindings| bindings.0.remove(written));
        binding.or_else(|| self.scene.material_mask(written).filter(|_| self.scene.kinds(entity).has(Terrain::KIND)))
    }

    /// The component that the entity's shader belongs to.
    pub fn owner(self, entity: Entity) -> Option<&'static ComponentKind> {
        let kinds = self.scene.kinds(entity);
        let owner = kinds.iter().find(|kind| property!(kind, Shader).is_some());
        let falls_back_to = |&role| kinds.iter().find(|kind| property!(kind, FallbackShader) == Some(role));
        owner.or_else(|| Role::ALL.iter().find_map(falls_back_to))
    }
}
