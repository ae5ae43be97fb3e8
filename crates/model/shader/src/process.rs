//! The contract of solvers and agents.
//!
//! The engine's side of the contract, under `shaders/contract/`, is written in terms of the user's structs. So it is
//! linked twice: first to glue that only names the structs, so that naga can lay them out, and then to glue that is
//! generated from the layouts.

use std::fmt::Write;

use talweg_core::{Diagnostic, Files};
use talweg_scene::Role;

use crate::given::Given;
use crate::link::{Linker, linked_name};
use crate::meeting::{self, Near};
use crate::record::{Number, Part, Record};

const SHARED: &str = "contract/process";
/// The most passes that a solver may have. Each pass is a pipeline.
const MAX_PASSES: usize = 32;

/// What a solver or agents declare.
#[derive(Clone, Debug)]
pub struct ProcessLayout {
    /// The layout of the user's `State` or `Agent` struct.
    pub record: Record,
    /// The layout of the user's `Trace` struct. Empty for a solver.
    pub trace: Record,
    /// The user's functions: `start` or `spawn`, and then each pass. Their entry points are `run_0` and so on.
    pub functions: Vec<String>,
    pub is_solver: bool,
    /// Whether agents see or claim each other, are born or die.
    pub meets: bool,
    pub near: Vec<Near>,
}

/// Whether a file appears to be a solver or agents: it has a function of `role`, and uses a type that only that role
/// has.
pub fn looks_like(linker: &Linker, root: usize, role: Role) -> bool {
    let functions = if role == Role::SOLVER { ["start", "update"] } else { ["spawn", "behave"] };
    let input = input_name(role);
    let outline = &linker.modules[root].outline;
    functions.iter().any(|function| linker.meaning(root, function).is_some())
        && linker.meaning(root, input).is_none()
        && (0..outline.tokens.len()).any(|at| outline.word(at) == input)
}

fn input_name(role: Role) -> &'static str {
    if role == Role::SOLVER { "Cell" } else { "Now" }
}

fn record_name(role: Role) -> &'static str {
    if role == Role::SOLVER { "State" } else { "Agent" }
}

const WRAP: &str = "\nvar kept = output;\nkept.pos = agents::wrapped(output.pos);";

/// Adds the role's names to a user's linked files.
pub fn link_contract(linker: &mut Linker, files: &mut Files, root: usize, role: Role) -> Result<(), Diagnostic> {
    let name = record_name(role);
    let module = &linker.modules[root];
    let Some(record) = linker.meaning(root, name) else {
        let example = if role == Role::SOLVER { "warmth: f32" } else { "pos: vec2f" };
        return Err(module.error((0..0, format!("this shader needs a struct such as `struct {name} {{ {example} }}`"))));
    };
    let trace = linker.meaning(root, "Trace").filter(|_| role == Role::AGENTS);
    let uses_trace = |&at: &usize| {
        let word = module.outline.word(at);
        ["emit", "trace_at"].contains(&word) && linker.meaning(root, word).is_none()
    };
    if role == Role::AGENTS
        && trace.is_none()
        && let Some(at) = (0..module.outline.tokens.len()).find(uses_trace)
    {
        return Err(module.error((
            module.outline.bytes(at),
            "this needs a struct such as `struct Trace { scent: f32 }`".to_owned(),
        )));
    }
    let meets = role == Role::AGENTS && meeting::is_used(linker);
    let mut text = glue(role, &record, trace.as_deref(), &Record::default(), &Record::default());
    if meets {
        text += &meeting::glue(&Record::default(), &[]);
    }
    linker.add_generated(files, &text)?;
    let contracts = [role.pass, SHARED].into_iter().chain(meets.then_some(meeting::CONTRACT));
    linker.implicit = contracts.map(|path| linker.add_shipped(files, path)).collect::<Result<_, _>>()?;
    Ok(())
}

/// Generates the WGSL that the role's contract imports from `user`.
fn glue(role: Role, record_type: &str, trace_type: Option<&str>, record: &Record, trace: &Record) -> String {
    let name = record_name(role);
    let mut text = format!("import contract::process;\nalias {name} = {record_type};\n");
    text += &format!("fn first_unsound(given: {name}) -> u32 {{\nvar found = 0u;\n");
    for (index, part) in record.parts().iter().enumerate().rev().filter(|(_, part)| part.number == Number::Float) {
        _ = writeln!(text, "found = select(found, {}u, process::is_unsound(given.{}));", index + 1, part.name);
    }
    text += "return found;\n}\n";
    if role == Role::SOLVER {
        return text;
    }
    let parts = trace.parts();
    let each = |line: fn(usize, &str) -> String| {
        parts.iter().enumerate().map(|(index, part)| line(index, &part.name)).collect::<String>()
    };
    let adds = each(|index, name| format!("agents::add_number(corners, {index}u, given.{name});\n"));
    let blends = each(|index, name| format!("blend.{name} = agents::blend_number(corners, {index}u);\n"));
    let height = parts.iter().position(|part| part.name == "height");
    let height = height.map_or("0.0".to_owned(), |index| format!("agents::blend_number(corners, {index}u)"));
    _ = write!(
        text,
        "import contract::agents;\nalias Trace = {};\nconst TRACE_NUMBERS = {}u;\n\
         fn add_trace(corners: agents::Corners, given: Trace) {{\n{adds}}}\n\
         fn blend_trace(corners: agents::Corners) -> Trace {{\nvar blend: Trace;\n{blends}return blend;\n}}\n\
         fn blend_height(corners: agents::Corners) -> f32 {{ return {height}; }}\n",
        trace_type.unwrap_or("f32"),
        parts.len(),
    );
    text
}

/// A user's root file, once naga has parsed it.
pub struct ProcessSource<'a> {
    pub linker: &'a Linker,
    pub root: usize,
    pub role: Role,
}

impl ProcessSource<'_> {
    /// An error placed at the declaration of `name`, or at a member within that declaration.
    fn error(&self, name: &str, member: Option<&str>, message: String) -> Diagnostic {
        let linked = self.linker.meaning(self.root, name);
        let mut modules = self.linker.modules.iter().enumerate();
        let owner =
            modules.find(|(index, _)| Some(linked_name(name, *index)) == linked).map_or(self.root, |(index, _)| index);
        let module = &self.linker.modules[owner];
        let Some(declared) = module.outline.declaration(name) else { return module.error((0..0, message)) };
        let at = (declared.name + 1..declared.tokens.end).find(|&at| Some(module.outline.word(at)) == member);
        module.error((module.outline.bytes(at.unwrap_or(declared.name)), message))
    }

    fn type_named<'m>(
        &self,
        module: &'m naga::Module,
        name: &str,
    ) -> Option<(naga::Handle<naga::Type>, &'m naga::Type)> {
        let linked = self.linker.meaning(self.root, name)?;
        module.types.iter().find(|(_, ty)| ty.name.as_ref() == Some(&linked))
    }

    fn record(&self, module: &naga::Module, name: &str) -> Result<Record, Diagnostic> {
        let ty = self
            .type_named(module, name)
            .ok_or_else(|| self.error(name, None, "this must be a `struct`".to_owned()))?;
        let record = Record::of(module, ty.1).map_err(|(member, cause)| self.error(name, member.as_deref(), cause))?;
        let is_misfit = |member: &&crate::Member| match (name, member.name.as_str()) {
            ("State" | "Trace", "height") | ("Agent", "lift" | "size") => record.floats(&member.name, 1).is_none(),
            ("Agent", "colour" | "color") => record.floats(&member.name, 3).is_none(),
            _ => name == "Trace" && member.number != Number::Float,
        };
        match record.members.iter().find(is_misfit) {
            Some(member) => {
                let wanted = match member.name.as_str() {
                    "colour" | "color" if name == "Agent" => "a `vec3f`",
                    "height" | "lift" | "size" => "an `f32`",
                    _ => "an `f32` or a vector of those, since it is shared among four samples",
                };
                Err(self.error(name, Some(&member.name), format!("`{}` must be {wanted}", member.name)))
            }
            None if name == "Agent" && record.floats("pos", 2).is_none() => {
                Err(self.error(name, Some("pos"), "an `Agent` needs a member `pos: vec2f`".to_owned()))
            }
            None => Ok(record),
        }
    }

    /// Checks the user's structs and functions. `module` need not be valid, so that a fault in them is explained before
    /// it causes a validation error in the contract.
    pub fn layout(&self, module: &naga::Module, given: &[Given]) -> Result<ProcessLayout, Diagnostic> {
        let name = record_name(self.role);
        let is_solver = self.role == Role::SOLVER;
        let record = self.record(module, name)?;
        let has_trace = !is_solver && self.linker.meaning(self.root, "Trace").is_some();
        let trace = if has_trace { self.record(module, "Trace")? } else { Record::default() };
        let wanted = self.signatures()?;
        for (function, arguments) in &wanted {
            let linked = self.linker.meaning(self.root, function);
            let found =
                module.functions.iter().map(|(_, candidate)| candidate).find(|candidate| candidate.name == linked);
            let handle = |name: &str| self.type_named(module, name).map(|(handle, _)| handle);
            let fits = |candidate: &naga::Function| {
                candidate
                    .arguments
                    .iter()
                    .map(|argument| Some(argument.ty))
                    .eq(arguments.iter().map(|(_, ty)| handle(ty)))
                    && candidate.result.as_ref().map(|result| result.ty) == handle(name)
            };
            let arguments: Vec<_> = arguments.iter().map(|(argument, ty)| format!("{argument}: {ty}")).collect();
            let signature = format!("`fn {function}({}) -> {name}`", arguments.join(", "));
            match found {
                None => return Err(self.error("", None, format!("this shader needs a function {signature}"))),
                Some(candidate) if !fits(candidate) => {
                    return Err(self.error(function, None, format!("this function must be {signature}")));
                }
                Some(_) => {}
            }
        }
        Ok(ProcessLayout {
            record,
            trace,
            functions: wanted.into_iter().map(|(function, _)| function).collect(),
            is_solver,
            meets: self.linker.modules.iter().any(|module| module.is_shipped_as(meeting::CONTRACT)),
            near: Near::all(given, module)?,
        })
    }

    /// Each function that is called, with the names and types of its arguments.
    fn signatures(&self) -> Result<Vec<Signature>, Diagnostic> {
        let outline = &self.linker.modules[self.root].outline;
        let input = input_name(self.role);
        if outline.declaration(input).is_some() {
            return Err(self.error(input, None, format!("this hides the built-in `{input}`")));
        }
        if self.role == Role::AGENTS {
            return Ok(vec![
                ("spawn".to_owned(), &[("n", "Now")]),
                ("behave".to_owned(), &[("a", "Agent"), ("n", "Now")]),
            ]);
        }
        let functions = outline
            .declarations
            .iter()
            .filter(|declaration| outline.word(declaration.keyword) == "fn")
            .map(|declaration| outline.word(declaration.name));
        let mut passes: Vec<_> = functions.filter(|name| *name == "update" || name.starts_with("update_")).collect();
        if let Some(excess) = passes.get(MAX_PASSES) {
            return Err(self.error(excess, None, format!("a solver is limited to {MAX_PASSES} passes")));
        }
        if passes.is_empty() {
            passes.push("update");
        }
        Ok(["start"].into_iter().chain(passes).map(|name| (name.to_owned(), &[("c", "Cell")][..])).collect())
    }

    /// Generates the glue with its entry points. `prologue` and `epilogue` go around each call of the user's code.
    pub fn full_glue(&self, layout: &ProcessLayout, prologue: &str, epilogue: &str) -> String {
        let linked = |name: &str| self.linker.meaning(self.root, name).unwrap_or_default();
        let trace = (!layout.trace.members.is_empty()).then(|| linked("Trace"));
        let mut text =
            glue(self.role, &linked(record_name(self.role)), trace.as_deref(), &layout.record, &layout.trace);
        text += if layout.is_solver {
            "import contract::state;\nimport contract::solver;\n"
        } else {
            "import contract::state;\n"
        };
        let mut now = "var now = agents::now();\n".to_owned();
        let mut epilogue = epilogue.to_owned();
        if layout.meets {
            text += &meeting::glue(&layout.record, &layout.near);
            now += "now.index = meeting::word(0u);\nread_neighbours();\n";
            epilogue += "meeting::store_fate();\n";
        }
        for (index, function) in layout.functions.iter().map(|name| linked(name)).enumerate() {
            let (contract, call, stored) = match (layout.is_solver, index) {
                (true, _) => ("solver", format!("let output = {function}(solver::current_cell());"), "output"),
                (false, 0) => {
                    ("agents", format!("{now}let output = {function}(now);{WRAP}"), "kept, output.pos, output.pos")
                }
                (false, _) => {
                    let call = format!(
                        "{now}let given = agents::current_agent();\nlet output = {function}(given, now);{WRAP}"
                    );
                    ("agents", call, "kept, given.pos, output.pos")
                }
            };
            _ = writeln!(
                text,
                "@compute @workgroup_size(64)\nfn run_{index}(@builtin(global_invocation_id) id: vec3u) {{\n\
                 if {contract}::enter(id) {{\n{prologue}{call}\n{epilogue}{contract}::store({stored});\n}}\n}}"
            );
        }
        text
    }
}

/// A function's name, and the name and type of each of its arguments.
type Signature = (String, &'static [(&'static str, &'static str)]);

impl ProcessLayout {
    /// The words that each agent is told before a step, if agents meet.
    pub fn meeting_words(&self) -> usize {
        meeting::meeting_words(&self.near)
    }

    /// The names of the process's fields, in the form `ENTITY.MEMBER`.
    pub fn field_names(&self, entity: &str) -> Vec<String> {
        self.fields().iter().map(|part| format!("{entity}.{}", part.name)).collect()
    }

    /// The scalars that the process exposes as fields: those of a solver's `State`, or of agents' `Trace`.
    pub fn fields(&self) -> Vec<Part> {
        if self.is_solver { self.record.parts() } else { self.trace.parts() }
    }
}
