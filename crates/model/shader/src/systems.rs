//! The contract of users' components and systems.
//!
//! Each system has an entry point that unpacks its arguments from a row of words, and packs back those that it may
//! change.

use std::fmt::Write;

use naga::{AddressSpace, Handle, Type, TypeInner};
use talweg_core::{Diagnostic, Files, suggestion};
use talweg_scene::Role;

use crate::component::Component;
use crate::given::Given;
use crate::hints::{Hint, has_mark};
use crate::link::{Declaration, Linker, Module, Origin, linked_name, with_source_names};

/// The words that come before a row's components: the entity's id, and whether it despawns.
pub const ROW_HEAD_WORDS: usize = 2;
const MAX_SYSTEMS: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct SystemsLayout {
    /// The components that the shader declares.
    pub components: Vec<Component>,
    pub systems: Vec<System>,
    pub lookups: Vec<Lookup>,
}

#[derive(Clone, Debug)]
pub struct System {
    pub name: String,
    pub arguments: Vec<Argument>,
    pub site: Diagnostic,
    pub(crate) linked_name: String,
    /// The position of the argument that is a `Now`.
    now_index: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub component: Component,
    pub is_written: bool,
    linked_type: String,
}

/// A variable with `@entity`.
#[derive(Clone, Debug)]
pub struct Lookup {
    pub entity: String,
    /// `None` for an `Entity`, which takes one word: whether it exists.
    pub component: Option<Component>,
    pub site: Diagnostic,
    variable: String,
}

/// The declarations in the user's files that have `keyword` and are marked `@mark`, each with its module and linked name.
fn marked<'a>(
    linker: &'a Linker,
    keyword: &'a str,
    mark: &'a str,
) -> impl Iterator<Item = (&'a Module, &'a Declaration, String)> {
    linker.modules.iter().enumerate().filter(|(_, module)| module.is_users()).flat_map(move |(index, module)| {
        let outline = &*module.outline;
        let is_marked = move |declared: &&Declaration| {
            outline.word(declared.keyword) == keyword && has_mark(&outline.text, &declared.doc_lines, mark)
        };
        outline
            .declarations
            .iter()
            .filter(is_marked)
            .map(move |declared| (module, declared, linked_name(outline.word(declared.name), index)))
    })
}

pub fn looks_like(linker: &Linker) -> bool {
    marked(linker, "fn", "system").chain(marked(linker, "struct", "component")).next().is_some()
}

/// The built-in components as WGSL.
pub fn built_in_structs() -> String {
    Component::built_in().map(|component| component.as_wgsl()).collect::<Vec<_>>().join("\n")
}

pub fn link_contract(linker: &mut Linker, files: &mut Files) -> Result<(), Diagnostic> {
    let built_in = linker.add_generated(files, &built_in_structs())?;
    linker.implicit =
        vec![linker.add_shipped(files, Role::SYSTEMS.pass)?, linker.add_shipped(files, "contract/process")?, built_in];
    Ok(())
}

/// Every struct that a system can take, by its linked name. `Now` and `Entity` are no components.
struct Known<'a> {
    module: &'a naga::Module,
    components: Vec<(String, Component)>,
    contract: usize,
}

impl Known<'_> {
    fn is(&self, ty: Handle<Type>, name: &str) -> bool {
        self.module.types[ty].name == Some(linked_name(name, self.contract))
    }

    fn component(&self, ty: Handle<Type>) -> Result<&(String, Component), String> {
        let Some(name) = &self.module.types[ty].name else { return Err("is no component".to_owned()) };
        self.components.iter().find(|(linked, _)| linked == name).ok_or_else(|| {
            let name = with_source_names(name);
            let hint = suggestion(&name, self.components.iter().map(|(_, component)| &component.name));
            format!("is a `{name}`, which is no component; put `/// @component` above that struct{hint}")
        })
    }

    fn system(&self, file: &Module, declared: &Declaration, linked: String) -> Result<System, Diagnostic> {
        let outline = &file.outline;
        let site = file.error((outline.bytes(declared.name), String::new()));
        let mut functions = self.module.functions.iter().map(|(_, function)| function);
        let function = functions
            .find(|function| function.name.as_ref() == Some(&linked))
            .filter(|function| function.result.is_none());
        let function = function.ok_or_else(|| {
            site.with_message("a system returns nothing; to change a component, take it as `ptr<function, T>`")
        })?;
        let mut system = System {
            name: outline.word(declared.name).to_owned(),
            arguments: Vec::new(),
            site,
            linked_name: linked,
            now_index: None,
        };
        for (index, argument) in function.arguments.iter().enumerate() {
            let name = with_source_names(argument.name.as_deref().unwrap_or_default());
            let at =
                (declared.name + 1..declared.tokens.end).find(|&at| outline.word(at) == name).unwrap_or(declared.name);
            let refuse = |cause: &str| file.error((outline.bytes(at), format!("`{name}` {cause}")));
            let (ty, is_written) = match self.module.types[argument.ty].inner {
                TypeInner::Pointer { base, space: AddressSpace::Function } => (base, true),
                _ => (argument.ty, false),
            };
            if self.is(argument.ty, "Now") && system.now_index.replace(index).is_none() {
                continue;
            }
            let (linked_type, component) = self.component(ty).map_err(|cause| refuse(&cause))?.clone();
            if system.arguments.iter().any(|earlier| earlier.component == component) {
                return Err(refuse(&format!("is a second `{}`; a system takes each component once", component.name)));
            }
            system.arguments.push(Argument { component, is_written, linked_type });
        }
        Ok(system)
    }

    fn lookup(&self, given: &Given) -> Option<Result<Lookup, Diagnostic>> {
        let Hint::Entity(entity) = &given.hint else { return None };
        let ty = given.ty(self.module)?;
        let component = (!self.is(ty, "Entity")).then(|| self.component(ty).map(|(_, component)| component.clone()));
        let component =
            component.transpose().map_err(|cause| given.site.with_message(format!("this variable {cause}")));
        Some(component.map(|component| Lookup {
            entity: entity.clone(),
            component,
            site: given.site.clone(),
            variable: given.variable.clone(),
        }))
    }
}

impl SystemsLayout {
    pub(crate) fn new(linker: &Linker, module: &naga::Module, given: &[Given]) -> Result<Self, Diagnostic> {
        let [contract, generated] = [Origin::shipped(Role::SYSTEMS.pass), Origin::Generated]
            .map(|origin| linker.find(&origin).expect("the contract has been linked"));
        let built_in = Component::built_in().map(|component| (linked_name(&component.name, generated), component));
        let components = built_in.chain([(linked_name("Place", contract), Component::place())]).collect();
        let mut known = Known { module, components, contract };
        let mut layout = Self::default();
        for (file, declared, linked) in marked(linker, "struct", "component") {
            let ty = module.types.iter().find(|(_, ty)| ty.name.as_ref() == Some(&linked));
            let Some(TypeInner::Struct { members, .. }) = ty.map(|(_, ty)| &ty.inner) else { continue };
            let component = Component::declared(file, declared, module, members)?;
            if layout.components.iter().any(|other| other.name == component.name) {
                return Err(file.error((
                    file.outline.bytes(declared.name),
                    "another file has a component of this name".to_owned(),
                )));
            }
            known.components.push((linked, component.clone()));
            layout.components.push(component);
        }
        for (file, declared, linked) in marked(linker, "fn", "system") {
            layout.systems.push(known.system(file, declared, linked)?);
        }
        if let Some(excess) = layout.systems.get(MAX_SYSTEMS) {
            return Err(excess.site.with_message(format!("a shader is limited to {MAX_SYSTEMS} systems")));
        }
        layout.lookups = given.iter().filter_map(|given| known.lookup(given)).collect::<Result<_, _>>()?;
        Ok(layout)
    }

    /// Generates the entry points, `run_0` and so on. `prologue` and `epilogue` go around each call of the user's code.
    pub(crate) fn glue(&self, prologue: &str, epilogue: &str) -> String {
        let mut text =
            format!("import contract::state;\nimport contract::systems;\n{}fn look_up() {{\n", built_in_structs());
        let mut word = 0;
        for (number, Lookup { component, variable, .. }) in (1..).zip(&self.lookups) {
            match component {
                Some(component) => {
                    text += &unpacking(variable, component, &mut word, &|word| format!("systems::looked_up[{word}]"))
                }
                None => {
                    _ = writeln!(text, "{variable} = systems::Entity(systems::looked_up[{word}] != 0u, {number}u);");
                    word += 1;
                }
            }
        }
        text += "}\n";
        for (index, system) in self.systems.iter().enumerate() {
            text += &system.entry_point(index, prologue, epilogue);
        }
        text
    }
}

impl System {
    pub fn row_words(&self) -> usize {
        ROW_HEAD_WORDS + self.arguments.iter().map(|argument| argument.component.word_count()).sum::<usize>()
    }

    fn entry_point(&self, index: usize, prologue: &str, epilogue: &str) -> String {
        let in_row = |word: usize| format!("rows_{index}[id.x].word_{word}");
        let mut before = String::new();
        let mut after = format!("{} = u32(systems::despawns);\n", in_row(1));
        let mut passed = Vec::new();
        let mut word = ROW_HEAD_WORDS;
        for (number, Argument { component, is_written, linked_type }) in self.arguments.iter().enumerate() {
            let variable = format!("argument_{number}");
            for ((member, path), word) in component.words().zip(word..).filter(|_| *is_written) {
                let convert = if member.scalar_type() == "bool" { "u32" } else { "bitcast<u32>" };
                _ = writeln!(after, "{} = {convert}({variable}.{path});", in_row(word));
            }
            _ = writeln!(
                before,
                "var {variable}: {linked_type};\n{}",
                unpacking(&variable, component, &mut word, &in_row)
            );
            passed.push(if *is_written { format!("&{variable}") } else { variable });
        }
        if let Some(position) = self.now_index {
            passed.insert(position, "systems::now()".to_owned());
        }
        let row: Vec<_> = (0..word).map(|word| format!("word_{word}: u32")).collect();
        format!(
            "struct Row_{index} {{ {} }}\n@group(0) @binding(4) var<storage, read_write> rows_{index}: array<Row_{index}>;\n\
             @compute @workgroup_size(64)\nfn run_{index}(@builtin(global_invocation_id) id: vec3u) {{\n\
             systems::own_id = {};\n{prologue}look_up();\n{before}{}({});\n{epilogue}{after}}}\n",
            row.join(", "),
            in_row(0),
            self.linked_name,
            passed.join(", ")
        )
    }
}

/// WGSL that fills `variable` from the words from `next_word` on, which is moved past them.
fn unpacking(variable: &str, component: &Component, next_word: &mut usize, source: &dyn Fn(usize) -> String) -> String {
    let mut text = String::new();
    for (member, path) in component.words() {
        let convert = match member.scalar_type() {
            "bool" => "bool".to_owned(),
            ty => format!("bitcast<{ty}>"),
        };
        _ = writeln!(text, "{variable}.{path} = {convert}({});", source(*next_word));
        *next_word += 1;
    }
    text
}
