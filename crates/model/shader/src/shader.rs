//! A user's shader: checked on its own first, then joined to whichever engine pass runs it.

use std::fmt::Write;
use std::hash::{Hash, Hasher};
use std::path::Path;

use talweg_core::{Diagnostic, FileContent, Files, Key, paths};
use talweg_scene::Role;

use crate::check::{Unchecked, locate};
use crate::contract::Signature;
use crate::cost::{Excess, Operations};
use crate::given::Given;
use crate::hints::{Hint, Hints};
use crate::link::{Declaration, Linked, Linker, Module, check_expansion, linked_name};
use crate::parameters::MAX_RAMPS;
use crate::process::{ProcessLayout, ProcessSource};
use crate::systems::{self, SystemsLayout};
use crate::{
    Library, MAX_PARAMETERS, MAX_TEXTURES, Parameter, Program, TextureParameter, TextureSource, Usage, contract, cost,
    process,
};

/// A user's file and its imports, read but not yet checked.
#[derive(Clone)]
pub struct ShaderSources {
    linker: Linker,
    prelude: usize,
    root: usize,
    /// The module whose `covered` gets the result of a colour shader.
    cover: Option<usize>,
    /// The module whose `painted` gets the result of a colour shader, before `covered` does.
    materials: Option<usize>,
}

impl Hash for ShaderSources {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.linker.hash(state);
    }
}

impl ShaderSources {
    pub fn read(files: &mut Files, library: &Library, root: &FileContent) -> Result<Self, Diagnostic> {
        let mut linker = Linker::new(library);
        let prelude = linker.add_shipped(files, crate::link::PRELUDE)?;
        let root = linker.add_users(files, root)?;
        Ok(Self { linker, prelude, root, cover: None, materials: None })
    }

    /// The shader that an entity without one gets.
    pub fn read_default(files: &mut Files, library: &Library, role: Role) -> Result<Self, Diagnostic> {
        Self::read_shipped(files, library, &format!("defaults/{}", role.name), role)
    }

    /// Reads a shader under `shaders/` that is written like a user's.
    pub fn read_shipped(files: &mut Files, library: &Library, name: &str, role: Role) -> Result<Self, Diagnostic> {
        let path = format!("{name}.wgsl");
        let content = library.read(files, &path).map_err(|cause| Diagnostic::in_file(Path::new(&path), cause))?;
        Self::read(files, library, &content)?.for_role(files, role)
    }

    /// Adds the names that only this role has.
    pub fn for_role(mut self, files: &mut Files, role: Role) -> Result<Self, Diagnostic> {
        if role.is_process() {
            process::link_contract(&mut self.linker, files, self.root, role)?;
        } else if role == Role::SYSTEMS {
            systems::link_contract(&mut self.linker, files)?;
        } else if let Some(contract) = role.contract {
            self.linker.implicit = vec![self.linker.add_shipped(files, contract)?];
        }
        Ok(self)
    }

    /// Makes a colour shader paint snow, ice and sand over its result.
    pub fn covered(mut self, files: &mut Files) -> Result<Self, Diagnostic> {
        self.cover = Some(self.linker.add_shipped(files, crate::link::COVER)?);
        Ok(self)
    }

    /// Passes a colour shader's result to the `painted` function of a generated `text`. Faults in `text` are reported
    /// at `path`.
    pub fn painted(mut self, files: &mut Files, path: &Path, text: &str) -> Result<Self, Diagnostic> {
        let content = FileContent { path: path.to_owned(), bytes: text.as_bytes().into(), key: Key::of(&text) };
        self.materials = Some(self.linker.add_users(files, &content)?);
        Ok(self)
    }

    /// The roles whose function the file has. A file of helpers has none.
    pub fn roles(&self) -> Vec<Role> {
        let has = |&role: &Role| {
            if role.is_process() {
                process::looks_like(&self.linker, self.root, role)
            } else if role == Role::SYSTEMS {
                systems::looks_like(&self.linker)
            } else if let Some(marker) = role.marker {
                self.signature_names(role.name, marker)
            } else {
                Signature::of(role).is_declared(&self.linker, self.root)
            }
        };
        Role::ALL.iter().copied().filter(has).collect()
    }

    /// Whether the root has a function of this name whose signature has the built-in type `type_name`.
    fn signature_names(&self, function: &str, type_name: &str) -> bool {
        let outline = &self.linker.modules[self.root].outline;
        let declaration = outline.declaration(function).filter(|declared| outline.word(declared.keyword) == "fn");
        let words = declaration.into_iter().flat_map(|declared| declared.tokens.clone()).map(|at| outline.word(at));
        words.take_while(|&word| word != "{").any(|word| word == type_name) && outline.declaration(type_name).is_none()
    }

    /// Checks a file of helpers, and returns its warnings.
    pub fn check_alone(&self) -> Result<Vec<Diagnostic>, Diagnostic> {
        self.analyse(None).map(|analysis| analysis.warnings)
    }

    /// The user's files, the root first.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let modules = self.linker.modules.iter().enumerate();
        modules
            .filter(|(index, module)| module.is_users() && Some(*index) != self.materials)
            .map(|(_, module)| module.path.as_path())
    }

    fn error_at(&self, linked: &Linked, Excess { span, cause }: Excess) -> Diagnostic {
        locate(&self.linker, linked, [span].into_iter(), &cause)
    }

    fn analyse(&self, role: Option<Role>) -> Result<Analysis, Diagnostic> {
        contract::check_restrictions(&self.linker)?;
        let mut warnings = vec![];
        let mut textures = vec![];
        let mut texture_tokens = vec![];
        let mut hinted = vec![];
        let mut given = vec![];
        let own_hint =
            [(Role::AGENTS, "near"), (Role::SYSTEMS, "entity")].into_iter().find(|(owner, _)| role == Some(*owner));
        let own_hint = own_hint.map(|(_, hint)| hint);
        for (index, module) in self.linker.modules.iter().enumerate().filter(|(_, module)| module.takes_inputs()) {
            let outline = &*module.outline;
            for declaration in &outline.declarations {
                let keyword = outline.word(declaration.keyword);
                if !matches!(keyword, "var" | "const") {
                    continue;
                }
                // A type of the user's own may have the name of a built-in one.
                let written = outline.word(declaration.name + 2);
                let is_built_in = self.linker.meaning(index, written) == Some(linked_name(written, self.prelude));
                let type_name = if is_built_in { written } else { "" };
                let mut hints = Hints::read(&outline.text, &declaration.doc_lines, type_name, own_hint)
                    .map_err(|fault| module.error(fault))?;
                warnings.extend(hints.warnings.drain(..).map(|fault| module.error(fault).into_warning()));
                let at_name = |message: &str| module.error((outline.bytes(declaration.name), message.to_owned()));
                let is_hinted = hints.control.is_some() || hints.group.is_some();
                if keyword == "const" && is_hinted {
                    return Err(at_name("a `const` cannot be tuned; make it a `var<private>`"));
                } else if keyword == "var" && outline.word(declaration.keyword + 1) != "<" {
                    textures.push(texture_parameter(module, declaration, &hints)?);
                    texture_tokens.push((index, declaration.keyword));
                    if textures.len() > MAX_TEXTURES {
                        return Err(at_name(&format!("a shader is limited to {MAX_TEXTURES} textures and maps")));
                    }
                } else if let Some((hint @ (Hint::Near(..) | Hint::Entity(_)), bytes)) = hints.control {
                    let variable = linked_name(outline.word(declaration.name), index);
                    given.push(Given { variable, hint, site: module.error((bytes, String::new())) });
                } else if is_hinted {
                    hinted.push((index, declaration, hints));
                    if hinted.len() > MAX_PARAMETERS {
                        return Err(at_name(&format!("a shader is limited to {MAX_PARAMETERS} parameters")));
                    }
                }
            }
        }

        let linked = self.linker.emit(&texture_tokens);
        check_expansion(&linked.text).map_err(|(bytes, cause)| {
            let span = naga::Span::new(bytes.start as u32, bytes.end as u32);
            self.error_at(&linked, Excess { span, cause })
        })?;
        let module = Program::parse(&self.linker, &linked)?;
        let process = match role {
            Some(role) if role.is_process() => {
                Some(ProcessSource { linker: &self.linker, root: self.root, role }.layout(&module, &given)?)
            }
            _ => None,
        };
        let systems =
            (role == Some(Role::SYSTEMS)).then(|| SystemsLayout::new(&self.linker, &module, &given)).transpose()?;
        let program = Program::validated(module, &self.linker, &linked)?;
        cost::check_sizes(&program.module).map_err(|excess| self.error_at(&linked, excess))?;
        let mut parameters: Vec<(String, Parameter)> = Vec::new();
        for (index, declaration, hints) in hinted {
            let module = &self.linker.modules[index];
            let declared_name = module.outline.word(declaration.name);
            let variable_name = linked_name(declared_name, index);
            let mut variables = program.module.global_variables.iter().map(|(_, variable)| variable);
            let Some(variable) = variables.find(|variable| variable.name.as_ref() == Some(&variable_name)) else {
                continue;
            };
            // The scene stores values by name, so a second file's parameter of the same name takes its file's too.
            let stem = module.path.file_stem().unwrap_or_default().to_string_lossy();
            let names = [
                declared_name.to_owned(),
                format!("{stem}::{declared_name}"),
                format!("{stem}{index}::{declared_name}"),
            ];
            let is_free = |name: &String| parameters.iter().all(|(_, other)| other.name != *name);
            let name = names.into_iter().find(is_free).unwrap_or_default();
            let parameter = Parameter::new(name, &hints, &program.module, variable.ty, variable.init)
                .map_err(|cause| module.error((module.outline.bytes(declaration.name), cause)))?;
            parameters.push((variable_name, parameter));
            if parameters.iter().filter(|(_, parameter)| parameter.is_ramp()).count() > MAX_RAMPS {
                let cause = format!("a shader is limited to {MAX_RAMPS} gradients and curves");
                return Err(module.error((module.outline.bytes(declaration.name), cause)));
            }
        }
        Ok(Analysis { process, systems, program, linked, parameters, textures, texture_tokens, warnings })
    }
}

struct Analysis {
    process: Option<ProcessLayout>,
    systems: Option<SystemsLayout>,
    program: Program,
    linked: Linked,
    /// The parameters, each with the linked name of its variable.
    parameters: Vec<(String, Parameter)>,
    textures: Vec<TextureParameter>,
    texture_tokens: Vec<(usize, usize)>,
    warnings: Vec<Diagnostic>,
}

fn texture_parameter(
    module: &Module,
    declaration: &Declaration,
    hints: &Hints,
) -> Result<TextureParameter, Diagnostic> {
    let outline = &module.outline;
    let ty: String = (declaration.name + 1..declaration.tokens.end).map(|at| outline.word(at)).collect();
    let cause = match &hints.control {
        Some((Hint::Texture(source), bytes)) if ty == ":texture_2d<f32>;" => {
            let mut source = source.clone();
            if let TextureSource::Image { file, .. } | TextureSource::ImageSet(file) = &mut source {
                *file = paths::folder_of(&module.path).join(file.to_string_lossy().replace('\\', "/"));
            }
            return Ok(TextureParameter {
                source,
                site: module.error((bytes.clone(), String::new())),
                is_of_library: !module.is_users(),
            });
        }
        Some((Hint::Texture(_), _)) => "this must be a `texture_2d<f32>`",
        _ if ty.starts_with(":texture") => "a texture needs a hint: `/// @texture(\"rock.png\")` or `/// @map(name)`",
        _ => "a variable outside a function is written `var<private>`",
    };
    Err(module.error((outline.bytes(declaration.name), cause.to_owned())))
}

/// What a pass reports when a user's loop was cut short. See `contract/state.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoopFault(pub u32);

pub struct UserShader {
    pub role: Role,
    pub key: Key,
    pub parameters: Vec<Parameter>,
    pub textures: Vec<TextureParameter>,
    pub warnings: Vec<Diagnostic>,
    pub usage: Usage,
    pub operations: Operations,
    /// The declared structs and functions, if the shader is a solver or agents.
    pub process: Option<ProcessLayout>,
    pub systems: Option<SystemsLayout>,
    /// Why the shader is too costly for a software driver, if it is. A graphics card may still run it.
    pub too_costly_in_software: Option<Diagnostic>,
    sources: ShaderSources,
    linked: Linked,
    texture_tokens: Vec<(usize, usize)>,
    glue: String,
}

impl Hash for UserShader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl UserShader {
    pub fn new(sources: ShaderSources, role: Role) -> Result<Self, Diagnostic> {
        let Analysis { process, systems, program, linked, parameters, textures, texture_tokens, warnings } =
            sources.analyse(Some(role))?;
        let ShaderSources { linker, root, prelude, cover, materials } = &sources;
        let functions: Vec<_> = match (&process, &systems) {
            (_, Some(layout)) => layout.systems.iter().map(|system| system.linked_name.clone()).collect(),
            (Some(layout), _) => layout.functions.iter().filter_map(|name| linker.meaning(*root, name)).collect(),
            _ => {
                let mut functions = vec![Signature::of(role).check(linker, *root, *prelude, &program.module)?];
                functions.extend(materials.map(|module| linked_name("painted", module)));
                functions.extend(cover.map(|module| linked_name("covered", module)));
                functions
            }
        };
        let operations_within = |budget: &cost::Budget| -> Result<Operations, Diagnostic> {
            let mut most = Operations::default();
            for function in &functions {
                let operations = cost::check_operations(&program.module, &program.info, function, budget)
                    .map_err(|excess| sources.error_at(&linked, excess))?;
                most = most.max(operations);
            }
            Ok(most)
        };
        let operations = operations_within(&cost::ANY_DRIVER)?;
        let too_costly_in_software = operations_within(&cost::SOFTWARE_DRIVER).err();

        let mut prologue = "state::begin();\n".to_owned();
        let mut epilogue = "";
        for (slot, (variable, parameter)) in parameters.iter().enumerate() {
            _ = writeln!(prologue, "{}", parameter.assignment(variable, &format!("state::settings.values[{slot}]")));
        }
        if !linked.loops.is_empty() {
            prologue += "state::begin_loops();\n";
            epilogue = "state::end_loops();\n";
        }
        let glue = match (&process, &systems) {
            (_, Some(layout)) => layout.glue(&prologue, epilogue),
            (Some(layout), _) => ProcessSource { linker, root: *root, role }.full_glue(layout, &prologue, epilogue),
            _ => {
                let Signature { input, output, .. } = Signature::of(role);
                let function = &functions[0];
                let mut call = format!("{function}(input)");
                for outer in &functions[1..] {
                    call = format!("{outer}(input, {call})");
                }
                let body = format!("{prologue}let output = {call};\n{epilogue}return output;");
                format!("import contract::state;\nfn run(input: {input}) -> {output} {{\n{body}\n}}")
            }
        };

        let name_of = |(path, function)| {
            linker.modules.iter().position(|module| module.is_shipped_as(path)).map(|at| linked_name(function, at))
        };
        let map_readers = [("talweg/texture", "sample_map"), (crate::link::STATE, "columns_of")];
        let map_readers: Vec<_> = map_readers.into_iter().filter_map(name_of).collect();
        let usage = Usage::of(&program, &functions, &[&[*prelude], &linker.implicit[..]].concat(), &map_readers);
        let parameters = parameters.into_iter().map(|(_, parameter)| parameter).collect();
        let key = Key::of(&(&sources, role));
        Ok(Self {
            role,
            key,
            parameters,
            textures,
            warnings,
            too_costly_in_software,
            sources,
            linked,
            texture_tokens,
            glue,
            usage,
            operations,
            process,
            systems,
        })
    }

    pub fn path(&self) -> &Path {
        &self.sources.linker.modules[self.sources.root].path
    }

    /// The user's files that make up the shader, the root first.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.sources.paths()
    }

    /// The names in the shader's `@near` and `@entity` hints.
    pub fn named_entities(&self) -> impl Iterator<Item = &str> {
        let near = self.process.iter().flat_map(|process| &process.near).map(|near| near.agents.as_str());
        near.chain(self.systems.iter().flat_map(|systems| &systems.lookups).map(|lookup| lookup.entity.as_str()))
    }

    pub fn has_loops(&self) -> bool {
        !self.linked.loops.is_empty()
    }

    /// Links the shader into a pass under `shaders/`, which calls it as `user::run`.
    pub fn in_pass(&self, files: &mut Files, pass: &str) -> Result<Unchecked, Diagnostic> {
        let mut linker = self.sources.linker.clone();
        linker.add_generated(files, &self.glue)?;
        linker.add_shipped(files, pass)?;
        Ok(Unchecked { linker, textures: self.texture_tokens.clone() })
    }

    /// An error about the shader as a whole, placed at its function.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        let function = match &self.process {
            Some(layout) => layout.functions[0].as_str(),
            None => self.role.name,
        };
        self.error_in(function, &[], message)
    }

    /// An error placed at the first of `codes` that occurs in the root file, or else at `function`. Each code is spelt
    /// without spaces.
    pub fn error_in(&self, function: &str, codes: &[&str], message: impl Into<String>) -> Diagnostic {
        let module = &self.sources.linker.modules[self.sources.root];
        let outline = &module.outline;
        let is_at = |code: &str, first: usize| {
            let mut rests = (first..outline.tokens.len())
                .scan(code, |rest, at| rest.strip_prefix(outline.word(at)).inspect(|left| *rest = left));
            rests.any(str::is_empty)
        };
        let declared = outline.declaration(function).or(outline.declaration("color"));
        let places =
            declared.into_iter().flat_map(|declaration| declaration.tokens.clone()).chain(0..outline.tokens.len());
        let at = codes
            .iter()
            .find_map(|code| places.clone().find(|&first| is_at(code, first)))
            .or(declared.map(|declared| declared.name));
        module.error((at.map_or(0..0, |at| outline.bytes(at)), message.into()))
    }

    pub fn explain(&self, fault: LoopFault, budget_iterations: u32) -> Diagnostic {
        let message = match fault.0 & 1 {
            1 => format!(
                "this loop ran out of iterations: all loops together may take {budget_iterations} for one sample \
                 (`loop_budget` on the terrain, up to 32768)"
            ),
            _ => "this loop and the library's loops within it take more iterations than the graphics driver allows"
                .to_owned(),
        };
        let index = (fault.0 as usize >> 1).wrapping_sub(1);
        self.linked.error_at_loop(&self.sources.linker, index, message.clone()).unwrap_or_else(|| self.error(message))
    }
}

/// Reads a file under `shaders/` that calls no user's code.
pub fn engine_shader(files: &mut Files, library: &Library, path: &str) -> Result<Unchecked, Diagnostic> {
    let mut linker = Linker::new(library);
    linker.add_shipped(files, path)?;
    Ok(Unchecked { linker, textures: Vec::new() })
}

impl UserShader {
    /// The names of the splat layers, in order, from a `/// @splat(turf, rock)` above the shader's `colour`.
    pub fn splat_names(&self) -> Vec<String> {
        for module in self.sources.linker.modules.iter().filter(|module| module.is_users()) {
            let outline = &module.outline;
            let Some(function) = outline.declaration("colour").or(outline.declaration("color")) else { continue };
            for line in &function.doc_lines {
                if let Some((_, rest)) = outline.text[line.clone()].split_once("@splat(")
                    && let Some((list, _)) = rest.split_once(')')
                {
                    return list.split(',').take(8).map(|name| name.trim().to_owned()).collect();
                }
            }
        }
        Vec::new()
    }
}
