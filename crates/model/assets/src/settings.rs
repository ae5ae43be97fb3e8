//! What `ENTITY.NAME` means, which may be a parameter of the entity's shader. Call these on a stack that is fit for naga.

use std::fmt::Display;

use talweg_core::{Diagnostic, limits};
use talweg_scene::{Edit, Entity, Setting, Slot, UserComponents, Value};
use talweg_shader::{Parameter, UserShader};

use crate::{AssetReader, declared_components};

struct Meaning {
    entity: Entity,
    slot: Slot,
    value: Value,
    /// What a shader declares for the slot, if one does.
    declared: Option<Parameter>,
}

impl AssetReader<'_> {
    /// The edit that a setting stands for. An error starts with `label`.
    pub fn edit_for(&mut self, setting: &Setting, label: &dyn Display) -> Result<Edit, Diagnostic> {
        let Meaning { entity, slot, value, declared } = self.meaning(setting, label)?;
        let scene = self.scene;
        let refuse = |cause: String| Diagnostic::in_file(self.file.path(), format!("{label}: {cause}"));
        if let Some(parameter) = declared {
            parameter.encode(&value, &mut Vec::new()).map_err(refuse)?;
        }
        if matches!(&slot, Slot::Member(component, _) if scene.value(entity, &Slot::Component(component.clone())).is_none())
        {
            return Err(refuse(format!("`{}` does not have that component", scene.name(entity))));
        }
        if let (Slot::Shader, Value::Text(written)) = (&slot, &value) {
            self.files.read(&self.file.resolve(written), limits::SHADER_BYTES).map_err(refuse)?;
        }
        Ok(Edit::set(&scene.name(entity), slot, Some(value)))
    }

    /// The value at a path, or else its default. A shader or a parent has no default.
    pub fn value_at(&mut self, path: &str) -> Result<Option<Value>, Diagnostic> {
        let Meaning { entity, slot, declared, .. } = self.meaning(&Setting::new(path, ""), &path)?;
        Ok(self.scene.value(entity, &slot).or_else(|| match &slot {
            Slot::Enabled => Some(Value::Bool(true)),
            Slot::Field(name) => self.scene.kinds(entity).field(name).ok().map(|(_, field)| (field.default)()),
            _ => declared.map(|parameter| parameter.default),
        }))
    }

    fn shader_of(&mut self, entity: Entity) -> Option<Result<UserShader, Diagnostic>> {
        self.scene.shaders().role(entity).map(|role| UserShader::new(self.sources(entity, role)?, role))
    }

    fn meaning(&mut self, setting: &Setting, label: &dyn Display) -> Result<Meaning, Diagnostic> {
        let Self { scene, file, .. } = *self;
        let refuse = |cause: String| Diagnostic::in_file(file.path(), format!("{label}: {cause}"));
        let (entity, path) = setting.entity(scene).map_err(refuse)?;
        let shader = self.shader_of(entity);
        let mut declared = Vec::new();
        for parameter in shader.iter().flatten().flat_map(|shader| &shader.parameters) {
            if scene.shaders().supplied_setting(entity, &parameter.name).is_none() {
                declared.push((Slot::Parameter(parameter.name.clone()), parameter.clone()));
            }
        }
        if path.contains('.') && UserComponents::is_name(path) {
            let shaders = scene.shaders().of_systems().filter_map(|entity| self.shader_of(entity));
            for component in declared_components(&shaders.collect::<Result<Vec<_>, _>>()?)? {
                for member in component.members {
                    declared.push((Slot::Member(component.name.clone(), member.name.clone()), member));
                }
            }
        }
        let names: Vec<_> = declared.iter().map(|(slot, _)| slot.to_string()).collect();
        let shapes: Vec<_> = names.iter().zip(&declared).map(|(name, (_, own))| (name.as_str(), &own.shape)).collect();
        let (slot, value) = match (setting.meaning(scene, &shapes), shader) {
            // The name may well be a parameter of the shader that cannot be read.
            (Err(_), Some(Err(broken))) => return Err(broken),
            (meaning, _) => meaning.map_err(refuse)?,
        };
        let declared = declared.into_iter().find(|(own, _)| *own == slot).map(|(_, parameter)| parameter);
        Ok(Meaning { entity, slot, value, declared })
    }
}
