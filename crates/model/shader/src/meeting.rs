//! The part of the agents' contract by which they see, claim and give birth to each other.

use std::fmt::Write;

use naga::{ArraySize, Scalar, TypeInner};
use talweg_core::{Diagnostic, suggestion};

use crate::given::Given;
use crate::hints::{Hint, has_mark};
use crate::link::Linker;
use crate::record::{Member, Record};

pub const CONTRACT: &str = "contract/meeting";
/// The words that an agent is told of itself: its id, whom it has claimed, and who has claimed it.
pub const OWN_WORDS: usize = 3;
/// The words that come before a neighbour's members: its key, id and distance.
pub const NEIGHBOUR_WORDS: usize = 3;
const MAX_NEIGHBOURS: usize = 64;
const MAX_NEAR_VARIABLES: usize = 8;
const FUNCTIONS: [&str; 5] = ["birth", "die", "claim", "claimed", "claimed_by"];

/// The members that a neighbour has besides those of its `Agent`, each with its type and the word that it comes from.
const BUILT_IN: [(&str, &str, usize); 4] =
    [("seen", "bool", 0), ("key", "u32", 0), ("id", "u32", 1), ("distance", "f32", 2)];

/// A variable with `@near`.
#[derive(Clone, Debug)]
pub struct Near {
    /// The name in the hint.
    pub agents: String,
    pub radius_meters: f32,
    pub count: usize,
    /// The members that are taken from the other's `Agent`.
    pub copied: Record,
    pub site: Diagnostic,
    /// The WGSL for each neighbour's place in the variable.
    places: Vec<String>,
    built_in: Vec<(&'static str, &'static str, usize)>,
}

/// Whether a user's files ask for any of this contract.
pub fn is_used(linker: &Linker) -> bool {
    linker.modules.iter().enumerate().filter(|(_, module)| module.is_users()).any(|(index, module)| {
        let outline = &module.outline;
        let is_call = |at: usize| {
            FUNCTIONS.contains(&outline.word(at))
                && outline.word(at + 1) == "("
                && linker.meaning(index, outline.word(at)).is_none()
        };
        (0..outline.tokens.len()).any(is_call)
            || outline.declarations.iter().any(|declared| {
                outline.word(declared.keyword) == "var" && has_mark(&outline.text, &declared.doc_lines, "near")
            })
    })
}

impl Near {
    pub(crate) fn all(given: &[Given], module: &naga::Module) -> Result<Vec<Self>, Diagnostic> {
        if let Some(excess) = given.get(MAX_NEAR_VARIABLES) {
            return Err(excess.site.with_message(format!("a shader is limited to {MAX_NEAR_VARIABLES} of `@near`")));
        }
        let near = |given: &Given| Self::new(given, module).map_err(|cause| given.site.with_message(cause)).transpose();
        given.iter().filter_map(near).collect()
    }

    fn new(given: &Given, module: &naga::Module) -> Result<Option<Self>, String> {
        let (Hint::Near(agents, radius_meters), Some(ty)) = (&given.hint, given.ty(module)) else { return Ok(None) };
        let (element, places) = match module.types[ty].inner {
            TypeInner::Array { base, size: ArraySize::Constant(count), .. }
                if count.get() as usize <= MAX_NEIGHBOURS =>
            {
                (base, (0..count.get()).map(|index| format!("{}[{index}]", given.variable)).collect())
            }
            TypeInner::Array { .. } => return Err(format!("`@near` gives at most {MAX_NEIGHBOURS} neighbours")),
            _ => (ty, vec![given.variable.clone()]),
        };
        let TypeInner::Struct { members, .. } = &module.types[element].inner else {
            return Err(
                "`@near` goes on an array of a struct such as `struct Other { seen: bool, pos: vec2f }`".to_owned()
            );
        };
        let mut copied = Record::default();
        let mut built_in = Vec::new();
        for member in members {
            let Some(&known) = BUILT_IN.iter().find(|(name, ..)| member.name.as_deref() == Some(name)) else {
                let refuse =
                    |(name, cause): (Option<String>, String)| format!("`{}`: {cause}", name.unwrap_or_default());
                copied.members.push(Member::of(module, member).map_err(refuse)?);
                continue;
            };
            let wanted = match known.1 {
                "bool" => Scalar::BOOL,
                "u32" => Scalar::U32,
                _ => Scalar::F32,
            };
            if module.types[member.ty].inner != TypeInner::Scalar(wanted) {
                return Err(format!("a neighbour's `{}` is a `{}`", known.0, known.1));
            }
            built_in.push(known);
        }
        let site = given.site.clone();
        Ok(Some(Self {
            agents: agents.clone(),
            radius_meters: *radius_meters,
            count: places.len(),
            copied,
            site,
            places,
            built_in,
        }))
    }

    /// The words that each neighbour takes.
    pub fn words_each(&self) -> usize {
        NEIGHBOUR_WORDS + self.copied.members.iter().map(|member| member.count).sum::<usize>()
    }

    /// Checks that `other`, the `Agent` of the entity `name`, has each member that is asked for.
    pub fn check_members(&self, name: &str, other: &Record) -> Result<(), Diagnostic> {
        for wanted in &self.copied.members {
            let cause = match other.members.iter().find(|member| member.name == wanted.name) {
                Some(member) if (member.number, member.count) == (wanted.number, wanted.count) => continue,
                Some(_) => format!("`{}` has another type in the `Agent` of `{name}`", wanted.name),
                None => {
                    let valid =
                        other.members.iter().map(|member| member.name.as_str()).chain(BUILT_IN.map(|(name, ..)| name));
                    format!(
                        "the `Agent` of `{name}` has no member `{}`{}",
                        wanted.name,
                        suggestion(&wanted.name, valid)
                    )
                }
            };
            return Err(self.site.with_message(cause));
        }
        Ok(())
    }
}

/// The words that each agent is told before a step.
pub fn meeting_words(near: &[Near]) -> usize {
    OWN_WORDS + near.iter().map(|near| near.count * near.words_each()).sum::<usize>()
}

/// The WGSL that the contract imports from `user`.
pub fn glue(agent: &Record, near: &[Near]) -> String {
    let parts = agent.parts();
    let mut text = format!("import contract::meeting;\nconst MEETING_WORDS = {}u;\n", meeting_words(near));
    _ = writeln!(text, "const AGENT_NUMBERS = {}u;\nfn write_child(at: u32, child: Agent) {{", parts.len());
    for (index, part) in parts.iter().enumerate() {
        _ = writeln!(text, "meeting::write_birth(at + {index}u, bitcast<u32>(child.{}));", part.name);
    }
    text += "}\nfn read_neighbours() {\n";
    let mut first = OWN_WORDS;
    for near in near {
        for place in &near.places {
            for &(name, ty, word) in &near.built_in {
                let convert = if ty == "bool" { "bool".to_owned() } else { format!("bitcast<{ty}>") };
                _ = writeln!(text, "{place}.{name} = {convert}(meeting::word({}u));", first + word);
            }
            for (part, word) in near.copied.parts().iter().zip(first + NEIGHBOUR_WORDS..) {
                _ = writeln!(
                    text,
                    "{place}.{} = bitcast<{}>(meeting::word({word}u));",
                    part.name,
                    part.number.wgsl_type()
                );
            }
            first += near.words_each();
        }
    }
    text + "}\n"
}
