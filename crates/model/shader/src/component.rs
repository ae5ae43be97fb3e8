//! Components as systems see them: structs of numbers, be they the user's own or built in.

use std::fmt::Write;
use std::ops::Range;

use talweg_core::Diagnostic;
use talweg_scene::Value;
use talweg_scene::schema::{ComponentKind, Shape};

use crate::Parameter;
use crate::hints::{Hint, Hints};
use crate::link::{Declaration, Module, Outline};
use crate::record::MAX_NUMBERS;

/// The most components that a scene's shaders may declare.
pub const MAX_COMPONENTS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ComponentOrigin {
    Place,
    BuiltIn(&'static ComponentKind),
    Declared,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    pub name: String,
    pub doc: String,
    pub members: Vec<Parameter>,
    pub origin: ComponentOrigin,
}

impl Component {
    pub fn place() -> Self {
        let floats = |(name, count)| Parameter::of_shape(name, Shape::Numbers { count, whole: false });
        let members = [("pos", 2), ("heading", 1)].into_iter().filter_map(floats).collect();
        Self { name: "Place".to_owned(), doc: String::new(), members, origin: ComponentOrigin::Place }
    }

    /// The built-in components that are open to systems. `rain_cloud` is `RainCloud`.
    pub fn built_in() -> impl Iterator<Item = Self> {
        let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
        ComponentKind::all().iter().filter(|kind| kind.is_open_to_systems()).map(move |&kind| Self {
            name: kind.name.split('_').map(capitalised).collect(),
            doc: kind.doc.to_owned(),
            members: kind.fields.iter().filter_map(Parameter::of_field).collect(),
            origin: ComponentOrigin::BuiltIn(kind),
        })
    }

    /// Reads a struct that has `@component`. `members` are naga's.
    pub(crate) fn declared(
        file: &Module,
        declaration: &Declaration,
        module: &naga::Module,
        members: &[naga::StructMember],
    ) -> Result<Self, Diagnostic> {
        let outline = &*file.outline;
        let name = outline.word(declaration.name);
        let at_name = |message: String| file.error((outline.bytes(declaration.name), message));
        if !talweg_scene::UserComponents::is_name(name) {
            return Err(at_name("a component's name starts with a capital letter".to_owned()));
        }
        let name_tokens = declaration.tokens.clone().filter(|&at| outline.word(at + 1) == ":");
        let parameter = |(at, member): (usize, &naga::StructMember)| {
            let hints = Hints::read(&outline.text, &doc_lines_before(outline, at), "", Some("default"))
                .map_err(|fault| file.error(fault))?;
            let refuse = |cause: String| file.error((outline.bytes(at), cause.replace("a parameter", "a member")));
            if let Some(misspelt) = hints.warnings.first() {
                return Err(file.error(misspelt.clone()));
            }
            if matches!(hints.control, Some((Hint::Texture(_), _))) {
                return Err(refuse("a member cannot be a texture or a map".to_owned()));
            }
            Parameter::new(outline.word(at).to_owned(), &hints, module, member.ty, None).map_err(refuse)
        };
        let prose = declaration.doc_lines.iter().flat_map(|line| outline.text[line.clone()].split_whitespace());
        let component = Self {
            name: name.to_owned(),
            doc: prose.filter(|word| !word.starts_with('@')).collect::<Vec<_>>().join(" "),
            members: name_tokens.zip(members).map(parameter).collect::<Result<_, _>>()?,
            origin: ComponentOrigin::Declared,
        };
        match component.word_count() {
            ..=MAX_NUMBERS => Ok(component),
            count => Err(at_name(format!("this holds {count} numbers, and the limit is {MAX_NUMBERS}"))),
        }
    }

    pub fn word_count(&self) -> usize {
        self.members.iter().map(Parameter::word_count).sum()
    }

    /// Each member, with its words among the component's.
    pub fn spans(&self) -> impl Iterator<Item = (&Parameter, Range<usize>)> {
        self.members.iter().scan(0, |end, member| {
            *end += member.word_count();
            Some((member, *end - member.word_count()..*end))
        })
    }

    /// Each word's member, and its path in WGSL, such as `velocity.x`.
    pub fn words(&self) -> impl Iterator<Item = (&Parameter, String)> {
        self.members.iter().flat_map(|member| {
            let parts: &[_] =
                if member.word_count() == 1 { &[""] } else { &[".x", ".y", ".z", ".w"][..member.word_count()] };
            parts.iter().map(move |part| (member, format!("{}{part}", member.name)))
        })
    }

    /// The words of a component whose members have these values. One with none, or with a misfit, has its default.
    pub fn encode(&self, value_of: impl Fn(&str) -> Option<Value>) -> Vec<u32> {
        let mut words = Vec::new();
        for member in &self.members {
            let encode = |value: &Value| member.encode(value, &mut Vec::new()).ok();
            let bits = value_of(&member.name).and_then(|value| encode(&value)).or_else(|| encode(&member.default));
            words.extend(&bits.unwrap_or_default()[..member.word_count()]);
        }
        words
    }

    /// The component as a documented WGSL struct.
    pub fn as_wgsl(&self) -> String {
        let mut text = format!("/// {}\nstruct {} {{\n", self.doc, self.name);
        for member in &self.members {
            let ty = match member.word_count() {
                1 => member.scalar_type().to_owned(),
                count => format!("vec{count}{}", &member.scalar_type()[..1]),
            };
            _ = writeln!(text, "    /// {}\n    {}: {ty},", member.tooltip, member.name);
        }
        text + "}\n"
    }
}

/// The byte ranges of the `///` lines between a token and the one before it.
fn doc_lines_before(outline: &Outline, at: usize) -> Vec<Range<usize>> {
    let mut start = outline.bytes(at - 1).end;
    let mut lines = Vec::new();
    for line in outline.text[start..outline.bytes(at).start].split_inclusive('\n') {
        if let Some(comment) = line.trim_start().strip_prefix("///") {
            lines.push(start + line.len() - comment.len()..start + line.trim_end().len());
        }
        start += line.len();
    }
    lines
}
